"""Speckle: stray unknown or occupied cells on a given map's free floor.

One stray cell looks just like a chair's leg. So an occupied speck is cleared only on a map that is speckled all over,
and even there it stays if the robot has a short way round it. An unknown speck is cleared if the map is speckled
or there is no such way.
"""

import cv2
import numpy as np

from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.space.floor import COARSEST, TIGHT_SLACK, Floor
from aps_nav.space.speckle_odds import in_crowds, in_rows, is_chance_clump, speckle_rate

LARGEST_SPECK = 4  # cells
DENSE = 1.5  # lone cells a square metre, above which a way round each of them would be a maze
WAY_ROUND, WAY_ROUND_LEG = 1.5, 4.0  # metres within which the robot must be able to pass a speck, and a likely leg
ROOMY_SLACK = 0.16  # a gap that was this roomy must stay so, unless a likely leg narrows it
LEAST_POCKET = 0.3  # square metres for the robot's centre; a speck may shut off less

_RING = np.array([(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)])


def despeckled(grid: Grid, robot_radius: float) -> Grid:
    """The grid without the specks that would cut its floor up. It is the same object if there are none."""
    left, bottom, width, height = cv2.boundingRect((grid.cells == FREE).view(np.uint8))
    if grid.resolution > COARSEST or not width:
        return grid
    box = np.s_[max(bottom - 1, 0) : bottom + height + 1, max(left - 1, 0) : left + width + 1]
    part = Grid(np.pad(grid.cells[box], 2, constant_values=UNKNOWN), grid.resolution, (0.0, 0.0))
    for kind in (UNKNOWN, OCCUPIED):
        _clear(part, kind, robot_radius)
    if np.array_equal(part.cells[2:-2, 2:-2], grid.cells[box]):
        return grid
    cells = grid.cells.copy()
    cells[box] = part.cells[2:-2, 2:-2]
    return Grid(cells, grid.resolution, grid.origin)


def _clear(grid: Grid, kind: int, robot_radius: float) -> None:
    """Free the specks of one kind, in place."""
    cells, clumps, sizes = _specks(grid.cells, kind)
    rings = _rings(grid.cells, cells)
    rate = speckle_rate(grid.cells, cells[(rings == FREE).all(axis=1)])
    if not len(cells) or (kind == OCCUPIED and not rate):
        return
    is_stray = (kind == UNKNOWN) | is_chance_clump(sizes, rate)
    if not rate:  # a longer streak is then a thing's shadow, and what leans on a wall is that wall's ragged edge
        is_stray &= (sizes <= 2) & ~np.isin(clumps, clumps[(rings == OCCUPIED).any(axis=1)])
    firsts = np.unique(clumps, return_index=True)[1]
    is_stray &= ~np.isin(clumps, clumps[firsts][in_rows(cells[firsts], rate, grid.resolution)])
    grid.cells[tuple(cells[is_stray].T)] = FREE
    is_doubtful = is_stray & ((sizes > 1) | (rate <= DENSE * grid.resolution**2))
    if is_doubtful.any() and not (kind == UNKNOWN and rate):
        _put_back(grid, cells[is_doubtful], clumps[is_doubtful], kind, rate, robot_radius)


def _specks(cells: np.ndarray, kind: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells (N, 2) of small clumps, with each one's clump (N,) and that clump's size (N,).

    An occupied clump has free floor all round it. An unknown one may lean on a wall, but closes no gap in one.
    """
    mask = cells == UNKNOWN if kind == UNKNOWN else cells != FREE
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    is_small = boxes[:, cv2.CC_STAT_AREA] <= LARGEST_SPECK
    found = np.argwhere(is_small[labels] & (cells == kind)) if is_small.any() else np.empty((0, 2), int)
    clumps = labels[tuple(found.T)]
    if kind == UNKNOWN:
        walls = _rings(cells, found) == OCCUPIED
        # In a gap, the directions to the walls on its two sides cancel out.
        sums = [np.bincount(clumps, part) for part in (walls @ (_RING / np.hypot(*_RING.T)[:, None])).T]
        is_in_gap = (np.hypot(*sums) < np.bincount(clumps, walls.sum(axis=1)) / 2)[clumps]
        found, clumps = found[~is_in_gap], clumps[~is_in_gap]
    return found, clumps, boxes[clumps, cv2.CC_STAT_AREA]


def _rings(cells: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(N, 8) the values round some cells (N, 2)."""
    return cells[centres[:, :1] + _RING[:, 0], centres[:, 1:] + _RING[:, 1]]


def _put_back(grid: Grid, cells: np.ndarray, clumps: np.ndarray, kind: int, rate: float, robot_radius: float) -> None:
    """Restore each clump of some freed cells (N, 2) that leaves the robot a way round it, the likeliest first."""
    floor, order = Floor(grid, robot_radius), np.argsort(clumps, kind="stable")
    specks = np.split(cells[order], np.flatnonzero(np.diff(clumps[order])) + 1)
    firsts = np.array([speck[0] for speck in specks])
    is_leg = in_crowds(grid, firsts, rate) if rate else np.ones(len(specks), bool)
    for number in sorted(range(len(specks)), key=lambda number: (not is_leg[number], -len(specks[number]))):
        if _fits(floor, grid.centres(*specks[number].T), is_leg[number]):
            grid.cells[tuple(specks[number].T)] = kind


def _fits(floor: Floor, spots: np.ndarray, is_leg: bool) -> bool:
    """Whether the robot would have a way round a speck's cells (N, 2). If so, the floor's slack takes them in."""
    reach, slacks = (WAY_ROUND_LEG, [TIGHT_SLACK]) if is_leg else (WAY_ROUND, [TIGHT_SLACK, ROOMY_SLACK])
    centre = spots.mean(axis=0)
    box, distances = floor.disc(centre, reach + floor.robot_radius)
    extent = np.hypot(*(spots - centre).T).max() + floor.resolution * 2**-0.5
    before = floor.slack[box]
    after = np.minimum(before, distances - extent - floor.robot_radius)
    if any(_comes_apart(before >= slack, after >= slack, floor.resolution) for slack in slacks):
        return False
    floor.slack[box] = after
    return True


def _comes_apart(before: np.ndarray, after: np.ndarray, resolution: float) -> bool:
    """Whether a stretch of floor in a window has become several pieces that are large or lead out of the window."""
    count, pieces = cv2.connectedComponents(after.view(np.uint8), connectivity=4)
    if count <= 2:
        return False
    pieces = pieces.astype(np.int32, copy=False)
    matters = np.bincount(pieces.ravel()) * resolution**2 >= LEAST_POCKET
    matters[pieces[[0, -1]]] = matters[pieces[:, [0, -1]]] = True
    wholes = np.zeros(count, int)
    wholes[pieces[after]] = cv2.connectedComponents(before.view(np.uint8), connectivity=4)[1][after]
    return bool(np.bincount(wholes[1:][matters[1:]]).max(initial=0) > 1)
