"""The shape of the floor around each viewpoint, in metres: openings, the ends of corridors, and stairs."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from aps_nav.geometry import COLUMNS, VIEW_YAWS

FACTS = 4

_NEAR, _FAR, _STAIRS = 3.0, 10.0, 5.0  # metres
_BENT, _SLACK = 1.12, 0.3  # a way is straight up to this ratio to the direct line, and so many metres more
_WIDTH, _SPREAD = 0.6, 0.25  # a direction takes in so many metres to each side, and this share of the distance
_SOURCES = 256  # at a time, to bound the memory


def reach_of(graph: csr_array, positions: np.ndarray) -> np.ndarray:
    """(N, COLUMNS, FACTS) how far the floor runs straight each way, at two scales, and how it climbs and falls."""
    table = np.zeros((len(positions), COLUMNS, FACTS), np.float32)
    for first in range(0, len(positions), _SOURCES):
        block = dijkstra(graph, indices=np.arange(first, min(first + _SOURCES, len(positions))), limit=_FAR)
        rows, others = np.isfinite(block).nonzero()
        offsets, way = (positions[others] - positions[first + rows]).astype(np.float32), block[rows, others]
        is_straight = way <= _BENT * np.linalg.norm(offsets, axis=1) + _SLACK
        turns = np.arctan2(offsets[:, 1:2], offsets[:, :1]) - VIEW_YAWS[:COLUMNS].astype(np.float32)
        flat = np.hypot(offsets[:, :1], offsets[:, 1:2])
        along = flat * np.cos(turns)
        is_that_way = (along > 0) & (abs(flat * np.sin(turns)) < _WIDTH + _SPREAD * along)
        runs = along * is_that_way * is_straight[:, None]
        rises = np.tanh(offsets[:, 2:]) * is_that_way * (way[:, None] <= _STAIRS)
        facts = np.stack([(runs / _NEAR).clip(max=1), runs / _FAR, rises, -rises], axis=2)
        table[first : first + len(block)] = np.maximum.reduceat(facts, np.unique(rows, return_index=True)[1])
    return table
