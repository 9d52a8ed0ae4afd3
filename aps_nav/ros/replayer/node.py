"""The R2R benchmark as a node: it resets the simulated robot, and sends each instruction on the topic."""

from aps_msgs.msg import InstructionResult, State
from aps_msgs.srv import ResetRobot
from aps_nav.datasets.episodes import Episode, of_scan, read_episodes
from aps_nav.errors import ApsError
from aps_nav.evaluation.results import Result
from aps_nav.files import check_writable, write_json
from aps_nav.language.stops import is_stop
from aps_nav.ros import names
from aps_nav.ros.examiner import Examiner
from aps_nav.ros.messages import position_of

_DRIVEN = (InstructionResult.NONE, InstructionResult.MOVE_LIMIT)
_UNDER_WAY = (State.EXPLORING, State.ADAPTING, State.READY)


class Replayer(Examiner):
    """Writes the results of one building's episodes."""

    def __init__(self) -> None:
        super().__init__("replayer")
        self._episodes, self._out = self.path_setting("episodes"), self.path_setting("out")
        self._scan = self.setting("scan")
        self._reset = self.create_client(ResetRobot, names.RESET)

    def examine(self) -> None:
        """Wait for the stack to be ready, and run the episodes."""
        if not self._episodes or not self._out:
            raise ApsError("a replay needs episodes:=FILE and out:=FILE")
        episodes = of_scan(read_episodes(self._episodes), self._scan)
        check_writable(self._out)
        self.await_phase(_UNDER_WAY)
        self._knock_early()
        results = []
        for number, episode in enumerate(episodes, start=1):
            self.await_phase([State.READY])
            results.append(self._follow(episode))
            self.get_logger().info(f"episode {number} of {len(episodes)}, {episode.name}: done")
        write_json(self._out, results)
        self.get_logger().info(f"wrote {len(results)} results to {self._out}")

    def _knock_early(self) -> None:
        """Show that an instruction is refused before the stack is ready. The text is from no episode."""
        if self.state and self.state.phase != State.READY:
            answer = self.send("Go straight ahead.")
            if answer.error_code == InstructionResult.NOT_READY:
                self.get_logger().info(f"an early instruction was refused: {answer.error_msg}")

    def _follow(self, episode: Episode) -> Result:
        start = episode.path[0]
        self.call(self._reset, ResetRobot.Request(viewpoint=start, yaw=episode.yaw), resend=False)
        if is_stop(episode.instruction):  # it would halt the robot for all later episodes
            return Result.of_route(episode, [start], {})
        answer = self.send(episode.instruction)
        if answer.error_code not in _DRIVEN:
            raise ApsError(f"episode {episode.name}: {answer.error_msg}")
        positions = {viewpoint.name: position_of(viewpoint.position) for viewpoint in answer.route}
        return Result.of_route(episode, [viewpoint.name for viewpoint in answer.route], positions)
