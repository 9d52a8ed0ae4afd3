"""Reading a phrase such as "the largest bedroom near the stairs" as a reference."""

import re
from typing import cast

from aps_nav.geometry import Pose
from aps_nav.language.lexicon import HEADINGS, MOTIONS, QUALITIES, RELATIONS, SMALL_WORDS
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import told_as
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.relations import Preposition, Reference, Relation, Selector, resolve
from aps_nav.scene.scene import Scene

_PREPOSITIONS: dict[str, Preposition] = {
    "in": "in", "inside": "in", "near": "near", "next to": "near", "close to": "near", "beside": "near", "by": "near",
    "nearest to": "near", "closest to": "near", "between": "between", "opposite": "opposite",
    "across from": "opposite", "facing": "opposite", "with": "with", "without": "without", "with no": "without",
}  # fmt: skip
_SELECTORS: dict[str, Selector] = {
    "nearest": "nearest", "closest": "nearest", "farthest": "farthest", "furthest": "farthest",
    "largest": "largest", "biggest": "largest", "larger": "largest", "bigger": "largest",
    "smallest": "smallest", "smaller": "smallest",
}  # fmt: skip
_ORDINALS = {"next": 1, "last": -1} | {
    word: number
    for number, name in enumerate("first second third fourth fifth sixth seventh eighth ninth tenth".split(), 1)
    for word in (name, f"{number}{name[-2:]}")
}
_MOST_DETAILS = 5  # words
_DIRECTING = (SMALL_WORDS | MOTIONS | HEADINGS | RELATIONS) - QUALITIES

_RELATION = re.compile(rf"(.+?)(?<!walk)(?<!built) ({'|'.join(sorted(_PREPOSITIONS, key=len, reverse=True))}) (.+)")
_SELECTED = re.compile(rf"(?:the )?({'|'.join(_SELECTORS)}) (.+)")
_DOOR = re.compile(rf"(?:the )?({'|'.join(_ORDINALS)}) door(?:way)? (?:on|to) (?:the|your) (left|right)")


def read_reference(text: str) -> Reference:
    """A relation's other side is a reference itself, so each relation belongs to the noun just before it."""
    text = " ".join(text.casefold().split()).rstrip(".!?")
    if door := _DOOR.fullmatch(text):
        return Reference("door", selector=cast(Selector, door[2]), ordinal=_ORDINALS[door[1]])
    relations: tuple[Relation, ...] = ()
    if found := _RELATION.fullmatch(text):
        preposition = _PREPOSITIONS[found[2]]
        others = found[3].split(" and ", 1) if preposition == "between" else [found[3]]
        others *= 2 if preposition == "between" and not others[1:] else 1  # "between the sofas"
        text, relations = found[1], (Relation(preposition, tuple(map(read_reference, others))),)
    selected = _SELECTED.fullmatch(text)
    return Reference(selected[2], relations, _SELECTORS[selected[1]]) if selected else Reference(text, relations)


def is_description(reference: Reference) -> bool:
    """Whether a reference only says what something is and where, with no word of directions in it."""
    noun, others = noun_of(reference.phrase), (other for one in reference.relations for other in one.others)
    words = noun.details if noun.concept else (*noun.details, *noun.head)
    is_plain = bool(noun.head) and len(words) <= _MOST_DETAILS and _DIRECTING.isdisjoint(words)
    return is_plain and all(map(is_description, others))


def look_up(scene: Scene, text: str, start: Pose | None = None) -> list[Entity]:
    """What a phrase may mean, best first. A name such as "Room with a View" is a name before it is a relation."""
    return told_as(scene, text, exactly=True) or resolve(scene, read_reference(text), start)
