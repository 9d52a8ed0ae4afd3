"""Finds the rooms, corridors and doors of an occupancy grid. docs/rooms.md describes the method."""

import math
from dataclasses import replace

import cv2
import numpy as np
import shapely

from aps_nav.mapping.grid import FREE, Grid
from aps_nav.scene.door_model import door_probabilities
from aps_nav.scene.floor_plan import Area, Door, FloorPlan
from aps_nav.scene.gaps import Mesh, triangulate
from aps_nav.scene.outlines import outlines_of
from aps_nav.scene.regions import group_triangles
from aps_nav.scene.structure import AROUND, CRACK, Structure, structure_of

_LEAST_SHUT_ROOM = 1.4  # metres across; less floor that no door leads to is the inside of a wall or a cupboard
_WIDEST_CORRIDOR = 3.5  # metres
_CORRIDOR_ASPECT, _DEAD_END_ASPECT = 2.6, 4.5  # its least length, in widths, with several doors and with fewer
_JUNCTIONS = 0.03  # the share of a corridor that may lie farther from its walls than those limits allow
_SAME_ROOM = 0.5  # the share of the smaller of two outlines that they must have in common


def segment(grid: Grid, inside: np.ndarray | None = None) -> FloorPlan:
    """The grid's floor plan. `inside` (N, 2) are points that are known to be indoors, such as viewpoints."""
    if not (grid.cells == FREE).any():
        return FloorPlan()
    structure = structure_of(grid)
    mesh = triangulate(structure)
    if mesh is None:
        return FloorPlan()
    probabilities = door_probabilities(structure, mesh.ends[mesh.gaps])
    regions, edges = group_triangles(mesh, probabilities, structure.grid.resolution)
    labels, sides = _painted(structure, mesh, regions), regions[mesh.sides[edges]]
    visited = structure.grid.sample(labels, np.empty((0, 2)) if inside is None else inside, 0)
    ground = _ground(grid, structure.grid, labels) - set(visited.tolist())
    if ground and len(ground) < regions.max():
        labels[np.isin(labels, list(ground))] = 0
    reached = {*visited.tolist(), *sides.ravel().tolist()}
    outlines = outlines_of(
        labels,
        structure.grid,
    )
    kept = [
        label
        for label, outline in outlines.items()
        if label in reached or len(outlines) == 1 or not outline.buffer(-_LEAST_SHUT_ROOM / 2).is_empty
    ]
    ids = {label: number for number, label in enumerate(sorted(kept, key=lambda label: outlines[label].bounds), 1)}
    doors = tuple(
        Door((ids[first], ids[second]), ((x0, y0), (x1, y1)))
        for (first, second), ((x0, y0), (x1, y1)) in zip(
            sides.tolist(), _jambs(structure, mesh.ends[edges]).tolist(), strict=True
        )
        if first in ids and second in ids
    )
    counts = np.bincount([side for door in doors for side in door.sides], minlength=len(ids) + 1)
    areas = (Area(i, outlines[label], _is_corridor(outlines[label], counts[i])) for label, i in ids.items())
    return FloorPlan(tuple(areas), doors, len(ids))


def renumbered(plan: FloorPlan, earlier: FloorPlan) -> FloorPlan:
    """The plan with the ids that its areas had earlier. A new area gets an id that no area has had.

    Where a room was split, or rooms were joined, the pair with most floor in common keeps the id.
    """
    new, old = (np.array([area.outline for area in which.areas], object) for which in (plan, earlier))
    pairs = shapely.STRtree(old).query(new, "intersects")
    shared = shapely.area(shapely.intersection(new[pairs[0]], old[pairs[1]]))
    ids: dict[int, int] = {}
    taken = set()
    for pair in np.argsort(-shared, kind="stable"):
        now, then = plan.areas[pairs[0, pair]], earlier.areas[pairs[1, pair]]
        is_same = shared[pair] >= _SAME_ROOM * min(now.outline.area, then.outline.area)
        if is_same and now.id not in ids and then.id not in taken:
            ids[now.id] = then.id
            taken.add(then.id)
    last_id = max([earlier.last_id, *(area.id for area in earlier.areas)])
    for area in plan.areas:
        if area.id not in ids:
            ids[area.id] = last_id = last_id + 1
    areas = sorted((replace(area, id=ids[area.id]) for area in plan.areas), key=lambda area: area.id)
    doors = (replace(door, sides=(ids[door.sides[0]], ids[door.sides[1]])) for door in plan.doors)
    return FloorPlan(tuple(areas), tuple(doors), last_id)


def _painted(structure: Structure, mesh: Mesh, regions: np.ndarray) -> np.ndarray:
    """Each floor cell's region. The triangles cover the core, from which the regions spread to the walls."""
    labels = np.zeros(structure.floor.shape, np.uint16)
    for triangle, region in zip(np.rint(mesh.triangles).astype(np.int32), regions.tolist(), strict=True):
        if region:
            cv2.fillConvexPoly(labels, triangle, (region,))
    labels *= structure.floor
    for _ in range(CRACK + 2):
        np.copyto(labels, cv2.dilate(labels, AROUND), where=(labels == 0) & structure.floor.view(bool))
    return labels


def _ground(grid: Grid, resampled: Grid, labels: np.ndarray) -> set[int]:
    """The regions that no wall parts from a corner of the map, as with the white ground round a drawn plan."""
    rows, columns = np.array([0, 0, -1, -1]), np.array([0, -1, 0, -1])
    height, width = grid.cells.shape
    corners = grid.centres(rows % height, columns % width)[grid.cells[rows, columns] == FREE]
    return set(resampled.sample(labels, corners, 0).tolist()) - {0}


def _jambs(structure: Structure, ends: np.ndarray) -> np.ndarray:
    """The ends (D, 2, 2) of gaps in the site's frame, moved out from the thickened walls to the real ones."""
    grid = structure.grid
    outwards = ends - ends[:, ::-1]
    outwards /= np.linalg.norm(outwards, axis=2, keepdims=True)
    steps = np.arange(0.25, 2 * CRACK + 1, 0.5)
    points = (ends[:, :, None] + outwards[:, :, None] * steps[:, None] + 0.5) * grid.resolution + grid.origin
    on_floor = grid.sample(structure.floor, points, 0).astype(bool)
    reach = np.where(on_floor.all(axis=2), CRACK + 0.5, on_floor.argmin(axis=2) / 2)
    return (ends + outwards * reach[..., None] + 0.5) * grid.resolution + grid.origin


def _is_corridor(outline: shapely.Polygon, doors: int) -> bool:
    """Whether an outline is narrow for its length nearly everywhere."""
    aspect = _CORRIDOR_ASPECT if doors > 1 else _DEAD_END_ASPECT
    width = min(_WIDEST_CORRIDOR, math.sqrt(outline.area / aspect))
    return bool(outline.buffer(-width / 2, quad_segs=2).area <= _JUNCTIONS * outline.area)
