"""The navigator node's work on its worker thread: loading what it needs, and driving one instruction."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import InstructionResult
from aps_nav.errors import ApsError, BlockedError, CancelledError, HaltedError, InstructionError, NotYetError, describe
from aps_nav.language.tokens import MAX_CHARACTERS
from aps_nav.mapping.site import Place
from aps_nav.planning.navigator import Journey, Navigator, travel
from aps_nav.ros.gate import OutcomeError
from aps_nav.ros.messages import viewpoint_message
from aps_nav.ros.node import StackNode
from aps_nav.ros.remote import RemoteRobot

_CODES: dict[type[Exception], int] = {
    InstructionError: InstructionResult.INVALID,
    BlockedError: InstructionResult.BLOCKED,
    NotYetError: InstructionResult.NOT_READY,
    HaltedError: InstructionResult.HALTED,
    CancelledError: InstructionResult.CANCELED,
}


@dataclass
class Errand:
    """One instruction, and the action goal that brought it, if one did."""

    text: str
    goal: Any = None
    halted: bool = False  # it stays so after a `start`: an old instruction never resumes
    result: InstructionResult = field(default_factory=InstructionResult)

    def __post_init__(self) -> None:
        self.result.instruction = self.text[:MAX_CHARACTERS]

    def fail(self, error: Exception) -> None:
        """Record why the errand did not run to its end."""
        code = error.code if isinstance(error, OutcomeError) else _CODES.get(type(error), InstructionResult.FAULT)
        self.result.error_code, self.result.error_msg = code, describe(error)


class Pilot:
    """Drives the robot with the navigator that was adapted to the site."""

    navigator: Navigator

    def __init__(self, node: StackNode, weights: Path | None, max_moves: int) -> None:
        self._node, self._weights, self._max_moves = node, weights, max_moves
        self._planner = node.setting("planner")
        self._robot = RemoteRobot(node, self._check, exploring=False)

    def load_weights(self) -> None:
        """Import torch and read the weights, which takes seconds."""
        import torch

        from aps_nav.models.checkpoint import load_models

        torch.set_num_threads(1)  # one instruction's sums are too small to share out
        self._models = load_models(self._weights)

    def load_site(self) -> int:
        """Take up the site and its adapted navigator. Returns the number of viewpoints."""
        from aps_nav.models.checkpoint import load_state
        from aps_nav.planning.planners import make_navigator

        adapted = self._robot.copy_graph()
        self._robot.copy_observations(self._models.config.senses)
        if adapted.base != self._models.digest:
            raise ApsError("the site's navigator was adapted from other weights; give both nodes the same `weights`")
        load_state(self._models.follower, adapted.weights, "the site's adapted navigator")
        self.navigator = make_navigator(self._planner, self._models)
        return len(self._robot.site)

    def drive(self, errand: Errand) -> None:
        """Follow an instruction, and fill in its result as the robot goes."""
        self._errand, result = errand, errand.result

        def record(place: Place, distance: float) -> None:
            result.route.append(viewpoint_message(place.viewpoint, place.position))
            result.distance = distance
            if errand.goal:
                news = FollowInstruction.Feedback(
                    viewpoint=result.route[-1], moves=len(result.route) - 1, distance=distance
                )
                errand.goal.publish_feedback(news)

        journey = Journey(errand.text, self._robot, self._robot.site, record)
        for _ in travel(self.navigator, [journey], self._max_moves):
            self._check()
        if not journey.arrived:
            raise OutcomeError(InstructionResult.MOVE_LIMIT, f"gave up after {self._max_moves} moves")

    def _check(self) -> None:
        self._node.check_open()
        if self._errand.halted:
            raise HaltedError("the robot was halted; run `aps-nav start` to let it move again")
        if self._errand.goal and self._errand.goal.is_cancel_requested:
            raise CancelledError("the instruction was cancelled")
