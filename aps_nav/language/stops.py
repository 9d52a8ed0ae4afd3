"""The stop rule. It needs no model and no grammar of commands, and it reads a text in linear time.

A word for "stop" is a cry unless the words round it make it part of directions. While the robot moves, any text
halts it unless the text is clearly an order, a question or praise. So a wording that nobody foresaw stops the robot.
"""

import re
import unicodedata

from aps_nav.language.lexicon import HEADINGS, KINDS, MOTIONS, PREPOSITIONS, SPACES
from aps_nav.language.numbers import METRES
from aps_nav.language.openers import OPENERS
from aps_nav.language.spelling import respell
from aps_nav.language.tokens import MAX_CHARACTERS, tokenize


def _any(*words: str) -> str:
    return rf"\b(?:{'|'.join(sorted(words))})\b"


_REACH = 160  # characters on each side of a word that can change what it means
_LONG = 50  # characters of directions, after which a bare "stop" may be their last step
_SIGNS = dict.fromkeys(map(ord, "🛑✋⛔🚫❌"), " stop! ")
_MARKS = re.compile(r"((?:[!?;,\n:…—–()]|\.(?!\d)|(?<= )-|-(?=[ -]))+)")

_STOP = re.compile(_any("e?s+t+o+p+|halt|freeze|abort|quit|(don t|dont|do not) move|(stand|stay|hold|keep) still"))
_PAUSE = re.compile(
    _any("wait|stay(?! (left|right) (?!t?here))|remain|pause|hold (on|up|it)|hang on", "cancel|never ?mind|whoa")
)

# What directions are made of.
_VERB = _any(*MOTIONS - {"stop", "wait", "stay", "stand", "look"}, "rotate|spin|bring|fetch")
_PLACE = _any(f"({'|'.join(sorted({*KINDS, *SPACES} - {'place', 'spot'}))}|wall|corner|end|exit|home)(e?s)?")
_WAY = _any(*HEADINGS - {"back"}, "(?<=go )back|(?<=come )back|a?round|through|past") + "(?! (now|t?here|away) )"
_LENGTH = _any(*METRES, "degrees")
_LINK = _any(*PREPOSITIONS - {"for", "of", "off"}, "when|once|after|before|upon|facing|beneath|underneath|above|below")
_OPENING = rf"(({OPENERS}|and|then|but|actually|instead) )*"
_DIRECTS = re.compile(  # a verb that commands, as in "now go" and not in "it is going to go"
    rf"(^|[.,!?] |{_any('and|then', OPENERS)} |\b(you|we) ((?!t |not )\w+ ){{0,3}}|"
    rf"({_LINK}(?<!to)|^\w+ing) .{{0,60}}){_VERB}"
)
_NO_PLACE = rf"(once|all|i|me|this(?! {_PLACE})|your|place|an?|the (spot|name)|sec\w*|min\w*|(?<=before )(you|it)) "
_WHERE = re.compile(  # "at the door", and not "at once"
    r" ((right|just|there|here|and wait|immediately|directly|slightly|exactly|about|almost) )*"
    r"((inside|outside|half ?way|midway) |(?!with |until |till |to (?!the |your ))"
    rf"({_LINK}|{_WAY}|close|short|\d+|one|two|three|a few) (?!{_NO_PLACE}|moment)\w)"
)
_SEQUEL = re.compile(r"\b((and|then) (, )?((just|finally|immediately|please|come to a( \w+)?) )*|don t |do not )$")
_NAMED = re.compile(rf"\b(to|at|by|past) (the |(the )?(?!{_PLACE}|{_WAY}|a )\w+ )$")  # "go to the bus stop"
_NTH = re.compile(r"\b(next|last|final|(your|the) (first|second|third)) $")
_FORETOLD = re.compile(_any("a|your|will|ll|should|can|could|you|we|(want|going|have|need|is|where) to") + " (just )?$")

