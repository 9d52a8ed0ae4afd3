"""The words that open or soften a command, and add nothing to it."""

import re
from collections.abc import Sequence

from aps_nav.language.lexicon import MOTIONS

OPENERS = (
    "please|pls|kindly|now|just|robot|hey|hi|hello|ok|okay|alright|all right|so|thanks|thank you|for me|again|also|"
    "(?:can|could|would|will) you|i (?:want|need|would like|d like)(?: you)? to|i wanna|let s|lets|"
    "first|next|finally|lastly|after that|afterwards|immediately|simply|directly|sharply|"
    "carefully|slowly|quickly|gently|on the spot|in place"
)

# These open only a whole text, before its verb: "no, stairs!" is a warning, and "left, no, right" a change of mind.
_REPLIES = "(?:no )*no(?= [,.])|nope|actually|instead|sorry|well|oh|yes|yeah|good|great|um|[,.]"
_OPENING = re.compile(
    f"(?:(?:{OPENERS}|{_REPLIES}) )*(?=(?:{'|'.join(sorted(MOTIONS))}|rotate|spin|back|forward|do not|don t) )"
)
_LEADING = re.compile(f"(?:(?:{OPENERS}) )*")
_COURTESIES = re.compile(f"{_LEADING.pattern}(.*?){_LEADING.pattern}")


def from_first_verb(words: Sequence[str]) -> list[str]:
    """A text's words, without any "no," or "well, please" before its first verb."""
    return _after(_OPENING, words)


def without_openers(clause: Sequence[str]) -> list[str]:
    """A clause's words, without those that only open it."""
    return _after(_LEADING, clause)


def without_courtesies(clause: Sequence[str]) -> str:
    """A clause, without the openers at either end."""
    match = _COURTESIES.fullmatch(_spaced(clause))
    return match[1].strip() if match else ""


def _after(pattern: re.Pattern[str], words: Sequence[str]) -> list[str]:
    match = pattern.match(_spaced(words))
    return list(words[match[0].count(" ") if match else 0 :])


def _spaced(words: Sequence[str]) -> str:
    return "".join(f"{word} " for word in words)
