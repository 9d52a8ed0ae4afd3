"""The one loop that carries out a plan's actions, on a real robot, a simulated one or an imagined one."""

import time
from collections.abc import Iterator, Sequence

from aps_nav.errors import MoveLimitError
from aps_nav.language.task import Move, Turn, Wait
from aps_nav.mapping.robot import Steerable
from aps_nav.planning.actions import Action, LookAt, Navigate, Trace, Visit
from aps_nav.planning.arrival import reach_viewpoint
from aps_nav.planning.courses import aimed
from aps_nav.planning.navigator import Journey, Navigator, travel
from aps_nav.planning.steering import Steering

_TICK = 0.1  # seconds between two yields of a wait


class Executor:
    """With no `navigator`, directions are driven as they were previewed. Only a robot that `is_live` waits.

    The journey may take `spare_moves` more than its routes have when they are planned.
    """

    def __init__(
        self, journey: Journey, robot: Steerable, navigator: Navigator | None, spare_moves: int, is_live: bool = False
    ) -> None:
        self._journey, self._robot, self._navigator = journey, robot, navigator
        self._spare, self._is_live = spare_moves, is_live
        journey.look_around()
        self._steering = Steering(journey, robot, spare_moves)

    def run(self, actions: Sequence[Action]) -> Iterator[None]:
        """Yields often, so that the caller can end it. If it runs out, the pose shows that the robot has arrived."""
        for action in actions:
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
                case Wait(seconds):
                    yield from _wait(seconds * self._is_live)
                case Navigate():
                    yield from self._navigate(action)
            yield

    def _navigate(self, action: Navigate) -> Iterator[None]:
        journey, before = self._journey, self._journey.moves
        if self._navigator is None:
            for viewpoint in action.preview.route[1:] if action.preview else ():
                journey.try_move(viewpoint)
        else:
            journey.instruction, journey.clues = action.text, action.clues
            journey.view = action.barrier.cut
            yield from travel(self._navigator, [journey], before + self._spare)
            journey.view = None
            if not journey.arrived:
                raise MoveLimitError(f"gave up after {self._spare} moves")
            if journey.moves > before:
                reach_viewpoint(journey, self._robot)
        self._steering.resume(journey.moves - before)


def _wait(seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, _TICK))
        yield
