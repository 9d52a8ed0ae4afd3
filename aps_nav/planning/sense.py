"""Telling directions from other text. The follower cannot: it finds a route for anything."""

from collections.abc import Set

from aps_nav.errors import InstructionError
from aps_nav.language.tokens import PUNCTUATION, tokenize

_WAY_WORDS = frozenset(
    "go goes going walk walks walking turn turns turning head heading move moving drive proceed continue exit enter "
    "leave pass passing cross follow take climb ascend descend travel navigate approach reach return come step face "
    "facing veer bear stop wait stand stay find visit bring fetch left right straight forward forwards ahead back "
    "backward backwards around past toward towards through into up down upstairs downstairs inside outside along "
    "across north south east west".split()
)
_PLACE_WORDS = frozenset(
    "room kitchen bathroom bedroom hall hallway corridor lounge office study lobby entryway entrance garage closet "
    "balcony porch stairs door doorway elevator".split()
)
_FILLERS = frozenset((*PUNCTUATION, "a", "an", "the", "to", "in", "at", "by", "near", "of", "please"))


def check_sense(text: str, names: Set[str]) -> None:
    """Refuse a text that has no word of motion, direction or place, unless half of it is `names` of things."""
    words = [token for token in tokenize(text) if token not in _FILLERS]
    named = sum(word in names for word in words)
    if (_WAY_WORDS | _PLACE_WORDS).isdisjoint(words) and (not named or 2 * named < len(words)):
        raise InstructionError("the instruction names no way to go and no place to go to")
