"""The two ways in which a base is told to move: its velocity topic, and Nav2's action."""

import time

from action_msgs.srv import CancelGoal
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import DurabilityPolicy

from aps_nav.driving.controller import PERIOD, Velocity
from aps_nav.errors import NotYetError
from aps_nav.ros import names
from aps_nav.ros.diagnostics import out_of_sight, type_name
from aps_nav.ros.messages import header_now
from aps_nav.ros.node import StackNode

NAV2_COASTING = 1.0  # seconds for which Nav2's velocity smoother goes on writing after a goal has ended

_COPIES = 3  # of a stop, for a base that listens best-effort
_NAV2_ACTIONS = (names.DOCK, names.UNDOCK, names.NAV2, names.NAV2_CONTROLLER)  # those that a move may have begun


class BaseTopic:
    """The velocity topic, with no means to write to it."""

    def __init__(self, node: StackNode) -> None:
        self._node = node
        self.kind = TwistStamped if node.setting("stamped_cmd_vel") else Twist
        self.name = node.resolve_topic_name(node.robot_topic("cmd_vel_topic", names.CMD_VEL))

    def check(self) -> str:
        """Raise unless something listens in a way that fits."""
        listeners = self._node.get_subscriptions_info_by_topic(self.name)
        if not listeners:
            advice = f"start its driver, or set cmd_vel_topic{out_of_sight(self._node)}"
            raise NotYetError(f"no base: {self.name} has no subscriber; {advice}")
        wishes = [listener.qos_profile for listener in listeners if listener.topic_type == type_name(self.kind)]
        if not wishes:
            other = listeners[0].topic_type
            raise NotYetError(f"no base: {self.name} is read as {other}; set stamped_cmd_vel to match")
        if all(wish.durability == DurabilityPolicy.TRANSIENT_LOCAL for wish in wishes):
            raise NotYetError(f"no base: the subscriber of {self.name} asks for transient-local QoS; make it volatile")
        return f"{self.name} has a subscriber"


class BaseInterface:
    """Silent unless it is told otherwise, so that a person's joystick can share the topic."""

    def __init__(self, node: StackNode) -> None:
        self._node, self._frame, self._topic = node, node.setting("base_frame"), BaseTopic(node)
        self._publisher = node.create_publisher(self._topic.kind, self._topic.name, _COPIES)
        actions = _NAV2_ACTIONS if node.setting("robot") == "real" else ()
        self._nav2 = [node.create_client(CancelGoal, f"{action}/_action/cancel_goal") for action in actions]

    def check(self) -> str:
        """Raise unless something listens."""
        if not self._publisher.get_subscription_count():
            self._topic.check()
            raise NotYetError(f"no base: the subscriber of {self._topic.name} has not connected; check its QoS")
        return f"{self._topic.name} has a subscriber"

    def command(self, velocity: Velocity) -> None:
        """Send one velocity."""
        twist = Twist()
        twist.linear.x, twist.angular.z = map(float, velocity)
        stamped = self._topic.kind is TwistStamped
        self._publisher.publish(
            TwistStamped(header=header_now(self._node, self._frame), twist=twist) if stamped else twist
        )

    def stand_still(self) -> None:
        """Zero the velocity."""
        for _ in range(_COPIES):
            self.command(Velocity())

    def take_over(self) -> None:
        """For when the driver or Nav2 does not answer: cancel all goals of Nav2, and hold the velocity at zero."""
        self.stand_still()
        running = [client for client in self._nav2 if client.service_is_ready()]
        for client in running:
            client.call_async(CancelGoal.Request())  # one that names no goal cancels them all
        for _ in range(round(NAV2_COASTING / PERIOD) if running else 0):
            time.sleep(PERIOD)
            self.command(Velocity())
