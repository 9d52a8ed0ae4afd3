"""Finds the nearest solid along each ray of a level camera.

The ray of a pixel is (x[column], y[column], z[row]), for a panorama as for a pinhole. So a solid's
plan is met once a column, its height once a row, and only the pixels that it may cover are touched.
"""

from dataclasses import dataclass, fields

import numpy as np

from aps_sim.house.laser import crossing
from aps_sim.house.scenery.solids import Solid

FAR = 1e3


@dataclass(frozen=True, eq=False)
class Rays:
    """From one eye. A depth is a multiple of a ray, which need not be of unit length."""

    eye: np.ndarray  # (3,)
    level: np.ndarray  # (2, W) x and y
    slopes: np.ndarray  # (H,) z, falling


@dataclass(frozen=True, eq=False)
class Solids:
    """N solids as float32 arrays, with N as the last axis."""

    low: np.ndarray  # (3, N)
    high: np.ndarray
    rounded: np.ndarray  # (3, N) 1 or 0
    radii: np.ndarray  # (3, N) of the curve with which each is shaded
    colour: np.ndarray  # (3, N)
    texture: np.ndarray  # (N,)
    gloss: np.ndarray
    glow: np.ndarray

    @classmethod
    def of(cls, solids: list[Solid]) -> "Solids":
        """Gather a list."""
        low, high = np.array([solid[:3] for solid in solids]).T
        rounded = np.array([[axis in solid.rounded for solid in solids] for axis in "xyz"])
        half = (high - low) / 2
        radii = np.where(rounded, half, np.minimum(half, [solid.bevel for solid in solids]))
        finishes = (np.array(column).T for column in zip(*(solid.finish for solid in solids), strict=True))
        return cls(*(np.ascontiguousarray(array, np.float32) for array in (low, high, rounded, radii, *finishes)))

    @classmethod
    def join(cls, groups: list["Solids"]) -> "Solids":
        """All of several groups."""
        return cls(*(np.concatenate([getattr(group, field.name) for group in groups], -1) for field in fields(cls)))


def trace(solids: Solids, rays: Rays, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The depth and the solid's index (H, W) at each pixel. In each column, nothing lies beyond `reach` (W,)."""
    low, high = solids.low - rays.eye[:, None], solids.high - rays.eye[:, None]
    (enter_x, leave_x), (enter_y, leave_y) = (crossing(low[axis], high[axis], rays.level[axis]) for axis in (0, 1))
    enter = np.maximum(np.maximum(enter_x, enter_y), 1e-3)
    leave = np.minimum(np.minimum(leave_x, leave_y), reach)
    enter_z, leave_z = crossing(low[2], high[2], rays.slopes)
    in_column = enter <= leave
    nearest = np.where(in_column, enter, FAR).min(axis=1, keepdims=True)
    farthest = np.where(in_column, leave, 0).max(axis=1, keepdims=True)
    in_row = (enter_z <= farthest) & (leave_z >= nearest)
    depth = np.full((len(rays.slopes), len(reach)), FAR, np.float32)
    owner = np.zeros(depth.shape, np.intp)
    for index in np.flatnonzero(in_row.any(axis=1) & in_column.any(axis=1)):
        seen = np.flatnonzero(in_row[index])
        rows = slice(seen[0], seen[-1] + 1)
        for columns in _runs(in_column[index]):
            near = np.maximum(enter[index, columns], enter_z[index, rows, None])
            far = np.minimum(leave[index, columns], leave_z[index, rows, None])
            if solids.rounded[:, index].any():
                directions = (*rays.level[:, columns], rays.slopes[rows, None])
                first, last = _through_curve(low[:, index], high[:, index], solids.rounded[:, index], directions)
                near, far = np.maximum(near, first), np.minimum(far, last)
            wins = (near <= far) & (near < depth[rows, columns])
            np.copyto(depth[rows, columns], near, where=wins)
            np.copyto(owner[rows, columns], index, where=wins)
    return depth, owner


def _runs(flags: np.ndarray) -> list[slice]:
    """One slice round the set flags, or two if they lie on both sides of a panorama's seam."""
    found = np.flatnonzero(flags)
    if flags[0] and flags[-1] and len(found) < len(flags):
        widest = np.diff(found).argmax()
        return [slice(0, found[widest] + 1), slice(found[widest + 1], len(flags))]
    return [slice(found[0], found[-1] + 1)]


def _through_curve(
    low: np.ndarray, high: np.ndarray, rounded: np.ndarray, directions: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Where rays enter and leave a cylinder or an ellipsoid; NaN if they miss."""
    scale = 2 * rounded.astype(float) / (high - low)
    centre = scale * (low + high) / 2
    x, y, z = (direction * factor for direction, factor in zip(directions, scale[:, None], strict=True))
    square, along = x * x + y * y + z * z, x * centre[0] + y * centre[1] + z * centre[2]
    with np.errstate(invalid="ignore", divide="ignore"):
        root = np.sqrt(along * along - square * (centre @ centre - 1))
        return (along - root) / square, (along + root) / square
