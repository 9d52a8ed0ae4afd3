"""Numbers that are written in words, and units of length."""

from collections.abc import Sequence
from typing import NamedTuple

_UNITS = {
    "m metre metres meter meters": 1.0,
    "cm centimetre centimetres centimeter centimeters": 0.01,
    "mm millimetre millimetres millimeter millimeters": 0.001,
    "km kilometre kilometres kilometer kilometers": 1000.0,
    "ft foot feet": 0.3048,
    "inch inches": 0.0254,
    "yd yard yards": 0.9144,
    "mile miles": 1609.344,
    "step steps pace paces": 0.7,
}
METRES = {unit: metres for units, metres in _UNITS.items() for unit in units.split()}

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen".split()
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_SCALES = (("thousand", 1000), ("hundred", 100))


class Word(NamedTuple):
    """A word or a number, and the indices of the first and last tokens that it stands for."""

    text: str
    first: int
    last: int


def with_digits(tokens: Sequence[str]) -> list[Word]:
    """The tokens, with each number in digits: "twenty one" is 21, and "one eighty" is 180."""
    padded, words, first = [*tokens, "", "", ""], [], 0
    while first < len(tokens):
        value, end = _spoken(padded, first) or _scaled(padded, first, _SCALES)
        words.append(Word(str(value), first, end - 1) if end > first else Word(tokens[first], first, first))
        first = words[-1].last + 1
    return words


def _spoken(tokens: list[str], at: int) -> tuple[int, int] | None:
    """Three digits, as people say a room's number or an angle: "one oh five", "three sixty"."""
    if not _is_digit(tokens[at]):
        return None
    hundreds = 100 * _VALUES[tokens[at]]
    if tokens[at + 1] == "oh" and _is_digit(tokens[at + 2]):
        return hundreds + _VALUES[tokens[at + 2]], at + 3
    rest, end = _scaled(tokens, at + 1, ())
    return (hundreds + rest, end) if rest >= 10 else None


def _scaled(tokens: list[str], at: int, scales: Sequence[tuple[str, int]]) -> tuple[int, int]:
    """The number that begins at an index, and the index after it. That is the same index if none does."""
    if not scales:
        value = _VALUES.get(tokens[at], 0)
        if value >= 20 and _is_digit(tokens[at + 1]):
            return value + _VALUES[tokens[at + 1]], at + 2
        return value, at + (tokens[at] in _VALUES)
    (name, scale), smaller = scales[0], scales[1:]
    value, end = (1, at + 1) if tokens[at : at + 2] == ["a", name] else _scaled(tokens, at, smaller)
    if end == at or tokens[end] != name:
        return value, end
    rest_at = end + 1 + (tokens[end + 1] == "and")
    rest, rest_end = _scaled(tokens, rest_at, smaller)
    return value * scale + rest, rest_end if rest_end > rest_at else end + 1


def _is_digit(token: str) -> bool:
    return 0 < _VALUES.get(token, 0) < 10
