"""The one loop that carries out a plan's actions, on a real robot, a simulated one or an imagined one."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import takewhile

import msgspec
import networkx as nx

from aps_nav.directions.terrain import is_by_camera
from aps_nav.errors import BlockedError, MoveLimitError, NoRouteError
from aps_nav.geometry import Pose
from aps_nav.language.task import LEAST_METRES, Hold, Move, Turn, Wait
from aps_nav.mapping.robot import Steerable
from aps_nav.planning.actions import Action, LookAt, Navigate, Trace, Visit
from aps_nav.planning.arrival import reach_viewpoint
from aps_nav.planning.courses import aimed
from aps_nav.planning.destinations import Destination
from aps_nav.planning.gliding import can_glide, glide
from aps_nav.planning.navigator import Journey, Navigator, travel
from aps_nav.planning.roadmap import Waypoint
from aps_nav.planning.steering import Steering
from aps_nav.planning.waiting import Waiter

_RETRY = 1.0  # seconds between two tries at a blocked way
_ELSEWHERE = 3.0  # metres from the last blockage, beyond which another gets the robot's whole patience
_MOST_BLOCKAGES = 5  # of one action, so that two shut doors cannot keep it going to and fro
_FAR = 1000.0  # metres to a point that stands for a heading


class Executor:
    """With no `navigator`, directions are driven as they were previewed. With no `waiter`, nothing is waited for.

    The journey may take `spare_moves` more than its routes have when they are planned.
    """

    def __init__(
        self,
        journey: Journey,
        robot: Steerable,
        navigator: Navigator | None,
        spare_moves: int,
        waiter: Waiter | None = None,
    ) -> None:
        self._journey, self._robot, self._navigator = journey, robot, navigator
        self._spare, self._waiter = spare_moves, waiter
        journey.look_around()
        self._steering = Steering(journey, robot, spare_moves)

    def run(self, actions: list[Action]) -> Generator[None, None, None]:
        """Yields often, so that the caller can end it. If it runs out, the pose shows that the robot has arrived.

        Each action leaves the list once it is done. One that is cut short becomes what is left of it.
        """
        while actions:
            try:
                yield from self._insist(actions)
            finally:
                if self._waiter:
                    self._waiter.reason = ""
            del actions[0]
            yield

    def _insist(self, actions: list[Action]) -> Iterator[None]:
        """Do the first action. A trip whose every way is blocked is tried again until patience runs out."""
        waiter, first = self._waiter, actions[0]
        is_trip = isinstance(first, Trace | Navigate) or (isinstance(first, Visit) and not first.limit)
        spots, deadline = list[Pose](), math.inf
        while True:
            try:
                return (yield from self._attempt(actions))
            except (BlockedError, NoRouteError) as error:
                may_clear = is_trip and self._journey.site.grid is not None and not isinstance(actions[0], Navigate)
                if not (waiter and waiter.patience and may_clear):
                    raise
                here = self._robot.pose()
                if all(math.dist(here[:2], spot[:2]) > _ELSEWHERE for spot in spots) and not spots[_MOST_BLOCKAGES:]:
                    spots, deadline = [*spots, here], waiter.now() + waiter.patience
                if waiter.now() >= deadline:
                    raise BlockedError(f"{error}; the robot waited {waiter.patience:g} s") from error
            waiter.reason = f"the way is blocked; waiting up to {waiter.patience:g} s for it to clear"
            yield from waiter.wait(_RETRY)
            waiter.look_again()
            self._journey.look_around()

    def _attempt(self, actions: list[Action]) -> Iterator[None]:
        action, waiter, metres = actions[0], self._waiter, self._journey.distance
        began = waiter.now() if waiter else 0.0
        if isinstance(action, Turn | Move):
            actions[0] = self._placed(action)
        try:
            yield from self._do(action)
        finally:
            match action:
                case Wait(seconds) if waiter:
                    actions[0] = Wait(max(seconds - (waiter.now() - began), 0.0))
                case Trace(waypoints):
                    actions[0] = replace(action, waypoints=waypoints[self._steering.traced :])
                case Visit(limit=limit) if limit:
                    left = max(limit.metres - (self._journey.distance - metres), LEAST_METRES)
                    actions[0] = replace(action, limit=msgspec.structs.replace(limit, metres=left, side=None))
                case Navigate():
                    actions[0] = self._to_the_end_of(action)

    def _placed(self, action: Turn | Move) -> Action:
        """The same by its end, so that it can be taken up again from anywhere."""
        start = self._robot.pose()
        if isinstance(action, Move):
            return Trace([Waypoint((*start.compose(Pose(action.metres))[:2], 0.0))])
        return LookAt(start.compose(Pose(yaw=action.radians)).compose(Pose(_FAR))[:2])

    def _to_the_end_of(self, action: Navigate) -> Action:
        """Directions mean something only from their start. They stay as they are if their end is not yet known."""
        site, end = self._journey.site, action.preview.route[-1] if action.preview else ""
        if end not in site.positions or (is_by_camera(site) and end in site.frontier):
            return replace(action, is_begun=True)
        return Visit(Destination(end).pinned(site), action.barrier)

    def _do(self, action: Action) -> Iterator[None]:
        match action:
            case Turn(radians):
                self._steering.turn(radians)
            case Move(metres):
                self._steering.advance(metres)
            case LookAt(point):
                self._steering.face(aimed(self._robot.pose()[:2], point).yaw)
            case Visit(destination, barrier, None):
                self._steering.visit(destination, barrier)
            case Visit(destination, barrier, limit) if limit:
                self._steering.head_for(limit, destination, barrier)
            case Trace(waypoints, barrier):
                self._steering.trace(waypoints, barrier)
            case Wait(seconds) if self._waiter:
                yield from self._waiter.wait(seconds)
            case Hold() if self._waiter:
                yield from self._waiter.hold()
            case Navigate():
                yield from self._navigate(action)

    def _settled_route(self, action: Navigate) -> list[str]:
        """The previewed route, if the robot can glide, and will see nothing new on it that could change it."""
        site, route = self._journey.site, list(action.preview.route) if action.preview else []
        is_known = all(name in site.observations for name in route) and nx.is_path(site.graph, route)
        is_from_here = route[:1] == [self._journey.situation.viewpoint]
        return route if is_known and is_from_here and can_glide(self._journey) and 1 < len(route) <= self._spare else []

    def _glide(self, route: list[str], action: Navigate) -> None:
        """A blockage changes the way, and never the goal."""
        way, end = route[1:], Destination(route[-1]).pinned(self._journey.site)
        while way and (passed := glide(self._journey, self._robot.pose()[:2], way, action.barrier)):
            way = list(takewhile(self._journey.site.positions.__contains__, way[passed:]))
        self._steering.resume(len(route) - 1)
        self._steering.visit(end, action.barrier)

    def _navigate(self, action: Navigate) -> Iterator[None]:
        journey, before = self._journey, self._journey.moves
        if action.is_begun:
            raise NoRouteError("directions into unmapped floor cannot be taken up again; give them anew from here")
        if self._navigator is None:
            for viewpoint in action.preview.route[1:] if action.preview else ():
                journey.try_move(viewpoint)
        elif route := self._settled_route(action):
            return self._glide(route, action)
        else:
            journey.instruction, journey.clues = action.text, action.clues
            journey.view = action.barrier.cut
            try:
                yield from travel(self._navigator, [journey], before + self._spare)
            finally:
                journey.view = None
            if not journey.arrived:
                raise MoveLimitError(f"gave up after {self._spare} moves")
            if journey.moves > before:
                reach_viewpoint(journey, self._robot)
        self._steering.resume(journey.moves - before)
