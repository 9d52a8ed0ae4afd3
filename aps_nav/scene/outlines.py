"""Turns each room's floor into an outline that takes in the furniture along its walls."""

import math

import cv2
import numpy as np
import shapely
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree

from aps_nav.mapping.grid import Grid

_ROUGHNESS = 1.3  # cells by which an outline may stray from the floor's edge
_DEEPEST = 2.3  # metres that furniture reaches from a wall, as a bed does
_SHALLOW = 0.6  # and in a corridor
_LARGEST = 12.0  # square metres that it covers in one place, unless it is that shallow
_LONG = 10  # widths; the floor of a furnished room may wind, but is not so long
_WIDEST_ISLAND = 2.8  # metres; a wider hole in a floor is no furniture, but perhaps rooms that are not yet seen
_THINNEST = 0.24  # metres; a thinner strip beside a room is its wall
_SQUARE = np.radians(3)  # a wall within this of the room's axes runs along them
_MOST_WALLS = 8  # the longest, which decide those axes
_STRAIGHT, _RAGGED = 0.05, 0.2  # metres by which a wall strays from a line, in an outline and in a rough map
_WIDEST_CORRIDOR = 3.5  # metres
_CORRIDOR_ASPECT, _DEAD_END_ASPECT = 2.6, 4.5  # its least length, in widths, with several doors and with fewer
_JUNCTIONS = 0.03  # the share of a corridor that may lie farther from its walls than those limits allow
_PRECISION = 0.001  # metres, to which corners are rounded
_HAIR = 2 * _PRECISION  # a gap that outlasts the rounding


def floors_of(labels: np.ndarray, grid: Grid) -> dict[int, shapely.Polygon]:
    """The polygon round the cells of each label but 0."""
    boxes = enumerate(ndimage.find_objects(labels), 1)
    floors = {label: _traced(labels[box] == label, box, grid) for label, box in boxes if box is not None}
    return {label: floor for label, floor in floors.items() if not floor.is_empty}


def outlines_of(floors: dict[int, shapely.Polygon]) -> dict[int, shapely.Polygon]:
    """For each floor, a simple polygon that overlaps no other."""
    shapes = np.array(list(floors.values()), object)
    boxes = np.array([_box_round(shape) for shape in shapes], object)
    tree = shapely.STRtree(boxes)
    # Small rooms go first, so that a corridor or an L-shaped room gets only what the rooms beside it leave.
    for index in np.argsort(shapely.area(boxes), kind="stable"):
        near = [other for other in sorted(tree.query(boxes[index].buffer(_STRAIGHT, 1))) if other != index]
        others = shapely.union_all(shapes[near])
        furnished = shapely.union_all([shapes[index], *_furniture(shapes[index], boxes[index], others)])
        shapes[index] = _without_holes(_less(furnished.simplify(_STRAIGHT), _grown(others, _HAIR)), others)
    return {label: shape for label, shape in zip(floors, shapes, strict=True) if not shape.is_empty}


def is_corridor(outline: shapely.Polygon, doors: int) -> bool:
    """Whether an outline with so many doors is long and narrow enough to be a corridor."""
    return _is_narrow(outline, _CORRIDOR_ASPECT if doors > 1 else _DEAD_END_ASPECT)


def _is_narrow(shape: shapely.Polygon, aspect: float) -> bool:
    """Whether a shape is so many times as long as it is wide, but for its junctions."""
    width = min(_WIDEST_CORRIDOR, math.sqrt(shape.area / aspect))
    return bool(shape.buffer(-width / 2, quad_segs=2).area <= _JUNCTIONS * shape.area)


