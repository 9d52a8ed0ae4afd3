"""From a text's labelled spans to its steps."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import cast

from msgspec.structs import replace

from aps_nav.errors import InstructionError
from aps_nav.language import moves
from aps_nav.language.amounts import command_words
from aps_nav.language.labels import ASIDE, DIRECTIONS, PLACES, RoleSpan
from aps_nav.language.lengths import metres_in_all
from aps_nav.language.pieces import GOING
from aps_nav.language.qualifying import Qualified, qualified
from aps_nav.language.task import (
    MAX_STEPS,
    MOVING_ACTS,
    Act,
    Approach,
    Face,
    Follow,
    Go,
    Leave,
    Move,
    Reference,
    Return,
    Selector,
    Step,
    Task,
    Trip,
    Turn,
    Wait,
)  # fmt: skip

FLOOR = re.compile(
    r"\b((ground|top|first|second|third|\d+(st|nd|rd|th)) (floor|level)|(floor|level) (\d+|one|two|three)|"
    r"upstairs|downstairs)\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"\b(not|never|avoid\w*|without|except|unless|if|until|\w+n't|dont)\b", re.IGNORECASE)
_TOWARDS = re.compile(r"toward|closer|nearer|direction|approach", re.IGNORECASE)
_TRAILING = re.compile(r"(\W|\b(and|then|after that|finally|afterwards)\b)+$", re.IGNORECASE)
_DURATION = re.compile(r"\b(\d+|few|couple|of|several|a) (secs?|seconds|mins?|minutes?|hours?)\b")
_SETS_OFF = re.compile(rf"\b({GOING})", re.IGNORECASE)
_GOES_ON = re.compile(r"\b(turn|left|right|go|walk|drive|move|head|pass)\b", re.IGNORECASE)


def assemble(act: str, text: str, spans: Sequence[RoleSpan], names: Sequence[tuple[int, int]] = ()) -> Task:
    """A name of the site that lies in no span is left out."""
    if act not in (DIRECTIONS, *MOVING_ACTS):
        return Task(cast(Act, act), left_out=tuple(text[one.start : one.end] for one in spans if one.role in PLACES))
    phrases, words = qualified(text, spans, act == DIRECTIONS), text
    last = next((one for one in reversed(phrases) if one.role in ("go", "past", "back", "turn", "move")), None)
    if last and last.role == "back":
        words = _TRAILING.sub("", text[: last.span.start])
    steps = _directions(words, phrases, text) if act == DIRECTIONS and words else _steps(text, phrases)
    if len(steps) > MAX_STEPS:
        raise InstructionError(f"the instruction has {len(steps)} steps; the limit is {MAX_STEPS}")
    chores = tuple(one.text for one in phrases[-2 * (act == DIRECTIONS) :] if one.role == "chore")
    left_out = () if act == DIRECTIONS else _left_out(text, spans, phrases, names)
    if act == DIRECTIONS and not phrases and not _SETS_OFF.search(text):
        steps = []  # directions name a place, or say to go
    kind = "unclear" if not steps else "order" if act == DIRECTIONS else act
    return Task(cast(Act, kind), tuple(_constrained(steps, phrases)), chores, left_out, words=words)


def _left_out(
    text: str, spans: Sequence[RoleSpan], phrases: Sequence[Qualified], names: Sequence[tuple[int, int]]
) -> tuple[str, ...]:
    """Places that are only mentioned; and the names, hedges and floors that lie in no span."""

    def is_outside(start: int, end: int) -> bool:
        return not any(span.start < end and start < span.end for span in spans)

    left_out = [name for one in phrases if one.role == ASIDE for name in one.reference.phrases()]
    left_out += [text[start:end] for start, end in names if is_outside(start, end)]
    if not {"avoid", "without", ASIDE} & {one.role for one in spans}:
        hedges = (hedge.start() for hedge in _HEDGE.finditer(text))
        left_out += [re.split("[,.;!?]", text[start:])[0] for start in hedges if is_outside(start, start + 1)]
    return (*left_out, *(floor[0] for floor in FLOOR.finditer(text) if is_outside(*floor.span())))


def _directions(words: str, phrases: Sequence[Qualified], text: str) -> list[Step]:
    if duration := _DURATION.search(" ".join(command_words(text))):
        raise InstructionError(f"directions cannot hold a time, as {duration[0]!r} is; send them without it")
    ending = text[len(words) :]
    for one in (one for one in phrases if one.span.start >= len(words)):
        ending = ending.replace(one.lead + one.text if one.role in PLACES else one.text, "")
    if _GOES_ON.search(ending):
        raise InstructionError('"come back" can only end directions; send the rest as another instruction')
    within = [one for one in phrases if one.span.start < len(words) and one.role in ("go", "past", "via")]
    goal = next((one for one in reversed(within) if one.role != "via"), None)
    goal = goal if goal and goal.role == "go" else None
    landmarks = tuple(one.reference for one in within if one is not goal)
    follow = Follow(words, landmarks, goal.reference if goal else None, metres_in_all(words))
    if counted := moves.read_count(words):
        ordinal, side, turns = counted
        follow = replace(follow, goal=Reference("door", selector=cast(Selector, side), ordinal=ordinal), turns=turns)
    if words == text:
        return [follow]
    return [follow, Return(via=tuple(one.reference for one in phrases if one.role == "via" and one not in within))]


def _steps(text: str, phrases: Sequence[Qualified]) -> list[Step]:
    """In the order in which they happen. A place to pass goes with the trip before or after it, as its role says."""
    timed: list[tuple[int, Step]] = []
    passed: list[Reference] = []
    for at, one in enumerate(phrases):
        trips = [number for number, (_, step) in enumerate(timed) if isinstance(step, Trip)]
        if one.role == "via" and trips:
            phase, trip = timed[trips[-1]]
            timed[trips[-1]] = phase, replace(trip, via=(*cast(Trip, trip).via, one.reference))
        elif one.role in ("via", "past"):
            passed.append(one.reference)
        for step in _steps_of(one, [*phrases[max(at - 1, 0) : at], *phrases[at + 1 : at + 2]], text):
            if isinstance(step, Trip):
                step, passed = replace(step, via=tuple(passed)), []
            timed.append((one.span.phase, step))
    steps = [step for _, step in sorted(timed, key=lambda pair: pair[0])]
    if passed and steps and isinstance(steps[-1], Go | Return):
        return [*steps[:-1], replace(steps[-1], via=(*steps[-1].via, *passed))]
    return [Follow(text, tuple(passed))] if passed else steps  # a place to pass with no trip is part of directions


def _steps_of(one: Qualified, neighbours: Sequence[Qualified], text: str) -> Iterator[Step]:
    """The laser may see only ahead, so the robot turns to face the way that it goes."""
    move = _measure_of(one, neighbours)
    if one.role == "turn" or (one.role == "move" and moves.is_turn(one.text)):
        yield moves.read_turn(one.text)
    elif one.role == "move" and not any(_measure_of(other, [one]) for other in neighbours):
        metres, side = moves.read_move(one.text)
        if side:
            yield Turn(side)
        yield Move(metres)
    elif one.role == "toward" and move:
        metres, side = moves.read_move(move.text)
        said = text[max(min(move.span.start, one.span.start) - 30, 0) : one.span.start]
        yield Approach(one.reference, metres, not _TOWARDS.search(said), side and math.remainder(side, math.tau))
    elif one.role in ("go", "toward"):
        yield Go(one.reference)
    elif one.role == "away":
        yield Leave(one.reference, moves.read_move(move.text)[0]) if move else Leave(one.reference)
    elif one.role == "face":
        yield Face(one.reference)
    elif one.role == "wait":
        yield Wait(moves.read_wait(one.text))
    elif one.role == "back":
        yield Return()


def _measure_of(one: Qualified, neighbours: Sequence[Qualified]) -> Qualified | None:
    """The move that says how far to go towards a place or away from it."""
    for move in (other for other in neighbours if other.role == "move" and one.role in ("toward", "away")):
        later = max(one, move, key=lambda each: each.span.start)
        is_joined = re.fullmatch(r"\W*(towards?|away from|from)( the)? ", later.lead, re.IGNORECASE)
        if is_joined or not re.search(r"[,.;&]|\b(and|then)\b", later.lead):
            return move
    return None


def _constrained(steps: Sequence[Step], phrases: Sequence[Qualified]) -> Iterator[Step]:
    """What is to be avoided binds every trip, but one that is sent there in a text that has others."""
    avoid, within = (tuple(one.reference for one in phrases if one.role == role) for role in ("avoid", "keep"))
    is_errand = sum(isinstance(step, Trip) for step in steps) > 1
    if (limits := (*avoid, *within)) and any(isinstance(step, Move) for step in steps):
        raise InstructionError(
            f"an exact move goes straight, and cannot heed {limits[0]}; name a goal, or leave that out"
        )
    for step in steps:
        own = [step.goal, *step.via] if is_errand and isinstance(step, Go) else []
        yield (
            replace(step, avoid=tuple(one for one in avoid if one not in own), within=within)
            if isinstance(step, Trip)
            else step
        )