# What a whole order, a question and praise look like, and the words that make any of them doubtful.
_ORDER = re.compile(
    rf"{_OPENING}((({_LINK}|\w+ing) .{{0,80}})?{_VERB}.{{0,80}}"
    rf"({_PLACE}|{_WAY}|{_LENGTH}|\b(to|into|towards?) ((the|my) \w|\w+ \d))|"
    rf"(stop|wait|stand) (?!before|for).{{0,80}}{_PLACE}|forwards? \d)"
)
_QUESTION = re.compile(
    rf"{_OPENING}((wh(at|ere|o|ich|en)|how)(?! about | the | on )|is|are|does|(do|did|have) you|hear me|tell me) "
)
_PRAISE = _any(
    "good|great|nice|perfect|excellent|awesome|amazing|brilliant|fantastic|wonderful|lovely|cool|bravo|cheers|thanks|"
    "thank you|hello|hi|(well|nicely) done|doing (well|fine)|keep (going|it up)|carry on|continue|go on|love (you|it)"
)
_PRAISE_WORDS = re.compile(
    f"{_PRAISE}|{_any('you|re|are|doing|that|this|it|s|is|was|i|a|so|very|really|such|what|much|lot|job|work|there')}|"
    f"{_any('robot|driving|looking|morning|boy|girl|buddy|little|yes|wow|ok|okay|and|please')}| "
)
_DOUBT = re.compile(
    "[^ -~]|"
    + _any(
        r"no|nope|not|t|dont|cant|never|oh|wrong|enough|too|careful|watch|mind|help|slow|still|brakes?|off|away|clear|"
        r"alone|easy|same|(take|leave|make) it|(get|keep) out|you (re|ll) (?!doing)\w+|"
        r"(it|that|there) (s|is) (an?|going|about)|(fall|hit|crash|danger|kill|shut|stopp|paus)\w*"
    )
)
_LOADED = re.compile(  # words that turn a question into a warning or a plea
    _any(r"stair\w*|steps?|edge|crazy|mad|blind|safe|wise|sure|see", r"i|(any|some)(one|body)|able|told|think")
)


def is_stop(text: str) -> bool:
    """Whether a text cries stop ("uh stop", "Left! Stop!"), rather than saying where to ("Stop at the door")."""
    return _cries(_STOP, text)


def is_pause(text: str) -> bool:
    """Whether a text cries "wait", "cancel" or the like, rather than saying where to wait."""
    return _cries(_PAUSE, text)


def halts_motion(text: str, running: str | None = None) -> bool:
    """Whether a text halts a moving robot. Any does, but an echo of the `running` one and what is clearly harmless."""
    if len(text) > MAX_CHARACTERS:
        return True
    line = _line_of(text)
    is_echo = running is not None and tokenize(text) == tokenize(running)
    return not (is_echo or _is_harmless(line)) or is_stop(text) or (not is_echo and is_pause(text))


def _line_of(text: str) -> str:
    """Lower-case words, with one of `.,!?` after each clause, and a space after each word and mark."""
    text = unicodedata.normalize("NFKD", text.translate(_SIGNS))
    is_shouted = text.rstrip(". \n").endswith(("STOP", "HALT")) and not text.isupper()
    parts = _MARKS.split(text + ("!" if is_shouted else "."))
    words: list[str] = []
    for clause, marks in zip(parts[::2], parts[1::2], strict=False):
        mark = next((mark for mark in "!?." if mark in marks), ",")
        if said := [token for token in tokenize(clause) if token != "."]:
            words += [*said, mark]
        elif words and mark == "!":
            words[-1] = mark
    return "".join(f"{word} " for word in words)


def _cries(words: re.Pattern[str], text: str) -> bool:
    """Whether any of the words is cried at either end of a text, as it was typed or once its slips are mended."""
    ends = {text[:MAX_CHARACTERS], text[-MAX_CHARACTERS:]}
    for line in (_line_of(read(end)) for read in (str, respell) for end in ends):
        directions = _DIRECTS.search(line)
        begun = directions.end() if directions else len(line)
        if any(_is_cry(found, follows_directions=begun < found.start()) for found in words.finditer(line)):
            return True
    return False


