"""The words that say how to go past a thing: on which side, which way round, and how many times.

They are geometry, which must be exact, so a grammar reads them. A phrase is a verb, a path, a part of the thing, the
thing, and what follows it. Any but the thing may be missing, and what the others add up to is the way.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from aps_nav.language import lexicon
from aps_nav.language.task import WALL, Hand, Way

_GOING = (
    "go|walk|drive|head|move|come|travel|roll|run|proceed|continue|carry on|get|navigate|steer|swing|veer|bear|curve|"
    "cut|slip|nip|duck|sneak|squeeze|weave|edge|cross|(?:make|work|thread|find) your way|"
    "take|use|follow|do|make|complete"
)
_HOLDING = "keep|stay|stick|hold|have|leave|put"  # these say how a trip goes, and make none
_PASSING = "pass|skirt|hug|round|bypass"
_CIRCLING = "circle|encircle|orbit|circumnavigate|lap|loop"
_COUNTS = {"once": 1, "one": 1, "twice": 2, "two": 2, "couple": 2, "thrice": 3, "three": 3, "four": 4, "five": 5}
_COUNT = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|a couple of|a few|several|many)"
_MANY = 99  # laps, for a count that is vague or large
_TIMES = rf"(?:once|twice|thrice|{_COUNT} times?)"
_SPIN = r"(?:in an? )?(?:anti|counter)?[- ]?clock-?wise(?: direction)?"
_WHOLLY = r"(?:all the way|the whole way|completely|fully|full circle)"
_LAP = (
    rf"(?:(?:in )?(?:an?|the|{_COUNT}) (?:(?:full|complete|whole|entire|quick|slow|big|wide|{_SPIN}) )*"
    r"(?:laps?|loops?|circles?|circuits?|rings?|orbits?|perimeter|tour|360))"
)
_LONG = r"(?:the|a) (?:long(?:er|est)?|scenic|indirect|roundabout) (?:way|route|path)"
_HANDED = r"(?:left|right)(?:[- ]hand)?"
_FAR = "far|farther|further|farthest|furthest|other|opposite|back|rear"
_FACE = "(?:side|edge|end|flank)"
_ROUND = r"a?round"

_ENDS_A_NAME = (
    lexicon.SMALL_WORDS - {"the", "a", "an", "my", "our", "your", "that", "this", "can", "nearest", "closest"}
    | lexicon.HEADINGS - {"back"}
    | frozenset(
        """while whilst before after as once twice thrice again via instead now first toward using going keeping passing
        staying heading making taking walking driving continue head walk proceed enter counter-clockwise anti-clockwise
        counterclockwise anticlockwise completely fully all stays remains thanks farthest furthest slowly
        because since than rather still carefully quickly""".split()
    )
)
_WORD = (
    rf"(?!(?:{'|'.join(sorted(_ENDS_A_NAME))})\b(?!-)|{_TIMES}|(?<!the ){_SPIN}|the\b|your\b)"
    rf"\w[\w-]*(?:'s(?! (?:{_FAR}|{_HANDED})))?"
)
_NOUN = rf"(?:(?:the|an?|my|our|your|that|this|those|these) )?{_WORD}(?: {_WORD}){{0,4}}"
_LOCATED = rf" (?:in|near|next to|beside|by(?! the \S+ (?:hand )?{_FACE})) (?=the ){_NOUN}"
_THING = rf"(?:it|them|{_NOUN}(?:{_LOCATED})?)\b"


def _forms(verbs: str) -> str:
    """Each verb, and its participle."""
    stems = (verb.partition(" ") for verb in re.findall(r"(?:\(.*?\)|[^|])+", verbs))
    return "|".join(rf"(?:{head}|{head.removesuffix('e')}\w?ing){space}{rest}" for head, space, rest in stems)


_VERB = rf"mak(?:e|ing) sure(?: that)?|so that|so|with|{_forms(f'{_GOING}|{_HOLDING}|{_PASSING}|{_CIRCLING}')}"
_PATH = (
    rf"{_ROUND}|past|by|via|along|down|up|on|to|towards?|through|over|in|straight|forward|slowly|carefully|"
    rf"the (?:gap|space|aisle)|{_SPIN}|{_TIMES}|{_WHOLLY}|{_LAP}(?: of|(?= (?:{_ROUND}|{_SPIN})))|{_LONG}|"
    rf"(?:the )?{_HANDED}(?:wards?| way| side)?(?= {_ROUND}\b)"
)
_PART = rf"behind|in front of|between|(?:the )?(?:{_HANDED}|back|rear|front) of|(?:the )?(?:\w+[- ]){{1,2}}?{_FACE} of"
_AFTER = (
    rf"'s (?:{_FAR}|{_HANDED})(?: {_FACE})?|,? (?:{_SPIN}|{_TIMES}|{_WHOLLY}|{_LONG})(?: {_ROUND})?|"
    rf"(?: that is| which is)? (?:{_FAR}|away) from (?:you|here)|"
    rf"(?: (?:is|stays?|remains?|should|must|be|always|off|over))* (?:on|to|by|at|from|via) (?:your|the|its) "
    rf"(?:{_HANDED}(?: {_FACE})?|(?:{_FAR}) {_FACE})(?! of)"
)
_PHRASE = re.compile(
    rf"\b(?:(?:by|while|whilst) (?=\w+ing\b))?(?:(?P<verb>{_VERB}) )?(?P<path>(?:(?:{_PATH}) )*)(?:(?P<part>{_PART}) )?"
    rf"(?P<thing>{_THING})(?(part)(?: and (?P<other>(?!(?:{_GOING}|{_PASSING}|exit)\b){_THING}))?)"
    rf"(?P<after>(?:(?:{_AFTER})\b)*)"
)
_UNREAD = re.compile(
    rf"\b(?:{_SPIN}|{_LAP}|{_LONG}|{_TIMES}|(?:\w+ )?(?:side|flank) of|"
    r"detour|zig-?zag\w*|slalom\w*|spiral\w*|figure.(?:of.)?eight)\b",
    re.IGNORECASE,
)
_LONG_WAY = re.compile(
    rf"\b(?:(?:(?P<verb>{_forms(_GOING)})|by|via) )?(?:{_ROUND} )?(?!a long){_LONG}(?: {_ROUND})?\b"
    r"(?! from| off| away)|"
    r"\bnot (?:by )?the (?:short(?:er|est)?|direct|quick(?:est)?) (?:way|route|path)\b"
)
_PARTICIPLE = re.compile(r"\w+(?<!sw)ing\b")
_DENIED = re.compile(r"(\b(not|never|dont|avoid\w*|without|instead of|rather than)|n't)( \w+){0,2} $")
_BEGINS_CLAUSE = re.compile(r"(^|[,.;:!?] |\b(and|then|but|please|now|just|you|to|first|also|before|after) )$")
_SHAPELESS = lexicon.SPACES | frozenset(
    """wall walls corner corners bend hall hallway corridor house building floor way door doors doorway back front
    side""".split()
)


@dataclass(frozen=True)
class Manner:
    """Characters `start:end` of a text, and the way that they say. The long way to a goal has no `things`."""

    start: int
    end: int
    way: Way
    things: tuple[str, ...] = ()
    hand: Hand = ""
    laps: int = 0
    verb: str = ""
    is_adjunct: bool = True  # it says how another trip goes, and is no trip itself
    is_loose: bool = False  # amid directions it may only tell where the robot is: "with the stairs on your left"

    @property
    def is_command(self) -> bool:
        """Whether it begins with a verb that tells the robot to go."""
        return bool(self.verb) and not _PARTICIPLE.match(self.verb) and self.verb not in ("with", "so", "so that")


def manners_in(text: str, names: Sequence[tuple[int, int]] = ()) -> list[Manner]:
    """In order. One that is denied is not read, nor are the words of the site's `names`."""
    letters = [letter.lower()[0] for letter in text]
    for start, end in names:
        if len(words := text[start:end].lower().split()) > 1 and not _ENDS_A_NAME.isdisjoint(words[1:]):
            letters[start:end] = "x" * (end - start)
    line = "".join(letters)
    found = list(_about_things(text, line))
    for long in _LONG_WAY.finditer(line):
        if not any(one.start < long.end() and long.start() < one.end for one in found):
            found.append(Manner(*long.span(), "long", verb=long["verb"] or ""))
    return sorted((one for one in found if not _DENIED.search(line[: one.start])), key=lambda one: one.start)


