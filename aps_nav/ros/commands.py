"""Short-lived nodes, through which the command line talks to a running stack."""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from std_srvs.srv import Trigger

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult
from aps_msgs.srv import ForgetPlace, GetPlaces, NamePlace, PreviewInstruction
from aps_nav.errors import ApsError, RobotError
from aps_nav.geometry import Point
from aps_nav.mapping.site import Tag
from aps_nav.ros import names
from aps_nav.ros.goals import GoalSender
from aps_nav.ros.node import ANSWER_TIMEOUT, StackNode
from aps_nav.ros.places import tag_of
from aps_nav.ros.runtime import run_node
from aps_nav.stack.nodes import absolute_namespace
from aps_nav.stack.signals import Interruption

T = TypeVar("T")

_SEARCH_TIME = 10.0  # seconds
_ADVICE = "is it running, with the same namespace and ROS_DOMAIN_ID?"


class _Caller(StackNode):
    def __init__(self, namespace: str, job: Callable[[StackNode], Any]) -> None:
        super().__init__(f"aps_nav_cli_{os.getpid()}", absolute_namespace(namespace))
        self._job = job

    def start(self) -> None:
        self.job = self.worker.submit(self._job, self)


def instruct(namespace: str, text: str, on_feedback: Callable[[FollowInstruction.Feedback], None]) -> InstructionResult:
    """Send an instruction and wait for its outcome. Ctrl-C cancels it."""

    def job(node: StackNode) -> InstructionResult:
        sender = node.on_executor(lambda: GoalSender(node, FollowInstruction, names.FOLLOW_INSTRUCTION))
        _find(node, sender.is_ready, sender.name)
        goal = FollowInstruction.Goal(instruction=text)
        return sender.run(
            goal, float("inf"), node.check_open, lambda message: on_feedback(message.feedback)
        ).result.outcome

    return _run(namespace, job)


def preview(namespace: str, text: str) -> PreviewInstruction.Response:
    """Ask what an instruction would do. A refusal is in the answer, beside any route."""
    return _ask(namespace, PreviewInstruction, names.PREVIEW, instruction=text)


def trigger(namespace: str, service: str) -> str:
    """Call `start`, `stop` or `finish`, and return the robot's answer."""
    answer = _ask(namespace, Trigger, service)
    if not answer.success:
        raise ApsError(answer.message)
    return str(answer.message)


def name_place(namespace: str, name: str, spot: Point | None) -> str:
    """Name a spot, or with none the robot's own."""
    x, y = spot or (0.0, 0.0)
    return str(
        _checked(_ask(namespace, NamePlace, names.NAME_PLACE, name=name, elsewhere=bool(spot), x=x, y=y)).message
    )


def forget_place(namespace: str, name: str) -> str:
    """Forget the places of a name."""
    return str(_checked(_ask(namespace, ForgetPlace, names.FORGET_PLACE, name=name)).message)


def list_places(namespace: str) -> list[Tag]:
    """The site's tags."""
    return [tag_of(place) for place in _checked(_ask(namespace, GetPlaces, names.GET_PLACES)).places]


def _ask(namespace: str, kind: Any, service: str, /, **fields: Any) -> Any:
    def job(node: StackNode) -> Any:
        client = node.on_executor(lambda: node.create_client(kind, service))
        _find(node, client.service_is_ready, name := node.resolve_service_name(service))
        return node.wait(client.call_async(kind.Request(**fields)), name, ANSWER_TIMEOUT)

    return _run(namespace, job)


def _checked(answer: Any) -> Any:
    if answer.error_msg:
        raise ApsError(answer.error_msg)
    return answer


def _find(node: StackNode, is_ready: Callable[[], bool], name: str) -> None:
    try:
        node.wait_until(is_ready, f"no stack offers {name}", _SEARCH_TIME)
    except RobotError as error:
        raise ApsError(f"{error}; {_ADVICE}") from error


def _run(namespace: str, job: Callable[[StackNode], T]) -> T:
    interruption = Interruption()
    result: T = run_node(lambda: _Caller(namespace, job), interruption)
    if interruption.signal:
        sys.exit(interruption.exit_code)
    return result
