"""The white ground round a floor plan, which a map's format cannot tell from floor."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from aps_nav.mapping.grid import FREE, UNKNOWN, Grid
from aps_nav.space.floor import distance_to, walls_among

WIDEST_OPENING = 5.0  # metres; a wider gap in an outer wall lets the ground in
MOST_OPEN = 0.2  # the share of a building's outline that may be openings
LEAST_BUILDING = 6.0  # square metres
LEAST_BUILT = 1 / 3  # the share of the free cells amid the walls that is indoors, if the map is a building's plan
LEAST_BUILT_IF_USED = 0.1  # enough if all that is wanted lies indoors; a title and a scale bar spread a plan out
MAIN_SHARE = 2 / 3  # with less of the floor that opens on it in one building, the ground is the way between several
DOORSTEP = 1.0  # metres from the indoor floor within which a spot belongs to the building

_FINEST = 0.05  # metres a cell; a finer grid is pooled
_MOST_UNKNOWN = 0.1  # the share of a plan's border; a map that a robot drew has more


def without_ground(grid: Grid, wanted: Iterable[Sequence[float]]) -> Grid:
    """The grid with any ground round its building unknown, unless one of the `wanted` spots is out there.

    The ground is what a wide disc sweeps as it comes in over the map's border, so an open door does not let it in.
    """
    cells = grid.cells
    corners = [cells[rows, columns] for rows in (np.s_[:3], np.s_[-3:]) for columns in (np.s_[:3], np.s_[-3:])]
    border = np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])
    if not any((corner == FREE).any() for corner in corners) or (border == UNKNOWN).mean() > _MOST_UNKNOWN:
        return grid
    pooled = max(int(_FINEST / grid.resolution + 1e-6), 1)
    solid = cv2.dilate((cells != FREE).view(np.uint8), np.ones((pooled, pooled), np.uint8), anchor=(0, 0))
    coarse = Grid(cells[::pooled, ::pooled], grid.resolution * pooled, grid.origin)
    walls = walls_among(solid[::pooled, ::pooled] > 0, coarse.resolution)
    spots = np.reshape(list(wanted), (-1, 2))
    least_built = LEAST_BUILT_IF_USED if len(spots) else LEAST_BUILT
    ground = _ground(walls, coarse.resolution, least_built) if walls.any() else None
    if ground is None:
        return grid
    outside = spots[coarse.sample(ground, spots, False).astype(bool)]
    indoors = ~ground & ~walls
    if len(outside) and (KDTree(coarse.centres(*np.nonzero(indoors))).query(outside)[0] > DOORSTEP).any():
        return grid
    ground = ground.repeat(pooled, axis=0).repeat(pooled, axis=1)[: len(cells), : cells.shape[1]]
    return Grid(np.where(ground & (cells == FREE), np.int8(UNKNOWN), cells), grid.resolution, grid.origin)


def _ground(walls: np.ndarray, resolution: float, least_built: float) -> np.ndarray | None:
    """The cells that are outdoors, or None if the walls are not those of a building that stands on open ground."""
    left, bottom, width, height = cv2.boundingRect(walls.view(np.uint8))
    box = np.s_[bottom : bottom + height, left : left + width]
    near, ground = walls[box], np.ones_like(walls)
    outdoors = _swept(near, resolution)
    if not outdoors.any():  # the walls are a closed rectangle
        ground[box] = False
        return ground if ground.any() and (~near).sum() * resolution**2 >= LEAST_BUILDING else None
    rim = cv2.dilate(np.pad(outdoors, 1, constant_values=True).view(np.uint8), np.ones((3, 3), np.uint8))[1:-1, 1:-1]
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((~near & ~outdoors).view(np.uint8), connectivity=4)
    entered = []
    for label in np.unique(labels[(rim > 0) & (labels > 0)]):
        x, y, columns, rows, area = boxes[label]
        own = np.s_[y : y + rows, x : x + columns]
        piece = labels[own] == label
        outline = cv2.findContours(piece.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0]
        if rim[own][outline[:, 1], outline[:, 0]].mean() > MOST_OPEN:  # a nook in the outer wall
            outdoors[own] |= piece
        else:
            entered.append(area)
    amid = np.zeros(near.shape, np.uint8)
    cv2.fillConvexPoly(amid, cv2.convexHull(cv2.findNonZero(near.view(np.uint8))), 1)
    indoors = (~near & ~outdoors).sum()
    is_built = indoors >= max(LEAST_BUILDING / resolution**2, least_built * (amid.view(bool) & ~near).sum())
    ground[box] = outdoors
    return ground if is_built and max(entered, default=0) >= MAIN_SHARE * sum(entered) else None


def _swept(walls: np.ndarray, resolution: float) -> np.ndarray:
    """The cells that a disc as wide as the widest opening can cover, coming from beyond the border."""
    radius = WIDEST_OPENING / 2
    pad = math.ceil(radius / resolution) + 2
    clear = distance_to(np.pad(walls, pad), resolution) > radius + resolution / 2
    centres = clear.view(np.uint8)
    cv2.floodFill(centres, None, (0, 0), 2)
    return (distance_to(centres == 2, resolution) <= radius + resolution / 2)[pad:-pad, pad:-pad] & ~walls
