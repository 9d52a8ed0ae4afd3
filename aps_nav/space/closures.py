"""Ways that stopped the robot although the grid shows them clear. They stay shut for a while."""

import math
from dataclasses import dataclass

import numpy as np

from aps_nav.mapping.grid import Grid

FIRST_HOLD = 300  # scans, or about 30 s; it doubles with each failure at the same place
_SAME_PLACE = 1.0  # metres, as the side of a square


@dataclass(frozen=True, eq=False)
class _Closure:
    edges: frozenset[frozenset[str]]
    spot: np.ndarray
    solid: bool  # the spot counts as an obstacle
    until: int
    is_explained: bool  # the laser saw something right ahead, which may go away


class Closures:
    """Shut edges, and the spots at which something unseen must be."""

    def __init__(self) -> None:
        self._scans = 0
        self._active: list[_Closure] = []
        self._failures: dict[tuple[int, int], int] = {}

    @property
    def edges(self) -> set[frozenset[str]]:
        """The edges that are shut now."""
        return {edge for closure in self._active for edge in closure.edges}

    def close(self, edges: set[frozenset[str]], spot: np.ndarray, solid: bool, is_explained: bool = False) -> None:
        """Shut edges on which the robot failed at a spot (2,)."""
        place = math.floor(spot[0] / _SAME_PLACE), math.floor(spot[1] / _SAME_PLACE)
        failures = self._failures[place] = self._failures.get(place, -1) + 1
        until = self._scans + FIRST_HOLD * 2**failures
        self._active.append(_Closure(frozenset(edges), spot, solid, until, is_explained))

    def lift_explained(self) -> list[np.ndarray]:
        """Open those at which the laser saw what stopped the robot, and return their spots."""
        opened = [closure.spot for closure in self._active if closure.is_explained]
        self._active = [closure for closure in self._active if not closure.is_explained]
        return opened

    def tick(self) -> list[np.ndarray]:
        """Count a scan. Returns the spots that open again."""
        self._scans += 1
        opened = [closure.spot for closure in self._active if closure.until <= self._scans]
        self._active = [closure for closure in self._active if closure.until > self._scans]
        return opened

    def forbidden(self, grid: Grid) -> np.ndarray:
        """True at the unseen obstacles."""
        mask: np.ndarray = np.zeros(grid.cells.shape, bool)
        for closure in self._active:
            row, column = grid.index(closure.spot)
            if closure.solid and 0 <= row < mask.shape[0] and 0 <= column < mask.shape[1]:
                mask[row, column] = True
        return mask
