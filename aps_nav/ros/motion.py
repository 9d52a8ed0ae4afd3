"""The gate that all motion passes: the move action, and the permit that `start` and `stop` set."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rclpy.subscription import SubscriptionEventCallbacks  # its own module has another name on Humble
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from aps_msgs.action import MoveTo
from aps_msgs.msg import State
from aps_nav.errors import BlockedError, CancelledError, FrameJumpError, HaltedError, NotYetError, RobotError, describe
from aps_nav.ros import names
from aps_nav.ros.link import Link
from aps_nav.ros.messages import state_now
from aps_nav.ros.node import LATCHED, LATCHED_READER, QUEUE_DEPTH, StackNode

Tick = Callable[[float], None]  # takes the metres left, and raises when the move must end
Drive = Callable[[MoveTo.Goal, Tick], None]  # calls the tick many times a second, and ends at rest

ERROR_CODES: dict[type[Exception], int] = {
    HaltedError: MoveTo.Result.HALTED,
    CancelledError: MoveTo.Result.CANCELED,
    BlockedError: MoveTo.Result.BLOCKED,
    FrameJumpError: MoveTo.Result.FRAME_JUMPED,
}

JUMPED = "the pose jumped, so the waypoints no longer hold"

_FEEDBACK_PERIOD = 0.2  # seconds
_PRESSED = "the emergency stop is pressed; release it, then run `aps-nav start`"
_CUT_OFF = "the link to the server dropped; once it is back, run `aps-nav start`"
_PAUSED = 'the robot is paused; say "continue" to go on, or run `aps-nav start` to give it another instruction'
_REASONS = {
    State.WAITING: "the robot has not been started; run `aps-nav start`",
    State.READY: "the robot may move",
    State.HALTED: "the robot is halted; run `aps-nav start` to resume",
}


class MotionServer:
    """Runs one move at a time, and only while the permit is READY. `on_halt` hears if a new permit is a halt."""

    def __init__(
        self, node: StackNode, drive: Drive, autostart: bool, on_halt: Callable[[bool], None] | None = None
    ) -> None:
        self._node, self._drive, self._on_halt = node, drive, on_halt
        self._halt: threading.Event | None = None  # of the move under way; a later start does not clear it
        self._is_pressed = self._is_paused = False  # a pause is a halt that the navigator may lift
        self._births: set[float] = set()
        self._publisher = node.create_publisher(State, names.MOTION_PERMIT, LATCHED)
        self._permit = ""  # undecided
        self._reason = _REASONS[State.WAITING]
        self._link = Link(node, self._on_link_down) if node.setting("computer") == "robot" else None
        if autostart:
            node.create_subscription(State, names.STATE, self._autostart, LATCHED_READER)
        else:
            self._set_permit(State.WAITING)
        node.create_service(Trigger, names.START, self._on_start)
        node.create_service(Trigger, names.STOP, lambda *_: self._set_permit(State.HALTED))
        node.create_service(Trigger, names.PAUSE, self._on_pause)
        node.create_service(Trigger, names.RESUME, self._on_resume)
        # Subscribe with three QoS profiles, since no single one both matches every publisher and loses no message.
        for qos in (qos_profile_sensor_data, QoSProfile(depth=QUEUE_DEPTH), LATCHED_READER):
            quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
            node.create_subscription(Bool, names.EMERGENCY_STOP, self._on_emergency_stop, qos, event_callbacks=quiet)
        self._server = node.serve_action(MoveTo, names.MOVE_TO, self._execute)

    def revoke(self, born: float) -> None:
        """Revoke a permit that was given before another node started, at Unix time `born`.

        In a split stack the server's clock may differ from ours, so `born` serves as an id: any new value revokes it.
        """
        is_stranger = self._link is not None and born not in self._births
        self._births.add(born)
        if self._may_move_again and (is_stranger or self._permit_time < born):
            self._set_permit(State.WAITING)

    @property
    def _may_move_again(self) -> bool:
        """With no further `start`."""
        return self._permit == State.READY or self._is_paused

    def _autostart(self, state: State) -> None:
        """Permit motion, unless the navigator's state shows a halt from before this node was restarted."""
        if not self._permit:
            self._set_permit(State.HALTED if state.phase == State.HALTED else State.READY)

    def _on_start(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            if self._link:
                self._link.check()
        except NotYetError as error:
            return Trigger.Response(success=False, message=describe(error))
        return Trigger.Response(success=False, message=_PRESSED) if self._is_pressed else self._set_permit(State.READY)

    def _on_pause(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        return self._set_permit(State.HALTED, _PAUSED if self._may_move_again else "")

    def _on_resume(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        return self._on_start(request, response) if self._may_move_again else Trigger.Response(message=self._reason)

    def _on_link_down(self) -> None:
        """Halt even a robot at rest, or it would set off by itself whenever the server came back."""
        if self._may_move_again:
            self._set_permit(State.HALTED, _CUT_OFF)

    def _on_emergency_stop(self, message: Bool) -> None:
        self._is_pressed = message.data
        if message.data and (self._permit != State.HALTED or self._is_paused):
            self._set_permit(State.HALTED)

    def _set_permit(self, phase: str, reason: str = "") -> Trigger.Response:
        self._permit, self._permit_time = phase, time.time()
        self._is_paused = reason == _PAUSED
        if phase != State.READY and self._halt:
            self._halt.set()
        if self._on_halt:
            self._on_halt(phase == State.HALTED)
        reason = self._reason = _PRESSED if self._is_pressed else reason or _REASONS[phase]
        self._publisher.publish(state_now(self._node, phase, reason, may_continue=self._is_paused))
        return Trigger.Response(success=True, message=reason)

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
            raise HaltedError(self._reason)
        if self._halt:
            raise RobotError("another move is under way")
        halt = self._halt = threading.Event()
        reported = time.monotonic()

        def tick(remaining: float) -> None:
            nonlocal reported
            self._node.check_open()
            if halt.is_set():
                raise HaltedError(_REASONS[State.HALTED])
            if goal.is_cancel_requested:
                raise CancelledError("the move was cancelled")
            if time.monotonic() - reported > _FEEDBACK_PERIOD:
                reported = time.monotonic()
                goal.publish_feedback(MoveTo.Feedback(distance_remaining=float(remaining)))

        try:
            await self._node.offload(lambda: self._drive(goal.request, tick))
        finally:
            self._halt = None
