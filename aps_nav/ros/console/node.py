"""The node behind the console in the browser. It asks the stack for nothing while no page asks it."""

import threading
import time
import uuid
from collections import deque
from concurrent.futures import Future, wait
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import Trigger

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult, State
from aps_msgs.srv import ForgetPlace, GetMap, GetPose, GetView, NamePlace, PreviewInstruction
from aps_nav.console import requests
from aps_nav.console.board import Board
from aps_nav.console.server import Call, HttpRequest, serve
from aps_nav.errors import ApsError, RobotError, describe
from aps_nav.ros import names
from aps_nav.ros.console import parts
from aps_nav.ros.gate import halts
from aps_nav.ros.goals import GoalSender
from aps_nav.ros.node import ANSWER_TIMEOUT, LATCHED_READER, QUEUE_DEPTH, StackNode

_STOP_TIMEOUT, _LOOK_TIMEOUT = 2.0, 10.0  # seconds
_RESULT_TIMEOUT = 10.0  # seconds for which an instruction may be neither followed nor ended
_RESULT_LAG = 1.0  # seconds by which its end may come after the state that tells of it
_MAP_PERIOD = 1.0  # seconds, at least
_MAP_SHARE = 0.15  # of the graph builder's time, at most
_KEPT_RESULTS = 8
_SERVICES = {
    names.START: Trigger,
    names.STOP: Trigger,
    names.FINISH: Trigger,
    names.PREVIEW: PreviewInstruction,
    names.NAME_PLACE: NamePlace,
    names.FORGET_PLACE: ForgetPlace,
    names.GET_POSE: GetPose,
    names.GET_MAP: GetMap,
    names.GET_VIEW: GetView,
}


