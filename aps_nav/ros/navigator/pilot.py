"""The navigator node's work on its worker thread: loading what it needs, and driving one instruction."""

import contextlib
import math
import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from aps_msgs.msg import Choice, Clause, InstructionResult
from aps_msgs.srv import PreviewInstruction
from aps_nav.directions.parts import Part
from aps_nav.errors import ApsError, BlockedError, HaltedError, InstructionError, NoRouteError
from aps_nav.geometry import Pose
from aps_nav.language.task import Task
from aps_nav.mapping.robot import survey
from aps_nav.planning.actions import Navigate, Plan, Start
from aps_nav.planning.destinations import Destination
from aps_nav.planning.errands import Errand, may_be_shut_out
from aps_nav.planning.executor import Executor
from aps_nav.planning.navigator import Journey, Situation
from aps_nav.planning.planner import Planner
from aps_nav.planning.waiting import Waiter
from aps_nav.ros.gate import OutcomeError
from aps_nav.ros.messages import pose_message, viewpoint_message
from aps_nav.ros.navigator.assignment import Assignment
from aps_nav.ros.navigator.charger import Charger
from aps_nav.ros.navigator.reporter import Reporter
from aps_nav.ros.node import StackNode
from aps_nav.ros.remote import RemoteRobot

if TYPE_CHECKING:
    from aps_nav.directions.reader import Reader

_SET_OFF = 0.1  # metres from its start, beyond which an instruction has moved the robot
_LONGEST_WAIT = 5.0  # seconds that an instruction may wait for a preview, or for what the camera saw at its start
_REHEARSAL = "Walk down the hall and stop at the door."
_KEPT_FOR = 600.0  # seconds for which an errand that was cut short may be continued


