"""Sending action goals from a worker thread."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient

from aps_nav.errors import ApsError, RobotError
from aps_nav.ros.node import ANSWER_TIMEOUT, StackNode

_CANCEL_TIMEOUT = 1.0  # seconds


class GoalSender:
    """Runs goals of one action to their end. A goal that is given up on is cancelled."""

    def __init__(self, node: StackNode, action: Any, name: str) -> None:
        self._node, self.name = node, node.resolve_topic_name(name)
        self._client = ActionClient(node, action, name)

    def is_ready(self) -> bool:
        """Whether the action is on offer."""
        return bool(self._client.server_is_ready())

    def run(
        self, goal: Any, timeout: float, check: Callable[[], None], on_feedback: Callable[[Any], None] | None = None
    ) -> Any:
        """The goal's result. `check` is called while it runs, and raises to withdraw it."""

        def watch() -> None:
            check()
            if not self.is_ready():
                raise RobotError(f"the node that offered {self.name} has gone")

        self._node.wait_until(self.is_ready, f"no node offers the action {self.name}")
        check()
        handle = self._finish(self._begin(lambda: self._client.send_goal_async(goal, on_feedback)), ANSWER_TIMEOUT)
        if not handle.accepted:
            raise RobotError(f"{self.name} rejected the goal")
        result = self._begin(handle.get_result_async)
        try:
            return self._node.wait(result, self.name, timeout, watch).result
        except ApsError:
            self._begin(handle.cancel_goal_async)
            if self.is_ready():
                try:
                    self._finish(result, _CANCEL_TIMEOUT)
                except RobotError as error:
                    self._node.get_logger().warning(f"while cancelling: {error}")
            raise

    def _begin(self, send: Callable[[], Any]) -> Any:
        """An action client has no lock, so it is used on the executor's thread alone."""
        return self._node.on_executor(send)

    def _finish(self, future: Any, timeout: float) -> Any:
        """Wait even through a shutdown, so that no goal is left running unheard of."""
        return self._node.wait(future, self.name, timeout, check=lambda: None)