class Console(StackNode):
    """Calls run on the web server's threads. None waits for a service to appear, so none takes effect late."""

    def __init__(self) -> None:
        super().__init__("console")
        self._board, self._token = Board(), uuid.uuid4().hex
        self._board.post(stack={"robot": self.setting("robot"), "namespace": self.get_namespace()}, token=self._token)
        self._asked = {name: self.create_client(kind, name) for name, kind in _SERVICES.items()}
        self._sender = GoalSender(self, FollowInstruction, names.FOLLOW_INSTRUCTION)
        self._runners = self.new_worker(), self.new_worker()  # the second serves while the first one's errand waits
        self._texts = self.create_publisher(String, names.INSTRUCTION, QUEUE_DEPTH)
        self._lock, self._state = threading.Lock(), State()
        self._looking: Future[None] | None = None
        self._running: dict[int, Future[None]] = {}  # by runner
        self._map_held, self._map_due = GetMap.Request(), 0.0
        self._results: deque[parts.Part] = deque(maxlen=_KEPT_RESULTS)
        self.create_subscription(State, names.STATE, self._on_state, LATCHED_READER)
        self.create_subscription(InstructionResult, names.INSTRUCTION_RESULT, self._on_result, QUEUE_DEPTH)

    def start(self) -> None:
        """Serve the page."""
        calls = {
            "news": Call(requests.News, self._news, is_urgent=True),
            "stop": Call(HttpRequest, lambda _: self._stop(), is_urgent=True),
            "halts": Call(requests.TextRequest, lambda asked: halts(asked.text, self._state), is_urgent=True),
            "start": Call(requests.StartRequest, self._start),
            "finish": Call(HttpRequest, lambda _: self._trigger(names.FINISH)),
            "preview": Call(requests.TextRequest, self._preview),
            "run": Call(requests.RunRequest, self._run),
            "view": Call(
                requests.TextRequest, lambda asked: parts.view_part(self._get(names.GET_VIEW, viewpoint=asked.text))
            ),
            "name": Call(requests.Naming, self._name),
            "forget": Call(requests.TextRequest, lambda asked: self._get(names.FORGET_PLACE, name=asked.text).message),
        }
        port = self.setting("console_port")
        server = serve(port, calls)
        aside = f", since port {port} is not free" if port not in (0, server.port) else ""
        self.get_logger().info(f"the console is at {server.address}{aside}")

    def greet(self) -> None:
        """Do not announce this node: no other relies on its state, so its restart must not revoke the motion permit."""

    def _ask(self, service: str, timeout: float = ANSWER_TIMEOUT, /, **fields: Any) -> Any:
        self.check_open()
        client, name = self._asked[service], self.resolve_service_name(service)
        if not client.service_is_ready():
            raise RobotError(f"no node offers {name}; the stack is starting, or has lost a node")
        future = client.call_async(client.srv_type.Request(**fields))
        try:
            return self.wait(future, name, timeout)
        finally:
            client.remove_pending_request(future)

    def _get(self, service: str, timeout: float = ANSWER_TIMEOUT, /, **fields: Any) -> Any:
        if (answer := self._ask(service, timeout, **fields)).error_msg:
            raise ApsError(answer.error_msg)
        return answer

    def _trigger(self, service: str, timeout: float = ANSWER_TIMEOUT) -> str:
        if not (answer := self._ask(service, timeout)).success:
            raise ApsError(answer.message)
        return str(answer.message)

    def _stop(self) -> str:
        with self._lock:
            self._token = uuid.uuid4().hex
            self._board.post(token=self._token)
        try:
            return self._trigger(names.STOP, _STOP_TIMEOUT)
        except RobotError:
            self._texts.publish(String(data="stop"))  # the navigator keeps trying to deliver it
            raise

    def _check_token(self, asked: requests.StartRequest) -> None:
        if asked.token != self._token:
            raise ApsError("Stop was pressed or the console restarted meanwhile, so nothing was sent")

    def _start(self, asked: requests.StartRequest) -> str:
        self._check_token(asked)
        return self._trigger(names.START)

    def _name(self, asked: requests.Naming) -> str:
        x, y = asked.spot or (0.0, 0.0)
        return str(self._get(names.NAME_PLACE, name=asked.text, elsewhere=bool(asked.spot), x=x, y=y).message)

    def _preview(self, asked: requests.TextRequest) -> parts.Part:
        return parts.preview_part(self._ask(names.PREVIEW, instruction=asked.text))

    def _run(self, asked: requests.RunRequest) -> str:
        if halts(asked.text, self._state):
            return self._stop()
        is_held = self._state.phase == State.NAVIGATING and self._state.may_continue
        wait([] if is_held else list(self._running.values()), _RESULT_LAG)
        with self._lock:
            self._check_token(asked)
            if not self._sender.is_ready():
                raise RobotError(f"no node offers {self._sender.name}; the stack is starting, or has lost a node")
            busy = [number for number, goal in self._running.items() if not goal.done()]
            if len(busy) > is_held:
                raise ApsError("the last instruction has not ended yet")
            free = int(0 in busy)
            self._running[free] = self._runners[free].submit(self._follow, asked.text)
        return ""

    def _follow(self, text: str) -> None:
        """The outcome comes on the topic, as that of any other sender's instruction does."""
        alive = time.monotonic()

        def check() -> None:
            """Cancel a goal that is not being followed: a restarted navigator never answers, a hung one acts late."""
            nonlocal alive
            self.check_open()
            if self._state.phase == State.NAVIGATING:
                alive = time.monotonic()
            elif time.monotonic() - alive > _RESULT_TIMEOUT:
                raise RobotError("the navigator gave no result, so the instruction is withdrawn")

        def on_feedback(message: Any) -> None:
            self._board.post(progress={"clause": message.feedback.clause, "distance": message.feedback.distance})

        try:
            self._sender.run(FollowInstruction.Goal(instruction=text), float("inf"), check, on_feedback)
        except ApsError as error:
            self._on_result(InstructionResult(instruction=text, error_msg=describe(error)))
        finally:
            self._board.post(progress=None)

    def _on_state(self, state: State) -> None:
        self._state = state
        shown = "phase", "progress", "detail", "activity", "may_continue"
        self._board.post(state={field: getattr(state, field) for field in shown})

    def _on_result(self, result: InstructionResult) -> None:
        with self._lock:
            self._results.appendleft({"text": result.instruction, "error": result.error_msg, "metres": result.distance})
            self._board.post(results=list(self._results))

    def _news(self, asked: requests.News) -> dict[str, object]:
        """Answer at once with what is known, and look again for the next time."""
        self.check_open()
        with self._lock:
            if not self._looking or self._looking.done():
                self._looking = self.delegate(self._look)
        # The state can come seconds before DDS has found the service that it asks for.
        offers = {name: client.service_is_ready() for name, client in self._asked.items()}
        self._board.post(has_navigator=self._sender.is_ready(), offers=offers)
        return self._board.news(asked.life, asked.changes)

    def _look(self) -> None:
        try:
            if time.monotonic() > self._map_due:
                self._fetch_map()
            self._board.post(pose=parts.pose_part(self._get(names.GET_POSE, _LOOK_TIMEOUT)), trouble="")
        except ApsError as error:
            self._board.post(pose=None, trouble=describe(error))

    def _fetch_map(self) -> None:
        held, began = self._map_held, time.monotonic()
        answer = self._get(names.GET_MAP, _LOOK_TIMEOUT, version=held.version, grid_version=held.grid_version)
        self._map_due = began + max(_MAP_PERIOD, (time.monotonic() - began) / _MAP_SHARE)
        if answer.grid_version != held.grid_version:
            self._board.post(grid=parts.grid_part(answer.grid))
        if answer.version != held.version:
            self._board.post(site=parts.site_part(answer))
        held.version, held.grid_version = answer.version, answer.grid_version
