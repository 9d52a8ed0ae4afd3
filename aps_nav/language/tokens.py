"""From typed text to tokens."""

import re
import unicodedata

from aps_nav.errors import InstructionError

MAX_CHARACTERS = 2000
PUNCTUATION = (".", ",")

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[.,]")
_SENTENCE_ENDS = str.maketrans("!?;", "...")
_INVISIBLE = ("Cf", "Mn")  # byte-order marks, soft hyphens, accents
_STOP = re.compile(r"\b(e?s+t+o+p+|stpo|sotp|halt|freeze|abort|(don t|dont|do not) move|(stand|stay|hold) still)\b")
_STOP_FILLERS = frozenset(
    "please pls now right here there robot emergency e immediately moving driving it that just no wait hey "
    "whoa oh ok okay at once the i said you can could will must everything quick quickly thanks".split()
)


def tokenize(text: str) -> list[str]:
    """Lower-case words, numbers, and the full stops and commas that stand between them."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_SENTENCE_ENDS)
    if not letters.isascii():
        letters = "".join(c for c in letters if unicodedata.category(c) not in _INVISIBLE)
    tokens: list[str] = []
    for token in _TOKEN.findall(letters):
        if token not in PUNCTUATION or (tokens and tokens[-1] not in PUNCTUATION):
            tokens.append(token)
    return tokens[:-1] if tokens and tokens[-1] in PUNCTUATION else tokens


def check_instruction(text: str) -> None:
    """Refuse a text that is empty or too long."""
    if len(text) > MAX_CHARACTERS:
        raise InstructionError(f"the instruction has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    if not tokenize(text):
        raise InstructionError("the instruction is empty")


def is_stop(text: str) -> bool:
    """Whether a text says to stop now ("Stop!"), rather than where to stop ("Stop at the door")."""
    words = " ".join(token for token in tokenize(text[:MAX_CHARACTERS]) if token not in PUNCTUATION)
    rest, stops = _STOP.subn("", words)
    return stops > 0 and _STOP_FILLERS.issuperset(rest.split())
