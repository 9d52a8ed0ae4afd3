"""Sets each door squarely between its jambs. Coordinates are (column, row), in cells."""

import cv2
import numpy as np

from aps_nav.scene.structure import CRACK, Structure

_REACH = 9  # cells from a gap's end within which its jamb lies
_FACE = 0.7  # cells; the wall that is no farther than this beyond its nearest cell is the jamb's face
_THRESHOLD = 7  # cells on each side of a door within which the floor is shared out anew


def jambs_of(structure: Structure, ends: np.ndarray) -> np.ndarray:
    """For the ends (D, 2, 2) of gaps, the middles of the two faces of wall that are nearest to each other there."""
    steps = np.arange(-_REACH, _REACH + 1)
    patch = (steps[:, None] + 1j * steps).ravel()
    jambs = ends @ (1, 1j)
    cells = np.rint(jambs)[..., None] + patch[np.abs(patch) <= _REACH]
    height, width = structure.floor.shape
    is_wall = (
        structure.floor[cells.imag.astype(int).clip(0, height - 1), cells.real.astype(int).clip(0, width - 1)] == 0
    )
    # A jamb lies straight out from its end of the gap, unlike the furniture beside the door.
    outwards = np.exp(1j * np.angle(jambs - jambs[:, ::-1]))
    offsets = (cells - jambs[..., None]) / outwards[..., None]
    is_wall &= (offsets.real > 0) & (np.abs(offsets.imag) <= _REACH - CRACK)
    for side in (0, 1, 0, 1):
        distances = np.where(is_wall[:, side], np.abs(cells[:, side] - jambs[:, 1 - side, None]), np.inf)
        face = is_wall[:, side] & (distances <= distances.min(axis=1, keepdims=True) + _FACE)
        middles = (cells[:, side] * face).sum(axis=1) / face.sum(axis=1).clip(1)
        jambs[:, side] = np.where(face.any(axis=1), middles, jambs[:, side])
    jambs -= np.exp(1j * np.angle(jambs - jambs[:, ::-1])) / 2  # from the centres of the cells to their faces
    return np.stack([jambs.real, jambs.imag], axis=-1)


def part_at_doors(labels: np.ndarray, jambs: np.ndarray, sides: np.ndarray) -> None:
    """Move the border between the two labels `sides` (D, 2) of each door onto the line between its jambs."""
    for (start, end), (first, second) in zip(jambs @ (1, 1j), sides, strict=True):
        left, bottom, width, height = cv2.boundingRect(np.array([[z.real, z.imag] for z in (start, end)], np.int32))
        rows, columns = (
            slice(max(low - _THRESHOLD, 0), min(low + length + _THRESHOLD, limit))
            for low, length, limit in zip((bottom, left), (height, width), labels.shape, strict=True)
        )
        window, (y, x) = labels[rows, columns], np.ogrid[rows, columns]
        local = (x + 1j * y - start) * np.exp(-1j * np.angle(end - start))
        near = (np.abs(local.imag) <= _THRESHOLD) & (local.real >= -1) & (local.real <= abs(end - start) + 1)
        near &= (window == first) | (window == second)
        votes = (local.imag * np.where(window == first, 1, -1))[near].sum()
        window[near] = np.where((local.imag[near] > 0) == (votes > 0), first, second)
