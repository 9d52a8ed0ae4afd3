"""The labels that the parser's model gives: an act for a text, and a role for each span of it."""

import re
import unicodedata
from typing import NamedTuple, get_args

from aps_nav.language.lexicon import MOTIONS, SMALL_WORDS
from aps_nav.language.task import Act

DIRECTIONS = "directions"  # an order that describes the way
ACTS = (DIRECTIONS, *get_args(Act))

NO_ROLE, ASIDE = "", "x"
RELATIONS = ("in", "near", "between", "opposite", "with", "without", "far")
SELECTORS = ("nearest", "farthest", "largest", "smallest", "other")
HEADS = ("go", "via", "past", "avoid", "keep", "face", "away", "toward", ASIDE)  # a reference begins with each
PLACES = (*HEADS, *RELATIONS)
ROLES = (NO_ROLE, *PLACES, *SELECTORS, "nth", "side", "turn", "move", "wait", "back", "chore")
PHASES = 3

QUOTES = str.maketrans("‘’“”", "''\"\"")
_LINE_END = re.compile(rf"\b(\w+°?) *[\r\n]\s*(?=({'|'.join(sorted(MOTIONS))}|back up|rotate)\b)", re.IGNORECASE)
_HESITATION = re.compile(
    r"(?<![\w'-])([Uu]u*[hm]+|[Ee]rm?|[A-Za-z]+-(?= (?!and |or )))(,? |$)"
)  # "uh", or "the kit- the"
_QUOTED = re.compile(r'"(.*)"')


class RoleSpan(NamedTuple):
    """Characters `start:end` of a text. Steps of a later `phase` happen later, wherever they are said."""

    role: str
    start: int
    end: int
    phase: int = 0
    probability: float = 1.0


def tidied(text: str) -> str:
    """A text without what differs only by how it was typed: odd spaces and quotes, "uh", a last full stop.

    The end of a line is a comma if it comes between two commands.
    """
    text = _LINE_END.sub(lambda end: end[0] if end[1].lower() in SMALL_WORDS - {"around"} else f"{end[1]}, ", text)
    marks = (" " if mark.isspace() else mark for mark in unicodedata.normalize("NFC", text).translate(QUOTES))
    text = " ".join("".join(mark for mark in marks if not unicodedata.category(mark).startswith("C")).split())
    text = text.replace("\uff01", "!").replace("\uff1f", "?")
    text = _HESITATION.sub("", text).lstrip()
    return (found[1] if (found := _QUOTED.fullmatch(text)) else text).rstrip(". ")
