"""A map's tags as landmark evidence: what a camera would report, if it saw all that is tagged."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from aps_nav.geometry import COLUMNS, ROWS, VIEW_YAWS, VIEWS, wrap
from aps_nav.language.lexicon import kind_of
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.rays import cells_along
from aps_nav.mapping.site import Tag

NEAR, FAR = 4.0, 8.0  # metres: evidence is whole up to the first, and fades to nothing at the second

_SPREAD = math.radians(45)  # a caption's word fades over this angle too
_LOW_ROWS = slice(0, 2)  # captions name furniture and rooms in the lower and middle views
_DEPTH = 1.0  # metres that a tag may lie inside the obstacle that it names
_UNDERFOOT = 0.1  # metres within which a tag has no direction
_SPACING = 1.0  # metres between the points that stand for a line or region, at most,
_MIN_ACROSS, _MAX_ACROSS = 4, 100  # and the bounds on their number along it
_INSET = 0.2  # metres by which a room's outline may overlap its neighbours
_STAPLES = 64  # words listed even when out of sight, since the models read the list's size as sensor coverage


def words_of(name: str) -> list[str]:
    """The words of a name that are evidence. Its numbers are not: `scene.mentions` matches names whole."""
    return [token for token in tokenize(name) if token.isalpha() and len(token) > 1]


class TagSight:
    """Which of a site's tags are in sight from a point, and in what direction. With no grid, nothing hides them."""

    def __init__(self, tags: Sequence[Tag], grid: Grid | None) -> None:
        self.tags, self.grid = list(tags), grid
        self._words = tuple(sorted({word for tag in tags for word in words_of(tag.name)}))
        numbers = {word: number for number, word in enumerate(self._words)}
        self._numbers = [[numbers[word] for word in words_of(tag.name)] for tag in tags]
        counts = Counter(number for own in self._numbers for number in own)
        ranked = sorted(counts, key=lambda number: (not kind_of([self._words[number]]), -counts[number], number))
        self._staples = set(ranked[:_STAPLES])
        shapes = [shape_of(tag) for tag in tags]
        self._shapes = shapely.STRtree(shapes)
        targets = [_targets(shape, grid) for shape in shapes]
        self._targets = np.concatenate(targets)
        self._owners = np.repeat(np.arange(len(tags)), [len(points) for points in targets])
        self._cache: dict[tuple[float, float], dict[int, np.ndarray]] = {}

    def add_to(self, seen: Observation | None, point: tuple[float, float]) -> Observation | None:
        """The camera's observation at `point`, if there is one, together with the tags in sight."""
        if not self._words:
            return seen
        if point not in self._cache:
            self._cache[point] = self._look(point)
        seen = seen or Observation()
        visible = seen.visible.reshape(ROWS, COLUMNS).copy()
        visible[_LOW_ROWS] |= ~visible[_LOW_ROWS].any(axis=0)  # unmasking more would dilute the camera's evidence
        numbers = {word: number for number, word in enumerate(seen.words)}
        listed = sorted(self._staples.union(self._cache[point]))
        new = tuple(self._words[number] for number in listed if self._words[number] not in numbers)
        numbers.update({word: len(seen.words) + number for number, word in enumerate(new)})
        evidence = np.zeros((ROWS, COLUMNS, len(seen.words) + len(new)), np.float32)
        evidence[..., : len(seen.words)] = seen.evidence.reshape(ROWS, COLUMNS, -1)
        for number, strength in self._cache[point].items():
            views = evidence[_LOW_ROWS, :, numbers[self._words[number]]]
            np.maximum(views, strength * visible[_LOW_ROWS], out=views)
        return replace(seen, words=seen.words + new, evidence=evidence.reshape(VIEWS, -1), visible=visible.ravel())

    def sightings(
        self, point: tuple[float, float], reach: float, fading: Callable[[np.ndarray], np.ndarray]
    ) -> dict[int, np.ndarray]:
        """For the number of each tag in sight, its strength (12,) in each direction, faded by its metres."""
        offsets = self._targets - point
        distances = np.hypot(*offsets.T)
        [near] = np.nonzero(distances < reach)
        if self.grid is not None:
            near = near[in_sight(self.grid, np.array(point), self._targets[near], distances[near])]
        turns = np.abs(wrap(np.arctan2(offsets[near, 1], offsets[near, 0])[:, None] - VIEW_YAWS[:COLUMNS]))
        turns[distances[near] < _UNDERFOOT] = 0
        strengths = (1 - turns / _SPREAD).clip(0) * fading(distances[near])[:, None]
        owners = self._owners[near]
        by_tag = {tag: strengths[owners == tag].max(axis=0) for tag in np.unique(owners)}
        by_tag.update({tag: np.ones(COLUMNS) for tag in self._shapes.query(shapely.Point(point), "intersects")})
        return by_tag

    def _look(self, point: tuple[float, float]) -> dict[int, np.ndarray]:
        """For the number of each word in sight, its strength (12,) in each direction."""
        by_word: dict[int, np.ndarray] = {}
        for tag, strength in self.sightings(point, FAR, lambda metres: np.interp(metres, (NEAR, FAR), (1, 0))).items():
            for number in self._numbers[tag]:
                by_word[number] = np.maximum(strength, by_word.get(number, 0))
        return by_word


def shape_of(tag: Tag) -> shapely.Geometry:
    """A tag's point, line or region."""
    if len(tag.outline) == 1:
        return shapely.Point(tag.outline[0])
    if len(tag.outline) == 2:
        return shapely.LineString(tag.outline)
    return shapely.make_valid(shapely.Polygon(tag.outline, tag.holes))


def _targets(shape: shapely.Geometry, grid: Grid | None) -> np.ndarray:
    """Points (K, 2) of which one must be in sight: a room's floor, or else the shape's outline."""
    west, south, east, north = shape.bounds
    extent = max(east - west, north - south)
    if not extent:
        return np.array([[west, south]])
    spacing = float(np.clip(_SPACING, extent / _MAX_ACROSS, extent / _MIN_ACROSS))
    xs, ys = np.meshgrid(np.arange(west + spacing / 2, east, spacing), np.arange(south + spacing / 2, north, spacing))
    floor = np.stack([xs, ys], axis=-1)[shapely.contains_xy(shape.buffer(-_INSET), xs, ys)]
    if grid is not None:
        free = grid.sample(grid.cells, floor, OCCUPIED) == FREE
        if 2 * free.sum() > len(free):
            return floor[free]
    return shapely.get_coordinates(shapely.segmentize(shape, spacing))


def in_sight(grid: Grid, point: np.ndarray, targets: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """(K,) whether each target is in the open, or a little way inside the first obstacle on the way to it."""
    cells = cells_along(grid, point, targets)
    behind = np.logical_or.accumulate(cells == OCCUPIED, axis=1)
    return ~(behind & (cells == FREE)).any(axis=1) & (behind.mean(axis=1) * distances <= _DEPTH)