class Pilot:
    """Drives the robot with the navigator that was adapted to the site."""

    _planner: Planner

    def __init__(self, node: StackNode) -> None:
        self._node, self._weights, self._navigator = node, node.path_setting("weights"), node.setting("planner")
        self._max_moves, self._refuse = node.setting("max_moves"), node.setting("refuse_unclear")
        self._remember = node.setting("remember_start")
        self._origin: Destination | None = None
        self._set_off: Destination | None = None  # where the last instruction began, until it is known if it moved
        self._assignment: Assignment | None = None  # while it is driven
        self._deadline = math.inf  # for setting off
        self._robot = RemoteRobot(node, self._check, exploring=False)
        self._waiter = Waiter(node.setting("patience"), lambda: self._robot.look_again(keep_seen=True))
        self._errand: Errand | None = None  # the last one, whether it is under way, cut short or done
        self._kept_until = 0.0
        self.charger = Charger(node, self._robot)

    @property
    def errand(self) -> Errand | None:
        """The one that is under way, or that may be continued."""
        return self._errand if time.monotonic() < self._kept_until else None

    @property
    def is_holding(self) -> bool:
        """Whether the robot waits for "continue"."""
        return self._waiter.is_holding

    def release(self) -> None:
        """End that wait."""
        self._waiter.release()

    def drop_errand(self) -> None:
        """Let nothing resume it."""
        self._errand = None

    def going_on(self, instruction: str | Task) -> str:
        """As `Planner.going_on`. Any thread may ask."""
        return self._planner.going_on(instruction, self.errand)

    def load_weights(self) -> None:
        """Import torch and read the weights, which takes seconds."""
        import torch

        from aps_nav.language.parser import load_parser
        from aps_nav.models.checkpoint import load_models

        torch.set_num_threads(1)  # one instruction's sums are too small to share out
        self._models = load_models(self._weights)
        load_parser(self._weights)
        self._robot.needs_features = self._models.config.senses.kind == "features"

    def load_site(self) -> str:
        """Take up the site and its adapted navigator. Returns any request for the names of rooms."""
        from aps_nav.models.checkpoint import load_state
        from aps_nav.planning.planners import make_navigator
        from aps_nav.scene.look_alikes import request_for_names
        from aps_nav.scene.scene import scene_of

        self.charger.forget_visit()
        adapted = self._robot.copy_graph()
        self._robot.copy_observations()
        if adapted.base != self._models.digest:
            raise ApsError("the site's navigator was adapted from other weights; give both nodes the same `weights`")
        load_state(self._models.follower, adapted.weights, "the site's adapted navigator")
        navigator = make_navigator(self._navigator, self._models)
        self._planner = Planner(navigator, self._weights, self._refuse, self._max_moves)
        site = self._robot.site
        for viewpoint in list(site.observations or site.positions)[:1]:  # so that no instruction waits for the caches
            with contextlib.suppress(InstructionError):
                navigator.preview(_REHEARSAL, [Situation(site, viewpoint, 0.0)])
        return request_for_names(scene_of(site))

    def close_question(self) -> None:
        """Let no later text answer what the robot has asked."""
        if hasattr(self, "_planner"):
            self._planner.close_question()

    def preview(self, text: str, response: PreviewInstruction.Response) -> None:
        """Say what an instruction would do. Any refusal is raised once the rest is filled in."""
        site, (plan, _) = self._robot.site, self._plan(text, self._start())
        response.route = [viewpoint_message(name, site.positions[name]) for name in plan.route]
        response.path = [pose_message(Pose(*point)).position for point in plan.path]
        response.yaw, response.wording = float(plan.yaw), self._planner.wording(plan, site)
        response.clauses = [
            Clause(
                text=part.clause,
                landmark=part.landmark,
                route=[viewpoint_message(name, site.positions[name]) for name in part.route],
            )
            for part in self._clauses(plan)
        ]
        _explain(plan, response)
        self.charger.check(Errand(plan, plan.actions))

    def _clauses(self, plan: Plan) -> Iterator[Part]:
        """Each step; or the clauses of directions, which have no routes if they were planned as a whole."""
        texts = (action.text for action in plan.actions if isinstance(action, Navigate))
        for stage in plan.stages:
            text = "" if stage.words else next(texts)
            if stage.words or stage.parts:
                yield from stage.parts or [Part(stage.words, [])]
                continue
            with contextlib.suppress(InstructionError):  # too many for the clause reader, which is no reason to refuse
                yield from {step.clause: Part(step.text, []) for step in self._reader.steps(text)}.values()

    @cached_property
    def _reader(self) -> "Reader":
        from aps_nav.directions.reader import load_reader  # it brings scipy, and the node must listen at once

        return load_reader(self._weights)

    def drive(self, assignment: Assignment) -> None:
        """Follow an instruction unless it is refused, and fill in its result as the robot goes."""
        if time.monotonic() - assignment.heard > _LONGEST_WAIT:
            raise OutcomeError(InstructionResult.BUSY, "a preview held the instruction up; send it again")
        self._assignment, self._deadline = assignment, assignment.heard + _LONGEST_WAIT
        try:
            start = self._start()
            self._deadline, assignment.start = math.inf, Pose(*start.lead_in[0], start.yaws[0])
            self._follow(assignment, start)
        finally:
            self._assignment, self._deadline = None, math.inf
            if assignment.halted and not assignment.may_continue:  # so that "continue" cannot mean an earlier errand
                self.drop_errand()

    def _plan(self, instruction: str | Task, start: Start) -> tuple[Plan, Start]:
        plan = self._planner.plan(instruction, start, errand=self.errand)
        if may_be_shut_out(plan) and self._robot.look_again(keep_seen=False):
            plan = self._planner.plan(instruction, start := self._start(), errand=self.errand)
        return plan, start

    def _follow(self, assignment: Assignment, start: Start) -> None:
        if assignment.lift_pause and not self.errand:
            raise HaltedError("no errand is left to go on with; run `aps-nav start`, and give the order again")
        result, (plan, start) = assignment.result, self._plan(assignment.task or assignment.text, start)
        _explain(plan, result)
        self.charger.check(errand := Errand(plan, list(plan.actions)))
        self.close_question()
        self._errand = errand
        self._kept_until, reporter = math.inf, Reporter(assignment, errand, self._waiter)
        journey = Journey(assignment.text, self._robot, self._robot.site, reporter.on_arrival)
        try:
            if assignment.lift_pause:
                assignment.lift_pause()
            self._carry_out(errand, journey, reporter)
        except Exception as error:
            before = self._robot.last_pose
            self._robot.await_rest()
            journey.distance += math.dist(before[:2], self._robot.last_pose[:2])
            is_paused = assignment.is_replaced or isinstance(error, BlockedError | HaltedError)
            assignment.may_continue = is_paused and bool(errand.left) and not assignment.is_stopped
            raise
        finally:
            self._kept_until = time.monotonic() + _KEPT_FOR * assignment.may_continue
            result.distance, result.pose = float(journey.distance), pose_message(self._robot.last_pose)
            result.steps, result.steps_done = len(plan.steps), errand.done
            if self._remember and len(plan.path) > 1:
                self._set_off = plan.began

    def _start(self) -> Start:
        """Where the robot is now. Only now is it sure whether an instruction that was cut short had moved it."""
        robot = self._robot
        place, pose = survey(robot, robot.site), robot.last_pose
        if self._set_off and self._set_off.spot and math.dist(self._set_off.spot, pose[:2]) > _SET_OFF:
            self._origin = self._set_off
        self._set_off = None
        began = self.charger.origin(place.viewpoint)
        return Start(robot.site, robot.clearance, place.viewpoint, [pose[:2]], [place.yaw], self._origin, began)

    def _carry_out(self, errand: Errand, journey: Journey, reporter: Reporter) -> None:
        done = errand.done
        self.charger.before_step(errand)
        executor = Executor(journey, self._robot, self._planner.navigator, self._max_moves, self._waiter)
        self._robot.is_under_way = True
        try:
            with contextlib.closing(executor.run(errand.left)) as run:
                for _ in run:
                    self._check()
                    if done != errand.done:  # a step that has begun is finished, so that no doorway is blocked
                        done = errand.done
                        self.charger.before_step(errand)
                    reporter.keep_up()
        except NoRouteError as error:  # it was not so before the robot set off
            raise BlockedError(str(error)) from error
        finally:
            self._robot.is_under_way = False

    def _check(self) -> None:
        self._node.check_open()
        if self._assignment is None:
            return
        self._assignment.check()
        if time.monotonic() > self._deadline:
            raise OutcomeError(InstructionResult.BUSY, "the robot is still working out what it sees; send it again")


def _explain(plan: Plan, answer: InstructionResult | PreviewInstruction.Response) -> None:
    """Fill in what was understood, and raise any refusal."""
    answer.confidence, answer.understood = float(plan.confidence), plan.understood
    answer.choices = [Choice(name=one.name, room=one.room, x=float(one.x), y=float(one.y)) for one in plan.choices]
    if plan.refusal:
        raise plan.refusal