def unread_in(text: str) -> list[str]:
    """The words that tell of a way, in a text from which the manners have been taken."""
    return _UNREAD.findall(text)


def _about_things(text: str, line: str) -> Iterator[Manner]:
    at = 0
    while found := _PHRASE.search(line, at):
        manner = _manner_of(found, text)
        if manner and not any(_head_of(thing) in _SHAPELESS for thing in manner.things[:1]):
            yield manner
            at = manner.end
        else:
            at = found.start() + 1


def _manner_of(found: re.Match[str], text: str) -> Manner | None:
    """None if the words only say where a thing is, as in "the door to the left of the sofa"."""
    verb, path, part, after = (found[name] or "" for name in ("verb", "path", "part", "after"))
    before = found.string[: found.start()]

    def has(words: str, within: str) -> bool:
        return bool(re.search(rf"\b({words})\b", within))

    is_round = has(_ROUND, f"{verb} {path} {after}") or has(_forms(_CIRCLING), verb)
    is_holding, is_participle = has(f"{_forms(_HOLDING)}|with|so|sure", verb), bool(_PARTICIPLE.match(verb))
    is_path = has(f"{_ROUND}|past|via|along|through", path) or (has("by", path) and has(_FACE, part))
    is_first = bool(_BEGINS_CLAUSE.search(before))
    is_called_for = bool(verb) and (is_participle or has("with|so", verb) or is_first)
    if not verb and has("should|must", after) and re.match(" (as|while|when) you ", found.string[found.end() :]):
        is_called_for = is_holding = True
    if not (is_called_for or (is_path and not verb)):
        return None
    if not verb and re.search(r"\b(stop\w*|wait\w*|stand\w*|turn\w*|is|are|be) $", before):
        return None
    if not part and re.search(r"\b(to|towards?|in|through) $", path):
        return None  # "go round to the kitchen" names a goal
    if (verb == "follow" and not part) or (verb == "round" and not (path or part or found["thing"].startswith("the "))):
        return None  # a wall is followed round, and a table may be round
    things, end = [text[slice(*found.span("thing"))]], found.end()
    if found["other"] and part != "between":
        after, end = "", found.end("thing")
    if things[0].lower() in ("it", "them"):
        things = [text[slice(*one.span())] for one in re.finditer(rf"\b(?=the ){_NOUN}", before)][-1:]
    words, hand = f"{path} {after}", _hand_of(path, part, after, is_round, is_holding)
    laps = _laps_of(verb, path, part, after)
    manner = Manner(
        found.start(), end, "side", tuple(things), hand, laps, verb, not verb or is_holding or is_participle
    )
    if not things or (has("with|so|sure", verb) and not has("your", after)):
        return None
    if has("with", verb) and not re.search(rf"\b({_forms(_GOING)})\b|please", found.string):
        return None
    if verb == "with" and re.search(r"\b((\w*room|office|one|door|doorway) |(stop|wait|stand)\b[^.,]*)$", before):
        return None  # it tells which, or where
    if part == "between":
        other = text[slice(*found.span("other"))] if found["other"] else things[0] * things[0].endswith("s")
        pair = sorted((things[0], other), key=lambda thing: thing.lower().endswith(WALL))
        return replace(manner, way="between", things=tuple(pair), hand="") if other else None
    if has(_FACE, part) and not is_round and _is_room(things[0]):
        return None  # its sides are within it
    if laps:  # "all the way round the bed to the window" ends before the circle does
        is_cut_short = has(_WHOLLY, words) and not has(_TIMES, words) and found.string.startswith(" to ", end)
        return replace(manner, way="far", laps=0) if is_cut_short else replace(manner, way="circle")
    if re.search(_LONG, words):  # "the long way round the table", and not "the long way to the kitchen"
        return replace(manner, way="far") if has(f"{_ROUND}|past", f"{verb} {path}") else None
    if has(f"{_FAR}|behind", f"{part} {after}"):
        return replace(manner, way="far", is_loose=has("to|towards?|behind", f"{path} {part}"))
    if has("near|nearer|nearest|front|this", part):
        return replace(manner, way="near", is_loose=True) if not has("to|towards?", path) else None
    if hand:
        return replace(manner, way="round" if is_round else "side", is_loose=verb == "with" and is_first)
    if towards := re.fullmatch(rf"(?:the )?(.+?)[- ]{_FACE} of", part):  # "the window side of the table"
        is_thing = towards[1] not in ("the", "one", "either", "each") and has("side", part)
        return replace(manner, way="between", things=(things[0], towards[1])) if is_thing else None
    is_bare = is_round and is_called_for and not is_participle
    return replace(manner, way="round", is_loose=True) if is_bare else None


