"""What the benchmarks' nodes share: they talk to the stack as a user does, on its topics."""

import math
import queue
from abc import ABC, abstractmethod
from collections.abc import Sequence

from std_msgs.msg import String

from aps_msgs.msg import InstructionResult, State
from aps_nav.errors import ApsError, RobotError
from aps_nav.ros import names
from aps_nav.ros.node import LATCHED_READER, QUEUE_DEPTH, SLOW_TIMEOUT, StackNode


class Examiner(StackNode, ABC):
    """Runs `examine` on its worker, and then ends."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.state: State | None = None
        self._results: queue.SimpleQueue[InstructionResult] = queue.SimpleQueue()
        self._instructions = self.create_publisher(String, names.INSTRUCTION, QUEUE_DEPTH)
        self.create_subscription(InstructionResult, names.INSTRUCTION_RESULT, self._on_result, QUEUE_DEPTH)
        self.create_subscription(State, names.STATE, self._on_state, LATCHED_READER)

    def start(self) -> None:
        """Set to work."""
        self.job = self.worker.submit(self.examine)

    @abstractmethod
    def examine(self) -> None:
        """The benchmark."""

    def await_phase(self, phases: Sequence[str]) -> None:
        """Wait for the stack to reach one of the phases. A fault is raised."""

        def has_come() -> bool:
            state = self.state or State()
            if state.phase == State.FAULT:
                raise ApsError(state.detail)
            if not self.count_publishers(names.STATE):
                raise RobotError("the navigator has gone")
            return state.phase in phases

        self.wait_until(lambda: self.state and self._instructions.get_subscription_count(), "no navigator is running")
        self.wait_until(has_come, "not ready", math.inf)

    def send(self, text: str) -> InstructionResult:
        """Publish an instruction, and wait for its result."""
        self._instructions.publish(String(data=text))
        while True:
            self.wait_until(lambda: not self._results.empty(), "an instruction had no result", SLOW_TIMEOUT)
            result = self._results.get()
            if result.instruction == text:
                return result

    def _on_result(self, result: InstructionResult) -> None:
        self._results.put(result)

    def _on_state(self, state: State) -> None:
        self.state = state
