"""Telling a building that has changed from a robot that is somewhere else.

A door or a person close by takes most of the beams, but is little surface. So surfaces are measured, and not beams.
"""

from typing import NamedTuple

import numpy as np

from aps_nav.geometry import Pose
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.rays import cells_along
from aps_nav.space.charts import near_walls
from aps_nav.space.matching import surface_of
from aps_nav.space.matching_walls import Surfaces
from aps_nav.space.occupancy import MAPPED_RANGE
from aps_nav.space.scan import Scan

_OVERSHOOT = 0.2  # metres at a beam's end that may lie in a wall
_LEAST_KEPT = 1.0  # metres of surface
_DOORWAY = 1.25  # metres of surface
_DOOR = 2.5  # metres of surface: a doorway that opens, and the leaf that comes into view
_GRIP = 0.1  # the share of the kept surface that must face along any motion, to rule that motion out


class Comparison(NamedTuple):
    """Metres of surface in a scan that are where the grid has them, and metres that have come or gone."""

    kept: float
    changed: float
    is_pinned: bool  # the kept surfaces face several ways, so the robot cannot have slid along them

    @property
    def upholds_pose(self) -> bool:
        """Whether the pose is likely right, and the rest is a change to the building."""
        return self.kept >= max(self.changed, _LEAST_KEPT) and (self.is_pinned or self.changed <= _DOOR)

    @property
    def is_slight(self) -> bool:
        """Whether no more is amiss than a door that the grid still has shut, through which the robot may be passing."""
        return self.changed <= _DOORWAY


def compare(scan: Scan, pose: Pose, grid: Grid) -> Comparison:
    """Hold a scan against a grid, at exactly this pose."""
    laser, echoes = pose.apply(scan.origin), pose.apply(scan.points)
    echoes = echoes[np.hypot(*(echoes - laser).T) < MAPPED_RANGE]
    if not len(echoes) or not grid.cells.size:
        return Comparison(0, 0, False)
    beams, walls = echoes - laser, near_walls(grid)
    beams *= (1 - _OVERSHOOT / np.hypot(*beams.T).clip(_OVERSHOOT))[:, None]
    crossed = cells_along(grid, laser, laser + beams) == OCCUPIED
    is_through, on_wall = crossed.any(axis=1), grid.sample(walls, echoes, 0) > 0
    crossings = laser + beams * (crossed.argmax(axis=1) / (crossed.shape[1] - 1))[:, None]
    gone = crossings[is_through & ~on_wall]  # a beam that ends on a wall may only have grazed it on the way
    come = echoes[~is_through & ~on_wall & (grid.sample(grid.cells, echoes, UNKNOWN) == FREE)]

    flat = Surfaces(scan)
    normals = flat.normals[grid.sample(walls, pose.apply(flat.points), 0) > 0]
    is_pinned = np.linalg.eigvalsh(normals.T @ normals)[0] > _GRIP * len(normals)
    return Comparison(surface_of(echoes[on_wall & ~is_through]), surface_of(gone) + surface_of(come), bool(is_pinned))
