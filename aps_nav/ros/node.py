"""What all nodes share: parameters, a worker thread for heavy jobs, and waits that always end."""

import json
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import rclpy.task
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.validate_topic_name import validate_topic_name
from std_msgs.msg import Float64

from aps_nav.errors import ApsError, BlockedError, CancelledError, NotYetError, RobotError, describe
from aps_nav.ros import names
from aps_nav.stack.arguments import ARGUMENTS, LIVE
from aps_nav.stack.nodes import GIVEN

T = TypeVar("T")

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_READER = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
QUEUE_DEPTH = 100
RESULT_LIFETIME = 10  # seconds for which an action's result is kept

DISCOVERY_TIMEOUT = 60.0  # seconds
ANSWER_TIMEOUT = 30.0
SLOW_TIMEOUT = 600.0  # for an answer that may have to wait for a download or a conversion

_POLL = 0.02
_SETTLING = 1.5  # seconds for a new node's services to be discovered
_ERROR_KINDS: dict[str, type[ApsError]] = {"not_yet": NotYetError, "blocked": BlockedError}


class StackNode(Node):
    """Callbacks run on the executor's one thread, and never block. Jobs run on the worker, in order."""

    def __init__(self, name: str, namespace: str | None = None) -> None:
        super().__init__(name, namespace=namespace)
        self.closing = threading.Event()
        self.workers: list[ThreadPoolExecutor] = []
        self.worker = self.new_worker()
        self._born, self._last_greeting = time.time(), -math.inf
        self.reentrant = ReentrantCallbackGroup()  # for callbacks that await
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)  # it runs even if simulated time does not
        self.job: Future[Any] | None = None  # of a node that ends when its one job does
        self._given = json.loads(self.declare_parameter(GIVEN, "{}", ParameterDescriptor(read_only=True)).value)
        self._failure = ""  # the last one logged

    def start(self) -> None:
        """Begin work. It is called once the node has an executor."""

    def setting(self, name: str) -> Any:
        """Declare the parameter of a launch argument, and return its checked value."""
        argument = ARGUMENTS[name]
        if not self.has_parameter(name):
            default = (
                argument.for_robot.get(self.setting("robot"), argument.default)
                if argument.for_robot
                else argument.default
            )
            descriptor = ParameterDescriptor(description=argument.help, read_only=name not in LIVE, dynamic_typing=True)
            self.declare_parameter(name, self._given.get(name, default), descriptor, name in self._given)
        return argument.parse(str(self.get_parameter(name).value))

    def on_change(self, name: str, apply: Callable[[Any], None]) -> None:
        """Have the executor apply each new value of a live setting. If that raises, the setter hears why."""

        def change(parameters: list[Any]) -> SetParametersResult:
            try:
                for value in (parameter.value for parameter in parameters if parameter.name == name):
                    apply(ARGUMENTS[name].parse(str(value)))
            except (ApsError, OSError) as error:
                return SetParametersResult(successful=False, reason=describe(error))
            return SetParametersResult(successful=True)

        self.setting(name)
        self.add_on_set_parameters_callback(change)

    def robot_topic(self, name: str, simulated: str) -> str:
        """A real robot's topic is a parameter. A simulator's is fixed, so that no file can wire it to hardware."""
        topic = str(self.setting(name)) if self.setting("robot") == "real" else simulated
        if topic or ARGUMENTS[name].default:
            try:
                validate_topic_name(topic)
            except InvalidTopicNameException as error:
                raise ApsError(f"{name} is no valid topic name: {topic!r}") from error
        return topic

    def new_worker(self) -> ThreadPoolExecutor:
        """A further thread, for jobs that must not hold up the worker's."""
        self.workers.append(ThreadPoolExecutor(max_workers=1))
        return self.workers[-1]

    def path_setting(self, name: str) -> Path | None:
        """A `setting` that is a path, or None if it is empty."""
        text = self.setting(name)
        return Path(text) if text else None

    def delegate(self, job: Callable[[], T], worker: ThreadPoolExecutor | None = None) -> Future[T]:
        """Run a job on a worker. A failure is logged once, and raised wherever the result is used."""

        def log_failure(future: Future[T]) -> None:
            if (error := future.exception()) and describe(error) != self._failure and not self.closing.is_set():
                self._failure = describe(error)
                self.get_logger().error(self._failure)

        future = (worker or self.worker).submit(job)
        future.add_done_callback(log_failure)
        return future

    async def offload(self, job: Callable[[], T], worker: ThreadPoolExecutor | None = None) -> T:
        """Run a job on the worker, while the executor goes on with other callbacks."""
        finished = rclpy.task.Future()

        def wake(_: Future[T]) -> None:
            finished.set_result(None)
            self.executor.wake()

        future = (worker or self.worker).submit(job)
        future.add_done_callback(wake)
        await finished
        return future.result()

    def serve(
        self, service: Any, name: str, answer: Callable[[Any, Any], None], worker: ThreadPoolExecutor | None = None
    ) -> None:
        """Offer a service. `answer` fills in the response on the worker, and a failure fills `error_msg`."""

        async def respond(request: Any, response: Any) -> Any:
            try:
                await self.offload(lambda: answer(request, response), worker)
            except Exception as error:  # the node stays up, and the caller hears why
                response.error_msg = describe(error)
                for kind, error_type in _ERROR_KINDS.items():
                    if isinstance(error, error_type) and hasattr(response, "error_kind"):
                        response.error_kind = kind
            return response

        self.create_service(service, name, respond, callback_group=self.reentrant)

    def serve_action(self, action: Any, name: str, execute: Callable[[Any], Any]) -> ActionServer:
        """Offer an action whose goals may always be cancelled. `execute` may await."""
        return ActionServer(
            self,
            action,
            name,
            execute,
            callback_group=self.reentrant,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=RESULT_LIFETIME,
        )

    def repeat(self, period: float, job: Callable[[], None]) -> None:
        """Run a job on the worker every `period` seconds, and never queue two."""

        def keep_time() -> None:  # a timer would wake the executor, which costs more than most such jobs
            last, due = self.delegate(job), time.monotonic() + period
            while not self.closing.wait(due - time.monotonic()):
                due = max(due, time.monotonic() - period) + period
                if last.done():
                    last = self.delegate(job)

        self.new_worker().submit(keep_time)

    def on_executor(self, step: Callable[[], T]) -> T:
        """From the worker, take a quick step that is safe only on the executor's thread."""
        return self.wait(self.executor.create_task(step), "the executor", ANSWER_TIMEOUT, check=lambda: None)

    def check_open(self) -> None:
        """Raise if the node is shutting down."""
        if self.closing.is_set():
            raise CancelledError("the node is shutting down")

    def wait_until(self, holds: Callable[[], Any], failure: str, timeout: float = DISCOVERY_TIMEOUT) -> None:
        """Block the worker until a condition holds."""
        deadline = time.monotonic() + timeout
        while not holds():
            self.check_open()
            if time.monotonic() > deadline:
                raise RobotError(f"{failure} after {timeout:g} s")
            time.sleep(_POLL)

    def wait(self, future: Any, name: str, timeout: float, check: Callable[[], None] | None = None) -> Any:
        """Block the worker until an rclpy future is done. `check` may raise, and by default does on shutdown."""
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        deadline = time.monotonic() + timeout
        while not done.wait(_POLL):
            (check or self.check_open)()
            if time.monotonic() > deadline:
                raise RobotError(f"{name} did not answer within {timeout:g} s")
        return future.result()

    def call(
        self,
        client: Any,
        request: Any = None,
        timeout: float = ANSWER_TIMEOUT,
        resend: bool = True,
        check: Callable[[], None] = lambda: None,
    ) -> Any:
        """Call a service from a worker. An `error_msg` in the response is raised. `check` may raise to end the wait.

        A server that was restarted has lost the request, so it is sent again after any node has started.
        """
        name = self.resolve_service_name(client.srv_name)
        self.wait_until(client.service_is_ready, f"no node offers the service {name}")
        answered, futures, sent = rclpy.task.Future(), [], 0.0

        def send() -> None:
            nonlocal sent
            sent = time.monotonic()
            futures.append(client.call_async(request or client.srv_type.Request()))
            futures[-1].add_done_callback(lambda future: answered.done() or answered.set_result(future.result()))

        def watch() -> None:
            self.check_open()
            check()
            if resend and sent < self._last_greeting + _SETTLING < time.monotonic():
                send()

        send()
        try:
            response = self.wait(answered, name, timeout, watch)
        finally:
            for future in futures:
                client.remove_pending_request(future)
        if message := getattr(response, "error_msg", ""):
            raise _ERROR_KINDS.get(getattr(response, "error_kind", ""), ApsError)(message)
        return response

    def greet(self) -> None:
        """Tell the stack's other nodes that this one has started, and listen for them."""

        self.create_subscription(Float64, names.NODE_STARTED, self.on_greeting, LATCHED_READER)
        self.create_publisher(Float64, names.NODE_STARTED, LATCHED).publish(Float64(data=self._born))

    def on_greeting(self, born: Float64) -> None:
        """Hear that a node of the stack has started, and at what Unix time."""
        self._last_greeting = time.monotonic()
