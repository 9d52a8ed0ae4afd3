"""The one way from an instruction to a plan: parse, ground, and rehearse. Every interface asks here before any motion."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aps_nav.directions.lessons import SAME_SPOT, Lessons
from aps_nav.errors import InstructionError, NoRouteError
from aps_nav.geometry import Point, Pose, bearing, wrap
from aps_nav.language.labels import tidied
from aps_nav.language.spelling import respell
from aps_nav.language.stops import is_stop
from aps_nav.language.task import Follow, Go, Reference, Step, Task, Trip
from aps_nav.language.telling import caveats_of, lines_of, words_of
from aps_nav.language.tokens import check_instruction, tokenize
from aps_nav.mapping.site import Site
from aps_nav.planning import objections
from aps_nav.planning.actions import Action, Navigate, Plan, Stage, Start, Visit
from aps_nav.planning.clues import check_landmarks
from aps_nav.planning.courses import length_of
from aps_nav.planning.descriptions import as_described
from aps_nav.planning.executor import Executor
from aps_nav.planning.grounding import Grounder, WhichOneError
from aps_nav.planning.imagined import ImaginedRobot
from aps_nav.planning.navigator import Journey, Navigator, Situation
from aps_nav.scene.entities import Entity
from aps_nav.scene.mentions import name_bounds
from aps_nav.scene.resolving import resolve
from aps_nav.scene.scene import scene_of
from aps_nav.settings import MAX_MOVES

_STILL = 0.5  # metres that a robot may move while its question stays open
_LAST_STRETCH = 6.0  # metres from the end of directions within which the place that they name is their end


@dataclass(frozen=True)
class _Pending:
    """A task that waits for the answer to a question."""

    task: Task
    chosen: Mapping[Reference, Entity]
    question: WhichOneError
    spot: Point


class Planner:
    """Unless it may `refuse`, a text that cannot be obeyed is taken as directions. `weights` may hold a parser."""

    def __init__(
        self, navigator: Navigator, weights: Path | None = None, refuse: bool = True, max_moves: int = MAX_MOVES
    ) -> None:
        from aps_nav.language.parser import load_parser  # a node imports this module before it may wait for torch

        self.navigator, self._parse = navigator, load_parser(weights)
        self._refuse, self._max_moves = refuse, max_moves
        self._pending: _Pending | None = None

    def plan(self, instruction: str | Task, start: Start, is_shown: bool = True) -> Plan:
        """It changes nothing but what a later answer refers to. Unless the plan `is_shown`, its path may be cut short."""
        self._is_shown, text, plan = is_shown or self._refuse, "", Plan()
        try:
            if isinstance(instruction, str):
                check_instruction(instruction)
                task, text = self._read(instruction, start.site)
            else:
                task = instruction
            plan = self._plan(task, text, start)
        except InstructionError as error:
            plan.refusal = error
        if plan.refusal and not self._refuse and text and not is_stop(text):
            return self._rehearse(Task(steps=(Follow(text),)), {}, start)
        return plan

    def wording(self, plan: Plan, site: Site) -> str:
        """A plan in words. The speaker takes a moment over directions, so it is asked only now."""
        return " ".join(self._wording(stage, site) for stage in plan.stages)

    def _read(self, text: str, site: Site) -> tuple[Task, str]:
        """The words of the site's names and lessons are no slips of spelling."""
        names, taught = scene_of(site).names, {word for one in Lessons.of(site).shown for word in tokenize(one.text)}
        text = tidied(respell(text, names.words | taught)) + "." * text.rstrip().endswith(".")
        try:
            return self._parse(text, name_bounds(tidied(text), names)), text
        except InstructionError:
            if self._refuse:
                raise
            return Task("unclear"), text

    def _plan(self, task: Task, text: str, start: Start) -> Plan:
        site, lessons, chosen = start.site, Lessons.of(start.site), dict[Reference, Entity]()
        repeated = lessons.repeated(text, site.positions[start.viewpoint]) if text else None
        if repeated is not None:  # a person has shown what it means
            plan = self._rehearse(Task(steps=(Follow(text),)), {}, start, is_taught=True)
            if not plan.refusal and math.dist(plan.path[-1], lessons.shown[repeated].path[-1]) > SAME_SPOT:
                plan.refusal = NoRouteError("the map has no route for these words to where they were taught to lead")
            return plan
        task = as_described(task, scene_of(site), lessons)
        if refusal := objections.to_task(task, text, is_strict=self._refuse):
            return Plan(understood=lines_of(task), refusal=refusal)
        if objections.is_answer(task):
            task, chosen = self._answered(task, start)
        else:
            self._pending = None
        plans = []
        for yaw in start.yaws[:1] if isinstance(task.steps[0], Follow) else start.yaws:
            plans.append(self._rehearse(task, chosen, start, yaw))
            if not plans[-1].refusal or isinstance(task.steps[0], Trip):
                return plans[-1]
        return plans[0]

    def _answered(self, answer: Task, start: Start) -> tuple[Task, dict[Reference, Entity]]:
        """The task that was asked about, and what is now chosen."""
        pending, scene, step = self._pending, scene_of(start.site), answer.steps[0]
        if not pending or math.dist(pending.spot, start.lead_in[0]) > _STILL or not isinstance(step, Go):
            if not isinstance(step, Go) or not objections.is_pronoun(step.goal):
                return answer, {}
            raise InstructionError(f"{step.goal} picks one of several, but the robot has asked nothing; name the place")
        offered, goal = pending.question.entities, step.goal
        if goal.ordinal and not goal.selector:
            picked = offered[goal.ordinal - (goal.ordinal > 0) :][:1]
        else:
            named = [] if objections.is_pronoun(goal) else [one.shape for one in scene.find(goal.phrase)]
            among = [one for one in offered if objections.is_pronoun(goal) or one.shape in named]
            picked = among and resolve(scene, goal, Pose(*start.lead_in[0], start.yaws[0]), among)
        if len(picked) != 1:
            raise NoRouteError(f"{goal} does not pick just one: {pending.question}")
        return pending.task, {**pending.chosen, pending.question.reference: picked[0]}

    def _rehearse(
        self,
        task: Task,
        chosen: Mapping[Reference, Entity],
        start: Start,
        yaw: float | None = None,
        is_taught: bool = False,
    ) -> Plan:
        """Carry out a task in thought, with the executor that will drive it."""
        site, scene, yaw = start.site, scene_of(start.site), start.yaws[0] if yaw is None else yaw
        robot = ImaginedRobot(site, start.clearance, start.viewpoint, start.lead_in, yaw)
        journey = Journey("", robot, site)
        executor, grounder, origin = Executor(journey, robot, None, 0), Grounder(scene, chosen), start.origin
        plan = Plan(robot.path, journey.route, yaw, confidence=task.confidence)
        try:
            for step in task.steps:
                plan.understood.append(words_of(step))
                for action in list(grounder.actions(step, journey.situation.viewpoint, robot.pose(), origin)):
                    first, yaws = len(robot.path) - 1, [robot.pose().yaw] if plan.actions else start.yaws
                    if isinstance(action, Navigate) and (
                        self._is_shown or action.clues.ends or step is not task.steps[-1]
                    ):
                        action = self._previewed(action, journey, yaws, plan)
                    for each in [action, *self._last_stretch(action, site)]:
                        deque(executor.run([each]), maxlen=0)
                        plan.actions.append(each)
                        plan.confidence *= each.destination.confidence if isinstance(each, Visit) else 1
                    self._judge(step, action, robot.path[first:], site, is_taught)
                plan.stages += [] if isinstance(step, Follow) else [Stage(plan.understood[-1])]
                plan.understood[-1] += "".join(f" {note[0].upper()}{note[1:]}." for note in grounder.notes)
                origin = start.destination if len(robot.path) > 1 else origin
        except InstructionError as error:
            plan.refusal = error
            plan.understood = [*plan.understood, *map(words_of, task.steps[len(plan.understood) :])]
            if isinstance(error, WhichOneError):
                self._pending, plan.choices = _Pending(task, chosen, error, start.lead_in[0]), error.choices
        plan.yaw, plan.understood = robot.pose().yaw, [*plan.understood, *caveats_of(task)]
        plan.confidence *= bool(plan.actions)
        return plan

    def _previewed(self, action: Navigate, journey: Journey, yaws: Sequence[float], plan: Plan) -> Navigate:
        site, here = (
            action.barrier.cut(scene_of(journey.site)) if action.barrier else journey.site,
            journey.situation.viewpoint,
        )
        if self._refuse:
            self.navigator.check(action.text)
        preview = self.navigator.preview(action.text, [Situation(site, here, yaw, action.clues) for yaw in yaws])
        heading = bearing(*(site.positions[name] for name in (preview.route * 2)[:2]))
        plan.stages.append(Stage("", preview.parts, preview.route, min(yaws, key=lambda yaw: abs(wrap(yaw - heading)))))
        plan.confidence *= preview.confidence
        return replace(action, preview=preview)

    @staticmethod
    def _last_stretch(action: Action, site: Site) -> list[Visit]:
        """Directions that end near the named place which they lead to go on right up to it."""
        if not isinstance(action, Navigate) or not action.preview or site.grid is None:
            return []
        route = action.barrier.cut(scene_of(site)).route(
            action.preview.route[-1], {one.viewpoint for one in action.clues.ends}
        )
        is_near = route and length_of([site.positions[name][:2] for name in route]) <= _LAST_STRETCH
        return [Visit(one, action.barrier) for one in action.clues.ends if is_near and one.viewpoint == route[-1]][:1]

    def _judge(self, step: Step, action: Action, path: list[Point], site: Site, is_taught: bool) -> None:
        if isinstance(action, Visit | Navigate) and site.grid is not None and action.barrier.is_crossed(path):
            raise NoRouteError(f"the map has no way from here{action.barrier.words}")
        if self._refuse and isinstance(action, Navigate) and isinstance(step, Follow) and action.preview:
            objections.check_length(action.preview, self._max_moves)
            if not is_taught:
                check_landmarks(scene_of(site), step)
                objections.check_route(step, action.preview, length_of(path), self.navigator.least_confidence)

    def _wording(self, stage: Stage, site: Site) -> str:
        clauses = [
            f"{part.clause} [{length_of([site.positions[name][:2] for name in part.route]):.0f} m"
            f"{part.landmark and ', '}{part.landmark}]."
            for part in stage.parts
        ]
        return (
            stage.words
            or " ".join(clauses)
            or self.navigator.describe(Situation(site, stage.route[0], stage.yaw), stage.route)
        )
