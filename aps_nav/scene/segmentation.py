"""Finds the rooms, corridors and doors of an occupancy grid. docs/rooms.md describes the method."""

from dataclasses import replace

import numpy as np
import shapely

from aps_nav.mapping.grid import FREE, Grid
from aps_nav.scene.door_model import door_log_odds
from aps_nav.scene.floor_plan import Area, Door, FloorPlan
from aps_nav.scene.gaps import triangulate
from aps_nav.scene.jambs import jambs_of, part_at_doors
from aps_nav.scene.outlines import floors_of, is_corridor, outlines_of
from aps_nav.scene.regions import group_triangles, paint
from aps_nav.scene.structure import structure_of

# Floor that no door leads to may be the inside of a wall or a crate, unless it has this much (in square metres)
# that is this far (in metres) from its edge.
_LEAST_SHUT_ROOM, _ELBOW_ROOM = 0.5, 0.45
_SAME_ROOM = 0.5  # the share of the smaller of two outlines that they must have in common


def segment(grid: Grid, inside: np.ndarray | None = None) -> FloorPlan:
    """The grid's floor plan. `inside` (N, 2) are points that are known to be indoors, such as viewpoints."""
    if not (grid.cells == FREE).any():
        return FloorPlan()
    structure = structure_of(grid)
    mesh = triangulate(structure)
    if mesh is None:
        return FloorPlan()
    log_odds = door_log_odds(structure, mesh.ends[mesh.gaps])
    regions, edges = group_triangles(mesh, log_odds, structure.grid.resolution)
    labels, sides = paint(structure, mesh, regions), regions[mesh.sides[edges]]
    jambs = jambs_of(structure, mesh.ends[edges])
    part_at_doors(labels, jambs, sides)

    visited = set(structure.grid.sample(labels, np.empty((0, 2)) if inside is None else inside, 0).tolist())
    ground = set(structure.grid.sample(labels, _free_corners(grid), 0).tolist()) - visited
    floors = _rooms_among(floors_of(labels, structure.grid), visited.union(sides.ravel().tolist()), ground)
    outlines = outlines_of(floors)
    ids = {label: i for i, label in enumerate(sorted(outlines, key=lambda label: outlines[label].bounds), 1)}
    ends = structure.grid.centres(jambs[..., 1], jambs[..., 0]).tolist()
    doors = tuple(
        Door((ids[first], ids[second]), (tuple(start), tuple(end)))
        for (first, second), (start, end) in zip(sides.tolist(), ends, strict=True)
        if first in ids and second in ids
    )
    counts = np.bincount(sides.ravel(), minlength=regions.max() + 1)
    areas = (Area(i, outlines[label], is_corridor(outlines[label], counts[label])) for label, i in ids.items())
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


def _free_corners(grid: Grid) -> np.ndarray:
    """(N, 2) the map's corners that are free, as they are on the white ground round a drawn plan."""
    rows, columns = np.array([[0, 0, 1, 1], [0, 1, 0, 1]]) * (np.array(grid.cells.shape)[:, None] - 1)
    corners = grid.centres(rows, columns)[grid.cells[rows, columns] == FREE]
    return corners if len(corners) > 1 else corners[:0]


def _rooms_among(floors: dict[int, shapely.Polygon], reached: set[int], ground: set[int]) -> dict[int, shapely.Polygon]:
    """Leave out the ground, and what is both small and shut in; but never the only floor that a map has."""
    rooms = {
        label: floor
        for label, floor in floors.items()
        if label not in ground and (label in reached or floor.buffer(-_ELBOW_ROOM).area >= _LEAST_SHUT_ROOM)
    }
    return rooms or dict(sorted(floors.items(), key=lambda item: item[1].area)[-1:])
