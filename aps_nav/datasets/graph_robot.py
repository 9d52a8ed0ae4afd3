"""A Matterport building, played as a robot that hops along its viewpoint graph."""

import math
import random
from collections.abc import Callable

import networkx as nx

from aps_nav.errors import RobotError
from aps_nav.geometry import Point, Pose, Position, bearing, wrap
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place, Site

Eye = Callable[[str, float], Observation]  # what is seen from a viewpoint, facing a yaw


class MatterportRobot:
    """A `Steerable` that reveals only its own viewpoint and that viewpoint's neighbours."""

    def __init__(self, building: Site, eye: Eye, viewpoint: str, yaw: float) -> None:
        self._building, self._eye = building, eye
        self.reset(viewpoint, yaw)

    def reset(self, viewpoint: str, yaw: float) -> None:
        """Put the robot down somewhere, as a benchmark does before each episode."""
        if viewpoint not in self._building.positions:
            raise RobotError(f"scan {self._building.building} has no viewpoint {viewpoint!r}")
        if not math.isfinite(yaw):
            raise RobotError(f"the yaw must be finite, not {yaw}")
        self._pose = viewpoint, yaw

    def locate(self) -> Place:
        """Say where the robot stands, and where it can go next."""
        return self._building.place(*self._pose)

    def observe(self) -> Observation:
        """Look around."""
        return self._eye(*self._pose)

    def move_to(self, viewpoint: str, position: Position) -> None:
        """Hop to a neighbour. The building knows its position already."""
        here, positions = self._pose[0], self._building.positions
        if not self._building.graph.has_edge(here, viewpoint):
            raise RobotError(f"viewpoint {viewpoint!r} is not next to {here}")
        self._pose = viewpoint, bearing(positions[here], positions[viewpoint])

    def pose(self) -> Pose:
        """The robot is always right on its viewpoint."""
        return Pose(*self._building.positions[self._pose[0]][:2], self._pose[1])

    def face(self, yaw: float) -> None:
        """Turn on the spot."""
        self.reset(self._pose[0], wrap(yaw))

    def clearance(self, start: Pose, metres: float) -> float:
        """There is no floor between the viewpoints."""
        return 0.0

    def drive_to(self, spot: Point) -> None:
        """Refuse to leave the graph."""
        raise RobotError("a Matterport robot moves only from viewpoint to viewpoint")


def first_pose(building: Site, seed: int) -> tuple[str, float]:
    """Where the robot is switched on: a seeded spot in the building's largest connected part."""
    chance = random.Random(seed)
    largest = max(nx.connected_components(building.graph), key=len)
    return chance.choice(sorted(largest)), chance.uniform(-math.pi, math.pi)
