"""A building's floors, from the heights of its viewpoints."""

from collections.abc import Mapping

import numpy as np

from aps_nav.geometry import Position

_STOREY = 2.0  # the fewest metres between two floors
_LEVEL = 0.4  # metres within which viewpoints are level with each other
_LANDING = 2  # the most viewpoints of a landing, which is no floor


def floors_of(positions: Mapping[str, Position]) -> dict[str, int]:
    """Each viewpoint's floor, from 0 for the lowest. One on the stairs belongs to the nearer floor."""
    heights = np.array([position[2] for position in positions.values()])
    rest, levels = np.sort(heights), list[float]()
    while len(rest):
        counts = np.searchsorted(rest, rest + _LEVEL, "right") - np.searchsorted(rest, rest - _LEVEL)
        if levels and counts.max() <= _LANDING:
            break
        levels.append(rest[counts.argmax()])
        rest = rest[abs(rest - levels[-1]) >= _STOREY]
    nearest = abs(heights[:, None] - np.sort(levels)).argmin(axis=1).tolist() if levels else []
    return dict(zip(positions, nearest, strict=True))
