"""What a text means, as data that can be printed, sent as JSON and tested with no map."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from aps_nav.errors import InstructionError
from aps_nav.language.tokens import MAX_CHARACTERS

MAX_STEPS = 20
MAX_PLACES = 40  # in all the references of a task
MAX_JSON_CHARACTERS = 20_000
LEAST_METRES, MOST_METRES = 0.05, 100.0
MOST_SECONDS = 3600.0
MAX_PASSINGS, MAX_LAPS = 4, 5  # for one trip, and round one thing

Act = Literal[
    "order", "correction", "answer",
    "stop", "continue", "question", "naming", "remark", "condition", "prohibition", "chore", "unclear",
]  # fmt: skip
Preposition = Literal["in", "near", "between", "opposite", "with", "without", "far", "closest"]
Selector = Literal["", "nearest", "farthest", "largest", "smallest", "other", "left", "right"]
Way = Literal["side", "round", "far", "near", "circle", "between", "long"]
Hand = Literal["", "left", "right"]
Metres = Annotated[float, Meta(ge=LEAST_METRES, le=MOST_METRES)]
Radians = Annotated[float, Meta(ge=-math.tau, le=math.tau)]

PRONOUNS = ("one", "ones")  # a phrase that stands for the place before, or for one of some choices
WALL = "wall"  # as the second of two things to go between, it is whichever is nearest to the first
MOVING_ACTS = ("order", "correction", "answer")


class _Value(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Relation(_Value, frozen=True):
    """Such as "near the window". Only "between" has two `others`."""

    preposition: Preposition
    others: tuple["Reference", ...]

    def __post_init__(self) -> None:
        if len(self.others) != 1 + (self.preposition == "between"):
            raise ValueError('"between" takes two others, and any other preposition one')

    def __str__(self) -> str:
        words = {"far": "farthest from", "closest": "closest to"}.get(self.preposition, self.preposition)
        return f"{words} {' and '.join(map(str, self.others))}"


class Reference(_Value, frozen=True):
    """A phrase with relations and a selector. An `ordinal` counts from 1, or is -1 for the last."""

    phrase: str
    relations: tuple[Relation, ...] = ()
    selector: Selector = ""
    ordinal: Annotated[int, Meta(ge=-1)] = 0

    def __str__(self) -> str:
        is_side = self.selector in ("left", "right")
        count = "" if not self.ordinal else "the last" if self.ordinal < 0 else f"number {self.ordinal} of"
        before = count or ("" if is_side or not self.selector else f"the {self.selector}")
        words = (before, repr(self.phrase), f"on the {self.selector}" * is_side, *map(str, self.relations))
        return " ".join(filter(None, words))

    def phrases(self) -> Iterator[str]:
        """Its own, and those of its landmarks."""
        yield self.phrase
        for relation in self.relations:
            for other in relation.others:
                yield from other.phrases()


class Passing(_Value, frozen=True):
    """A way to go by a thing, which is then on the robot's `hand`. "between" has two `things`, and "long" has none."""

    way: Way
    things: tuple[Reference, ...] = ()
    hand: Hand = ""
    laps: Annotated[int, Meta(ge=1, le=MAX_LAPS)] = 1  # of a circle

    def __post_init__(self) -> None:
        if len(self.things) != {"between": 2, "long": 0}.get(self.way, 1):
            raise ValueError('"between" takes two things, "long" none, and any other way one')

    def __str__(self) -> str:
        things = " and ".join(map(str, self.things))
        words = {
            "side": f"past {things}",
            "round": f"round {things}",
            "far": f"round the far side of {things}",
            "near": f"by the near side of {things}",
            "circle": f"{'once' if self.laps == 1 else f'{self.laps} times'} all round {things}",
            "between": f"between {things}",
            "long": "the long way round",
        }
        return words[self.way] + f" with it on the {self.hand}" * bool(self.hand)


class _Step(_Value, frozen=True, tag_field="do", tag=str.lower):
    pass


