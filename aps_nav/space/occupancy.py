"""The site's grid as the laser changes it: drawn from scans alone, or a given chart with passing obstacles on it."""

import math
from typing import Any

import cv2
import numpy as np

from aps_nav.errors import RobotError
from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.space.floor import SUBPIXEL_BITS, crop, subpixels
from aps_nav.space.scan import Scan

RESOLUTION = 0.05  # metres a cell
MAX_EXTENT = 200.0  # metres along either axis
MAPPED_RANGE = 8.0  # metres; farther beams are too sparse, and too sensitive to an error of yaw
DRAWN, OBSTACLES = "grid_is_drawn", "passing_obstacles"  # keys of `site.notes`

_CLEARING_RANGE = 5.0  # metres; beyond it a thin obstacle can slip between beams
_SILENT_RANGE = 3.0  # metres that a beam with no echo shows free; it may have met glass or something dark
_ECHO_DEPTH = 0.02  # metres; since echoes outweigh passes, noise would else thicken each wall by about this
_FIRST_FLOOR = 0.2  # metres round the robot's first spot that count as free until they are seen
_GROWTH = 2.0  # metres of spare grid on a side that had to grow
# Log-odds, in steps. A cell is occupied above zero, so two echoes mark it and at most six passes clear it.
_HIT, _MISS, _SUREST_FREE, _SUREST_OCCUPIED = 3, -1, -4, 6
_GAP = 3.5  # usual steps between two beams, above which nothing is known of the space between them
_WIDEST_STEP = math.radians(12)
_CHART_BLUR = 0.1  # metres; an echo this near to a chart's wall is that wall
_AROUND = np.ones((3, 3), np.uint8)


