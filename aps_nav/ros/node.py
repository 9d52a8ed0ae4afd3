"""What all nodes share: parameters, a worker thread for heavy jobs, and waits that always end."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import rclpy.task
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from aps_nav.errors import ApsError, CancelledError, RobotError, describe
from aps_nav.stack.arguments import ARGUMENTS

T = TypeVar("T")

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_READER = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
QUEUE_DEPTH = 100
RESULT_LIFETIME = 10  # seconds for which an action's result is kept

DISCOVERY_TIMEOUT = 60.0  # seconds
ANSWER_TIMEOUT = 30.0
SLOW_TIMEOUT = 600.0  # for an answer that may have to wait for a download or a conversion

_POLL = 0.02


class StackNode(Node):
    """Callbacks run on the executor's one thread, and never block. Jobs run on the worker, in order."""

    def __init__(self, name: str, namespace: str | None = None) -> None:
        super().__init__(name, namespace=namespace)
        self.closing = threading.Event()
        self.worker = ThreadPoolExecutor(max_workers=1)
        self.reentrant = ReentrantCallbackGroup()  # for callbacks that await
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)  # it runs even if simulated time does not
        self.job: Future[Any] | None = None  # of a node that ends when its one job does
        self._failure = ""  # the last one logged

    def start(self) -> None:
        """Begin work. It is called once the node has an executor."""

    def setting(self, name: str) -> Any:
        """Declare the parameter of a launch argument, and return its checked value."""
        argument = ARGUMENTS[name]
        descriptor = ParameterDescriptor(description=argument.description, read_only=True, dynamic_typing=True)
        return argument.parse(str(self.declare_parameter(name, argument.default, descriptor).value))

    def path_setting(self, name: str) -> Path | None:
        """The same for a path, which is None if it is empty."""
        text = self.setting(name)
        return Path(text) if text else None

    def delegate(self, job: Callable[[], T]) -> Future[T]:
        """Run a job on the worker. A failure is logged once, and raised wherever the result is used."""

        def log_failure(future: Future[T]) -> None:
            if (error := future.exception()) and describe(error) != self._failure and not self.closing.is_set():
                self._failure = describe(error)
                self.get_logger().error(self._failure)

        future = self.worker.submit(job)
        future.add_done_callback(log_failure)
        return future

    async def offload(self, job: Callable[[], T]) -> T:
        """Run a job on the worker, while the executor goes on with other callbacks."""
        finished = rclpy.task.Future()

        def wake(_: Future[T]) -> None:
            finished.set_result(None)
            self.executor.wake()

        future = self.worker.submit(job)
        future.add_done_callback(wake)
        await finished
        return future.result()

    def serve(self, service: Any, name: str, answer: Callable[[Any, Any], None]) -> None:
        """Offer a service. `answer` fills in the response on the worker, and a failure fills `error_msg`."""

        async def respond(request: Any, response: Any) -> Any:
            try:
                await self.offload(lambda: answer(request, response))
            except Exception as error:  # the node stays up, and the caller hears why
                response.error_msg = describe(error)
            return response

        self.create_service(service, name, respond, callback_group=self.reentrant)

    def repeat(self, period: float, job: Callable[[], None]) -> None:
        """Run a job on the worker every `period` seconds, and never queue two."""
        last = self.delegate(job)

        def tick() -> None:
            nonlocal last
            if last.done() and not self.closing.is_set():
                last = self.delegate(job)

        self.create_timer(period, tick, clock=self.steady_clock)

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

    def call(self, client: Any, request: Any = None, timeout: float = ANSWER_TIMEOUT) -> Any:
        """Call a service from the worker. An `error_msg` in the response is raised."""
        name = self.resolve_service_name(client.srv_name)
        self.wait_until(client.service_is_ready, f"no node offers the service {name}")
        future = client.call_async(request or client.srv_type.Request())
        try:
            response = self.wait(future, name, timeout)
        finally:
            client.remove_pending_request(future)
        if message := getattr(response, "error_msg", ""):
            raise ApsError(message)
        return response
