"""A task in words, so that a person can see what was understood."""

import math
from collections.abc import Sequence

from aps_nav.language.task import (
    Approach,
    Face,
    Follow,
    Go,
    Hold,
    Leave,
    Move,
    Pass,
    Reference,
    Step,
    Task,
    Trip,
    Turn,
    Wait,
)


def lines_of(task: Task) -> list[str]:
    """A line for each step, and then the caveats."""
    return [*map(words_of, task.steps), *caveats_of(task)]


def caveats_of(task: Task) -> list[str]:
    """What the robot will not do, of all that a task's text says."""
    left_out = [f"Left out: {', '.join(map(repr, task.left_out))}."] if task.left_out and task.steps else []
    return [*(f"The robot cannot do the chore {chore!r}." for chore in task.chores), *left_out]


def words_of(step: Step) -> str:
    """One sentence."""
    if not isinstance(step, Trip):
        return f"{_deed(step)}."
    limits = _listed("via", step.via), _listed("avoiding", step.avoid), _listed("keeping to", step.within)
    ways = " and ".join(map(str, step.passing))
    deed = [f"Go {ways}"] if isinstance(step, Pass) else [_deed(step), ways and f"going {ways}"]
    return f"{', '.join(filter(None, (*deed, *limits)))}."


def _deed(step: Step) -> str:
    match step:
        case Turn(radians):
            return f"Turn {'left' if radians > 0 else 'right'} {abs(math.degrees(radians)):.4g} degrees"
        case Move(metres):
            return f"Go forward {metres:.3g} m"
        case Wait(seconds):
            return f"Wait {seconds:g} s"
        case Hold():
            return 'Wait until someone says "continue"'
        case Face():
            return f"Face {step.goal}"
        case Go():
            return f"Go to {step.goal}"
        case Approach():
            return f"Go at most {step.metres:.3g} m towards {step.goal}"
        case Leave():
            return f"Move away from {step.goal}"
        case Follow():
            return f"Follow the directions {step.text!r}"
    return "Come back"


def _listed(word: str, references: Sequence[Reference]) -> str:
    return f"{word} {' and '.join(map(str, references))}" if references else ""
