"""Shuts every gap that may be a door, and opens again those that the floor on their two sides speaks against."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import connected_components

from aps_nav.scene.gaps import Mesh
from aps_nav.scene.structure import AROUND, CRACK, Structure

# Lengths are in metres, and areas in square metres, between the thickened walls.
_LEAST_ROOM = 0.7  # as in a cupboard of 1.1 m by 1.1 m
_USUAL_ROOM = 4.0  # the smaller that a side is than this, the surer its door must be
_PASSAGE = 3.0  # the width of the widest corridor
_LONG = 3.0  # the least length of a corridor, in widths
_NARROWING = 0.7  # of a corridor's width; a gap that is wider than this does not narrow it
_DOOR = 0.9  # the width of a single door
_HALL = 2.5  # times as wide as a gap
_POSSIBLE, _HINT, _PROOF = -4.0, 1.5, 4.0  # log-odds


@dataclass(frozen=True)
class _Side:
    """The floor on one side of a gap."""

    area: float
    bulk: float  # the integral of the floor's local width over that area

    @property
    def width(self) -> float:
        return self.bulk / self.area

    @property
    def is_corridor(self) -> bool:
        return self.width <= _PASSAGE and self.area >= _LONG * self.width**2


def group_triangles(mesh: Mesh, log_odds: np.ndarray, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's region (T,), from 1 up or else 0, and the edges that are doors between regions."""
    order = np.argsort(log_odds, kind="stable")
    order = order[log_odds[order] >= _POSSIBLE]
    shut = mesh.gaps[order]
    links = np.delete(mesh.sides, shut, axis=0).astype(np.int32)
    graph = sparse.csr_matrix((np.ones(len(links), bool), tuple(links.T)), shape=(len(mesh.triangles),) * 2)
    count, pieces = connected_components(graph, directed=False)
    edges = (mesh.triangles - np.roll(mesh.triangles, 1, axis=1)) * cell
    areas, widths = np.abs(np.linalg.det(edges[:, :2])) / 2, np.linalg.norm(edges, axis=2).max(axis=1)
    sums = np.column_stack([np.bincount(pieces, areas), np.bincount(pieces, areas * widths)])

    # The least likely gap goes first, so that each side is as whole as it can be when its doors are weighed.
    gaps = list(zip(pieces[mesh.sides[shut]].tolist(), log_odds[order], _lengths(mesh.ends[shut]) * cell, strict=True))
    joined, before = DisjointSet(range(count)), math.inf
    while joined.n_subsets < before:
        before = joined.n_subsets
        for sides, odds, width in gaps:
            first, second = (joined[side] for side in sides)
            if first != second and not _is_door(odds, width, _Side(*sums[first]), _Side(*sums[second])):
                joined.merge(first, second)
                sums[joined[first]] = sums[first] + sums[second]
    roots = np.array([joined[piece] for piece in range(count)], int)
    is_room = (roots == np.arange(count)) & (sums[:, 0] >= _LEAST_ROOM)
    regions = (np.cumsum(is_room) * is_room)[roots][pieces]
    first, second = regions[mesh.sides[shut]].T
    return regions, shut[first != second]


def _is_door(log_odds: float, width: float, *sides: _Side) -> bool:
    """Add to what the model saw round a gap what the whole of its two sides says."""
    least = min(side.area for side in sides)
    if least < _LEAST_ROOM:
        return False
    narrow, broad = sorted(sides, key=lambda side: side.width)
    if broad.is_corridor and narrow.is_corridor and width > _NARROWING * narrow.width:
        log_odds -= _PROOF if width > _DOOR else _HINT  # one corridor runs on into another
    elif narrow.is_corridor and narrow.area >= _USUAL_ROOM and not broad.is_corridor and broad.width >= _HALL * width:
        log_odds += _PROOF if broad.width > _PASSAGE else _HINT  # a corridor ends in a hall
    elif width <= _DOOR and narrow.width >= 2 * width:
        log_odds += _HINT  # two rooms meet in a neck
    return log_odds >= _HINT * math.log2(max(_USUAL_ROOM / least, 1))


def _lengths(ends: np.ndarray) -> np.ndarray:
    return np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)


def paint(structure: Structure, mesh: Mesh, regions: np.ndarray) -> np.ndarray:
    """Each floor cell's region. The triangles cover the core, from which the regions spread to the walls."""
    labels = np.zeros(structure.floor.shape, np.uint16)
    for triangle, region in zip(np.rint(mesh.triangles).astype(np.int32), regions.tolist(), strict=True):
        if region:
            cv2.fillConvexPoly(labels, triangle, (region,))
    labels *= structure.floor
    for _ in range(CRACK + 2):
        np.copyto(labels, cv2.dilate(labels, AROUND), where=(labels == 0) & structure.floor.view(bool))
    return labels
