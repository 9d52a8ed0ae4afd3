"""The protocol that every navigator follows, and the loop that drives robots with one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from aps_nav.directions.parts import Part
from aps_nav.errors import BlockedError
from aps_nav.mapping.robot import Robot, survey
from aps_nav.mapping.site import Place, Site
from aps_nav.planning.destinations import Destination
from aps_nav.settings import MAX_MOVES


@dataclass(frozen=True)
class Clues:
    """The named places in some directions: the viewpoints at each that they pass, and where they may end."""

    passed: tuple[frozenset[str], ...] = ()
    ends: tuple[Destination, ...] = ()


@dataclass(frozen=True)
class Situation:
    """What a robot knows when it chooses a move: its own site, and its pose there."""

    site: Site
    viewpoint: str
    yaw: float
    clues: Clues = Clues()


@dataclass(frozen=True)
class Preview:
    """A route of viewpoints, the start included, and how sure the navigator is of it, from 0 to 1."""

    route: list[str]
    confidence: float
    parts: Sequence[Part] = ()  # clause by clause, if it was planned so
    misfit: str = ""  # the landmark that the route bears out least


class Navigator(Protocol):
    """Follows a batch of instructions, one move at a time. A robot's batch holds just one."""

    least_confidence: float  # an instruction whose best route has less fits no route
    finds_detours: bool  # else, when a move is blocked, the robot goes round to that same neighbour

    def check(self, instruction: str) -> None:
        """Raise `InstructionError` if the instruction cannot be followed."""

    def reset(self, instructions: Sequence[str]) -> None:
        """Forget the last batch, and begin this one."""

    def act(self, situations: Sequence[Situation]) -> list[str | None]:
        """For each instruction, the neighbouring viewpoint to go to, or None from when it is done."""

    def preview(self, instruction: str, situations: Sequence[Situation]) -> Preview:
        """The best route from any of several headings at one viewpoint. It does not disturb the batch."""

    def describe(self, situation: Situation, route: Sequence[str]) -> str:
        """The speaker's wording of a route that begins at the situation's viewpoint."""


@dataclass
class Journey:
    """One robot following one instruction. `on_arrival` hears of each place reached, and the metres so far."""

    instruction: str
    robot: Robot
    site: Site
    on_arrival: Callable[[Place, float], None] = lambda place, distance: None

    def __post_init__(self) -> None:
        self.clues = Clues()
        self.view: Callable[[Site], Site] | None = None  # the part of the site that the navigator may use
        self.route: list[str] = []
        self.distance = 0.0  # metres
        self.moves = 0  # begun, whether or not they got there
        self.is_cut_short = False  # the limit came in the middle of a detour
        self.arrived = False  # the navigator chose to stop, within the limit of moves

    @property
    def situation(self) -> Situation:
        """What the robot knew when it last looked around."""
        site = self.view(self.site) if self.view else self.site
        return Situation(site, self._place.viewpoint, self._place.yaw, self.clues)

    def look_around(self, driven: float | None = None) -> None:
        """Survey the robot's place, and add it to the route if it is new. `driven` is a straight drive's metres."""
        place = survey(self.robot, self.site)
        self.distance += driven or 0
        if self.route[-1:] != [place.viewpoint]:
            self.distance += math.dist(self._place.position, place.position) if self.route and driven is None else 0
            self.route.append(place.viewpoint)
            self.on_arrival(place, self.distance)
        self._place: Place = place

    def pass_by(self, viewpoint: str) -> None:
        """Add a viewpoint to the route, which the robot passes without a look round."""
        self.moves += 1
        if self.route[-1:] != [viewpoint]:
            self.route.append(viewpoint)
            self.on_arrival(self.site.place(viewpoint, self._place.yaw), self.distance)

    def try_move(self, target: str) -> BlockedError | None:
        """Drive to a neighbour, and look around. Returns what blocked the way, if anything did."""
        self.moves += 1
        blocked = None
        try:
            self.robot.move_to(target, self.site.positions[target])
        except BlockedError as error:
            blocked = error
        self.look_around()
        return blocked

    def go_to(self, target: str, max_moves: int) -> None:
        """Drive to a neighbour. If the way is blocked, go round by the site's shortest route."""
        way = [target]
        while way and self.moves < max_moves:
            blocked = self.try_move(way[0])
            if not blocked and way == [target]:
                return
            route = self.situation.site.route(self._place.viewpoint, {target}.intersection(self.site.positions))
            if not route:
                raise BlockedError(f"the way to {target} is blocked, and the map has no way round") from blocked
            way = route[1:]
        self.is_cut_short = bool(way)


def travel(navigator: Navigator, journeys: Sequence[Journey], max_moves: int = MAX_MOVES) -> Iterator[None]:
    """Drive every journey to its end. Yields at the start and after each round of moves."""
    navigator.reset([journey.instruction for journey in journeys])
    for journey in journeys:
        journey.look_around()
    going = dict(enumerate(journeys))
    while going:
        yield
        targets = navigator.act([journey.situation for journey in journeys])
        for index, journey in list(going.items()):
            target = targets[index]
            journey.arrived = target is None and not journey.is_cut_short
            if target is None or journey.moves >= max_moves:
                del going[index]
            elif navigator.finds_detours:
                journey.try_move(target)
            else:
                journey.go_to(target, max_moves)
