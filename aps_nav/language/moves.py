"""Numbers and units, read by rule from the spans that the model marks as a turn, a move, a wait or a count."""

import math
import re

from aps_nav.errors import InstructionError
from aps_nav.language.amounts import AMOUNT, amount_of, command_words
from aps_nav.language.numbers import METRES
from aps_nav.language.task import LEAST_METRES, MOST_METRES, MOST_SECONDS, Turn

_A_BIT_METRES, _A_BIT_DEGREES, _A_BIT_SECONDS = 0.5, 30.0, 5.0
_LEAST_BARE_DEGREES = 5.0  # a smaller number with no unit may count turns
_DEGREES = {"degrees": 1.0, "degree": 1.0, "deg": 1.0, "radians": math.degrees(1), "rad": math.degrees(1)}
_SECONDS = {
    unit: float(seconds)
    for units, seconds in (("s sec secs second seconds", 1), ("min mins minute minutes", 60), ("hour hours", 3600))
    for unit in units.split()
}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_SIDES = {
    "left": 1,
    "port": 1,
    "anticlockwise": 1,
    "counterclockwise": 1,
    "right": -1,
    "starboard": -1,
    "clockwise": -1,
}

_NO_SIDE = re.compile(r"\bright (?=a?round|back|ahead|away|now|on\b)|(?<=anti) |(?<=counter) ")
_COUNT = re.compile(rf"\b({'|'.join(_ORDINALS)}|next|last|\d+ (?:st|nd|rd|th))\b")
_COUNTED = re.compile(
    rf"{_COUNT.pattern} (?:(?:door|doorway|room|1|opening) )?(?:(?:on|to) (?:the|your) )?(left|right)"
    r"(?: [,.]| and| then| go| in| inside| stop| wait| there| please| hand| side)*$"
)
_A_BIT = re.compile(r"\b(bit|little|slight|slightly|touch|tad|smidge\w*|fraction|moment|while|tick|beat)\b")
_BACK = re.compile(r"\b(back|backwards?|reverse|retreat)\b")
_OTHER_WAY = re.compile(r"\b(diagonal\w*|north\w*|south\w*|east\w*|west\w*|sideways|clock|upwards?|downwards?)\b")
_NAMED_TURNS = [
    (re.compile(rf"\b({words})\b"), degrees)
    for words, degrees in (
        ("three quarters?|3 quarters?", 270.0), ("quarter", 90.0), ("half (left|right)", 45.0),
        ("half|halfway|twice|u|(other|opposite) (way|direction)|behind", 180.0), ("full|circle|pirouette|twirl", 360.0),
    )
]  # fmt: skip


def is_turn(text: str) -> bool:
    """Whether words such as "take a slight left" have a side and no distance."""
    words = command_words(text)
    return words[:1] in (["take"], ["make"], ["hang"]) and words[-1] in _SIDES and METRES.keys().isdisjoint(words)


def read_turn(text: str) -> Turn:
    """With no angle, a turn to a side is a right angle."""
    line = _line_of(text)
    sign, degrees = _sign(line), _quantity(line, _DEGREES | {"": 1.0}, "how far to turn", "45 degrees")
    named = next((degrees for words, degrees in _NAMED_TURNS if words.search(line)), None)
    if degrees is not None and 0 < degrees < _LEAST_BARE_DEGREES and _DEGREES.keys().isdisjoint(line.split()):
        degrees = None if named else math.nan
    if degrees is None:
        unsided = 180.0 if re.search(r"\b(a?round|about|back)\b", line) else 360.0 if "spin" in line else 90.0
        unsided = 360.0 if re.fullmatch("spin a?round", line) else unsided
        degrees = named or (_A_BIT_DEGREES if _A_BIT.search(line) else 90.0 if sign else unsided)
    if math.isnan(degrees) or "few" in line.split():
        raise InstructionError(f'{text!r} does not say how far to turn; give a unit, as in "45 degrees"')
    if not 0 < degrees <= 360:
        raise InstructionError(f"a turn must be of more than 0 and at most 360 degrees, not {degrees:g}")
    if not sign and degrees % 180:
        raise InstructionError(f"{text!r} does not say whether to turn left or right")
    return Turn(math.radians(degrees) * (sign or 1))


