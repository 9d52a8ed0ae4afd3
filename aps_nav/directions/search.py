"""The optimal planner over segmented paths: dynamic programming over step, viewpoint and heading."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from aps_nav.directions.segments import Lattice, heading_of
from aps_nav.geometry import COLUMNS

_TURNS = (np.arange(COLUMNS)[None, :] - np.arange(COLUMNS)[:, None]) % COLUMNS  # [heading before, heading after]


class StepCosts(NamedTuple):
    """What one step pays for each of its four choices."""

    turn: np.ndarray  # (12,) by the headings turned to the right
    leave: np.ndarray  # (P,) by the pose after the turn
    drive: np.ndarray  # (M,) by the move
    arrive: np.ndarray  # (P,) by the pose after the move


class StepChoice(NamedTuple):
    """What one step does, as an index into each array of its `StepCosts`."""

    turn: int
    leave: int
    drive: int
    arrive: int


def beginning(viewpoints: int, start: int, yaw: float | None) -> np.ndarray:
    """(P,) the cost of beginning at each pose: nothing at the start, with any heading if the yaw is unknown."""
    costs = np.full((viewpoints, COLUMNS), np.inf, np.float32)
    costs[start, slice(None) if yaw is None else heading_of(np.array(yaw))] = 0
    return costs.ravel()


class Search:
    """The least cost of ending each step at each pose. Time and memory grow as steps times moves."""

    def __init__(self, lattice: Lattice, start: np.ndarray, steps: Iterable[StepCosts]) -> None:
        """`start` (P,) is the cost of beginning at each pose: infinite where the robot cannot be."""
        self._lattice, self._steps = lattice, list(steps)
        self.costs = [start.astype(np.float32)]  # (P,) before the first step, and after each
        self._turned: list[np.ndarray] = []
        for prices in self._steps:
            before = np.ascontiguousarray(self.costs[-1].reshape(-1, COLUMNS).T)
            turned = (before[:, None] + prices.turn[_TURNS][..., None]).min(axis=0).T.ravel() + prices.leave
            driven = np.minimum.reduceat(turned.take(lattice.sources) + prices.drive, lattice.bounds[:-1])
            self._turned.append(turned)
            self.costs.append(driven + prices.arrive)

    def choices(self, pose: int, steps: int | None = None) -> list[StepChoice]:
        """The cheapest way to end at a pose, after so many steps or all."""
        lattice, choices = self._lattice, []
        for step in reversed(range(len(self._steps) if steps is None else steps)):
            prices, moves = self._steps[step], slice(*lattice.bounds[pose : pose + 2])
            move = moves.start + (self._turned[step][lattice.sources[moves]] + prices.drive[moves]).argmin()
            viewpoint, heading = divmod(int(lattice.sources[move]), COLUMNS)
            poses = slice(viewpoint * COLUMNS, (viewpoint + 1) * COLUMNS)
            before = (self.costs[step][poses] + prices.turn[_TURNS[:, heading]]).argmin()
            choices.append(StepChoice(int(_TURNS[before, heading]), poses.start + heading, int(move), pose))
            pose = poses.start + int(before)
        return choices[::-1]
