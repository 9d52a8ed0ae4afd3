"""Giving a task the ways past things that its text says.

The learned parser has no role for such words. It reads the text with each of them put plainly, so it still decides
whether the text is an order, what the things are, and in what order the steps come.
"""

import dataclasses
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from aps_nav.errors import InstructionError
from aps_nav.language.manner import Manner, manners_in, unread_in
from aps_nav.language.task import (
    MAX_LAPS,
    MAX_PASSINGS,
    MOVING_ACTS,
    Approach,
    Follow,
    Go,
    Leave,
    Pass,
    Passing,
    Reference,
    Return,
    Step,
    Task,
    Trip,
    references_of,
)

Bounds = tuple[int, int]  # characters
Read = Callable[[str, Sequence[Bounds]], Task]

_DIRECTS = re.compile(
    r"\b(left|right|straight|forward|turn\w*|exit|leave|enter|past|pass|through|down|"
    r"up(?! (at|to|by))|out|across|\d+)\b",
    re.IGNORECASE,
)
_ONWARD = re.compile(
    r",? (?:(?:on|over|back) )?(?:to (?:get to|reach)|towards?|into|to|(?:until|till) you (?:get to|reach|are at)|"
    r"on (?:the|your) way to|and (?:then )?(?:on )?to|and (?:stop|wait|finish|end up|park) (?:at|by|in|near|beside))\b",
    re.IGNORECASE,
)
_LINK_BEFORE = re.compile(r"(,? (and|but)|,)? ?$", re.IGNORECASE)
_LINK_AFTER = re.compile(
    r"( on (the|your) way(?! to)| there)?(,? (and|as you|while you|when you)\b|,)? ?", re.IGNORECASE
)
_ON_THE_WAY = re.compile(r" (on|along) (the|your) way(?! to)", re.IGNORECASE)
_HALT = re.compile(r"(\W|\b(and|then|stop|wait|there|please)\b)*", re.IGNORECASE)
_ARTICLE = re.compile(r"^(the|an?|that|this|those|these|two|both) ", re.IGNORECASE)
_LOCATED = re.compile(r" (in|near|next to|beside|by) (?=the )", re.IGNORECASE)


def with_passings(text: str, names: Sequence[Bounds], read: Read) -> Task:
    """The task of a tidied text. `read` is the learned parser."""
    manners = manners_in(text, names)
    task = _read_with(manners, text, names, read) if manners else read(text, names)
    if not all(isinstance(step, Go | Leave | Return | Pass) for step in task.steps if isinstance(step, Trip)):
        return task
    named = " ".join(phrase for step in task.steps for one in references_of(step) for phrase in one.phrases())
    unread = [words for words in unread_in(_without(text, manners)) if words not in " ".join((named, *task.chores))]
    has_trip = any(isinstance(step, Trip) for step in task.steps)
    return replace(task, left_out=(*task.left_out, *unread)) if has_trip else task


def _read_with(manners: Sequence[Manner], text: str, names: Sequence[Bounds], read: Read) -> Task:
    rest = _without(text, manners)
    try:
        task = read(text, names)
    except InstructionError:  # it may have taken those words for a turn or a move
        task = Task("unclear")
    directions = next((step for step in task.steps if isinstance(step, Follow)), None)
    is_directions = directions is not None
    if task.act in MOVING_ACTS and re.search(r"\w", rest) and not (is_directions and not _DIRECTS.search(rest)):
        manners = [one for one in manners if one.way != "round" or one.hand]  # to go round a room is to avoid it
    if any(step.via or step.avoid or step.within for step in task.steps if isinstance(step, Trip)):
        manners = [one for one in manners if one.way != "long"]  # the text has said which way that is
    if not manners or task.act not in (*MOVING_ACTS, "chore", "unclear"):
        return task
    if directions and (_DIRECTS.search(rest) or len(directions.landmarks) > 2 * len(manners)):
        return _in_directions(task, text, manners, read)
    plain = _read_plainly(text, names, manners, read)
    if not plain.steps and manners[0].is_adjunct and manners[0].things:  # "keep the table on your right" is the trip
        manners = [dataclasses.replace(manners[0], is_adjunct=False), *manners[1:]]
        plain = _read_plainly(text, names, manners, read) if manners[0].verb else plain
    if not plain.steps:
        if not any(one.things for one in manners) and not re.search(r"\w{3}", rest.lower().replace("please", "")):
            raise InstructionError(f'{text!r} says how to go, but not where; add a goal, as in "to the kitchen"')
        return _in_directions(task, text, manners, read) if is_directions else task if not task.steps else plain
    if isinstance(first := plain.steps[0], Follow):
        others = [one for one in first.landmarks if not any(_is_about(manner, one) for manner in manners)]
        if others or not first.goal or _DIRECTS.search(rest):
            return _in_directions(task if is_directions else plain, text, manners, read)
        plain = replace(plain, steps=(Go(first.goal, avoid=first.avoid, within=first.within), *plain.steps[1:]))
    return replace(plain, steps=_placed(list(plain.steps), text, manners, read), words=text)


def _without(text: str, manners: Sequence[Manner]) -> str:
    for one in reversed(manners):
        text = text[: one.start] + text[one.end :]
    return text


