"""Sending action goals from a worker thread."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient

from aps_nav.errors import RobotError
from aps_nav.ros.node import ANSWER_TIMEOUT, StackNode

_CANCEL_TIMEOUT = 0.7  # seconds


class RejectedError(RobotError):
    """The server did not accept a goal."""


class GoalSender:
    """Runs goals of one action to their end. An action client has no lock, so it is used on the executor alone."""

    def __init__(self, node: StackNode, action: Any, name: str) -> None:
        self._node, self.name = node, node.resolve_topic_name(name)
        self._client = ActionClient(node, action, name)

    def is_ready(self) -> bool:
        """Whether the action is on offer."""
        return bool(self._client.server_is_ready())

    def run(
        self,
        goal: Any,
        timeout: float,
        check: Callable[[], None],
        on_feedback: Callable[[Any], None] | None = None,
        on_lost: Callable[[], None] | None = None,
    ) -> Any:
        """The goal's `status` and `result`.

        `check` is called all the while, and raises to have the goal cancelled. `on_lost` is called
        if the server does not confirm that.
        """

        def watch() -> None:
            check()
            if not self.is_ready():
                raise RobotError(f"the node that offered {self.name} has gone")

        node, result = self._node, None
        node.wait_until(self.is_ready, f"no node offers the action {self.name}")
        check()
        accepted = node.on_executor(lambda: self._client.send_goal_async(goal, on_feedback))
        try:
            handle = node.wait(accepted, self.name, ANSWER_TIMEOUT, watch)
            if handle.accepted:
                result = node.on_executor(handle.get_result_async)
                return node.wait(result, self.name, timeout, watch)
        except Exception:
            if not self._cancel(accepted, result) and on_lost:
                on_lost()
            raise
        raise RejectedError(f"{self.name} rejected the goal")

    def _cancel(self, accepted: Any, result: Any) -> bool:
        """Returns whether the goal has ended. One that is accepted late is cancelled then."""
        node = self._node

        def withdraw(_: Any) -> None:
            if accepted.result().accepted:
                accepted.result().cancel_goal_async()

        node.on_executor(lambda: accepted.add_done_callback(withdraw))
        try:
            handle = node.wait(accepted, self.name, _CANCEL_TIMEOUT, check=lambda: None)
            if handle.accepted:
                result = result or node.on_executor(handle.get_result_async)
                node.wait(result, self.name, _CANCEL_TIMEOUT, check=lambda: None)
        except RobotError:
            return False
        return True
