"""Carrying out a task in thought, with the executor that will drive it. What comes of that is the plan."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from aps_nav.errors import InstructionError, NoRouteError
from aps_nav.geometry import bearing, wrap
from aps_nav.language.task import Follow, Hold, Reference, Step, Task
from aps_nav.language.telling import caveats_of, words_of
from aps_nav.planning.actions import Action, Navigate, Plan, Stage, Start, Trace, Visit
from aps_nav.planning.bending import ends_by_a_thing
from aps_nav.planning.courses import length_of
from aps_nav.planning.errands import Errand
from aps_nav.planning.executor import Executor
from aps_nav.planning.grounding import Grounder, WhichOneError
from aps_nav.planning.imagined import ImaginedRobot
from aps_nav.planning.navigator import Journey, Navigator, Preview, Situation
from aps_nav.scene.entities import Entity
from aps_nav.scene.scene import scene_of

_LAST_STRETCH = 6.0  # metres from the end of directions within which the place that they name is their end

Check = Callable[[Follow, Preview, float], None]  # of directions, their route and its metres; it raises any refusal


class Rehearsal:
    """One try at a task. With no `check`, directions that end the task are left for the navigator to find."""

    def __init__(
        self, navigator: Navigator, start: Start, chosen: Mapping[Reference, Entity], check: Check | None
    ) -> None:
        self._navigator, self._start, self._check = navigator, start, check
        self._robot = ImaginedRobot(start.site, start.clearance, start.viewpoint, start.lead_in, start.yaws[0])
        self._journey = Journey("", self._robot, start.site)
        self._executor, self._chosen = Executor(self._journey, self._robot, None, 0), chosen
        self._plan = Plan(self._robot.path, self._journey.route, chosen=chosen, began=start.destination)

    def run(self, task: Task) -> Plan:
        """The plan, with the refusal of the first step that cannot be done."""
        plan, self._grounder = (
            self._plan,
            Grounder(scene_of(self._start.site), self._chosen, self._start.clearance, task.words),
        )
        plan.understood, plan.confidence = [*map(words_of, task.steps), *caveats_of(task)], task.confidence
        plan.steps = task.steps
        try:
            for at, step in enumerate(task.steps):
                self._take(step, is_last=at == len(task.steps) - 1)
                plan.step_numbers += [at] * (len(plan.actions) - len(plan.step_numbers))
                plan.goals |= {at: self._grounder.goal} if self._grounder.goal else {}
                plan.understood[at] += "".join(f" {note[0].upper()}{note[1:]}." for note in self._grounder.notes)
        except InstructionError as error:
            plan.refusal, plan.choices = error, error.choices if isinstance(error, WhichOneError) else []
        plan.yaw, plan.confidence = self._robot.pose().yaw, plan.confidence * bool(plan.actions)
        return plan

    def resume(self, errand: Errand) -> Plan:
        """The plan for what is left of an errand. "Continue" also ends any wait for that word."""
        old, skipped = errand.plan, errand.left[0] == Hold()
        left, numbers = errand.left[skipped:], errand.step_numbers[skipped:]
        plan = self._plan
        plan.steps, plan.step_numbers, plan.goals, plan.confidence = old.steps, numbers, old.goals, 1.0
        plan.understood = old.understood[errand.done + skipped :]
        plan.stages = [Stage(words_of(step)) for step in old.steps[errand.done + skipped :]]
        try:
            for action in left:
                self._do(action)
        except InstructionError as error:
            plan.refusal = error
        plan.yaw = self._robot.pose().yaw
        return plan

    def _take(self, step: Step, is_last: bool) -> None:
        path, start = self._robot.path, self._start
        origin, first = start.destination if len(path) > 1 else start.origin, len(path) - 1
        for action in list(self._grounder.actions(step, self._journey.situation.viewpoint, self._robot.pose(), origin)):
            if not (isinstance(action, Navigate) and isinstance(step, Follow)):
                self._do(action)
            elif self._check or action.clues.ends or step.passing or not is_last:
                preview = self._navigate(action, step)
                if self._check:
                    self._check(step, preview, length_of(path[first:]))
            else:
                self._do(action)
        if not isinstance(step, Follow):
            self._plan.stages.append(Stage(words_of(step)))

    def _navigate(self, action: Navigate, step: Follow) -> Preview:
        """Directions that end near the named place which they lead to go on right up to it."""
        site, here = action.barrier.cut(self._start.site), self._journey.situation.viewpoint
        yaws: Sequence[float] = [self._robot.pose().yaw] if self._plan.actions else self._start.yaws
        preview = self._navigator.preview(action.text, [Situation(site, here, yaw, action.clues) for yaw in yaws])
        heading = bearing(*(site.positions[name] for name in (preview.route * 2)[:2]))
        first_yaw = min(yaws, key=lambda yaw: abs(wrap(yaw - heading)))
        self._plan.stages.append(Stage("", preview.parts, preview.route, first_yaw))
        self._plan.confidence *= preview.confidence
        if course := self._grounder.bent(step, preview.route, action.barrier):
            self._plan.stages[-1] = Stage(words_of(step))
        self._do(Trace(course, action.barrier) if course else replace(action, preview=preview))
        if ends_by_a_thing(step):
            return preview
        rest = site.route(preview.route[-1], {one.viewpoint for one in action.clues.ends})
        if action.barrier and action.clues.ends and not rest:
            raise NoRouteError(f"the map has no way to where the directions lead{action.barrier.words}")
        if site.grid is not None and rest and length_of([site.positions[name][:2] for name in rest]) <= _LAST_STRETCH:
            self._do(Visit(next(one for one in action.clues.ends if one.viewpoint == rest[-1]), action.barrier))
        return preview

    def _do(self, action: Action) -> None:
        first = len(self._robot.path) - 1
        if isinstance(action, Visit):
            action = replace(action, destination=action.destination.pinned(self._start.site))
        deque(self._executor.run([action]), maxlen=0)
        self._plan.actions.append(action)
        self._plan.confidence *= action.destination.confidence if isinstance(action, Visit) else 1
        has_floor = self._start.site.grid is not None  # else the robot never leaves the graph, which is cut
        if (
            isinstance(action, Visit | Trace | Navigate)
            and has_floor
            and action.barrier.is_crossed(self._robot.path[first:])
        ):
            raise NoRouteError(f"the map has no way from here{action.barrier.words}")
