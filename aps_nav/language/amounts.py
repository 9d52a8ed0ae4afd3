"""The amounts in a command: "2", "1.5", "3/4", "two and a half", "half a"."""

import math
import re

from aps_nav.language.numbers import with_digits
from aps_nav.language.tokens import MINUS, tokenize

_IN_WORDS = {
    "half a": 0.5, "half an": 0.5, "half of a": 0.5, "a half": 0.5, "half": 0.5, "a quarter of a": 0.25,
    "a couple of": 2.0, "a couple": 2.0, "a few": 3.0, "an": 1.0, "a": 1.0,
}  # fmt: skip
AMOUNT = rf"(?:minus )?(?:(?:\d+ )?point(?: \d+)+|(?:\d+ )?\d+ over \d+|\d+(?: and a half)?)|{'|'.join(_IN_WORDS)}"

# The marks in a number, which `tokenize` would drop or take for the end of a clause.
_MARKS = [
    (re.compile(mark), word)
    for mark, word in (
        (MINUS.pattern, " minus "),
        (r"(?<=[1-9]),(?=\d{3}(?!\d))|(?<=\d0),(?=\d{3}(?!\d))", ""),
        (r"(?<=\d)[.,](?=\d)|(?<![\w.])\.(?=\d)", " point "),
        (r"(?=[¼½¾])", " "),
        (r"(?<=\d)/(?=\d)", " over "),
        ("¼", "1 over 4"),
        ("½", "1 over 2"),
        ("¾", "3 over 4"),
        ("[°º]", " degrees "),
    )
]


def command_words(text: str) -> list[str]:
    """A text's tokens, with its numbers in digits and their marks in words."""
    for mark, word in _MARKS:
        text = mark.sub(word, text)
    return [word.text for word in with_digits(tokenize(text))]


def amount_of(words: str) -> float:
    """The value of what `AMOUNT` matched."""
    if words in _IN_WORDS:
        return _IN_WORDS[words]
    if words.startswith("minus "):
        return -amount_of(words.removeprefix("minus "))
    if " over " in words:
        *whole, above, _, below = words.split()
        return sum(map(float, whole)) + float(above) / (float(below) or math.nan)
    whole_part, _, decimals = words.removesuffix(" and a half").replace(" ", "").partition("point")
    return float(f"0{whole_part}.{decimals}") + (0.5 if words.endswith("half") else 0)