def _head_of(thing: str) -> str:
    return re.split(" (?:in|near|next to|beside|by) ", thing.lower())[0].split()[-1]


def _is_room(thing: str) -> bool:
    words = thing.lower().split()
    return any(lexicon.kind_of(words[-count:]) in lexicon.ROOMS for count in (1, 2))


def _hand_of(path: str, part: str, after: str, is_round: bool, is_holding: bool) -> Hand:
    """The robot's, on which the thing goes by. To go left of a thing, or clockwise, is to have it on the right."""
    if spin := re.search(_SPIN, f"{path} {after}"):
        return "left" if re.search("anti|counter", spin[0]) else "right"
    if side := re.search(r"\b(left|right)", f"{part} {path}"):
        return "right" if side[1] == "left" else "left"
    if side := re.search(r"(\w+) (left|right)", after):
        is_the_robots = is_holding or (side[1] == "your" and not is_round)
        if not (is_the_robots or is_round or side[1] in ("its", "s")):
            return ""  # "pass the sofa on the left" is said of both sides
        if is_holding or is_round or side[1] != "your":
            return "left" if (side[2] == "left") == is_the_robots else "right"
    return ""


def _laps_of(verb: str, path: str, part: str, after: str) -> int:
    """Whole turns about the thing. To "circle round" it may be only to pass it, unless more is said."""
    words = f"{path} {after}"
    is_round = re.search(rf"\b{_ROUND}\b", f"{verb} {words}")
    is_circled = re.fullmatch(_forms(_CIRCLING), verb)
    counted = re.search(rf"\b{_TIMES}\b", words) if is_round or is_circled or re.search(_LAP, path) else None
    if counted := counted or re.search(rf"\b{_LAP}", path):
        count = re.search(rf"\b({_COUNT}|once|twice|thrice)\b(?<!360)", counted[0])
        word = count[1].removeprefix("a ").removesuffix(" of") if count else "one"
        return min(int(word[:3]), _MANY) if word.isdecimal() else _COUNTS.get(word, _MANY)
    is_whole = (is_round and re.search(_WHOLLY, words)) or (
        is_circled and not is_round and not path.startswith(("past", "by"))
    )
    return int(bool(is_whole) and not part)
