"""Which floors of a finished map get a graph. A floor is a stretch of free space that the robot cannot drive out of."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from aps_nav.geometry import Point
from aps_nav.mapping.site import Tag
from aps_nav.mapping.tags import shape_of
from aps_nav.space.floor import TIGHT_SLACK, Floor, distance_to, walls_among

# Areas are square metres on which the robot's centre may stand.
LEAST_ROOM, LEAST_CLOSET = 2.5, 0.1
ROOM_WIDTH = 1.2  # metres; the hollow outline of a shelf or a counter is narrower
WALLED = 0.8  # the share of an indoor floor's outline that runs along walls
ALONG_WALL = 0.6  # metres from the robot's rim, which leaves room for a chair
TAG_REACH = 1.5  # metres from a tag to its floor, since it may lie inside the furniture that it names

_PROBES = np.stack(np.meshgrid(*[np.linspace(0.1, 0.9, 7)] * 2), axis=-1).reshape(-1, 2)  # shares of a region's box


@dataclass(frozen=True)
class CutOff:
    """A floor that the robot cannot reach from the main one."""

    area: float  # square metres
    spot: Point  # its roomiest
    tags: list[str]
    has_graph: bool


@dataclass(frozen=True)
class OutOfReach:
    """What a robot on a map's main floor cannot get to."""

    floors: list[CutOff]  # largest first
    tags: list[str]  # that are near no floor at all


