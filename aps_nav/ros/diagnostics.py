"""A node's health on `/diagnostics` (REP-107), and the likely reason why a topic is silent."""

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from aps_nav.errors import ApsError, NotYetError, describe
from aps_nav.ros.messages import header_now
from aps_nav.ros.node import StackNode
from aps_nav.stack.discovery import unseen_advice

Check = Callable[[], str]  # says how a part is doing, or raises what is wrong with it

_PERIOD = 1.0  # seconds
_SILENT_ROUNDS = 4  # before a trouble is logged, since discovery takes a moment


class Diagnostics:
    """Runs its checks on the executor, so they must be quick. If it `logs`, a lasting trouble is logged once."""

    def __init__(self, node: StackNode, logs: bool = False, **checks: Check) -> None:
        self._node, self._logs, self._checks = node, logs, checks
        self._troubled = dict.fromkeys(checks, 0)  # rounds
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        node.create_timer(_PERIOD, self._publish, clock=node.steady_clock)

    def _publish(self) -> None:
        statuses = [self._status(part) for part in self._checks]
        self._publisher.publish(DiagnosticArray(header=header_now(self._node, ""), status=statuses))

    def _status(self, part: str) -> DiagnosticStatus:
        try:
            level, message = DiagnosticStatus.OK, self._checks[part]()
            self._troubled[part] = 0
        except ApsError as error:
            level = DiagnosticStatus.WARN if isinstance(error, NotYetError) else DiagnosticStatus.ERROR
            message = describe(error)
            self._troubled[part] += 1
            if self._troubled[part] == _SILENT_ROUNDS and self._logs:
                self._node.get_logger().warning(message)
        name = f"{self._node.get_fully_qualified_name().lstrip('/')}: {part}"
        return DiagnosticStatus(level=level, name=name, message=message, hardware_id="aps_nav")


def type_name(kind: type) -> str:
    """A message class's name in the ROS graph."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def out_of_sight(node: StackNode) -> str:
    """What to add to the news that a topic has nobody at its other end. A simulator is never on another computer."""
    return unseen_advice() if node.setting("robot") == "real" else ""


def why_silent(node: StackNode, topic: str, *kinds: type) -> str:
    """The likely cause, with the topic's full name."""
    topic, wanted = node.resolve_topic_name(topic), set(map(type_name, kinds))
    offered = {publisher.topic_type for publisher in node.get_publishers_info_by_topic(topic)}
    if not offered:
        others = [name for name, types in node.get_topic_names_and_types() if wanted & set(types)]
        others = [name for name in others if node.count_publishers(name)]
        alike = f"; topics of its type are {', '.join(others[:3])}" if others else ""
        return f"{topic} has no publisher{alike}{out_of_sight(node)}"
    if not offered & wanted:
        return f"{topic} carries {', '.join(sorted(offered))}, not {' or '.join(sorted(wanted))}"
    return f"{topic} has a publisher, but nothing arrives; check its driver and the network"
