"""The line along the middle of a corridor, and the order of points along it."""

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree, Voronoi

_SPACING = 0.2  # metres between the points that stand for the outline
_FULL_WIDTH = 0.8  # of the usual clearance; where the medial axis has less, it is turning into a corner
_STRAIGHT = 0.3  # metres by which the line may leave the medial axis
_OVERSHOOT = 5.0  # metres by which the line is continued, so that points beyond its ends are in order too


def order_along(outline: shapely.Polygon, points: np.ndarray) -> np.ndarray:
    """The indices of points (N, 2), along the longest way through an outline, from its western or southern end.

    The points of a side branch come together, from its mouth inwards, where the way passes that mouth.
    """
    nodes, graph = _medial_axis(outline)
    trunk = _longest_path(nodes, graph) if len(nodes) else np.empty(0, int)
    clearances = shapely.distance(outline.exterior, shapely.points(nodes[trunk]))
    wide = np.flatnonzero(clearances >= _FULL_WIDTH * np.median(clearances)) if len(trunk) else trunk
    if len(wide) < 2 or np.allclose(nodes[trunk[wide[0]]], nodes[trunk[wide[-1]]]):
        return np.lexsort(points.T[::-1])
    line = _continued(shapely.LineString(nodes[trunk[wide[0] : wide[-1] + 1]]).simplify(_STRAIGHT))
    detours, _, mouths = dijkstra(graph, directed=False, indices=trunk, min_only=True, return_predecessors=True)
    nearest = KDTree(nodes).query(points)[1]
    in_branch = detours[nearest] > 2 * np.median(clearances)
    anchors = np.where(in_branch[:, None], nodes[mouths[nearest]], points)
    return np.lexsort([detours[nearest], shapely.line_locate_point(line, shapely.points(anchors))])


def _medial_axis(outline: shapely.Polygon) -> tuple[np.ndarray, sparse.csr_matrix]:
    """The nodes (N, 2) of its largest connected part, and the lengths of the edges between them."""
    border = shapely.get_coordinates(outline.exterior.segmentize(_SPACING))[:-1]
    if len(border) < 4:
        return np.empty((0, 2)), sparse.csr_matrix((0, 0))
    voronoi = Voronoi(border - border[0])
    nodes, edges = voronoi.vertices + border[0], np.array(voronoi.ridge_vertices)
    edges = edges[(edges >= 0).all(axis=1)]
    shapely.prepare(outline)
    edges = edges[shapely.contains(outline, shapely.linestrings(nodes[edges]))]
    lengths = np.linalg.norm(nodes[edges[:, 0]] - nodes[edges[:, 1]], axis=1) + 1e-9  # zero would mean no edge
    graph = sparse.csr_matrix((lengths, tuple(edges.T.astype(np.int32))), shape=(len(nodes),) * 2)
    parts = connected_components(graph, directed=False)[1]
    kept = parts == np.bincount(parts).argmax()
    return nodes[kept], graph[kept][:, kept]


def _longest_path(nodes: np.ndarray, graph: sparse.csr_matrix) -> np.ndarray:
    first = dijkstra(graph, directed=False, indices=0).argmax()
    distances, previous = dijkstra(graph, directed=False, indices=first, return_predecessors=True)
    path = [distances.argmax()]
    while path[-1] != first:
        path.append(previous[path[-1]])
    span = nodes[path[-1]] - nodes[path[0]]
    return np.array(path if span[np.abs(span).argmax()] > 0 else path[::-1])


def _continued(line: shapely.LineString) -> shapely.LineString:
    corners = shapely.get_coordinates(line)
    outwards = corners[[0, -1]] - corners[[1, -2]]
    corners[[0, -1]] += _OVERSHOOT * outwards / np.linalg.norm(outwards, axis=1, keepdims=True)
    return shapely.LineString(corners)
