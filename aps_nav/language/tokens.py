"""From typed text to tokens."""

import re
import unicodedata

from aps_nav.errors import InstructionError

MAX_CHARACTERS = 2000
PUNCTUATION = (".", ",")

MINUS = re.compile(r"(?<![\w-])[-−](?=\.?\d)")  # a sign, as in "Level -1", and no hyphen
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[.,]")
_SENTENCE_ENDS = str.maketrans("!?;", "...")
INVISIBLE = ("Cf", "Mn")  # byte-order marks, soft hyphens, accents


def tokenize(text: str) -> list[str]:
    """Lower-case words, numbers, and the full stops and commas that stand between them."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_SENTENCE_ENDS)
    if not letters.isascii():
        letters = "".join(c for c in letters if unicodedata.category(c) not in INVISIBLE)
    tokens: list[str] = []
    for token in _TOKEN.findall(MINUS.sub(" minus ", letters)):
        if token not in PUNCTUATION or (tokens and tokens[-1] not in PUNCTUATION):
            tokens.append(token)
    return tokens[:-1] if tokens and tokens[-1] in PUNCTUATION else tokens


def check_instruction(text: str) -> None:
    """Refuse a text that is empty or too long."""
    if len(text) > MAX_CHARACTERS:
        raise InstructionError(f"the instruction has {len(text)} characters; the limit is {MAX_CHARACTERS}")
    if not tokenize(text):
        raise InstructionError("the instruction is empty")


def is_exclaimed(text: str) -> bool:
    """Whether a text has an exclamation mark, in any of its forms."""
    return "!" in unicodedata.normalize("NFKD", text)


def is_asked(text: str) -> bool:
    """Whether a text has a question mark, in any of its forms."""
    return "?" in unicodedata.normalize("NFKD", text)
