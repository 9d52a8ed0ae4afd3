"""The navigator node's work on its worker thread: loading what it needs, and driving one instruction."""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from aps_msgs.action import FollowInstruction
from aps_msgs.msg import Clause, InstructionResult
from aps_msgs.srv import PreviewInstruction
from aps_nav.directions.parts import Part
from aps_nav.errors import (
    ApsError,
    BlockedError,
    CancelledError,
    HaltedError,
    InstructionError,
    MoveLimitError,
    NoRouteError,
    NotYetError,
    describe,
)
from aps_nav.geometry import Pose
from aps_nav.language.tokens import MAX_CHARACTERS
from aps_nav.mapping.robot import survey
from aps_nav.mapping.site import Place
from aps_nav.planning.arrival import end_directions
from aps_nav.planning.destinations import Destination
from aps_nav.planning.intents import Intent, Start, interpret
from aps_nav.planning.navigator import Journey, Narrator, Navigator, Situation, travel
from aps_nav.planning.steering import Steering, come_back
from aps_nav.ros.gate import OutcomeError
from aps_nav.ros.messages import pose_message, viewpoint_message
from aps_nav.ros.node import StackNode
from aps_nav.ros.remote import RemoteRobot

if TYPE_CHECKING:
    from aps_nav.directions.reader import Reader

_SET_OFF = 0.1  # metres from its start, beyond which an instruction has moved the robot
_LONGEST_WAIT = 5.0  # seconds that an instruction may wait for a preview, or for what the camera saw at its start
_REHEARSAL = "Walk down the hall and stop at the door."
_CODES: dict[type[Exception], int] = {
    InstructionError: InstructionResult.INVALID,
    NoRouteError: InstructionResult.NO_ROUTE,
    MoveLimitError: InstructionResult.MOVE_LIMIT,
    BlockedError: InstructionResult.BLOCKED,
    NotYetError: InstructionResult.NOT_READY,
    HaltedError: InstructionResult.HALTED,
    CancelledError: InstructionResult.CANCELED,
}


def code_of(error: Exception) -> int:
    """The `error_code` of a failure."""
    return error.code if isinstance(error, OutcomeError) else _CODES.get(type(error), InstructionResult.FAULT)


@dataclass
class Errand:
    """One instruction, and the action goal that brought it, if one did."""

    text: str
    goal: Any = None
    halted: bool = False  # it stays so after a `start`: an old instruction never resumes
    heard: float = field(default_factory=time.monotonic)
    result: InstructionResult = field(default_factory=InstructionResult)

    def __post_init__(self) -> None:
        self.result.instruction = self.text[:MAX_CHARACTERS]

    def fail(self, error: Exception) -> None:
        """Record why the errand did not run to its end."""
        self.result.error_code, self.result.error_msg = code_of(error), describe(error)