def _traced(mask: np.ndarray, box: tuple[slice, slice], grid: Grid) -> shapely.Polygon:
    """The polygon round a mask's cells."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = [cv2.approxPolyDP(contour, _ROUGHNESS, True)[:, 0] for contour in contours]
    rings = [grid.centres(ring[:, 1] + box[0].start, ring[:, 0] + box[1].start) for ring in rings if len(ring) > 2]
    solids = sorted(shapely.buffer([shapely.Polygon(ring) for ring in rings], 0), key=shapely.area, reverse=True)
    if not solids:
        return shapely.Polygon()
    return _largest(_grown(solids[0].difference(shapely.union_all(solids[1:])), grid.resolution / 2))


def _box_round(floor: shapely.Polygon) -> shapely.Polygon:
    """The rectangle round a floor whose sides run as most of its walls do."""
    corners = shapely.get_coordinates(floor.exterior) @ (1, 1j)
    edges = np.diff(shapely.get_coordinates(floor.exterior.simplify(_RAGGED)) @ (1, 1j))
    walls = edges[np.argsort(-np.abs(edges))[:_MOST_WALLS]]
    weights, turns = np.abs(walls) ** 2, np.exp(4j * np.angle(walls))  # a right angle makes no difference to a turn
    agreeing = max((_runs_along(walls, wall) for wall in walls), key=lambda along: weights[along].sum())
    axis = np.exp(0.25j * np.angle((weights * turns)[agreeing].sum()))
    x, y = (corners / axis).real, (corners / axis).imag
    box = (np.array([x.min(), x.max(), x.max(), x.min()]) + 1j * np.repeat([y.min(), y.max()], 2)) * axis
    return shapely.Polygon(np.column_stack([box.real, box.imag]))


def _runs_along(edges: np.ndarray, axis: complex) -> np.ndarray:
    """Which edges run along an axis or square to it. The direction of a short edge is known less well."""
    angles = np.abs(np.angle((edges / axis) ** 4)) / 4
    return (angles < _SQUARE) | ((angles < 5 * _SQUARE) & (angles * np.abs(edges) < _RAGGED))


def _furniture(floor: shapely.Polygon, box: shapely.Polygon, others: shapely.Geometry) -> list[shapely.Geometry]:
    """The notches in a floor that are no deeper than furniture, and belong to no other room."""
    spare = box.difference(floor).difference(others)
    notches = shapely.get_parts(_grown(_grown(spare, -_THINNEST / 2), _THINNEST / 2 + _HAIR))
    notches = notches[shapely.intersects(floor, notches)]
    if not len(notches):
        return []
    reach, rim = _grown(floor, _SHALLOW if _is_narrow(floor, _LONG) else _DEEPEST), floor.boundary
    axis = np.diff(shapely.get_coordinates(box)[:2] @ (1, 1j))[0]
    found = []
    is_small = (shapely.area(notches) <= _LARGEST) | (shapely.area(notches) <= _SHALLOW * shapely.length(notches) / 2)
    for notch in notches[is_small & shapely.contains(reach, notches)]:
        fronts = shapely.get_parts(rim.intersection(notch))
        edges = np.concatenate([np.diff(shapely.get_coordinates(front) @ (1, 1j)) for front in fronts] or [[]])
        is_square = np.abs(edges[_runs_along(edges, axis)]).sum() >= np.abs(edges).sum() / 2
        found.append(notch.intersection(box if is_square else floor.convex_hull))  # else it is a slanted wall
    return found


def _without_holes(shape: shapely.Polygon, others: shapely.Geometry) -> shapely.Polygon:
    """Fill the holes that furniture makes. Join the rest to the outside by slits, along a minimum spanning tree."""
    if not shape.interiors:
        return shape.simplify(0)
    holes = shapely.polygons(list(shape.interiors))
    is_block = ~shapely.is_empty(shapely.buffer(holes, -_WIDEST_ISLAND / 2))
    kept = holes[is_block | (shapely.area(shapely.intersection(holes, others)) > _STRAIGHT**2)]
    rings = np.array([shape.exterior, *shapely.get_exterior_ring(kept)], object)
    gaps = shapely.distance(rings[:, None].copy(), rings)  # older Shapely fails on an array beside a view of it
    first, second = minimum_spanning_tree(gaps + _HAIR).nonzero()
    slits = shapely.buffer(shapely.shortest_line(rings[first], rings[second]), _HAIR, cap_style="square")
    return shapely.Polygon(_less(shapely.Polygon(rings[0], list(rings[1:])), shapely.union_all(slits)).exterior)


def _less(shape: shapely.Geometry, other: shapely.Geometry) -> shapely.Polygon:
    return _largest(shapely.set_precision(shapely.difference(shape, other, grid_size=_PRECISION), 0))


def _grown(shape: shapely.Geometry, distance: float) -> shapely.Geometry:
    with np.errstate(divide="ignore", invalid="ignore"):  # GEOS tries to mitre the parallel sides of a sliver
        return shape.buffer(distance, join_style="mitre", mitre_limit=2)


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    polygons = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon)]
    return max(polygons, key=shapely.area, default=shapely.Polygon())
