"""The benchmark as a node: it resets the simulated robot, and sends each instruction on the topic."""

import queue
from collections.abc import Sequence

from std_msgs.msg import String

from aps_msgs.msg import InstructionResult, State
from aps_msgs.srv import ResetRobot
from aps_nav.datasets.episodes import Episode, of_scan, read_episodes
from aps_nav.errors import ApsError, RobotError
from aps_nav.evaluation.results import Result
from aps_nav.files import check_writable, write_json
from aps_nav.language.tokens import is_stop
from aps_nav.ros import names
from aps_nav.ros.messages import position_of
from aps_nav.ros.node import LATCHED_READER, QUEUE_DEPTH, SLOW_TIMEOUT, StackNode

_DRIVEN = (InstructionResult.NONE, InstructionResult.MOVE_LIMIT)
_UNDER_WAY = (State.EXPLORING, State.ADAPTING, State.READY)


class Replayer(StackNode):
    """Writes the results of one building's episodes, and then ends."""

    def __init__(self) -> None:
        super().__init__("replayer")
        self._episodes, self._out = self.path_setting("episodes"), self.path_setting("out")
        self._scan = self.setting("scan")
        self._state: State | None = None
        self._results: queue.SimpleQueue[InstructionResult] = queue.SimpleQueue()
        self._reset = self.create_client(ResetRobot, names.RESET)
        self._instructions = self.create_publisher(String, names.INSTRUCTION, QUEUE_DEPTH)
        self.create_subscription(InstructionResult, names.INSTRUCTION_RESULT, self._on_result, QUEUE_DEPTH)
        self.create_subscription(State, names.STATE, self._on_state, LATCHED_READER)

    def start(self) -> None:
        """Set to work."""
        self.job = self.worker.submit(self._replay)

    def _on_result(self, result: InstructionResult) -> None:
        self._results.put(result)

    def _on_state(self, state: State) -> None:
        self._state = state

    def _replay(self) -> None:
        if not self._episodes or not self._out:
            raise ApsError("a replay needs episodes:=FILE and out:=FILE")
        episodes = of_scan(read_episodes(self._episodes), self._scan)
        check_writable(self._out)
        self.wait_until(lambda: self._state and self._instructions.get_subscription_count(), "no navigator is running")
        self._await_phase(_UNDER_WAY)
        self._knock_early()
        results = []
        for number, episode in enumerate(episodes, start=1):
            self._await_phase([State.READY])
            results.append(self._follow(episode))
            self.get_logger().info(f"episode {number} of {len(episodes)}, {episode.name}: done")
        write_json(self._out, results)
        self.get_logger().info(f"wrote {len(results)} results to {self._out}")

    def _await_phase(self, phases: Sequence[str]) -> None:
        def has_come() -> bool:
            state = self._state or State()
            if state.phase == State.FAULT:
                raise ApsError(state.detail)
            if not self.count_publishers(names.STATE):
                raise RobotError("the navigator has gone")
            return state.phase in phases

        self.wait_until(has_come, "not ready", timeout=float("inf"))

    def _knock_early(self) -> None:
        """Show that the gate is shut. The text is no episode's, so the robot learns nothing from it."""
        if self._state and self._state.phase != State.READY:
            answer = self._send("Go straight ahead.")
            if answer.error_code == InstructionResult.NOT_READY:
                self.get_logger().info(f"an early instruction was refused: {answer.error_msg}")

    def _follow(self, episode: Episode) -> Result:
        start = episode.path[0]
        self.call(self._reset, ResetRobot.Request(viewpoint=start, yaw=episode.yaw))
        if is_stop(episode.instruction):  # it would halt the robot for all later episodes
            return Result.of_route(episode, [start], {})
        answer = self._send(episode.instruction)
        if answer.error_code not in _DRIVEN:
            raise ApsError(f"episode {episode.name}: {answer.error_msg}")
        positions = {viewpoint.name: position_of(viewpoint.position) for viewpoint in answer.route}
        return Result.of_route(episode, [viewpoint.name for viewpoint in answer.route], positions)

    def _send(self, text: str) -> InstructionResult:
        self._instructions.publish(String(data=text))
        while True:
            self.wait_until(lambda: not self._results.empty(), "an instruction had no result", SLOW_TIMEOUT)
            result = self._results.get()
            if result.instruction == text:
                return result
