"""Shuts the likely doors, and opens again those that leave too little floor on one side to be a room."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import connected_components

from aps_nav.scene.gaps import Mesh

LEAST_ROOM = 0.7  # square metres of core, which a cupboard of 1.1 m by 1.1 m has

_LIKELY = 0.5


def group_triangles(mesh: Mesh, probabilities: np.ndarray, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's region (T,), from 1 up or else 0, and the edges that are doors between regions."""
    likely = probabilities >= _LIKELY
    shut = mesh.gaps[likely][np.argsort(probabilities[likely], kind="stable")]
    links = np.delete(mesh.sides, shut, axis=0).astype(np.int32)
    graph = sparse.csr_matrix((np.ones(len(links), bool), tuple(links.T)), shape=(len(mesh.triangles),) * 2)
    count, pieces = connected_components(graph, directed=False)
    legs = mesh.triangles[:, 1:] - mesh.triangles[:, :1]
    areas = np.bincount(pieces, np.abs(np.linalg.det(legs)) / 2 * cell**2)

    joined = DisjointSet(range(count))
    for sides in pieces[mesh.sides[shut]].tolist():  # the least likely door first
        first, second = (joined[side] for side in sides)
        if first != second and min(areas[first], areas[second]) < LEAST_ROOM:
            joined.merge(first, second)
            areas[joined[first]] = areas[first] + areas[second]
    roots = np.array([joined[piece] for piece in range(count)], int)
    is_room = (roots == np.arange(count)) & (areas >= LEAST_ROOM)
    regions = (np.cumsum(is_room) * is_room)[roots][pieces]
    first, second = regions[mesh.sides[shut]].T
    return regions, shut[first != second]
