"""A question of the robot's, and the text that answers it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from aps_nav.errors import InstructionError, NoRouteError
from aps_nav.geometry import Point, Pose
from aps_nav.language.task import PRONOUNS, Go, Reference, Task
from aps_nav.planning.actions import Start
from aps_nav.planning.destinations import Destination
from aps_nav.planning.grounding import WhichOneError
from aps_nav.scene.entities import Entity
from aps_nav.scene.resolving import resolve
from aps_nav.scene.scene import scene_of

_STILL = 0.5  # metres that a robot may move while its question stays open


@dataclass(frozen=True)
class OpenQuestion:
    """A task that waits for an answer, what earlier answers have chosen, and where the robot stood."""

    task: Task
    chosen: Mapping[Reference, Entity]
    asked: WhichOneError
    spot: Point
    began: Destination | None = None  # of the errand that the task corrects


def is_answer(task: Task) -> bool:
    """Whether a task may pick among choices."""
    first = task.steps[0]
    return isinstance(first, Go) and (task.act == "answer" or first.goal.phrase.lower() in PRONOUNS)


def answered(question: OpenQuestion | None, answer: Task, start: Start) -> tuple[Task, dict[Reference, Entity]]:
    """The task to plan now, and what is chosen for it. With no question, an answer that names a place is an order."""
    (step, *others), scene = answer.steps, scene_of(start.site)
    assert isinstance(step, Go)
    goal, is_pronoun = step.goal, step.goal.phrase.lower() in PRONOUNS
    if not question or math.dist(question.spot, start.lead_in[0]) > _STILL:
        if is_pronoun:
            raise InstructionError(f"{goal} picks one of several, but the robot has asked nothing; name the place")
        return answer, {}
    if others or step.via or step.avoid or step.within or step.passing:
        raise InstructionError("an answer only picks one of the choices; to add to the order, give it again in full")
    offered = question.asked.entities
    if goal.ordinal and not goal.selector:
        picked = offered[goal.ordinal - (goal.ordinal > 0) :][:1]
    else:
        named = [one.shape for one in (offered if is_pronoun else scene.find(goal.phrase))]
        among = [one for one in offered if one.shape in named]
        picked = among and resolve(scene, goal, Pose(*start.lead_in[0], start.yaws[0]), among)
    if len(picked) != 1:
        raise NoRouteError(f"{goal} does not pick just one: {question.asked}")
    return question.task, {**question.chosen, question.asked.reference: picked[0]}
