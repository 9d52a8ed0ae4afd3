"""A grid's walls, indexed for fitting scans to them."""

import math
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid
from aps_nav.space.scan import Scan

_MAX_POINTS = 180
_NORMAL_SPAN = 0.1  # metres on each side of an echo from which its surface's direction is read,
_NORMAL_BEAMS = 12  # or this many beams, if they span less
_MAX_BEND = 0.5  # radians between the two sides, above which an echo is at a corner or an edge
_FACING = 0.3  # metres that a unit of difference between two normals counts for, in pairing
_GATES = (0.3, 0.2, 0.12, 0.08, 0.05, 0.05, 0.05, 0.05)  # metres at which a pair loses weight, in each round
_REACH = 0.7  # metres beyond which nothing is paired
_LEVER = 2.0  # metres: a turn counts as the motion of a point this far away
_MIN_GRIP = 0.015  # the share of the echoes that must face along a motion for the fit to make it
_MIN_PAIRS = 8
_DEPTH = 0.5  # cells by which a surface is expected to lie behind the face of its first occupied cell,
_DEPTH_PAIRS = 2.0  # and the number of pairs that this expectation is worth
_SETTLED = 5e-4  # metres


class Surfaces:
    """The echoes of a scan that lie on flat surfaces: `points` (M, 2), with `normals` (M, 2) towards the laser."""

    def __init__(self, scan: Scan) -> None:
        points = scan.points
        index = np.arange(len(points))
        sides = []
        for sign in (-1, 1):
            others = (index[:, None] + sign * np.arange(1, _NORMAL_BEAMS + 1)).clip(0, max(len(points) - 1, 0))
            offsets = points[others] - points[:, None]
            far = np.hypot(offsets[..., 0], offsets[..., 1]) >= _NORMAL_SPAN
            far[:, -1] = True
            sides.append(sign * offsets[index, far.argmax(axis=1)] @ (1, 1j))
        flat = (sides[0] * sides[1] != 0) & (np.abs(np.angle(sides[0] * sides[1].conj())) < _MAX_BEND)
        [kept] = np.nonzero(flat)
        kept = kept[:: math.ceil(len(kept) / _MAX_POINTS) or 1]
        across = np.angle((sides[0] + sides[1])[kept]) + math.pi / 2
        self.points, self.normals = points[kept], np.stack([np.cos(across), np.sin(across)], axis=1)
        self.normals[((self.points - scan.origin) * self.normals).sum(axis=1) > 0] *= -1


class Walls:
    """Finds the walls near points. Each index is built when it is first needed."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def distances(self, points: np.ndarray, most: float) -> np.ndarray:
        """(M,) metres from points to the nearest cell on an obstacle's outline; infinite beyond `most`."""
        return self._outline.query(points, distance_upper_bound=most)[0]

    def fit(self, surfaces: Surfaces, guess: Pose) -> tuple[Pose, bool]:
        """Point-to-line ICP. Also says whether the walls fixed the pose in every direction.

        It makes no motion that the walls leave open, such as one along a corridor. How deep the true surfaces
        lie in their cells depends on what drew the map, so that is fitted too, lest it pull the pose.
        """
        pose, fixed, resolution = guess, False, self._grid.resolution
        for gate in _GATES:
            points, normals = pose.apply(surfaces.points), Pose(yaw=pose.yaw).apply(surfaces.normals)
            gaps, faces = self._faces.query(np.hstack([points, normals * _FACING]), distance_upper_bound=_REACH)
            paired = np.isfinite(gaps)
            if paired.sum() < _MIN_PAIRS:
                return pose, False
            points, normals = points[paired], normals[paired]
            offsets = points - self._faces.data[faces[paired], :2]
            errors = (offsets * normals).sum(axis=1) + _DEPTH * resolution
            misses = np.maximum(np.abs(errors), np.hypot(*offsets.T) - resolution)
            weights = 1 / (1 + (misses / max(gate, resolution)) ** 2) ** 2
            arms = (points - pose[:2]) / _LEVER
            slopes = np.column_stack([normals, arms[:, 0] * normals[:, 1] - arms[:, 1] * normals[:, 0]])
            weighted = slopes.T * weights
            curvature, gradient = weighted @ slopes, weighted @ errors
            if gate == _GATES[-1]:  # the depth is eliminated from the normal equations
                coupling, total = weighted.sum(axis=1), weights.sum() + _DEPTH_PAIRS
                curvature -= np.outer(coupling, coupling) / total
                gradient -= coupling * (weights @ errors) / total
            grips, motions = np.linalg.eigh(curvature)
            held = grips > _MIN_GRIP * max(weights.sum(), _MIN_PAIRS)
            x, y, turn = step = -motions[:, held] @ (gradient @ motions[:, held] / grips[held])
            pose = Pose(float(pose.x + x), float(pose.y + y), float(wrap(pose.yaw + turn / _LEVER)))
            fixed = bool(held.all())
            if gate == _GATES[-1] and np.abs(step).max() < _SETTLED:
                break
        return pose, fixed

    @cached_property
    def _sides(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each of four directions (2,): the occupied cells' centres (K, 2), and the cells (K,) next to them."""
        grid = self._grid
        centres = grid.centres(*np.nonzero(grid.cells == OCCUPIED))
        directions = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
        return [
            (way, centres, grid.sample(grid.cells, centres + way * grid.resolution, OCCUPIED)) for way in directions
        ]

    @cached_property
    def _outline(self) -> cKDTree:
        exposed = np.any([beside != OCCUPIED for _, _, beside in self._sides], axis=0)
        return cKDTree(self._sides[0][1][exposed], balanced_tree=False)

    @cached_property
    def _faces(self) -> cKDTree:
        """Each face between an occupied and a free cell, by its middle and its scaled normal."""
        faces = []
        for way, centres, beside in self._sides:
            middles = centres[beside == FREE] + way * self._grid.resolution / 2
            faces.append(np.hstack([middles, np.broadcast_to(way * _FACING, middles.shape)]))
        return cKDTree(np.concatenate(faces), balanced_tree=False)
