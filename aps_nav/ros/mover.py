"""Sending moves to the driver, and stopping the base if the driver dies."""

import time
from collections.abc import Callable
from typing import Any

from std_msgs.msg import Empty

from aps_msgs.action import MoveTo
from aps_nav.errors import RobotError
from aps_nav.ros import names
from aps_nav.ros.base import BaseInterface
from aps_nav.ros.goals import GoalSender
from aps_nav.ros.motion import ERROR_CODES
from aps_nav.ros.node import SLOW_TIMEOUT, StackNode

DRIVER_TIMEOUT = 2.0  # seconds without feedback

_KEEP_ALIVE_PERIOD = 0.2
_ERRORS = {code: error for error, code in ERROR_CODES.items()}


class Mover:
    """Each end of a move watches the other: feedback shows that the driver lives, and a keep-alive that this does."""

    def __init__(self, node: StackNode, check: Callable[[], None]) -> None:
        self._check = check
        self._sender = GoalSender(node, MoveTo, names.MOVE_TO)
        self._keep_alive = node.create_publisher(Empty, names.KEEP_ALIVE, 1)
        self._base = None if node.setting("robot") == "matterport" else BaseInterface(node)

    def move(self, goal: MoveTo.Goal, on_remaining: Callable[[float], None] = lambda metres: None) -> None:
        """Drive, or raise why not. `on_remaining` is called on the caller's thread."""
        heard = told = None
        remaining = 0.0  # which the driver also reports before it sets off

        def hear(news: Any) -> None:
            nonlocal heard, remaining
            heard, remaining = time.monotonic(), news.feedback.distance_remaining

        def watch() -> None:
            nonlocal heard, told
            self._check()
            if remaining:
                on_remaining(remaining)
            now = time.monotonic()
            heard = heard or now
            if self._base and now - heard > DRIVER_TIMEOUT:
                raise RobotError("the driver has fallen silent")
            if self._base and (told is None or now - told > _KEEP_ALIVE_PERIOD):
                told = now
                self._keep_alive.publish(Empty())

        result = self._sender.run(goal, SLOW_TIMEOUT, watch, hear, self._base.take_over if self._base else None).result
        if result.error_code != MoveTo.Result.NONE:
            raise _ERRORS.get(result.error_code, RobotError)(result.error_msg)
