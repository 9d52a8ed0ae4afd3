"""Giving each place that a text names its landmarks and its selector."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from aps_nav.errors import InstructionError
from aps_nav.language import moves
from aps_nav.language.labels import ASIDE, PLACES, RELATIONS, SELECTORS, RoleSpan
from aps_nav.language.task import (
    PRONOUNS,
    Preposition,
    Reference,
    Relation,
    Selector,
)  # fmt: skip

_CLOSEST = re.compile(r"closest|nearest|closer|nearer", re.IGNORECASE)
_ARTICLE = re.compile(r"^the ", re.IGNORECASE)
_THEIRS = re.compile(r"\b(?:her|his|their) $", re.IGNORECASE)
_RETRACTS = re.compile(r"\b(no|sorry|meant?|rather|actually|wait|but)\b", re.IGNORECASE)
_MARKS = " ,.;:!?\"'"


@dataclass
class Qualified:
    """A span, with the landmarks and selectors that qualify it."""

    span: RoleSpan
    text: str
    lead: str = ""  # the words between it and the span before
    landmarks: list["Qualified"] = field(default_factory=list)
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


def qualified(text: str, spans: Sequence[RoleSpan], is_lenient: bool) -> list[Qualified]:
    """The spans that stand by themselves. A landmark qualifies the place before it, or else the one after."""
    ends = [0, *(span.end for span in spans)]
    every = [
        Qualified(s, text[s.start : s.end].strip(_MARKS), text[end : s.start])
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
    phrases: list[Qualified] = []
    early: list[Qualified] = []
    for one in every:
        before = next((other for other in reversed(phrases) if other.role in PLACES), None)
        if one.role in RELATIONS and before and before.role == ASIDE and _RETRACTS.search(one.lead):
            before = next((other for other in reversed(phrases) if other.role in PLACES and other.role != ASIDE), None)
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
    if early:  # "wait a minute by the sofa": the landmark is where to go, and what was said before it happens there
        phrases.insert(0, dataclasses.replace(early[0], span=early[0].span._replace(role="go"), landmarks=early[1:]))
    return phrases


def _select(word: Qualified, places: Sequence[Qualified], text: str) -> None:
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
