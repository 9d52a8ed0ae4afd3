"""The pre-explorer's work once the site is ready: checking confirmed results while the robot is idle."""

import math
import os
import threading
import time
from typing import TYPE_CHECKING

import msgspec
from std_msgs.msg import Empty

from aps_msgs.msg import State
from aps_msgs.srv import GetPlaces, StoreCheck
from aps_nav.errors import CancelledError, describe
from aps_nav.ros import names
from aps_nav.ros.node import LATCHED_READER, SLOW_TIMEOUT, StackNode
from aps_nav.ros.remote import RemoteRobot

if TYPE_CHECKING:
    from aps_nav.models.checkpoint import Models
    from aps_nav.training.cross_validation import CrossValidator

_NICENESS = 5  # with much more, a busy computer would never get round to it
_WAKING = 0.5  # seconds between looks at whether the node is shutting down
_RETRY = 30.0  # seconds after a failure


class IdleChecker:
    """It shares no process with the navigator, the driver or the graph builder, and yields the processor to them."""

    def __init__(self, node: StackNode, robot: RemoteRobot, wanted: threading.Event) -> None:
        self._node, self._robot, self._wanted, self._worker = node, robot, wanted, node.new_worker()
        self._get_places = node.create_client(GetPlaces, names.GET_PLACES)
        self._store = node.create_client(StoreCheck, names.STORE_CHECK)
        self._validator: CrossValidator | None = None
        self._changed, self._phase = threading.Event(), ""
        node.create_subscription(Empty, names.LESSONS_CHANGED, lambda _: self._changed.set(), LATCHED_READER)
        node.create_subscription(State, names.STATE, self._on_state, LATCHED_READER)

    def run(self, models: "Models") -> None:
        """Check the lessons whenever they change, until the robot is `wanted` for other work or the node ends."""
        self._validator = None
        self._changed.set()  # a saved site may have a check due
        self._worker.submit(self._keep_checking, models).result()

    def _is_over(self) -> bool:
        return self._node.closing.is_set() or self._wanted.is_set()

    def _keep_checking(self, models: "Models") -> None:
        os.nice(max(_NICENESS - os.nice(0), 0))  # on Linux, for this thread alone, and for good
        failure = ""
        while not self._is_over():
            if not self._changed.wait(_WAKING):
                continue
            try:
                self._await_idleness()
                self._changed.clear()
                self._check(models)
            except Exception as error:  # the robot goes on with the last verdict
                if not self._is_over() and failure != describe(error):
                    failure = describe(error)
                    self._node.get_logger().warning(f"cannot check the confirmed results: {failure}")
                retry = time.monotonic() + _RETRY
                while not self._is_over() and time.monotonic() < retry:
                    self._node.closing.wait(_WAKING)
                self._changed.set()

    def _on_state(self, state: State) -> None:
        self._phase = state.phase

    def _await_idleness(self) -> None:
        idle = State.READY, State.HALTED
        self._node.wait_until(lambda: self._phase in idle or self._is_over(), "never idle", math.inf)
        if self._is_over():
            raise CancelledError("the check was called off")

    def _check(self, models: "Models") -> None:
        import torch

        from aps_nav.directions.lessons import Lessons

        lessons = msgspec.json.decode(self._node.call(self._get_places).lessons, type=Lessons)
        if not lessons.is_check_due(models.digest):
            return
        from aps_nav.training.cross_validation import CrossValidator

        torch.set_num_threads(1)
        self._validator = self._validator or CrossValidator(models, self._robot.site)
        self._robot.catch_up(self._await_idleness)
        check = self._validator.run(self._await_idleness)
        self._await_idleness()
        self._node.call(self._store, StoreCheck.Request(check=msgspec.json.encode(check).decode()), SLOW_TIMEOUT)
        self._node.get_logger().info(f"lessons: {check}")
