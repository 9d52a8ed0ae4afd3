"""Cuts the floor into triangles between its walls, and lists the gaps across which a door could stand.

A Delaunay triangulation of points along the walls has an edge across every narrow place, and no two edges cross.
Coordinates are (column, row), in cells.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import Delaunay

from aps_nav.scene.structure import Structure

_SPACING = 4.0  # cells between points; a thickened wall is thicker, so no edge crosses one
_ROUGHNESS = 1.2  # cells by which a wall may stray from a straight line
_LEAST_CONTOUR = 40  # square cells
_WIDTHS = (0.25, 3.6)  # metres between the thickened walls
_BLUNTEST = np.cos(np.radians(105))  # a gap is not the narrowest way across if it faces a wider angle


@dataclass(frozen=True, eq=False)
class Mesh:
    """The floor's triangles, and the edges through which one can walk from one to another."""

    triangles: np.ndarray  # (T, 3, 2)
    sides: np.ndarray  # (E, 2) the triangles on both sides of each edge
    ends: np.ndarray  # (E, 2, 2)
    gaps: np.ndarray  # (G,) the edges that lead from a projecting corner straight across to another wall


def triangulate(structure: Structure) -> Mesh | None:
    """The mesh of the floor's core, or None if there is too little of it."""
    points, following, projecting = _wall_points(structure.core)
    if len(points) < 4:
        return None
    # Points on a lattice share circles, which Qhull is slow to resolve.
    delaunay = Delaunay(points + np.random.default_rng(0).uniform(-0.01, 0.01, points.shape))
    corners, neighbours = delaunay.simplices, delaunay.neighbors
    on_floor = _at(structure.core, points[corners].mean(axis=1))
    first, apex = np.nonzero((neighbours > np.arange(len(corners))[:, None]) & on_floor[:, None] & on_floor[neighbours])
    second = neighbours[first, apex]
    start, end = corners[first, (apex + 1) % 3], corners[first, (apex + 2) % 3]
    ends = np.stack([points[start], points[end]], axis=1)
    passable = (following[start] != end) & (following[end] != start) & _at(structure.core, ends.mean(axis=1))

    widths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) * structure.grid.resolution
    is_gap = (projecting[start] | projecting[end]) & (widths >= _WIDTHS[0]) & (widths <= _WIDTHS[1])
    for triangle in (first, second):
        legs = ends - points[corners[triangle].sum(axis=1) - start - end][:, None]
        is_gap &= legs.prod(axis=1).sum(axis=1) >= _BLUNTEST * np.linalg.norm(legs, axis=2).prod(axis=1)
    sides = (np.cumsum(on_floor) - 1)[np.stack([first, second], axis=1)]
    return Mesh(points[corners[on_floor]], sides[passable], ends[passable], np.flatnonzero(is_gap[passable]))


def _wall_points(core: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points (N, 2) along the walls, the index of the next along each wall, and which are projecting corners."""
    contours, _ = cv2.findContours(core, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = [cv2.approxPolyDP(c, _ROUGHNESS, True)[:, 0] for c in contours if cv2.contourArea(c) >= _LEAST_CONTOUR]
    rings = [ring for ring in rings if len(ring) >= 3]
    if not rings:
        return np.empty((0, 2)), np.empty(0, int), np.empty(0, bool)
    corners = np.concatenate(rings).astype(float)
    ahead = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings]) - corners
    behind = corners - np.concatenate([np.roll(ring, 1, axis=0) for ring in rings])
    counts = np.ceil(np.linalg.norm(ahead, axis=1) / _SPACING).astype(int).clip(1)
    owner = np.repeat(np.arange(len(corners)), counts)
    step = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    points = corners[owner] + ahead[owner] * (step / counts[owner])[:, None]
    stops = np.cumsum(counts)[np.cumsum([len(ring) for ring in rings]) - 1]
    following = np.arange(1, len(points) + 1)
    following[stops - 1] = np.append(0, stops[:-1])
    projects = behind[:, 0] * ahead[:, 1] > behind[:, 1] * ahead[:, 0]
    return points, following, projects[owner] & (step == 0)


def _at(layer: np.ndarray, points: np.ndarray) -> np.ndarray:
    columns, rows = np.rint(points).astype(int).T
    return layer[rows, columns] > 0