class Occupancy:
    """`grid` is None until there is a scan or a chart. It changes in place: `snapshot` gives one to keep."""

    def __init__(self, saved: Grid | None, notes: dict[str, Any]) -> None:
        self.grid: Grid | None = None
        self.chart: Grid | None = None
        self.changed = False  # since the last snapshot
        self._odds: np.ndarray = np.zeros((0, 0), np.int8)
        self._open = np.zeros((0, 0), bool)  # the chart's cells on which obstacles may come and go
        if saved is not None and notes.get(DRAWN):
            self.grid = Grid(saved.cells.copy(), saved.resolution, saved.origin)
            sure = [np.int8(_SUREST_FREE), np.int8(_SUREST_OCCUPIED)]
            self._odds = np.select([saved.cells == FREE, saved.cells == OCCUPIED], sure, np.int8(0))
        elif saved is not None:
            obstacles = np.reshape(notes.get(OBSTACLES, []), (-1, 2))
            obstacles = obstacles[saved.sample(saved.cells, obstacles, UNKNOWN) == OCCUPIED]
            chart = Grid(saved.cells.copy(), saved.resolution, saved.origin)
            chart.cells[chart.index(obstacles)] = FREE
            self._set_chart(chart, obstacles)
            self.changed = False

    def use_chart(self, chart: Grid, keep_obstacles: bool) -> None:
        """Stop drawing. The chart's walls and unknown space stand, whatever the laser sees."""
        self._set_chart(chart, self._obstacles() if keep_obstacles else np.empty((0, 2)))

    def snapshot(self, notes: dict[str, Any]) -> Grid:
        """A copy of the grid. What it takes to carry on from that copy goes into `notes`."""
        assert self.grid is not None
        notes[DRAWN], notes[OBSTACLES] = self.chart is None, self._obstacles().round(3).tolist()
        self.changed = False
        return Grid(self.grid.cells.copy(), self.grid.resolution, self.grid.origin)

    def around(self, centre: np.ndarray, reach: float) -> Grid:
        """A copy of the square that extends `reach` metres each way."""
        assert self.grid is not None
        return crop(self.grid, centre - reach, centre + reach)

    def add(self, scan: Scan, pose: Pose, robot_radius: float) -> None:
        """Take in a scan. The floor under the robot is free, even where the laser cannot see it."""
        centre, laser = np.array(pose[:2]), pose.apply(scan.origin)
        outline = pose.apply(_outline(scan))
        ends = scan.ends + _ECHO_DEPTH * scan.directions
        distances = np.hypot(*ends.T)
        echoes = pose.apply(ends[scan.hits & ~scan.too_close & (distances > robot_radius) & (distances < MAPPED_RANGE)])
        stand = robot_radius
        if self.grid is None:  # a robot whose laser sees only ahead needs some floor to set out from
            stand = min(robot_radius + math.hypot(*scan.origin) + _FIRST_FLOOR, distances.min(initial=math.inf))
        everything = np.vstack([outline, echoes, centre - stand, centre + stand])
        low, high = everything.min(axis=0) - _CHART_BLUR, everything.max(axis=0) + _CHART_BLUR
        if self.chart is None:
            self._grow(low, high)
        assert self.grid is not None
        window = crop(self.grid, low, high)
        if not window.cells.size:
            return
        row, column = self.grid.index(np.add(window.origin, window.resolution / 2))
        box = np.s_[row : row + window.cells.shape[0], column : column + window.cells.shape[1]]

        # The rim of the swept area is left alone, or beams that graze a wall would wear it away.
        swept = np.zeros(window.cells.shape, np.uint8)
        cv2.fillPoly(swept, [subpixels(window, outline)], 1, shift=SUBPIXEL_BITS)
        passed = cv2.erode(swept, _AROUND).view(bool)
        passed &= (window.cells != OCCUPIED) | _disc(window, laser, _CLEARING_RANGE)
        passed |= _disc(window, centre, max(stand, robot_radius)) & (window.cells != OCCUPIED)
        hit = np.zeros_like(passed)
        hit[window.index(echoes[window.sample(np.ones_like(hit), echoes, False).astype(bool)])] = True
        if self.chart is not None:
            passed, hit = passed & self._open[box], hit & self._open[box]
        odds = self._odds[box]
        odds[hit] = np.minimum(odds[hit] + _HIT, _SUREST_OCCUPIED)
        passed &= ~hit
        odds[passed] = np.maximum(odds[passed] + _MISS, _SUREST_FREE)
        touched = passed | hit
        cells = np.where(odds[touched] > 0, np.int8(OCCUPIED), np.int8(FREE))
        self.changed |= bool((window.cells[touched] != cells).any())
        self.grid.cells[box][touched] = cells

    def clear(self, line: np.ndarray, reach: float) -> None:
        """Forget the obstacles within so many metres of a line (2, 2). A chart's own walls stay."""
        assert self.grid is not None
        mask, (first, second) = np.zeros(self.grid.cells.shape, np.uint8), subpixels(self.grid, line).tolist()
        cv2.line(mask, first, second, 1, 2 * math.ceil(reach / self.grid.resolution), shift=SUBPIXEL_BITS)
        gone = mask.view(bool) & (self._odds > 0)
        self._odds[gone], self.grid.cells[gone] = _SUREST_FREE, FREE
        self.changed |= bool(gone.any())

    def _obstacles(self) -> np.ndarray:
        """(N, 2) the occupied cells that are not on the chart."""
        return np.empty((0, 2)) if self.chart is None else self.chart.centres(*np.nonzero(self._odds > 0))

    def _set_chart(self, chart: Grid, obstacles: np.ndarray) -> None:
        blur = np.ones((2 * math.ceil(_CHART_BLUR / chart.resolution - 0.01) + 1,) * 2, np.uint8)
        self._open = (chart.cells == FREE) & ~cv2.dilate((chart.cells == OCCUPIED).view(np.uint8), blur).view(bool)
        self.chart, self.grid = chart, Grid(chart.cells.copy(), chart.resolution, chart.origin)
        self._odds = np.full(chart.cells.shape, _SUREST_FREE, np.int8)
        cells = chart.index(obstacles[chart.sample(self._open, obstacles, False).astype(bool)])
        self._odds[cells], self.grid.cells[cells] = _SUREST_OCCUPIED, OCCUPIED
        self.changed = True

    def _grow(self, low: np.ndarray, high: np.ndarray) -> None:
        """Make the grid hold a box."""
        x, y = (np.floor(low / RESOLUTION) * RESOLUTION).tolist()
        grid = self.grid or Grid(np.zeros((0, 0), np.int8), RESOLUTION, (x, y))
        (bottom, top), (left, right) = grid.index(np.array([low, high]))
        height, width = grid.cells.shape
        lacking = np.array([[-bottom, top + 1 - height], [-left, right + 1 - width]], float).clip(0)
        if not lacking.any():
            return
        if (lacking.sum(axis=1) + grid.cells.shape).max() * grid.resolution > MAX_EXTENT:
            raise RobotError(f"the site would span over {MAX_EXTENT:.0f} m, which is the limit; is the pose right?")
        pads = (lacking + (lacking > 0) * round(_GROWTH / grid.resolution)).astype(int).tolist()
        origin = grid.origin[0] - pads[1][0] * grid.resolution, grid.origin[1] - pads[0][0] * grid.resolution
        self.grid = Grid(np.pad(grid.cells, pads, constant_values=UNKNOWN), grid.resolution, origin)
        self._odds = np.pad(self._odds, pads)


def _disc(grid: Grid, centre: np.ndarray, radius: float) -> np.ndarray:
    mask, reach = np.zeros(grid.cells.shape, np.uint8), round(radius / grid.resolution * 2**SUBPIXEL_BITS)
    cv2.circle(mask, subpixels(grid, centre).tolist(), reach, 1, cv2.FILLED, shift=SUBPIXEL_BITS)
    return mask.view(bool)


def _outline(scan: Scan) -> np.ndarray:
    """(N, 2) the polygon that the beams swept. Between two beams it reaches only as far as the shorter."""
    if len(scan.ranges) < 2:
        return scan.origin[None]
    yaws = scan.bearings
    steps = np.abs(wrap(np.roll(yaws, -1) - yaws))
    proves_nothing = scan.too_close | scan.dark | scan.doubtful
    ranges = np.where(proves_nothing, 0, np.minimum(scan.ranges, np.where(scan.hits, MAPPED_RANGE, _SILENT_RANGE)))
    reach = np.minimum(ranges, np.roll(ranges, -1)) * (steps <= min(_GAP * np.median(steps), _WIDEST_STEP))
    sides = np.stack([scan.directions, np.roll(scan.directions, -1, axis=0)], axis=1)
    return scan.origin + (sides * reach[:, None, None]).reshape(-1, 2)
