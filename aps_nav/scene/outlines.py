"""Turns each room's floor into an outline that takes in the furniture along its walls."""

import cv2
import numpy as np
import shapely
from scipy import ndimage
from shapely.ops import nearest_points

from aps_nav.mapping.grid import Grid

_ROUGHNESS = 1.3  # cells by which an outline may stray from the floor's edge
_DEEPEST = 2.3  # metres that furniture reaches from a wall, as a bed does
_THINNEST = 0.24  # metres; a thinner strip beside a room is its wall
_SQUARE = np.radians(12)  # an edge within this of the room's axes runs along them
_HAIR = 0.002  # metres; wide enough to outlast rounding to millimetres


def outlines_of(labels: np.ndarray, grid: Grid) -> dict[int, shapely.Polygon]:
    """Simple polygons that do not overlap, for each label but 0."""
    floors = {
        label: _traced(labels[box] == label, box, grid)
        for label, box in enumerate(ndimage.find_objects(labels), 1)
        if box is not None
    }
    names, shapes = list(floors), np.array(list(floors.values()), object)
    boxes = np.array([_box_round(shape) for shape in shapes], object)
    tree = shapely.STRtree(boxes)
    # Small rooms go first, so that a corridor or an L-shaped room gets only what the rooms beside it leave.
    for index in np.argsort(shapely.area(boxes), kind="stable"):
        near = [other for other in sorted(tree.query(boxes[index], "intersects")) if other != index]
        others = shapely.union_all(shapes[near])
        furnished = shapely.union_all([shapes[index], *_furniture(shapes[index], boxes[index], others)])
        shapes[index] = _without_holes(_largest(furnished.simplify(grid.resolution).difference(others)), others)
    return {name: shape for name, shape in zip(names, shapes, strict=True) if not shape.is_empty}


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
    if floor.is_empty:
        return floor
    corners = shapely.get_coordinates(floor.exterior) @ (1, 1j)
    edges = np.diff(corners)
    axis = np.exp(0.25j * np.angle((np.abs(edges) ** 2 * np.exp(4j * np.angle(edges))).sum()))
    along = _runs_along(edges, axis)
    if along.any():  # slanted walls have no say in the exact direction
        axis = np.exp(0.25j * np.angle((np.abs(edges) ** 2 * np.exp(4j * np.angle(edges)))[along].sum()))
    x, y = (corners / axis).real, (corners / axis).imag
    box = (np.array([x.min(), x.max(), x.max(), x.min()]) + 1j * np.repeat([y.min(), y.max()], 2)) * axis
    return shapely.Polygon(np.column_stack([box.real, box.imag]))


def _runs_along(edges: np.ndarray, axis: complex) -> np.ndarray:
    return np.abs(np.angle((edges / axis) ** 4)) < 4 * _SQUARE


def _furniture(floor: shapely.Polygon, box: shapely.Polygon, others: shapely.Geometry) -> list[shapely.Geometry]:
    """The notches in a floor that are no deeper than furniture, and belong to no other room."""
    spare = box.difference(floor).difference(others)
    notches = shapely.get_parts(_grown(_grown(spare, -_THINNEST / 2), _THINNEST / 2 + _HAIR))
    notches = notches[shapely.intersects(floor, notches)]
    if not len(notches):
        return []
    reach, rim = _grown(floor, _DEEPEST), floor.boundary
    axis = np.diff(shapely.get_coordinates(box)[:2] @ (1, 1j))[0]
    found = []
    for notch in notches[shapely.contains(reach, notches)]:
        fronts = shapely.get_parts(rim.intersection(notch))
        edges = np.concatenate([np.diff(shapely.get_coordinates(front) @ (1, 1j)) for front in fronts] or [[]])
        is_square = np.abs(edges[_runs_along(edges, axis)]).sum() >= np.abs(edges).sum() / 2
        found.append(notch.intersection(box if is_square else floor.convex_hull))  # else it is a slanted wall
    return found


def _without_holes(shape: shapely.Polygon, others: shapely.Geometry) -> shapely.Polygon:
    """Fill each hole, unless it holds another room. Then slit the shape, from the hole to the outside."""
    holes = [shapely.Polygon(ring) for ring in shape.interiors]
    kept = [hole.exterior for hole in holes if hole.intersection(others).area > _HAIR**2]
    shape = shapely.Polygon(shape.exterior, kept)
    while shape.interiors:
        hole = min(shape.interiors, key=shape.exterior.distance)
        slit = shapely.MultiPoint(nearest_points(shape.exterior, hole)).convex_hull
        shape = _largest(shape.difference(slit.buffer(_HAIR, cap_style="square")))
    return shape.simplify(1e-9)


def _grown(shape: shapely.Geometry, distance: float) -> shapely.Geometry:
    return shape.buffer(distance, join_style="mitre", mitre_limit=2)


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    polygons = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon)]
    return max(polygons, key=shapely.area, default=shapely.Polygon())
