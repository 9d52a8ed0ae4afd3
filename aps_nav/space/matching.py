"""Finding the robot on a grid from one scan. A wrong pose means unwanted motion, so doubt gives no pose."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.rays import cells_along
from aps_nav.space.matching_search import Correlator
from aps_nav.space.matching_walls import Surfaces, Walls
from aps_nav.space.scan import Scan

HINT_METRES, HINT_RADIANS = 1.5, math.radians(45)  # how far `confirm` looks

_MAX_BEAMS = 360
_MIN_ECHOES = 20
_MAX_RANGE = 20.0  # metres of a beam that are checked
_TOLERANCE = 0.05  # metres, beyond half a cell, within which an echo is wholly on a wall; at twice that it is off
_OVERSHOOT = 0.2  # metres at a beam's end that may lie in a wall
_THROUGH_COST = 2.0  # a beam through a wall counts as this many echoes in the open, which a person may cause
_WEIGHT_RANGES = (0.5, 4.0)  # metres: a beam weighs as its length, since near beams crowd on little surface
_MIN_KNOWN = 0.6  # the share of the echoes that must be on mapped ground for a full score
_SAME_METRES, _SAME_RADIANS = 0.3, math.radians(10)
_MARGIN = 0.15  # by which the best pose must outscore any other
_OVERRULE = 0.1  # by which a pose elsewhere must outscore the one at a hint, to void it
_SPOILED = 0.25  # metres of surface that a true correction may take off the walls, for each that it puts on them
_PATCH = 0.25  # metres: surface is measured by counting the squares of this size that hold an echo


class _Proof(NamedTuple):
    """What a pose must show. A bare corner scores well in any building, so a score is not enough."""

    candidates: int  # poses that are compared
    score: float
    surface: float  # metres of surface that lie on walls,
    lead: float  # and that surface multiplied by the score's margin over the next best pose


_CONFIRM = _Proof(candidates=12, score=0.7, surface=3.0, lead=2.0)
_SEARCH = _Proof(candidates=48, score=0.8, surface=7.5, lead=2.8)


class Matcher:
    """Matches scans to one grid. Poses are the base's, in the grid's frame."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._walls, self._tolerance = Walls(grid), _TOLERANCE + grid.resolution / 2

    def score(self, scan: Scan, pose: Pose) -> float:
        """From 0 to 1, how well the grid explains the scan. Echoes on unmapped ground count neither way."""
        grid, beams = self.grid, np.flatnonzero(~scan.too_close)
        beams = beams[:: math.ceil(len(beams) / _MAX_BEAMS) or 1]
        hits, ranges, ends = scan.hits[beams], scan.ranges[beams], pose.apply(scan.ends[beams])
        if hits.sum() < _MIN_ECHOES:
            return 0.0
        on_wall = hits * (2 - self._walls.distances(ends, 2 * self._tolerance) / self._tolerance).clip(0, 1)
        through = self._through_walls(pose.apply(scan.origin), Pose(yaw=pose.yaw).apply(scan.directions[beams]), ranges)
        through &= hits  # dark and shiny walls give no echo
        known = hits & ((on_wall > 0) | through | (grid.sample(grid.cells, ends, UNKNOWN) != UNKNOWN))
        weights = ranges.clip(*_WEIGHT_RANGES)
        judged = weights @ (known + (_THROUGH_COST - 1) * through)
        support = min(1.0, known.sum() / (_MIN_KNOWN * hits.sum()))
        return float(support * (weights @ (on_wall * ~through)) / judged) if judged else 0.0

    def refine(self, scan: Scan, guess: Pose) -> tuple[Pose, float]:
        """The best pose within about 0.3 m and 10° of `guess`, and its score. What the scan leaves open is kept."""
        pose, _ = self._walls.fit(Surfaces(scan), guess)
        return pose, self.score(scan, pose)

    def is_lured(self, scan: Scan, before: Pose, after: Pose) -> bool:
        """Whether a correction follows something that moved, such as a door's leaf, and so leaves walls that fitted."""
        points, on = scan.points, self.grid.resolution
        old, new = (self._walls.distances(pose.apply(points), self._tolerance) for pose in (before, after))
        spoiled, gained = (
            surface_of(points[(old <= on) & np.isinf(new)]),
            surface_of(points[(new <= on) & np.isinf(old)]),
        )
        return spoiled > max(_PATCH, _SPOILED * gained)

    def confirm(self, scan: Scan, hint: Pose) -> Pose | None:
        """The one pose near a person's rough `hint` that fits the scan, if there is one."""
        if not np.isfinite(hint).all():
            return None
        rough = self._correlator.candidates(scan.points, _CONFIRM.candidates, (hint, HINT_METRES, HINT_RADIANS))
        pose = self._choose(scan, rough, _CONFIRM)
        if pose is None or math.dist(pose[:2], hint[:2]) > HINT_METRES:
            return None
        # The hint may be wrong: it picks among poses that fit alike, but does not outweigh one that fits better.
        bar = self.score(scan, pose) + _OVERRULE
        anywhere = self._correlator.candidates(scan.points, _CONFIRM.candidates) if bar < 1 else []
        overruled = any(score > bar and not _same(pose, other) for score, other, _ in self._rank(scan, anywhere))
        return None if overruled else pose

    def search(self, scan: Scan) -> Pose | None:
        """The one pose on the whole grid that fits the scan, if there is one."""
        return self._choose(scan, self._correlator.candidates(scan.points, _SEARCH.candidates), _SEARCH)

    @cached_property
    def _correlator(self) -> Correlator:
        return Correlator(self.grid)

    def _rank(self, scan: Scan, rough: list[Pose]) -> list[tuple[float, Pose, bool]]:
        """The rough poses refined, best first: each one's score, itself, and whether the walls fix it."""
        surfaces = Surfaces(scan)
        fits = [self._walls.fit(surfaces, pose) for pose in rough]
        return sorted(((self.score(scan, pose), pose, fixed) for pose, fixed in fits), reverse=True)

    def _choose(self, scan: Scan, rough: list[Pose], proof: _Proof) -> Pose | None:
        """The best of the rough poses once refined, unless it is poor, loose, or has a rival."""
        ranked = self._rank(scan, rough)
        if not ranked:
            return None
        best, pose, fixed = ranked[0]
        rival = max((score for score, other, _ in ranked if not _same(pose, other)), default=0.0)
        on_floor = self.grid.sample(self.grid.cells, np.array(pose[:2]), UNKNOWN) == FREE
        echoes = pose.apply(scan.points)
        matched = echoes[np.isfinite(self._walls.distances(echoes, self._tolerance))]
        surface, margin = surface_of(matched), best - rival
        good = best >= proof.score and surface >= proof.surface
        alone = margin >= _MARGIN and margin * surface >= proof.lead
        return pose if good and alone and fixed and on_floor else None

    def _through_walls(self, origin: np.ndarray, directions: np.ndarray, ranges: np.ndarray) -> np.ndarray:
        """(N,) whether each beam crosses a wall. One that grazes a corner has a clear line beside it."""
        ends = origin + directions * (ranges - _OVERSHOOT - self.grid.resolution).clip(0, _MAX_RANGE)[:, None]
        sideways = directions[:, ::-1] * (-1, 1) * max(self.grid.resolution, _TOLERANCE)
        through = np.ones(len(ends), bool)
        for side in (0, 1, -1):
            shift = side * sideways[through]
            through[through] = (cells_along(self.grid, origin + shift, ends[through] + shift) == OCCUPIED).any(axis=1)
        return through


def surface_of(points: np.ndarray) -> float:
    """Roughly, the metres of surface on which points (M, 2) lie."""
    return _PATCH * len(np.unique(points // _PATCH, axis=0))


def _same(first: Pose, second: Pose) -> bool:
    return math.dist(first[:2], second[:2]) < _SAME_METRES and abs(wrap(first.yaw - second.yaw)) < _SAME_RADIANS
