"""Short-lived nodes, through which the command line talks to a running stack."""

import os
import sys
from collections.abc import Callable, Sequence
from select import select
from typing import Any, TextIO, TypeVar

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult
from aps_msgs.srv import (
    Confirm,
    CorrectScene,
    ForgetPlace,
    GetPlaces,
    GetPose,
    NamePlace,
    PreviewInstruction,
    Teach,
    UndoLesson,
)
from aps_nav.errors import ApsError, RobotError
from aps_nav.geometry import Point, Pose
from aps_nav.mapping.site import Tag
from aps_nav.ros import names
from aps_nav.ros.goals import GoalSender
from aps_nav.ros.messages import pose_message, pose_of
from aps_nav.ros.node import ANSWER_TIMEOUT, SLOW_TIMEOUT, StackNode
from aps_nav.ros.places import tag_of
from aps_nav.ros.runtime import run_node
from aps_nav.stack.argument import Value
from aps_nav.stack.arguments import LIVE
from aps_nav.stack.discovery import default_discovery, discovering
from aps_nav.stack.finding import SEARCH_TIME, join_local_stack, not_found
from aps_nav.stack.namespaces import absolute_namespace
from aps_nav.stack.signals import Interruption

T = TypeVar("T")

_RECORDING_PERIOD = 0.1  # seconds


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
    """Call a service such as `start`, and return the robot's answer."""
    answer = _ask(namespace, Trigger, service)
    if not answer.success:
        raise ApsError(answer.message)
    return str(answer.message)


def change_setting(namespace: str, name: str, value: Value) -> None:
    """Give a live setting a new value."""
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    result = _ask(namespace, SetParameters, f"{LIVE[name]}/set_parameters", parameters=parameters).results[0]
    if not result.successful:
        raise ApsError(result.reason)


def name_place(namespace: str, name: str, spot: Point | None, yaw: float | None = None) -> str:
    """Name a spot and any heading, or with none the robot's own."""
    x, y = spot or (0.0, 0.0)
    fields = {"name": name, "elsewhere": bool(spot), "x": x, "y": y, "yaw": [] if yaw is None else [yaw]}
    return str(_checked(_ask(namespace, NamePlace, names.NAME_PLACE, **fields)).message)


def forget_place(namespace: str, name: str) -> str:
    """Forget the places of a name."""
    return str(_checked(_ask(namespace, ForgetPlace, names.FORGET_PLACE, name=name)).message)


def correct_scene(namespace: str, action: str, target: str, name: str, points: Sequence[Point]) -> str:
    """Put a room or a thing right."""
    spots = [pose_message(Pose(*point)).position for point in points]
    fields = {"action": action, "target": target, "name": name, "points": spots}
    return str(_checked(_ask(namespace, CorrectScene, names.CORRECT_SCENE, SLOW_TIMEOUT, **fields)).message)


def list_places(namespace: str) -> list[Tag]:
    """The site's tags."""
    return [tag_of(place) for place in _checked(_ask(namespace, GetPlaces, names.GET_PLACES)).places]


def teach(namespace: str, text: str, path: Sequence[Point], yaw: float | None) -> str:
    """Give a lesson."""
    points = [pose_message(Pose(*point)).position for point in path]
    lesson = {"instruction": text, "path": points, "yaw": yaw or 0.0, "has_yaw": yaw is not None}
    return str(_checked(_ask(namespace, Teach, names.TEACH, SLOW_TIMEOUT, **lesson)).message)


def confirm(
    namespace: str, text: str, path: Sequence[Point], yaw: float | None, end: Point | str | None, is_here: bool
) -> str:
    """Mark a result right; or give its true end, which is a point or a named place unless it `is_here`."""
    points = [pose_message(Pose(*point)).position for point in path]
    fields = {"instruction": text, "path": points, "yaw": yaw or 0.0, "has_yaw": yaw is not None}
    if isinstance(end, str):
        fields |= {"verdict": Confirm.Request.AT_PLACE, "place": end}
    elif end:
        fields |= {"verdict": Confirm.Request.AT_POINT, "point": pose_message(Pose(*end)).position}
    elif is_here:
        fields |= {"verdict": Confirm.Request.HERE}
    return str(_checked(_ask(namespace, Confirm, names.CONFIRM, SLOW_TIMEOUT, **fields)).message)


def undo_lesson(namespace: str, number: int) -> str:
    """Drop a lesson, or with 0 the last."""
    return str(_checked(_ask(namespace, UndoLesson, names.UNDO_LESSON, SLOW_TIMEOUT, number=number)).message)


def list_lessons(namespace: str) -> str:
    """What the site was taught, as JSON."""
    return str(_checked(_ask(namespace, GetPlaces, names.GET_PLACES)).lessons)


def record(namespace: str, on_begin: Callable[[], None], keys: TextIO) -> list[Pose]:
    """The robot's poses, until there is something to read from `keys`."""

    def job(node: StackNode) -> list[Pose]:
        ask = _asker(node, GetPose, names.GET_POSE, ANSWER_TIMEOUT)
        poses, is_over = [pose_of(_checked(ask()).pose)], False
        on_begin()
        while not is_over:
            node.check_open()
            is_over = bool(select([keys], [], [], _RECORDING_PERIOD)[0])
            poses.append(pose_of(_checked(ask()).pose))
        keys.readline()
        return poses

    return _run(namespace, job)


def _ask(namespace: str, kind: Any, service: str, timeout: float = ANSWER_TIMEOUT, /, **fields: Any) -> Any:
    return _run(namespace, lambda node: _asker(node, kind, service, timeout)(**fields))


def _asker(node: StackNode, kind: Any, service: str, timeout: float) -> Callable[..., Any]:
    client = node.on_executor(lambda: node.create_client(kind, service))
    _find(node, client.service_is_ready, name := node.resolve_service_name(service))
    return lambda **fields: node.wait(client.call_async(kind.Request(**fields)), name, timeout)


def _checked(answer: Any) -> Any:
    if answer.error_msg:
        raise ApsError(answer.error_msg)
    return answer


def _find(node: StackNode, is_ready: Callable[[], bool], name: str) -> None:
    try:
        node.wait_until(is_ready, f"no stack offers {name}", SEARCH_TIME)
    except RobotError as error:
        raise not_found(name) from error


def _run(namespace: str, job: Callable[[StackNode], T]) -> T:
    if not join_local_stack(absolute_namespace(namespace)):
        os.environ.update(discovering(default_discovery()))
    interruption = Interruption()
    result: T = run_node(lambda: _Caller(namespace, job), interruption)
    if interruption.signal:
        sys.exit(interruption.exit_code)
    return result
