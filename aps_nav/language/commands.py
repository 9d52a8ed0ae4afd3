"""A small grammar of exact commands. It reads a whole text or nothing; all else is for the learned navigator."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from aps_nav.errors import InstructionError
from aps_nav.language.alarms import may_be_a_warning
from aps_nav.language.amounts import AMOUNT, amount_of, command_words
from aps_nav.language.lexicon import (
    DETERMINERS,
    HEADINGS,
    RELATIONS,
    SMALL_WORDS,
    SPACES,
    kind_of,
    singular,
)
from aps_nav.language.numbers import METRES
from aps_nav.language.openers import from_first_verb, without_courtesies
from aps_nav.language.stops import is_pause, is_stop
from aps_nav.language.tokens import PUNCTUATION, is_asked, is_exclaimed

MAX_ORDERS = 20
LEAST_METRES, MOST_METRES = 0.05, 100.0
MOST_DEGREES = 360.0

_A_BIT_METRES, _A_BIT_DEGREES = 0.5, 30.0
_HALF_DEGREES = 45.0  # "half left"
_LEAST_BARE_DEGREES = 5.0  # a smaller number with no unit may count turns
_LONGEST_CLAUSE, _LONGEST_PHRASE = 30, 4  # words
_SEPARATORS = ("and", "then", ",", ".")
_COUNTED = SPACES | {"flight", "floor", "level", "opening", "exit", "corner", "row"}
_NO_NOUNS = SMALL_WORDS | HEADINGS | RELATIONS | {*_SEPARATORS}


@dataclass(frozen=True)
class Turn:
    """Turn on the spot, to the left if positive."""

    radians: float


@dataclass(frozen=True)
class Advance:
    """Drive straight ahead."""

    metres: float


@dataclass(frozen=True)
class GoTo:
    """Go to a named place, a room or a thing."""

    phrase: str


@dataclass(frozen=True)
class HeadFor:
    """Go at most `metres` along the way to a place, a room or a thing."""

    phrase: str
    metres: float
    arrives: bool = False  # the text says that it is that far away
    side: float | None = None  # radians to the left at which the text says that it lies


@dataclass(frozen=True)
class ComeBack:
    """Go to where the robot last set off."""


Order = Turn | Advance | GoTo | HeadFor | ComeBack

_WAITING = re.compile("(?:stop|wait|stay)(?: there| here| still)?|")
_REWORDINGS = [
    (re.compile(r"\bgoto\b"), "go to"),
    (re.compile(r"\b(and|then) back(?=( again| here| please)*($| [,.]| and\b| then\b))"), r"\1 come back"),
    (re.compile(r" (slowly|carefully|quickly|gently)\b"), ""),
]

_GO = "(?:go|move|drive|walk|head|travel|proceed|roll|come|continue|keep going)"
_HEDGE = "(?:about|roughly|approximately|approx|around|exactly|precisely|just|only|another|a further)"
_ROUGHLY = f"(?:(?:for|by) )?(?:{_HEDGE} ){{0,2}}"
_MORE = "(?:further|farther|more)"
_A_BIT = "a bit|a little bit|a little|slightly"
_SIDE = "(?:to )?(?:the |your )?(?P<side>left|right|(?:counter ?|anti ?)?clockwise)"
_ONWARDS = f"(?P<ahead>(?:straight )?(?:forwards?|ahead)|straight(?: on)?)|on|{_MORE}(?: forwards?| ahead)?"
_WAY = f"(?:{_ONWARDS}|(?P<back>back(?:wards?)?)|{_SIDE})"
_LENGTH = (
    f"{_ROUGHLY}(?:(?P<amount>{AMOUNT})(?: more)?(?: (?P<unit>{'|'.join(METRES)})(?P<half> and a half)?)?|"
    f"(?P<bit>{_A_BIT}))(?: {_MORE}| only| or so)?"
)
_ANGLE = f"{_ROUGHLY}(?:(?P<amount>{AMOUNT})(?P<unit> degrees?| deg)?|(?P<bit>{_A_BIT}))"
_TURN = "(?:turn|rotate|pivot|spin|face|look)"
_ROUND = "(?:around|round|about)"


def _patterns(*forms: str) -> list[re.Pattern[str]]:
    return [re.compile(form) for form in forms]


_ABOUT_TURNS = re.compile(
    f"(?:turn|rotate|pivot)(?: yourself| back| right| all the way| completely)? {_ROUND}|turn back|about (?:face|turn)|"
    "(?:(?:make|do) a )?u turn|do a 180|(?:turn to )?face the (?:other|opposite) (?:way|direction)"
)
_FULL_TURNS = re.compile(f"spin(?: {_ROUND})?|do a 360|(?:turn|spin)(?: {_ROUND})? in a (?:full )?circle")
_TURNS = _patterns(
    f"{_TURN} {_SIDE}(?: {_ANGLE}| (?P<twice>twice))?",
    f"{_TURN}(?: {_ROUND})? {_ANGLE}(?: {_SIDE})?",
    f"{_SIDE} (?P<amount>{AMOUNT}) (?P<unit>degrees)",
    f"(?:make|do|take|hang) (?:a|another) "
    f"(?:(?P<amount>{AMOUNT}) (?:(?P<unit>degree) )?|(?P<bit>slight) |sharp |hard )?"
    f"{_SIDE}(?: turn| hand turn)?",
)
_ADVANCES = _patterns(
    f"(?:{_GO} |step |advance )?{_WAY} {_LENGTH}",
    f"(?:{_GO} |step |take )?{_LENGTH} {_WAY}",
    f"(?:{_GO}|advance|(?P<back>reverse|back up)) {_LENGTH}",
    f"(?P<unit>step) {_WAY}",
    f"(?P<back>reverse|back up|(?:{_GO} )?backwards?|move back)",
)
_TOWARDS = "(?:(?P<arrives>(?:up |over )?to)|towards?|(?:closer|nearer) to|in the direction of)"
_APPROACHES = _patterns(
    f"(?:{_GO} |step |advance )?{_WAY} {_LENGTH} {_TOWARDS} (?P<phrase>.+)",
    f"(?:{_GO} |step |take |advance |get )?{_LENGTH}(?: {_WAY})? {_TOWARDS} (?P<phrase>.+)",
    f"(?:(?:{_GO}|step|advance|get)(?: {_WAY})? {_TOWARDS}|approach) (?P<phrase>.+?) {_LENGTH}",
)
_ODD_UNITS = re.compile(f"(?:{_GO}|{_TURN}) {_WAY} {_ROUGHLY}(?=\\d)(?:{AMOUNT}) (?P<unit>[a-z]+)")
_RETURNS = re.compile(
    f"(?:(?:{_GO}|get) back|return)(?: here| to me)?|(?:(?:{_GO}|get)(?: back)?|return|back) to "
    "(?:where you (?:started|began|were|came)(?: from| before)?|(?:the|your) (?:start|beginning)|start|"
    "(?:the|your) (?:start|starting|previous|last|original) (?:point|position|place|spot))"
)
_DESTINATIONS = re.compile(
    f"(?:(?:{_GO}|navigate|get|return|run|make your way|(?:take|bring|lead|guide) (?:me|us))"
    "(?: back| over| straight| up| down| on)? to|(?:back )?to|(?:go (?:and )?)?(?:find|locate|look for|visit)|"
    f"approach|show me|{_GO} (?:near|next to|close to)|"
    f"(?P<entering>enter|{_GO} (?:into|in to|inside))) (?P<phrase>.+)|{_GO} (?P<home>home)"
)


def parse_commands(text: str, is_name: Callable[[str], bool] = lambda phrase: False) -> list[Order]:
    """The orders that make up a whole text, or none. One that cannot be obeyed raises `InstructionError`."""
    if is_stop(text) or is_pause(text):
        return []
    # A line's end or an "&" may part two commands, or lie within one.
    for reading in dict.fromkeys([text.replace("\n", " . ").replace("&", " and "), text]):
        line = " ".join(from_first_verb(command_words(reading)))
        for pattern, wording in _REWORDINGS:
            line = pattern.sub(wording, line)
        if orders := _parse(line.split(), is_name, is_exclaimed(text) or is_asked(text)):
            return orders
    return []


def goal_of(text: str) -> str:
    """All that follows the verb, in a text that is one order to go somewhere; else an empty string."""
    words = [word for word in from_first_verb(command_words(text)) if word not in PUNCTUATION]
    place = _DESTINATIONS.fullmatch(without_courtesies(words))
    return (place["phrase"] or "") if place and not (is_stop(text) or is_pause(text)) else ""


def _parse(words: list[str], is_name: Callable[[str], bool], is_cry: bool) -> list[Order]:
    ends = [index for index, word in enumerate([*words, "."]) if word in _SEPARATORS]
    # For each word at which a clause may begin, the fewest clauses that lead there: a name may hold an "and".
    readings: dict[int, list[str]] = {0: []}
    for start in (0, *(end + 1 for end in ends)):
        for end in ends if start in readings else ():
            if start <= end <= start + _LONGEST_CLAUSE:
                clause = without_courtesies(words[start:end])
                if _WAITING.fullmatch(clause):
                    readings.setdefault(end + 1, readings[start])
                elif _is_whole(clause) and _is_clause(clause, is_name):
                    readings.setdefault(end + 1, [*readings[start], clause])
    clauses = readings.get(len(words) + 1, [])
    if len(clauses) > 1 and not all(_is_clause(clause, is_name, alone=False) for clause in clauses):
        return []
    orders = [order for clause in clauses for order in _orders_of(clause, is_name)]
    if len(orders) == 1 and isinstance(goal := orders[0], GoTo) and not _DESTINATIONS.fullmatch(clauses[0]):
        return [] if is_cry or may_be_a_warning(goal.phrase) else orders
    if len(orders) > MAX_ORDERS:
        raise InstructionError(f"the instruction has {len(orders)} moves; the limit is {MAX_ORDERS}")
    return orders


def _is_whole(clause: str) -> bool:
    words = clause.split()
    return words[0] not in _SEPARATORS and words[-1] not in _SEPARATORS


def _is_clause(clause: str, is_name: Callable[[str], bool], alone: bool = True) -> bool:
    try:
        return bool(_orders_of(clause, is_name, alone))
    except InstructionError:  # it matters only if the rest of the text is commands too
        return True


def _orders_of(clause: str, is_name: Callable[[str], bool], alone: bool = True) -> list[Order]:
    """Among other clauses, "enter the kitchen" and a bare "kitchen" are parts of directions, and no orders."""
    place = _DESTINATIONS.fullmatch(clause)
    phrase = (place["phrase"] or place["home"]) if place else clause
    if place and is_name(phrase):
        return [GoTo(phrase.removeprefix("the "))]
    if _ABOUT_TURNS.fullmatch(clause):
        return [Turn(math.pi)]
    if _FULL_TURNS.fullmatch(clause):
        return [Turn(math.tau)]
    if _RETURNS.fullmatch(clause):
        return [ComeBack()]
    for patterns, read in ((_TURNS, _turn), (_ADVANCES, _advance)):
        if match := next(filter(None, (pattern.fullmatch(clause) for pattern in patterns)), None):
            return read(match.groupdict())
    if (odd := _ODD_UNITS.fullmatch(clause)) and not _can_be_counted(odd["unit"]):
        raise InstructionError(f"{odd['unit']!r} is no unit that the robot knows; use metres, feet, steps or degrees")
    for match in filter(None, (pattern.fullmatch(clause) for pattern in _APPROACHES)):
        if orders := _head_for(match.groupdict(), _goal(match["phrase"], is_name, may_be_new=True)):
            return orders
    if not alone and (not place or place["entering"]):
        return []
    goal = _goal(phrase, is_name, may_be_new=bool(place))
    return [GoTo(goal)] if goal else []


def _goal(phrase: str, is_name: Callable[[str], bool], may_be_new: bool) -> str:
    """A phrase without its "the", if it names one place or thing; else an empty string."""
    words = phrase.split()
    while len(words) > 1 and words[0] in DETERMINERS:
        del words[0]
    is_simple = len(words) <= _LONGEST_PHRASE and _NO_NOUNS.isdisjoint(words)
    is_known = is_name(" ".join(words)) or kind_of(words)
    return " ".join(words) if is_known or (may_be_new and is_simple) else ""


def _can_be_counted(word: str) -> bool:
    """Whether a number of them is directions, as "two doors" is, rather than a slip such as "2 metrs"."""
    return bool(kind_of([word])) or word in _NO_NOUNS or singular(word) in _COUNTED


def _turn(parts: dict[str, str | None]) -> list[Order]:
    degrees = amount_of(parts["amount"]) if parts["amount"] else _A_BIT_DEGREES if parts.get("bit") else 90.0
    if parts["amount"] and not parts["unit"] and 0 < degrees < _LEAST_BARE_DEGREES:
        if degrees != 0.5 or not parts["side"]:
            raise InstructionError('say how far to turn, with a unit, as in "45 degrees"')
        degrees = _HALF_DEGREES
    degrees *= 2 if parts.get("twice") else 1
    if not 0 < degrees <= MOST_DEGREES:
        raise InstructionError(f"a turn must be of more than 0 and at most {MOST_DEGREES:g} degrees, not {degrees:g}")
    if not parts["side"] and degrees % 180:
        raise InstructionError("say whether to turn left or right")
    return [Turn(math.radians(degrees) * _sign(parts["side"]))]


def _advance(parts: dict[str, str | None]) -> list[Order]:
    """The laser may see only ahead, so the robot turns to face the way that it goes."""
    metres, turn = _metres(parts), _side(parts)
    return [Turn(turn), Advance(metres)] if turn else [Advance(metres)]


def _head_for(parts: dict[str, str | None], goal: str) -> list[Order]:
    """There is no distance in "take a left to the door", nor in "go slightly left towards it"."""
    is_a_bit = parts["bit"] and not parts["side"] and not parts["arrives"]
    if not goal or not (parts["unit"] or is_a_bit):
        return []
    side = _side(parts) or (0.0 if parts["ahead"] else None)
    return [HeadFor(goal, _metres(parts), bool(parts["arrives"]), side)]


def _metres(parts: dict[str, str | None]) -> float:
    amount, unit = parts.get("amount"), parts.get("unit")
    if not unit and not parts.get("bit"):
        raise InstructionError('say how far to go, with a unit, as in "2 metres"')
    count = (amount_of(amount) if amount else 1) + (0.5 if parts.get("half") else 0)
    metres = count * METRES[unit] if unit else _A_BIT_METRES
    if not LEAST_METRES <= metres <= MOST_METRES:
        raise InstructionError(f"a distance must be {LEAST_METRES:g} to {MOST_METRES:g} m, not {metres:g} m")
    return metres


def _side(parts: dict[str, str | None]) -> float:
    return math.pi if parts.get("back") else _sign(parts["side"]) * math.pi / 2 if parts.get("side") else 0


def _sign(side: str | None) -> int:
    return -1 if side in ("right", "clockwise") else 1