class Pilot:
    """Drives the robot with the navigator that was adapted to the site."""

    navigator: Navigator

    def __init__(self, node: StackNode) -> None:
        self._node, self._weights, self._planner = node, node.path_setting("weights"), node.setting("planner")
        self._max_moves, self._refuse = node.setting("max_moves"), node.setting("refuse_unclear")
        self._remember = node.setting("remember_start")
        self._origin: Destination | None = None
        self._set_off: Destination | None = None  # where the last instruction began, until it is known if it moved
        self._errand: Errand | None = None  # while it is driven
        self._deadline = math.inf  # for setting off
        self._robot = RemoteRobot(node, self._check, exploring=False)

    def load_weights(self) -> None:
        """Import torch and read the weights, which takes seconds."""
        import torch

        from aps_nav.models.checkpoint import load_models

        torch.set_num_threads(1)  # one instruction's sums are too small to share out
        self._models = load_models(self._weights)
        self._robot.needs_features = self._models.config.senses.kind == "features"

    def load_site(self) -> None:
        """Take up the site and its adapted navigator."""
        from aps_nav.models.checkpoint import load_state
        from aps_nav.planning.planners import make_navigator

        adapted = self._robot.copy_graph()
        self._robot.copy_observations()
        if adapted.base != self._models.digest:
            raise ApsError("the site's navigator was adapted from other weights; give both nodes the same `weights`")
        load_state(self._models.follower, adapted.weights, "the site's adapted navigator")
        self.navigator = make_navigator(self._planner, self._models)
        site = self._robot.site
        for viewpoint in list(site.observations or site.positions)[:1]:  # so that no instruction waits for the caches
            with contextlib.suppress(InstructionError):
                self.navigator.preview(_REHEARSAL, [Situation(site, viewpoint, 0.0)])

    def preview(self, text: str, response: PreviewInstruction.Response) -> None:
        """Say what an instruction would do. Any refusal is raised once the rest is filled in."""
        site = self._robot.site
        intent = interpret(self.navigator, text, self._start(), self._refuse, self._max_moves)
        response.route = [viewpoint_message(name, site.positions[name]) for name in intent.route]
        response.path = [pose_message(Pose(*point)).position for point in intent.path]
        response.yaw, response.confidence = float(intent.yaw), float(intent.confidence)
        response.wording = intent.wording(self.navigator, site)
        response.clauses = [
            Clause(
                text=part.clause,
                landmark=part.landmark,
                route=[viewpoint_message(name, site.positions[name]) for name in part.route],
            )
            for part in intent.parts or [Part(words, []) for words in self._steps(intent)]
        ]
        if intent.refusal:
            raise intent.refusal

    def _steps(self, intent: Intent) -> list[str]:
        """The commands, or the clauses of directions whose route was planned as a whole."""
        if not intent.directions:
            return [stage.words for stage in intent.stages]
        try:
            return list({step.clause: step.text for step in self._reader.steps(intent.directions)}.values())
        except InstructionError:  # too many for the clause planner, which is no reason to refuse them
            return []

    @cached_property
    def _reader(self) -> "Reader":
        from aps_nav.directions.reader import load_reader  # it brings scipy, and the node must listen at once

        return load_reader(self._weights)

    def drive(self, errand: Errand) -> None:
        """Follow an instruction unless it is refused, and fill in its result as the robot goes."""
        if time.monotonic() - errand.heard > _LONGEST_WAIT:
            raise OutcomeError(InstructionResult.BUSY, "a preview held the instruction up; send it again")
        self._errand, self._deadline = errand, errand.heard + _LONGEST_WAIT
        try:
            start = self._start()
            self._deadline = math.inf
            self._follow(errand, start)
        finally:
            self._errand, self._deadline = None, math.inf

    def _follow(self, errand: Errand, start: Start) -> None:
        result = errand.result
        intent = interpret(self.navigator, errand.text, start, self._refuse, self._max_moves)
        result.confidence = float(intent.confidence)
        if intent.refusal:
            raise intent.refusal

        def narrated(moves: int) -> Part | None:
            is_returning = intent.comes_back and moves > sum(len(part.route) - 1 for part in intent.parts)
            if not intent.parts or is_returning or not isinstance(self.navigator, Narrator):
                return None
            return self.navigator.narrate(0) if moves else intent.parts[0]

        def record(place: Place, distance: float) -> None:
            result.route.append(viewpoint_message(place.viewpoint, place.position))
            if errand.goal:
                news = FollowInstruction.Feedback(
                    viewpoint=result.route[-1], moves=len(result.route) - 1, distance=distance
                )
                if part := narrated(len(result.route) - 1):
                    news.clause, news.landmark = part.clause, part.landmark
                errand.goal.publish_feedback(news)

        journey = Journey(intent.directions or errand.text, self._robot, self._robot.site, record)
        try:
            self._carry_out(intent, journey, start)
        except Exception:
            before = self._robot.last_pose
            self._robot.await_rest()
            journey.distance += math.dist(before[:2], self._robot.last_pose[:2])
            raise
        finally:
            result.distance, result.pose = float(journey.distance), pose_message(self._robot.last_pose)
            if self._remember and len(intent.path) > 1:
                self._set_off = start.destination

    def _start(self) -> Start:
        """Where the robot is now. Only now is it sure whether an instruction that was cut short had moved it."""
        robot = self._robot
        place, pose = survey(robot, robot.site), robot.last_pose
        if self._set_off and self._set_off.spot and math.dist(self._set_off.spot, pose[:2]) > _SET_OFF:
            self._origin = self._set_off
        self._set_off = None
        return Start(robot.site, robot.clearance, place.viewpoint, [pose[:2]], [place.yaw], self._origin)

    def _carry_out(self, intent: Intent, journey: Journey, start: Start) -> None:
        steering = Steering(journey, self._robot, self._origin, self._max_moves)
        steps: Iterator[object]
        if intent.orders:
            steps = steering.obey(intent.orders)
        else:
            steps = chain(travel(self.navigator, [journey], self._max_moves), end_directions(journey, self._robot))
        if intent.comes_back:
            steps = chain(steps, come_back(journey, self._robot, start.destination, self._max_moves))
        try:
            for _ in steps:
                self._check()
        except NoRouteError as error:  # it was not so before the robot set off
            raise BlockedError(str(error)) from error
        if not journey.arrived:
            raise MoveLimitError(f"gave up after {self._max_moves} moves")

    def _check(self) -> None:
        self._node.check_open()
        if self._errand is None:
            return
        if self._errand.halted:
            raise HaltedError("the robot was halted; run `aps-nav start` to let it move again")
        if self._errand.goal and self._errand.goal.is_cancel_requested:
            raise CancelledError("the instruction was cancelled")
        if time.monotonic() > self._deadline:
            raise OutcomeError(InstructionResult.BUSY, "the robot is still working out what it sees; send it again")
