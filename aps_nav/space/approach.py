"""Short drives from wherever the robot stands, which may be too near a wall, to the viewpoints round it."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from aps_nav.space.floor import LEAST_SLACK, WANTED_SLACK, Floor
from aps_nav.space.paths import CHORD_LOSS, Ways, length_of, straighten

STRAIGHT_SLACK = WANTED_SLACK + 0.04  # with less, a way through the middle of the gap is sought
WAY_OUT = 0.6  # metres round the robot in which it may be as tight as it is now
DETOUR_FACTOR, DETOUR_METRES = 1.5, 2.0  # a way round an obstacle is at most so much longer than the straight line


class Surroundings:
    """The floor as a robot at one spot (2,) can drive it."""

    def __init__(self, floor: Floor, robot: np.ndarray) -> None:
        self.floor, self._robot = floor, robot
        self._slack = float(floor.slack_at(robot))

    def waypoints(self, goal: np.ndarray) -> np.ndarray | None:
        """(N, 2) the corners of a short way to a goal, which is the last of them; None if there is no such way."""
        floor, robot = self.floor, self._robot
        at_goal = float(floor.slack_at(goal))
        if at_goal < LEAST_SLACK:
            return None
        ends = min(self._slack, at_goal)
        enough = min(STRAIGHT_SLACK, max(ends - CHORD_LOSS, LEAST_SLACK))
        if floor.slack_along(robot, goal) >= enough:
            return goal[None]
        path = self._path(goal)
        if path is None:
            return goal[None] if self.is_straight(goal) else None
        corners = straighten(floor, path, ample=STRAIGHT_SLACK)
        is_short = length_of(corners) <= DETOUR_FACTOR * math.dist(robot, goal) + DETOUR_METRES
        return corners[1:] if is_short else goal[None] if self.is_straight(goal) else None

    def is_straight(self, goal: np.ndarray) -> bool:
        """Whether a straight drive to a goal has the least slack, or as much as the robot has now."""
        return bool(self.floor.slack_along(self._robot, goal) >= max(min(self._slack - 1e-3, LEAST_SLACK), 0))

    def distances(self, spots: Mapping[str, np.ndarray]) -> dict[str, float]:
        """Metres of driving to those of the named spots that can be reached."""
        distances = {}
        for name, spot in spots.items():
            if self.floor.slack_at(spot) < LEAST_SLACK:
                continue
            if self.is_straight(spot):
                distances[name] = math.dist(self._robot, spot)
            elif (path := self._path(spot)) is not None:
                distances[name] = length_of(path)
        return distances

    def _path(self, goal: np.ndarray) -> np.ndarray | None:
        ways = self._ways
        cell = ways and self.floor.nearest(ways.node >= 0, goal, 1.5 * self.floor.resolution)
        if not ways or not cell or math.isinf(ways.cost[ways.node[cell]]):
            return None
        return np.vstack([self._robot, ways.to(ways.node[cell])[1:], goal])

    @cached_property
    def _ways(self) -> Ways | None:
        floor = self.floor
        passable = floor.slack >= LEAST_SLACK
        if self._slack < LEAST_SLACK:
            # Only floor that leads out is added: a gap that is too narrow stays shut, however near the robot is.
            box, distances = floor.disc(self._robot, WAY_OUT)
            least = np.minimum(self._slack - floor.resolution + distances / 2, LEAST_SLACK)
            passable[box] |= floor.free[box] & (floor.slack[box] >= least)
        start = floor.nearest(passable, self._robot, 1.5 * floor.resolution)
        return Ways(floor, passable, [start]) if start else None
