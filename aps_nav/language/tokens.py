"""From typed text to tokens."""

import re
import unicodedata
from itertools import groupby

from aps_nav.errors import InstructionError
from aps_nav.language.lexicon import HEADINGS, MOTIONS, PREPOSITIONS
from aps_nav.language.openers import OPENERS, from_first_verb

MAX_CHARACTERS = 2000
PUNCTUATION = (".", ",")

MINUS = re.compile(r"(?<![\w-])[-−](?=\.?\d)")  # a sign, as in "Level -1", and no hyphen
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[.,]")
_SENTENCE_ENDS = str.maketrans("!?;", "...")
INVISIBLE = ("Cf", "Mn")  # byte-order marks, soft hyphens, accents
_PAUSE_MARKS = re.compile(r"[\n:…—–()]|\s-|-\s|--")
_LONGEST_CRY = 12  # words
_JOINTS = (*PUNCTUATION, "and", "then", "but")
_WAYS = MOTIONS | HEADINGS | {"to", "towards", "toward", "into", "through", "past", "down", "up", "when", "once"}
_REMARK = re.compile(r"(no )?(do not|don t|dont|not|never|wrong|that|there|you re|you are going)\b")
_FILLER = (
    f"(?:{OPENERS}|right|here|there|emergency|e|it|that|no|wait|whoa|oh|at once|the|i said|i said to|you|can|must|"
    "need to|have to|everything|quick|actually|sorry|where you are|before you (?:hit|crash|fall|bump))"
)
_WHERE = (
    rf"(?:{'|'.join(sorted((PREPOSITIONS | HEADINGS) - {'for', 'right'}))}|when|once|after|before|where|as|upon|about|"
    r"beneath|underneath|above|below|close|short|half|halfway|midway|almost)\b"
)
_HOW_FAR = r"(?:\d+|an?|one|two|three|four|five) (?!sec|moment|min)"
_NOW = rf"\b(?!(?: {_FILLER})* (?!{_FILLER}\b)(?:{_WHERE}|{_HOW_FAR}))"
_STOP = re.compile(
    rf"(?:{_FILLER} )*(?:(?:e?s+t+o+p+|stpo|sotp|halt|freeze|abort|(?:don t|dont|do not) move|"
    rf"(?:stand|stay|hold) still){_NOW}|(?:stop|quit) (?!during)\w+ing\b)"
)
_PAUSE = re.compile(
    rf"(?:{_FILLER} )*(?:(?:wait|stay|remain|pause|hold on|hold up|hang on|hold it){_NOW}|no$|"
    rf"(?!(?:{'|'.join(sorted(MOTIONS | HEADINGS))})\b)[a-z]+ ahead$|"
    r"(?:cancel|never ?mind|forget (?:it|that)|whoa|(?:be )?careful$|danger$|watch out|look out(?= for|$)|"
    r"(?:watch|mind) (?:the|that|those|your|for)|beware|caution|(?:be )?careful (?:of|with|on|near)|"
    r"(?:stay|wait|remain) (?:in|inside|on) (?:this|the same|your))\b)"
)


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


def is_stop(text: str) -> bool:
    """Whether a text says to stop now ("Stop! Wrong room"), rather than where to stop ("Stop at the door")."""
    return _begins_with(_STOP, text)


def is_pause(text: str) -> bool:
    """Whether a text holds the robot back without saying "stop", as "wait", "cancel" and "look out" do."""
    return _begins_with(_PAUSE, text)


def is_exclaimed(text: str) -> bool:
    """Whether a text has an exclamation mark, in any of its forms."""
    return "!" in unicodedata.normalize("NFKD", text)


def is_asked(text: str) -> bool:
    """Whether a text has a question mark, in any of its forms."""
    return "?" in unicodedata.normalize("NFKD", text)


def _begins_with(cry: re.Pattern[str], text: str) -> bool:
    """Whether a clause matches before any has given a way to go."""
    tokens = from_first_verb(tokenize(_PAUSE_MARKS.sub(",", text[:MAX_CHARACTERS])))
    for is_joint, group in groupby(tokens, _JOINTS.__contains__):
        words = list(group)
        clause = " ".join(words[:_LONGEST_CRY])
        if cry.match(clause):
            return True
        if is_joint and "then" in words:
            break
        if not (_WAYS.isdisjoint(words) or _REMARK.match(clause) or _PAUSE.match(clause)):
            break
    return False