def _read_plainly(text: str, names: Sequence[Bounds], manners: Sequence[Manner], read: Read) -> Task:
    """With "go to the table" for a clause such as "circle the table", and without the words that only say how."""
    named = [text[start:end] for start, end in names]
    for one in reversed(manners):
        before, after = text[: one.start], text[one.end :]
        onward = _ONWARD.match(after)
        if onward and one.is_command:
            text = f"{before}go to{after[onward.end() :]}"
        elif not _is_adjunct(one, text):
            text = f"{before}go to {one.things[0]}{after}"
        elif re.search(r"\w", before.rpartition(".")[2].rpartition("?")[2]):
            way = _ON_THE_WAY.match(after)
            text = _LINK_BEFORE.sub("", before, count=1) + after[way.end() if way else 0 :]
        else:
            link = _LINK_AFTER.match(after)
            text = before + after[link.end() if link else 0 :].lstrip(".! ")
    text = text.strip(" .,")
    bounds = sorted({found.span() for name in named for found in re.finditer(rf"\b{re.escape(name)}\b", text)})
    return read(text, bounds) if re.search(r"\w", text) else Task("unclear")


def _is_adjunct(manner: Manner, text: str) -> bool:
    """A last clause that passes a thing tells of the trip before it, unless it is said to come afterwards."""
    before, after = text[: manner.start].lower(), text[manner.end :]
    is_last = not re.search(r"\w", _ON_THE_WAY.sub("", after))
    is_afterthought = re.search(r"\w.*(\bbut|[.?!;]) $", before) and manner.way != "circle"
    return manner.is_adjunct or bool(_ON_THE_WAY.match(after) or (is_last and is_afterthought))


def _is_about(manner: Manner, reference: Reference) -> bool:
    return any(reference.phrase.lower() in thing.lower() for thing in manner.things)


def _passing(manner: Manner, read: Read) -> Passing:
    if manner.laps > MAX_LAPS:
        raise InstructionError(f"the robot goes round {manner.things[0]!r} from 1 to {MAX_LAPS} times; say how many")
    return Passing(manner.way, tuple(_reference(one, read) for one in manner.things), manner.hand, manner.laps or 1)


def _reference(words: str, read: Read) -> Reference:
    if _LOCATED.search(words):
        match read(f"Go to {words}", ()).steps:
            case [Go(goal=goal)]:
                return goal
    phrase = _ARTICLE.sub("", _ARTICLE.sub("", words))
    first, _, rest = phrase.partition(" ")
    if rest and first.lower() in ("nearest", "closest", "other"):
        return Reference(rest, selector="other" if first.lower() == "other" else "nearest")
    return Reference(phrase)


def _in_directions(task: Task, text: str, manners: Sequence[Manner], read: Read) -> Task:
    """The navigator reads all the words, and its route is then bent to fit."""
    first, *others = task.steps
    assert isinstance(first, Follow)
    is_goal = manners[-1].things and not _is_adjunct(manners[-1], text) and _HALT.fullmatch(text, manners[-1].end)
    manners = [one for one in manners if not one.is_loose or (is_goal and one is manners[-1])]
    kept, extra = manners[:MAX_PASSINGS], tuple(text[one.start : one.end] for one in manners[MAX_PASSINGS:])
    follow = replace(first, passing=tuple(_passing(one, read) for one in kept))
    if is_goal and not extra:
        follow = replace(follow, goal=follow.passing[-1].things[0])
    return replace(task, steps=(follow, *others), left_out=(*task.left_out, *extra))


def _placed(steps: list[Step], text: str, manners: Sequence[Manner], read: Read) -> tuple[Step, ...]:
    """A stand-in trip to a thing becomes a pass. Other ways go with the trip of their clause, or else the nearest."""
    places, at = [], 0
    for step in steps:
        found = text.lower().find(step.goal.phrase.lower(), at) if isinstance(step, Go | Approach | Leave) else -1
        places.append(found if found >= 0 else len(text) if isinstance(step, Return) else at)
        at = max(at, found + 1)
    for manner in manners:
        passing = _passing(manner, read)
        trips = [number for number, step in enumerate(steps) if isinstance(step, Trip)]
        own = [n for n in trips if isinstance(step := steps[n], Go) and _is_about(manner, step.goal)]
        if own and not _is_adjunct(manner, text) and not _ONWARD.match(text, manner.end):
            number = min(own, key=lambda n: abs(places[n] - manner.end))
            trip = steps[number]
            assert isinstance(trip, Trip)
            steps[number] = Pass(via=trip.via, avoid=trip.avoid, within=trip.within, passing=(*trip.passing, passing))
        elif trips:
            number = min(trips, key=lambda n: _remoteness(text, manner, places[n]))
            trip = steps[number]
            assert isinstance(trip, Trip)
            steps[number] = replace(trip, passing=(*trip.passing, passing))
        else:
            said = text[manner.start : manner.end]
            raise InstructionError(
                f"an exact move goes straight, and cannot heed {said!r}; name a goal, or leave that out"
            )
    return _joined(steps)


def _remoteness(text: str, manner: Manner, place: int) -> tuple[int, int]:
    between = text[min(place, manner.end) : max(place, manner.start)]
    is_earlier = place < manner.start and not _is_adjunct(manner, text)
    return is_earlier + len(re.findall(r"[.;!?]|\bthen\b", between)), len(between)


def _joined(steps: Sequence[Step]) -> tuple[Step, ...]:
    """A pass that leads on to another trip is that trip's way, and a trip to the thing of a pass is part of it."""
    joined: list[Step] = []
    for step in steps:
        last = joined[-1] if joined else None
        if isinstance(last, Pass) and isinstance(step, Go | Pass) and not last.via:
            joined[-1] = replace(step, passing=(*last.passing, *step.passing))
        elif isinstance(last, Go) and isinstance(step, Pass) and last == Go(step.passing[0].things[0]):
            joined[-1] = step
        else:
            joined.append(step)
    if any(isinstance(step, Trip) and len(step.passing) > MAX_PASSINGS for step in joined):
        raise InstructionError(f"a trip can go by at most {MAX_PASSINGS} things in a given way; give it in parts")
    return tuple(joined)