class Turn(_Step, frozen=True):
    """Turn on the spot, to the left if positive."""

    radians: Radians


class Move(_Step, frozen=True):
    """Drive straight ahead."""

    metres: Metres


class Wait(_Step, frozen=True):
    """Stand still."""

    seconds: Annotated[float, Meta(gt=0, le=MOST_SECONDS)]


class Hold(_Step, frozen=True):
    """Stand still until someone says to continue."""


class Face(_Step, frozen=True):
    """Turn towards something."""

    goal: Reference


class Trip(_Step, frozen=True, kw_only=True):
    """A step that finds its own way: by `via` in order, never through `avoid`, and only through any `within`."""

    via: tuple[Reference, ...] = ()
    avoid: tuple[Reference, ...] = ()
    within: tuple[Reference, ...] = ()
    passing: Annotated[tuple[Passing, ...], Meta(max_length=MAX_PASSINGS)] = ()


class Go(Trip, frozen=True):
    """Go to a place, a room or a thing."""

    goal: Reference


class Approach(Trip, frozen=True):
    """Go at most `metres` along the way to something."""

    goal: Reference
    metres: Metres
    arrives: bool = False  # the text says that it is that far away
    side: Radians | None = None  # to the left, at which the text says that it lies


class Leave(Trip, frozen=True):
    """Get out of a room, or some `metres` farther from a thing."""

    goal: Reference
    metres: Metres = 2.0


class Return(Trip, frozen=True):
    """Go to where the robot last set off."""


class Pass(Trip, frozen=True):
    """Go by some things as `passing` says, and stop there."""

    def __post_init__(self) -> None:
        if not self.passing or not all(one.things for one in self.passing):
            raise ValueError("a pass needs a thing to go by")


class Follow(Trip, frozen=True):
    """Follow directions. Their `landmarks` and `goal` are evidence, since people misname what they pass."""

    text: Annotated[str, Meta(max_length=MAX_CHARACTERS)]
    landmarks: tuple[Reference, ...] = ()
    goal: Reference | None = None
    metres: float | None = None  # in all, if the text gives a distance for each move
    turns: tuple[Radians, ...] = ()  # that come before a goal which is the nth door on a side


Step = Turn | Move | Wait | Hold | Face | Go | Approach | Leave | Return | Pass | Follow


class Task(_Value, frozen=True, omit_defaults=False):
    """Only the `MOVING_ACTS` have steps."""

    act: Act = "order"
    steps: Annotated[tuple[Step, ...], Meta(max_length=MAX_STEPS)] = ()
    chores: tuple[str, ...] = ()  # that the robot cannot do
    left_out: tuple[str, ...] = ()  # places that are only mentioned, and words of denial or condition that have no part
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0
    act_confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0  # only in whether the text asks for motion
    doubt: str = ""  # the words whose part is least sure
    words: Annotated[str, Meta(max_length=MAX_CHARACTERS)] = ""  # less any closing return, for models of whole texts


def references_of(step: Step) -> list[Reference]:
    """All that a step names."""
    named = [*step.via, *step.avoid, *step.within] if isinstance(step, Trip) else []
    named += [thing for one in step.passing for thing in one.things] if isinstance(step, Trip) else []
    goal = getattr(step, "goal", None)
    return [*named, *(step.landmarks if isinstance(step, Follow) else ()), *([goal] if goal else [])]


def read_task(text: str) -> Task:
    """A task from a program's JSON."""
    if len(text) > MAX_JSON_CHARACTERS:
        raise InstructionError(f"the task has {len(text)} characters; the limit is {MAX_JSON_CHARACTERS}")
    try:
        task = msgspec.json.decode(text.encode(errors="replace"), type=Task)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InstructionError(f"the task is malformed: {error}") from error
    if (count := sum(1 for step in task.steps for one in references_of(step) for _ in one.phrases())) > MAX_PLACES:
        raise InstructionError(f"the task names {count} places; the limit is {MAX_PLACES}")
    return msgspec.structs.replace(task, words="")  # a program may have changed the steps since they were said