def read_move(text: str) -> tuple[float, float | None]:
    """The metres, and the radians to the left at which the move lies if the text says."""
    line = _line_of(text)
    metres = _quantity(line, METRES, "how far to go", "2 metres") or (_A_BIT_METRES if _A_BIT.search(line) else None)
    if metres is None and "0" not in line.split():
        raise InstructionError(f'{text!r} does not say how far to go; give a distance with a unit, as in "2 metres"')
    if not metres or not LEAST_METRES <= metres <= MOST_METRES:
        raise InstructionError(f"a distance must be {LEAST_METRES:g} to {MOST_METRES:g} m, not {metres or 0:g} m")
    if (sign := _sign(line)) and _BACK.search(line):
        raise InstructionError(f"{text!r} gives two directions for one move; give a move for each")
    is_ahead = re.search(r"\b(forwards?|ahead|straight)\b", line)
    return metres, sign * math.pi / 2 if sign else math.pi if _BACK.search(line) else 0.0 if is_ahead else None


def read_wait(text: str) -> float:
    """Seconds."""
    line = " ".join(command_words(text))
    seconds = _quantity(line, _SECONDS, "how long to wait", "30 seconds") or _A_BIT_SECONDS * bool(_A_BIT.search(line))
    if not 0 < seconds <= MOST_SECONDS:
        raise InstructionError(f'{text!r} is no wait of up to an hour; give one such as "30 seconds"')
    return seconds


def read_ordinal(text: str) -> int:
    """From 1, or -1 for the last."""
    match [word for word in command_words(text) if word not in ("very", "st", "nd", "rd", "th", "number")]:
        case ["next"]:
            return 1
        case ["last" | "final" | "end" | "latter"]:
            return -1
        case [word] if word in _ORDINALS or (word.isdecimal() and 0 < len(word.lstrip("0")) < 4):
            return int(word) if word.isdecimal() else _ORDINALS.index(word) + 1
    raise InstructionError(f'{text!r} is no count that the robot can follow; say "second", or "last"')


def read_count(text: str) -> tuple[int, str, tuple[float, ...]] | None:
    """For directions that end as "the second door on the left" does: the count, the side, and the turns before."""
    line = _NO_SIDE.sub("", " ".join(command_words(text)))
    if not (found := _COUNTED.search(line)) or _COUNT.search(line[: found.start()]):
        return None
    turns = [
        math.pi / 2 * _SIDES.get(word, 2)
        for word in re.findall(r"\b(left|right|(?<=turn )a?round)\b", line[: found.start()])
    ]
    return read_ordinal(found[1]), found[2], tuple(turns)


def _line_of(text: str) -> str:
    line = _NO_SIDE.sub("", " ".join(command_words(text)))
    if way := _OTHER_WAY.search(line):
        raise InstructionError(f"{way[0]!r} is no direction that the robot knows; say forward, back, left or right")
    return line


def _sign(line: str) -> int:
    signs = {_SIDES[word] for word in line.split() if word in _SIDES}
    if len(signs) > 1:
        raise InstructionError(f"{line!r} says both left and right")
    return sum(signs)


def _quantity(line: str, units: dict[str, float], what: str, example: str) -> float | None:
    """The one amount in a line. Where "" is among the units, a number needs none."""
    named = "|".join(filter(None, units))
    pattern = rf"\b(?:({AMOUNT}) (?:(?:more|small|big|little|full|whole|short) )?)?({named})\b( and a half)?"
    found = re.search(pattern, line) or ("" in units and re.search(rf"\b(?=\d|minus)({AMOUNT})()()", line))
    rest = line.replace(found[0], "", 1) if found else line
    if found and re.search(r"\d", rest):
        raise InstructionError(f"{line!r} has more than one number; say {what} with one, as in {example!r}")
    if odd := re.search(r"\d ?([a-z]*)", rest):
        cause = f"{odd[1]!r} is no unit that the robot knows" if odd[1] else f"{line!r} has no unit"
        raise InstructionError(f"{cause}; say {what} with a unit, as in {example!r}")
    if not found or (not found[1] and found[2].endswith(("s", "feet"))):
        return None
    return ((amount_of(found[1]) if found[1] else 1) + 0.5 * bool(found[3])) * units[found[2]]
