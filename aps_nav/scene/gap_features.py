"""What the door model sees of a gap: the map on a lattice that is laid on it, and rays cast from beside it.

Distances are in cells. A point is a complex number, whose real part runs along the gap, and the other through it.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from aps_nav.mapping.grid import OCCUPIED
from aps_nav.scene.structure import Structure

_BEYOND = np.array([0, 3, 6, 11, 19, 34])  # from each end of the gap outwards
_BETWEEN = np.array([0.2, 0.5, 0.8])  # as shares of the gap
_AWAY = np.array([3, 6, 9, 14, 21, 32, 50])  # through the gap, each way
_SHARES = np.concatenate([0 * _BEYOND, _BETWEEN, 0 * _BEYOND + 1])[:, None]
_OFFSETS = np.concatenate([-_BEYOND[::-1], 0 * _BETWEEN, _BEYOND])[:, None] + 1j * np.r_[-_AWAY[::-1], 0, _AWAY]
_RAY_SHARES, _RAY_OFFSETS = np.array([[0.1], [0.5], [0.9]]), 1j * np.array([[-7, 7], [-18, 18], [-7, 7]])
_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)
_STRIDES = 12  # that a ray takes, each as long as the distance to the nearest wall
_FARTHEST, _DEEPEST = 60, 12  # from a wall's face, and into the wall, that are told apart
_BATCH = 512  # gaps


def features_of(structure: Structure, ends: np.ndarray) -> Iterator[np.ndarray]:
    """Batches (B, F) for gaps with these ends (G, 2, 2), with values of about -1 to 1."""
    clearance = cv2.distanceTransform(structure.floor, cv2.DIST_L2, 5).clip(max=_FARTHEST)
    depth = cv2.distanceTransform(1 - structure.floor, cv2.DIST_L1, 3, dstType=cv2.CV_8U)
    occupied = cv2.blur((structure.grid.cells == OCCUPIED) * np.uint8(255), (3, 3))
    for first in range(0, len(ends), _BATCH):
        start, end = (ends[first : first + _BATCH] @ (1, 1j)).T[:, :, None, None]
        widths = np.abs(end - start)
        along = (end - start) / widths
        cells = _cells(start + along * (widths * _SHARES + _OFFSETS), clearance.shape)
        signed = np.sqrt(clearance.take(cells)) - np.sqrt(depth.take(cells).clip(max=_DEEPEST), dtype=np.float32)
        origins = start + along * (widths * _RAY_SHARES + _RAY_OFFSETS)
        ranges = _ranges(clearance, origins[..., None], along[..., None] * _DIRECTIONS)
        parts = signed / 3 - 0.4, occupied.take(cells) / 255, np.log(ranges + 4) - 3.3, widths / 10 - 2
        yield np.hstack([part.reshape(len(start), -1) for part in parts], dtype=np.float32)


def mirrors() -> list[np.ndarray]:
    """The orders in which the features are those of the gap itself, and of its three mirror images."""
    lattice = np.arange(2 * _OFFSETS.size).reshape(2, *_OFFSETS.shape)
    rays = lattice.size + np.arange(_RAY_OFFSETS.size * len(_DIRECTIONS)).reshape(*_RAY_OFFSETS.shape, -1)
    orders = []
    for x, y in (1, 1), (1, -1), (-1, 1), (-1, -1):
        turned = np.abs(x * _DIRECTIONS.real + 1j * y * _DIRECTIONS.imag - _DIRECTIONS[:, None]).argmin(axis=0)
        orders.append(np.concatenate([lattice[:, ::x, ::y], rays[::x, ::y][..., turned], [rays.max() + 1]], axis=None))
    return orders


def _ranges(clearance: np.ndarray, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How far rays get, by sphere tracing."""
    origins, directions = origins.astype(np.complex64), directions.astype(np.complex64)
    ranges = np.zeros(np.broadcast_shapes(origins.shape, directions.shape), np.float32)
    for _ in range(_STRIDES):
        ranges += clearance.take(_cells(origins + directions * ranges, clearance.shape))
    return ranges


def _cells(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The flat indices of the cells nearest to points."""
    rows = (points.imag + 0.5).astype(np.int32).clip(0, shape[0] - 1)
    return rows * shape[1] + (points.real + 0.5).astype(np.int32).clip(0, shape[1] - 1)
