"""An errand that is under way or was cut short, and what a correction makes of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from aps_nav.errors import AmbiguousError, InstructionError, NoRouteError
from aps_nav.geometry import Pose
from aps_nav.language.holds import says_not_yet
from aps_nav.language.names import name_key
from aps_nav.language.stops import halts_motion
from aps_nav.language.task import MAX_STEPS, PRONOUNS, Follow, Go, Hold, Reference, Step, Task, Trip, Wait
from aps_nav.language.telling import words_of
from aps_nav.planning.actions import Action, Plan
from aps_nav.planning.objections import LEAST_UNDERSTANDING
from aps_nav.scene.entities import Entity
from aps_nav.scene.resolving import resolve
from aps_nav.scene.scene import Scene

_CHANGE = re.compile(
    r"\b(instead|rather than|in place of|re-?route|redirect|divert|(switch|change) (it |that )?to|"
    r"(new|change of) (destination|goal|target|plans?))\b",
    re.IGNORECASE,
)


@dataclass
class Errand:
    """A plan, and its actions that are `left`. The first of those may be only the rest of one."""

    plan: Plan
    left: list[Action]

    @property
    def step_numbers(self) -> list[int]:
        """For each action that is left, its step."""
        return self.plan.step_numbers[len(self.plan.actions) - len(self.left) :]

    @property
    def done(self) -> int:
        """How many of the steps are done."""
        return next(iter(self.step_numbers), len(self.plan.steps))

    @property
    def trip(self) -> int:
        """The step that a correction replaces. While the robot waits at a stop, it is the one that led there."""
        steps, at = self.plan.steps, min(self.done, len(self.plan.steps) - 1)
        while at and isinstance(steps[at], Wait | Hold):
            at -= 1
        return next((number for number in range(at, len(steps)) if isinstance(steps[number], Trip)), at)

    def __str__(self) -> str:
        at, steps = min(self.done, len(self.plan.steps) - 1), self.plan.steps
        return f"Step {at + 1} of {len(steps)}: " * (len(steps) > 1) + words_of(steps[at])


def may_be_shut_out(plan: Plan) -> bool:
    """Whether a refusal may be due to a way that was shut. It may be open by now, so the robot should go and look."""
    return isinstance(plan.refusal, NoRouteError) and not isinstance(plan.refusal, AmbiguousError)


def goes_on(task: Task, text: str, errand: Errand | None) -> bool:
    """Whether a text surely continues or corrects an errand. A shout that would halt the robot corrects nothing."""
    if task.confidence < LEAST_UNDERSTANDING or not task.steps:
        return task.confidence >= LEAST_UNDERSTANDING and task.act == "continue" and not says_not_yet(text)
    first = task.steps[0]
    is_other = task.act == "answer" and isinstance(first, Go) and first.goal.selector == "other"
    is_instead = task.act == "order" and isinstance(first, Go) and (_CHANGE.search(text) or _sets_aside(task, errand))
    is_calm = "!" not in text or not halts_motion(text)
    return bool(is_other or is_instead or task.act == "correction") and is_calm


def _sets_aside(task: Task, errand: Errand | None) -> bool:
    """Whether an order mentions the present goal without going there: "forget the gym, and go to the lab"."""
    step = errand.plan.steps[errand.trip] if errand and errand.left else None
    return isinstance(step, Go) and name_key(step.goal.phrase) in map(name_key, task.left_out)


def corrected(errand: Errand, correction: Task) -> tuple[Task, int]:
    """The rest of an errand with another goal for its present trip, and that trip's number.

    The trip keeps what it must avoid.
    """
    steps, at = errand.plan.steps, errand.trip
    old, (new, *more) = steps[at], correction.steps
    if isinstance(new, Go) and new.goal.phrase.lower() in PRONOUNS:
        if not (isinstance(old, Go | Follow) and old.goal):
            raise InstructionError(f"{new.goal} picks one of several, but the robot was sent to none; name the place")
        new = replace(new, goal=replace(new.goal, phrase=old.goal.phrase))
    rest = (*(_bound(step, old) for step in (new, *more)), *steps[at + 1 :])
    if len(rest) > MAX_STEPS:
        raise InstructionError(f"the errand would have {len(rest)} steps; the limit is {MAX_STEPS}")
    return replace(correction, act="order", steps=rest), at


def others(scene: Scene, goal: Reference, taken: Entity, pose: Pose) -> list[Entity]:
    """What "the other one" may mean to a robot that was on its way to one."""
    found = [one for one in resolve(scene, replace(goal, selector=""), pose) if one.shape != taken.shape]
    if not found:
        raise NoRouteError(f"the robot knows no other {goal.phrase!r} than {taken.name!r}; name the place")
    return found


def pinned(errand: Errand, after: int) -> Mapping[Reference, Entity]:
    """The answers that a person gave about the goals of an errand's later steps."""
    later = [step.goal for step in errand.plan.steps[after + 1 :] if isinstance(step, Go)]
    return {reference: entity for reference, entity in errand.plan.chosen.items() if reference in later}


def _bound(step: Step, old: Step) -> Step:
    """A place that the robot is now sent to is no longer avoided."""
    if not (isinstance(step, Trip) and isinstance(old, Trip)):
        return step
    avoid = [one for one in old.avoid if one not in (*step.avoid, *step.via, getattr(step, "goal", None))]
    return replace(step, avoid=(*step.avoid, *avoid), within=step.within or old.within)
