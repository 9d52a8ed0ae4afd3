"""From a text's labelled spans to its steps."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from msgspec.structs import replace

from aps_nav.errors import InstructionError
from aps_nav.language import moves
from aps_nav.language.labels import ASIDE, DIRECTIONS, PLACES, RELATIONS, SELECTORS, RoleSpan
from aps_nav.language.lengths import metres_in_all
from aps_nav.language.task import (
    MAX_STEPS,
    MOVING_ACTS,
    PRONOUNS,
    Act,
    Approach,
    Face,
    Follow,
    Go,
    Leave,
    Move,
    Preposition,
    Reference,
    Relation,
    Return,
    Selector,
    Step,
    Task,
    Trip,
    Turn,
    Wait,
    references_of,
)  # fmt: skip

_HEDGE = re.compile(r"\b(not|never|avoid\w*|without|except|unless|if|until|\w+n't|dont)\b", re.IGNORECASE)
_CLOSEST = re.compile(r"closest|nearest|closer|nearer", re.IGNORECASE)
_TOWARDS = re.compile(r"toward|closer|nearer|direction|approach", re.IGNORECASE)
_TRAILING = re.compile(r"(\W|\b(and|then|after that|finally|afterwards)\b)+$", re.IGNORECASE)
_ARTICLE = re.compile(r"^(the|my|our|your) ", re.IGNORECASE)
_THEIRS = re.compile(r"\b(?:her|his|their) $", re.IGNORECASE)
_MARKS = " ,.;:!?\"'"


@dataclass
class _Phrase:
    """A span, with the landmarks and selectors that qualify it."""

    span: RoleSpan
    text: str
    lead: str = ""  # the words between it and the span before
    landmarks: list["_Phrase"] = field(default_factory=list)
    selector: Selector = ""
    ordinal: int = 0

    @property
    def role(self) -> str:
        return self.span.role

    @property
    def reference(self) -> Reference:
        ends = [one.reference for one in self.landmarks if one.role == "between"]
        relations = [Relation("between", (ends[0], ends[-1]))] if ends else []
        selector = self.selector
        for one in (one for one in self.landmarks if one.role != "between"):
            is_ranked = (one.role, selector) in (
                ("near", "nearest"),
                ("far", "farthest"),
            )  # "the closest bin to the lab"
            preposition = "closest" if one.role == "near" and (is_ranked or _CLOSEST.search(one.lead)) else one.role
            relations.append(Relation(cast(Preposition, preposition), (one.reference,)))
            selector = "" if is_ranked else selector
        return Reference(_ARTICLE.sub("", self.text), tuple(relations), selector, self.ordinal)


def assemble(act: str, text: str, spans: Sequence[RoleSpan], names: Sequence[tuple[int, int]] = ()) -> Task:
    """A name of the site that lies in no span is left out."""
    if act not in (DIRECTIONS, *MOVING_ACTS):
        return Task(cast(Act, act), left_out=tuple(text[one.start : one.end] for one in spans if one.role in PLACES))
    phrases, words = _qualified(text, spans, act == DIRECTIONS), text
    last = next((one for one in reversed(phrases) if one.role in ("go", "past", "back", "turn", "move")), None)
    if last and last.role == "back":
        words = _TRAILING.sub("", text[: last.span.start])
    steps = _directions(words, phrases, text) if act == DIRECTIONS and words else _steps(text, phrases)
    if len(steps) > MAX_STEPS:
        raise InstructionError(f"the instruction has {len(steps)} steps; the limit is {MAX_STEPS}")
    chores = tuple(one.text for one in phrases if one.role == "chore")
    left_out = [] if act == DIRECTIONS else [one.text for one in phrases if one.role == ASIDE]
    if act != DIRECTIONS:
        left_out += [text[a:b] for a, b in names if not any(one.start < b and a < one.end for one in spans)]
        if not {"avoid", "without", ASIDE} & {one.role for one in spans}:
            hedges = (one for one in _HEDGE.finditer(text) if not any(s.start <= one.start() < s.end for s in spans))
            left_out += [re.split("[,.;!?]", text[hedge.start() :])[0] for hedge in hedges]
    kind = "unclear" if not steps else "order" if act == DIRECTIONS else act
    return Task(cast(Act, kind), tuple(_constrained(steps, phrases)), chores, tuple(left_out), words=words)


def _qualified(text: str, spans: Sequence[RoleSpan], is_lenient: bool) -> list[_Phrase]:
    """The spans that stand by themselves. A landmark qualifies the place before it, or else the one after."""
    ends = [0, *(span.end for span in spans)]
    every = [
        _Phrase(s, text[s.start : s.end].strip(_MARKS), text[end : s.start])
        for s, end in zip(spans, ends, strict=False)
    ]
    every = [one for one in every if any(map(str.isalnum, one.text))]
    places = [one for one in every if one.role in PLACES]
    for word in (one for one in every if one.role in (*SELECTORS, "nth", "side") and places):
        try:
            _select(word, places, text)
        except InstructionError:
            if not is_lenient:
                raise
    phrases: list[_Phrase] = []
    early: list[_Phrase] = []
    for one in every:
        before = next((other for other in reversed(phrases) if other.role in PLACES), None)
        if one.role in RELATIONS and before:
            is_nested = one.role in ("with", "without", "near", "opposite") and before.landmarks
            (before.landmarks[-1] if is_nested and before.landmarks[-1].role == "in" else before).landmarks.append(one)
        elif one.role in RELATIONS:
            early.append(one)
        elif one in places:
            one.text = before.text if before and one.text.lower() in PRONOUNS else one.text
            one.text = "".join(_THEIRS.findall(one.lead)) + one.text
            one.landmarks, early = early, []
            phrases.append(one)
        elif one.role in ("turn", "move", "wait", "back", "chore"):
            phrases.append(one)
    return [*phrases, *(_Phrase(one.span._replace(role="go"), one.text) for one in early[:1])]


def _select(word: _Phrase, places: Sequence[_Phrase], text: str) -> None:
    """A selector goes with a place that follows at once, as in "the larger of the two labs"; else with the last."""
    after = next((one for one in places if one.span.start >= word.span.end), None)
    before = next((one for one in reversed(places) if one.span.end <= word.span.start), None)
    gap = text[word.span.end : after.span.start].lower().split() if after else []
    is_next = after and set(gap) <= {"of", "the", "two", "three", "those", "hand", "one", "-"}
    target = after if is_next or not before else before
    assert target
    if word.role == "nth":
        target.ordinal = moves.read_ordinal(word.text)
    elif word.role == "side":
        target.selector = "left" if "left" in word.text.lower() else "right"
    else:
        target.selector = cast(Selector, word.role)


def _directions(words: str, phrases: Sequence[_Phrase], text: str) -> list[Step]:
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


def _steps(text: str, phrases: Sequence[_Phrase]) -> list[Step]:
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
    return [*steps, Follow(text, tuple(passed))] if passed and not steps else steps


def _steps_of(one: _Phrase, neighbours: Sequence[_Phrase], text: str) -> Iterator[Step]:
    """The laser may see only ahead, so the robot turns to face the way that it goes."""
    move = _measure_of(one, neighbours, text)
    if one.role == "turn" or (one.role == "move" and moves.is_turn(one.text)):
        yield moves.read_turn(one.text)
    elif one.role == "move" and not any(_measure_of(other, [one], text) for other in neighbours):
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


def _measure_of(one: _Phrase, neighbours: Sequence[_Phrase], text: str) -> _Phrase | None:
    """The move that says how far to go towards a place or away from it."""
    for move in (other for other in neighbours if other.role == "move" and one.role in ("toward", "away")):
        if not re.search(
            r"[,.;&]|\b(and|then)\b", text[min(one.span.end, move.span.end) : max(one.span.start, move.span.start)]
        ):
            return move
    return None


def _constrained(steps: Sequence[Step], phrases: Sequence[_Phrase]) -> Iterator[Step]:
    """What is to be avoided binds every trip, but one that is sent there in a text that has others."""
    avoid, within = (tuple(one.reference for one in phrases if one.role == role) for role in ("avoid", "keep"))
    is_errand = sum(isinstance(step, Trip) for step in steps) > 1
    for step in steps:
        own = references_of(step) if is_errand else []
        yield (
            replace(step, avoid=tuple(one for one in avoid if one not in own), within=within)
            if isinstance(step, Trip)
            else step
        )
