"""The link between the two computers of a split stack: the server's heartbeat, and the robot's watch on it."""

import time
from collections.abc import Callable

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Empty

from aps_nav.errors import NotYetError
from aps_nav.ros import names
from aps_nav.ros.diagnostics import Diagnostics
from aps_nav.ros.node import StackNode

_PERIOD = 0.1  # seconds


class Beacon(StackNode):
    """Publishes the heartbeat, from its own node so that no heavy job delays it. Best effort: a late beat is no use."""

    def __init__(self) -> None:
        super().__init__("beacon")
        beats = self.create_publisher(Empty, names.HEARTBEAT, qos_profile_sensor_data)
        self.create_timer(_PERIOD, lambda: beats.publish(Empty()), clock=self.steady_clock)


class Link:
    """Calls `on_down` again and again while the server, once heard, is silent."""

    def __init__(self, node: StackNode, on_down: Callable[[], None]) -> None:
        self._timeout, self._on_down = node.setting("link_timeout"), on_down
        self._heard: float | None = None
        node.create_subscription(Empty, names.HEARTBEAT, self._on_beat, qos_profile_sensor_data)
        node.create_timer(_PERIOD, self._watch, clock=node.steady_clock)
        Diagnostics(node, True, link=self.check)

    def check(self) -> str:
        """Raise unless the server is heard."""
        if self._heard is None or time.monotonic() - self._heard > self._timeout:
            raise NotYetError(
                "the server is not heard; check its stack, the network, peer, discovery and ROS_DOMAIN_ID"
            )
        return "the server is heard"

    def _on_beat(self, _: Empty) -> None:
        self._watch()  # a gap counts even if it ended between two looks
        self._heard = time.monotonic()

    def _watch(self) -> None:
        if self._heard is not None and time.monotonic() - self._heard > self._timeout:
            self._on_down()
