"""The protocol that every navigator follows, and the loop that drives robots with one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from aps_nav.mapping.robot import Robot, survey
from aps_nav.mapping.site import Site
from aps_nav.stack.arguments import MAX_MOVES


@dataclass(frozen=True)
class Situation:
    """What a robot knows when it chooses a move: its own site, and its pose there."""

    site: Site
    viewpoint: str
    yaw: float


class Navigator(Protocol):
    """Follows a batch of instructions, one move at a time. A robot's batch holds just one."""

    def check(self, instruction: str) -> None:
        """Raise `InstructionError` if the instruction cannot be followed."""

    def reset(self, instructions: Sequence[str]) -> None:
        """Forget the last batch, and begin this one."""

    def act(self, situations: Sequence[Situation]) -> list[str | None]:
        """For each instruction, the neighbouring viewpoint to go to, or None from when it is done."""


@dataclass
class Journey:
    """One robot following one instruction. `route` grows as it goes."""

    instruction: str
    robot: Robot
    site: Site

    def __post_init__(self) -> None:
        self.route: list[str] = []
        self.distance = 0.0  # metres
        self.arrived = False  # the navigator chose to stop, within the limit of moves

    def look_around(self) -> Situation:
        """Survey the place that the robot has come to, and add it to the route."""
        place = survey(self.robot, self.site)
        if self.route:
            self.distance += math.dist(self.site.positions[self.route[-1]], place.position)
        self.route.append(place.viewpoint)
        return Situation(self.site, place.viewpoint, place.yaw)


def travel(navigator: Navigator, journeys: Sequence[Journey], max_moves: int = MAX_MOVES) -> Iterator[None]:
    """Drive every journey to its end. Yields at the start and after each round of moves."""
    navigator.reset([journey.instruction for journey in journeys])
    situations = [journey.look_around() for journey in journeys]
    for moves in range(max_moves + 1):
        yield
        for index, (journey, target) in enumerate(zip(journeys, navigator.act(situations), strict=True)):
            journey.arrived = target is None
            if target is not None and moves < max_moves:
                journey.robot.move_to(target, journey.site.positions[target])
                situations[index] = journey.look_around()
        if all(journey.arrived for journey in journeys):
            return