class FloorChoice:
    """The `chosen` floors are those that have a tag or are clearly indoors, and the largest. That one is `main`."""

    def __init__(self, floor: Floor, tags: Sequence[Tag]) -> None:
        self._floor, passable = floor, (floor.slack >= TIGHT_SLACK).view(np.uint8)
        count, labels, self._boxes, _ = cv2.connectedComponentsWithStats(passable, connectivity=4)
        self._labels = labels.astype(np.min_scalar_type(count))
        self._areas = self._boxes[:, cv2.CC_STAT_AREA] * floor.resolution**2
        by_size = (1 + np.argsort(-self._areas[1:], kind="stable")).tolist()
        self._large = [label for label in by_size if self._areas[label] >= LEAST_ROOM]
        chosen = {label for label in self._large[1:] if self._is_room(label)}
        if by_size and not self._is_ground(by_size[0], chosen):
            chosen.add(by_size[0])
        self._tags: dict[int, list[str]] = defaultdict(list)
        for tag in tags:
            self._tags[self._floor_of(tag, chosen)].append(tag.name)
        self.chosen = [label for label in by_size if label in chosen or label in self._tags]

    def spots(self) -> list[np.ndarray]:
        """A spot (2,) on each chosen floor."""
        return [self._roomiest(label) for label in self.chosen]

    def out_of_reach(self, viewpoints: Iterable[Sequence[float]]) -> OutOfReach:
        """The floors but the main one that are chosen or have a room's size, and the tags that have no floor."""
        points = np.reshape([position[:2] for position in viewpoints], (-1, 2))
        laid = set(self._floor.grid.sample(self._labels, points, 0).tolist())
        main = next((label for label in self.chosen if label in laid), 0)
        floors = []
        for label in {*self.chosen, *self._large} - {main}:
            x, y = self._roomiest(label).tolist()
            floors.append(CutOff(self._swept_area(label), (x, y), sorted({*self._tags[label]}), label in laid))
        return OutOfReach(sorted(floors, key=lambda each: (-each.area, each.spot)), sorted({*self._tags[0]}))

    def _is_room(self, label: int) -> bool:
        width = 2 * (self._floor.slack_at(self._roomiest(label)) + self._floor.robot_radius)
        return bool(width >= ROOM_WIDTH) and self._is_walled(label)

    def _is_walled(self, label: int) -> bool:
        """Whether walls bound a floor, rather than unknown space or the legs of furniture."""
        floor, (box, own) = self._floor, self._window(label, self._floor.robot_radius + 1)
        to_wall = distance_to(walls_among(floor.walls[box], floor.resolution), floor.resolution)
        columns, rows = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0].T
        return bool((to_wall[rows, columns] <= floor.robot_radius + ALONG_WALL).mean() >= WALLED)

    def _is_ground(self, label: int, rooms: Iterable[int]) -> bool:
        """Whether a floor has no walls of its own, and lies round rooms that hold most of the map's walls."""
        inside = np.zeros(self._labels.shape, bool)
        for room in rooms:
            inside[self._window(room, self._floor.robot_radius + 0.5)[0]] = True
        walls = self._floor.walls
        return bool(inside.any() and walls[inside].sum() >= WALLED * walls.sum()) and not self._is_walled(label)

    def _floor_of(self, tag: Tag, chosen: set[int]) -> int:
        """The label of a tag's floor, or 0. A pocket under or inside furniture is no floor, if a real one is near."""
        spot = self._spot_of(tag)
        if (own := int(self._floor.grid.sample(self._labels, spot, 0))) in chosen:
            return own
        box, distances = self._floor.disc(spot, TAG_REACH)
        labels = np.where(distances <= TAG_REACH, self._labels[box], 0)
        found = [label for label in np.unique(labels).tolist() if label and self._areas[label] >= LEAST_CLOSET]
        found.sort(key=lambda label: distances[labels == label].min())
        if not (real := [label for label in found if label in chosen]) or found[0] == real[0]:
            return next(iter(found), 0)
        free = cv2.connectedComponents(self._floor.free[box].view(np.uint8), connectivity=4)[1]
        here = free.flat[distances.argmin()]
        has_door = here and here in free[labels == found[0]] and here in free[labels == real[0]]
        is_closet = (has_door and self._is_walled(found[0])) or self._areas[found[0]] >= 10 * LEAST_ROOM
        return found[0] if is_closet else real[0]

    def _spot_of(self, tag: Tag) -> np.ndarray:
        """(2,) the middle of a tag; or, for a large region, a spot of the floor that fills most of it or lies by it."""
        corners = np.array(tag.outline)
        low, high = corners.min(axis=0), corners.max(axis=0)
        if len(corners) <= 2 or math.dist(low, high) <= TAG_REACH:
            return (low + high) / 2
        shape, probes = shape_of(tag), low + _PROBES * (high - low)
        probes = probes[shapely.contains_xy(shape, *probes.T)]
        labels = self._floor.grid.sample(self._labels, probes, 0)
        if labels.any():
            return probes[labels == np.bincount(labels[labels > 0]).argmax()][0]
        outline = shapely.get_coordinates(shapely.segmentize(shape, math.dist(low, high) / len(_PROBES)))
        return outline[self._floor.slack_at(outline).argmax()]

    def _window(self, label: int, margin: float) -> tuple[tuple[slice, slice], np.ndarray]:
        """The box round a floor, with a margin in metres, and which of its cells are that floor's."""
        (left, bottom, width, height), pad = self._boxes[label, :4], math.ceil(margin / self._floor.resolution)
        box = np.s_[max(bottom - pad, 0) : bottom + height + pad, max(left - pad, 0) : left + width + pad]
        return box, self._labels[box] == label

    def _roomiest(self, label: int) -> np.ndarray:
        box, own = self._window(label, 0)
        row, column = np.unravel_index(np.where(own, self._floor.slack[box], -1).argmax(), own.shape)
        return self._floor.centre((int(row + box[0].start), int(column + box[1].start)))

    def _swept_area(self, label: int) -> float:
        """Square metres of a floor, out to its walls."""
        reach = self._floor.robot_radius + TIGHT_SLACK + self._floor.resolution / 2
        swept = distance_to(self._window(label, reach)[1], self._floor.resolution) <= reach
        return float(swept.sum() * self._floor.resolution**2)
