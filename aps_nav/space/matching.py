"""Finding the robot on a grid from one scan. A wrong pose means unwanted motion, so doubt gives no pose."""

import math
from functools import cached_property

import numpy as np

from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.rays import cells_along
from aps_nav.space.matching_search import Correlator
from aps_nav.space.matching_walls import Surfaces, Walls
from aps_nav.space.scan import Scan

HINT_METRES, HINT_RADIANS = 1.5, math.radians(45)  # how far `confirm` looks
CONFIRM_SCORE, SEARCH_SCORE = 0.7, 0.8  # the least that each accepts

_MAX_BEAMS = 360
_MIN_ECHOES = 20
_MAX_RANGE = 20.0  # metres of a beam that are checked
_TOLERANCE = 0.05  # metres, beyond half a cell, within which an echo is wholly on a wall; at twice that it is off
_OVERSHOOT = 0.2  # metres at a beam's end that may lie in a wall
_THROUGH_COST = 2.0  # a beam through a wall counts as this many echoes in the open, which a person may cause
_WEIGHT_RANGES = (0.5, 4.0)  # metres: a beam weighs as its length, since near beams crowd on little surface
_MIN_KNOWN = 0.6  # the share of the echoes that must be on mapped ground for a full score
_CONFIRM_CANDIDATES, _SEARCH_CANDIDATES = 12, 48
_SAME_METRES, _SAME_RADIANS = 0.3, math.radians(10)
_MARGIN = 0.12  # by which the best pose must outscore any other


class Matcher:
    """Matches scans to one grid. Poses are the base's, in the grid's frame."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._walls = Walls(grid)

    def score(self, scan: Scan, pose: Pose) -> float:
        """From 0 to 1, how well the grid explains the scan. Echoes on unmapped ground count neither way."""
        grid, beams = self.grid, np.flatnonzero(~scan.too_close)
        beams = beams[:: math.ceil(len(beams) / _MAX_BEAMS) or 1]
        hits, ranges, ends = scan.hits[beams], scan.ranges[beams], pose.apply(scan.ends[beams])
        if hits.sum() < _MIN_ECHOES:
            return 0.0
        whole = _TOLERANCE + grid.resolution / 2
        on_wall = hits * (2 - self._walls.distances(ends, 2 * whole) / whole).clip(0, 1)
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

    def confirm(self, scan: Scan, hint: Pose) -> Pose | None:
        """The one pose near a person's rough `hint` that fits the scan, if there is one."""
        if not np.isfinite(hint).all():
            return None
        rough = self._correlator.candidates(scan.points, _CONFIRM_CANDIDATES, (hint, HINT_METRES, HINT_RADIANS))
        return self._choose(scan, rough, CONFIRM_SCORE)

    def search(self, scan: Scan) -> Pose | None:
        """The one pose on the whole grid that fits the scan, if there is one."""
        return self._choose(scan, self._correlator.candidates(scan.points, _SEARCH_CANDIDATES), SEARCH_SCORE)

    @cached_property
    def _correlator(self) -> Correlator:
        return Correlator(self.grid)

    def _choose(self, scan: Scan, rough: list[Pose], least: float) -> Pose | None:
        """The best of the rough poses once refined, unless it is poor, loose, or has a rival."""
        surfaces = Surfaces(scan)
        fits = [self._walls.fit(surfaces, pose) for pose in rough]
        ranked = sorted(((self.score(scan, pose), pose, fixed) for pose, fixed in fits), reverse=True)
        if not ranked:
            return None
        best, pose, fixed = ranked[0]
        rival = max((score for score, other, _ in ranked if not _same(pose, other)), default=0.0)
        on_floor = self.grid.sample(self.grid.cells, np.array(pose[:2]), UNKNOWN) == FREE
        return pose if best >= least and best - rival >= _MARGIN and fixed and on_floor else None

    def _through_walls(self, origin: np.ndarray, directions: np.ndarray, ranges: np.ndarray) -> np.ndarray:
        """(N,) whether each beam crosses a wall. One that grazes a corner has a clear line beside it."""
        ends = origin + directions * (ranges - _OVERSHOOT - self.grid.resolution).clip(0, _MAX_RANGE)[:, None]
        sideways = directions[:, ::-1] * (-1, 1) * max(self.grid.resolution, _TOLERANCE)
        through = np.ones(len(ends), bool)
        for side in (0, 1, -1):
            shift = side * sideways[through]
            through[through] = (cells_along(self.grid, origin + shift, ends[through] + shift) == OCCUPIED).any(axis=1)
        return through


def _same(first: Pose, second: Pose) -> bool:
    return math.dist(first[:2], second[:2]) < _SAME_METRES and abs(wrap(first.yaw - second.yaw)) < _SAME_RADIANS
