"""Why a task or a route is refused. Each reason names the words at fault, and says what to do."""

from aps_nav.errors import InstructionError, NoRouteError
from aps_nav.language.task import MOVING_ACTS, Approach, Follow, Go, Task
from aps_nav.planning.courses import slack
from aps_nav.planning.navigator import Preview
from aps_nav.scene.meanings import noun_of

LEAST_UNDERSTANDING = 0.75  # the parser's confidence, below which the robot asks

_QUOTED = 60  # characters
_EXAMPLE = 'to send the robot somewhere, say for example "go to the kitchen"'
_NO_ORDERS = {
    "stop": "says to halt or to wait, so the robot stays where it is; send the way to go by itself",
    "continue": "says to go on, but nothing is under way; say where to go",
    "question": f"is a question; {_EXAMPLE}",
    "naming": "names a place, and is no order; `aps-nav place add NAME` gives a name to where the robot stands",
    "remark": f"is a remark, and no instruction to this robot; {_EXAMPLE}",
    "condition": "is for later, or has a condition; the robot keeps no clock, so send it when the robot should go",
    "prohibition": "says where not to go; say where to go",
    "chore": f"asks for a chore, and the robot does no chores; {_EXAMPLE}",
    "unclear": f"is no instruction in English, and may be a warning; {_EXAMPLE}",
}


def to_task(task: Task, text: str, is_strict: bool) -> InstructionError | None:
    """The refusal of a task that asks for no motion or, if the robot `is_strict`, that it is unsure of."""
    said = _quoted(text) if text else "the task"
    if task.act not in MOVING_ACTS or not task.steps:
        return InstructionError(f"{said} {_NO_ORDERS.get(task.act, 'has no steps')}")
    if via := next((step.via for step in task.steps if isinstance(step, Follow | Approach) and step.via), None):
        return InstructionError(f"directions and distances cannot go via {via[0]}; send the robot there first")
    if ways := next((step.passing for step in task.steps if isinstance(step, Approach) and step.passing), None):
        return InstructionError(f"a distance towards something cannot go {ways[0]}; leave one of them out")
    if _may_be_a_warning(task):
        return InstructionError(f"{said} {_NO_ORDERS['unclear']}")
    if not is_strict or task.confidence >= LEAST_UNDERSTANDING:
        return None
    if task.doubt:
        return InstructionError(
            f"the robot is not sure what {task.doubt!r} is to it: somewhere to go, to pass or to avoid, or none of "
            'them; say it plainly, as in "go to the lab via the hall, and avoid the kitchen"'
        )
    return InstructionError(f"the robot is not sure that {said} is an order to it; {_EXAMPLE}")


def check_length(preview: Preview, max_moves: int) -> None:
    """Refuse directions that would be given up on the way."""
    if (moves := len(preview.route) - 1) > max_moves:
        raise NoRouteError(f"the route takes {moves} moves, and `max_moves` is {max_moves}; give it in parts")


def check_route(step: Follow, preview: Preview, metres: float, least_confidence: float) -> None:
    """Refuse the best route for directions, if it is not as long as they say, or unlikely to be the one meant."""
    said = step.metres
    if said is not None and (abs(metres - said) if preview.parts else metres - said) > slack(said):
        raise NoRouteError(
            f"the best route for these words is {metres:.1f} m long, not {said:.3g} m; leave the distance out, "
            'or give an exact command, such as "go 2 m towards the door"'
        )
    if preview.confidence < least_confidence:
        fault = (
            f"nothing along the best one is like {_quoted(preview.misfit)}"
            if preview.misfit
            else "several fit as poorly"
        )
        raise NoRouteError(
            f"{_quoted(step.text)} fits no route from here well enough: {fault}; "
            'check where the robot stands and faces, or name the goal, as in "go to the kitchen"'
        )


def _may_be_a_warning(task: Task) -> bool:
    """A thing's name by itself may point it out, however sure the parser is: "stairs"."""
    [first, *others], said = task.steps, noun_of(task.words)
    is_hazard = said.concept and (not said.is_room or said.kind in ("stairwell", "swimming pool"))
    return bool(
        is_hazard and not others and isinstance(first, Go) and not said.labels and said == noun_of(first.goal.phrase)
    )


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…")
