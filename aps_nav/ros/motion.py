"""The gate that all motion passes: the move action, and the latch that `start` and `stop` work."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from std_srvs.srv import Trigger

from aps_msgs.action import MoveTo
from aps_msgs.msg import State
from aps_nav.errors import CancelledError, HaltedError, RobotError, describe
from aps_nav.geometry import Position
from aps_nav.ros import names
from aps_nav.ros.messages import position_of, state_now
from aps_nav.ros.node import LATCHED, RESULT_LIFETIME, StackNode

# Drives to a viewpoint in short bouts, and yields the metres left before each. Closing it stops the robot.
Drive = Callable[[str, Position], Iterator[float]]

ERROR_CODES: dict[type[Exception], int] = {HaltedError: MoveTo.Result.HALTED, CancelledError: MoveTo.Result.CANCELED}

_REASONS = {
    State.WAITING: "the robot has not been started; run `aps-nav start`",
    State.READY: "the robot may move",
    State.HALTED: "the robot is halted; run `aps-nav start` to resume",
}


class MotionServer:
    """Runs one move at a time, and only while the permit is READY."""

    def __init__(self, node: StackNode, drive: Drive, autostart: bool) -> None:
        self._node, self._drive = node, drive
        self._halt: threading.Event | None = None  # of the move under way; a later start does not clear it
        self._publisher = node.create_publisher(State, names.MOTION_PERMIT, LATCHED)
        self._set_permit(State.READY if autostart else State.WAITING)
        node.create_service(Trigger, names.START, lambda *_: self._set_permit(State.READY))
        node.create_service(Trigger, names.STOP, lambda *_: self._set_permit(State.HALTED))
        self._server = ActionServer(
            node,
            MoveTo,
            names.MOVE_TO,
            self._execute,
            callback_group=node.reentrant,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=RESULT_LIFETIME,
        )

    def _set_permit(self, phase: str) -> Trigger.Response:
        self._permit = phase
        if phase == State.HALTED and self._halt:
            self._halt.set()
        self._publisher.publish(state_now(self._node, phase, _REASONS[phase]))
        return Trigger.Response(success=True, message=_REASONS[phase])

    async def _execute(self, goal: Any) -> MoveTo.Result:
        try:
            await self._admit(goal)
        except Exception as error:  # the node stays up, and the caller hears why
            goal.canceled() if goal.is_cancel_requested else goal.abort()
            code = ERROR_CODES.get(type(error), MoveTo.Result.FAILED)
            return MoveTo.Result(error_code=code, error_msg=describe(error))
        goal.succeed()
        return MoveTo.Result()

    async def _admit(self, goal: Any) -> None:
        if self._permit != State.READY:
            raise HaltedError(_REASONS[self._permit])
        if self._halt:
            raise RobotError("another move is under way")
        halt = self._halt = threading.Event()
        try:
            await self._node.offload(lambda: self._move(goal, halt))
        finally:
            self._halt = None

    def _move(self, goal: Any, halt: threading.Event) -> None:
        target = goal.request.target
        for remaining in self._drive(target.name, position_of(target.position)):
            self._node.check_open()
            if halt.is_set():
                raise HaltedError(_REASONS[State.HALTED])
            if goal.is_cancel_requested:
                raise CancelledError("the move was cancelled")
            if remaining:
                goal.publish_feedback(MoveTo.Feedback(distance_remaining=remaining))