def _is_cry(found: re.Match[str], follows_directions: bool) -> bool:
    line, (start, end) = found.string, found.span()
    before, after = line[max(start - _REACH, 0) : start], line[end : end + _REACH]
    is_shouted = re.match(r"[^.?]*!", after) is not None
    if (
        _NTH.search(before) and re.match(r" (is|[.,]|the) (?!robot)\w", after) and "!" not in line
    ):  # "next stop, the lab"
        return bool(_DOUBT.search(line))
    if _SEQUEL.search(before) or _WHERE.match(after):  # "turn left and stop", "stop at the door"
        return is_shouted and (not follows_directions or bool(_DOUBT.search(before)))
    if follows_directions and (_NAMED.search(before) or re.match(r" (sign|of |\d)", after)):
        return False
    if not follows_directions or is_shouted or "!" in before or found[0] in after.split()[:2]:
        return True
    if re.match(r" (it|that|(right )?now|please) [.,?]", after):
        return True
    rest = re.split("[.,?] ", after)[0]
    goes_on = re.search(rf"^ in\w|{_PLACE}|{_VERB}|{_WAY}|{_LINK} the ", rest) and not _DOUBT.search(rest)
    if goes_on or rest.startswith(" and "):
        return False  # "go down two steps, stop and turn left"
    return not _is_last_step(before, is_long=start > _LONG)


def _is_last_step(before: str, is_long: bool) -> bool:
    """Whether a calm, bare "stop" goes on from a step of directions, as in "Walk to the sofa. Stop."."""
    before = re.sub(r"(?<=, )please $|\bdo $", "", before) if is_long else before
    clause = re.split("[.,?] ", before.removesuffix(". ").removesuffix(", "))[-1]
    if is_long:
        is_step = re.search(rf"{_PLACE}|{_WAY}|{_VERB}|{_LINK}|{_LENGTH}|^(?!for ).*\b(the|a|stop|wait) ", clause)
        return bool(_FORETOLD.search(before) or (is_step and not re.search(r"\b(no|oh|too|fall|crash) ", clause)))
    is_order = re.match(rf"{_OPENING}({_VERB}|{_LINK})", clause) and not _DOUBT.search(clause)
    names_a_goal = bool(re.search(rf"{_PLACE}|\d|\b(the|to|towards?) ", before))
    has_several_steps = len(re.findall(_VERB, before)) > 1
    if before.endswith(". "):
        return bool(is_order and (names_a_goal or has_several_steps))
    is_apart = re.match(_LINK, clause) or (before.endswith(", ") and has_several_steps)
    return bool(is_order and is_apart and names_a_goal)


def _is_harmless(line: str) -> bool:
    """Whether each clause is an order, a question or praise; or the whole is calm directions with several orders."""
    clauses = re.findall(r"([^.,!?]+)([.,!?]) ", line)
    steps = [step for words, _ in clauses for step in re.split(r"\b(?:and|then) (?=\w)", words) if step]
    orders = sum(bool(_ORDER.match(step)) for step in steps)
    if len(line) > _LONG and "!" not in line and orders > (1 if _ORDER.match(steps[0]) else 3):
        ends_in_stop = _STOP.match(clauses[-1][0]) and not _WHERE.search(clauses[-1][0])
        return not (ends_in_stop or _DOUBT.search(steps[0]) or _DOUBT.search(steps[-1]))
    is_only_address = all(_is_small_talk(words) and not re.search(_PRAISE, words) for words, _ in clauses)
    return not is_only_address and all(_is_harmless_clause(*clause) for clause in clauses)  # "hey, robot!" is a cry


def _is_small_talk(words: str) -> bool:
    return not _PRAISE_WORDS.sub("", words) or re.fullmatch(_OPENING, words) is not None


def _is_harmless_clause(words: str, mark: str) -> bool:
    if _is_small_talk(words):
        return True
    if _DOUBT.search(words):
        return False
    if _QUESTION.match(words):
        return mark != "!" and not _LOADED.search(words)
    return bool(_ORDER.match(words) and (mark != "!" or re.search(r"\b(to|into) ", words)))
