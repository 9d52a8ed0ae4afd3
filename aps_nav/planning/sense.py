"""Telling directions from other text. A navigator cannot: it finds a route for anything."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import dropwhile, groupby, pairwise, takewhile

from aps_nav.directions.lessons import wording
from aps_nav.errors import InstructionError, NoRouteError
from aps_nav.language.alarms import is_warning
from aps_nav.language.chores import handles_a_thing, is_chore
from aps_nav.language.lexicon import (
    DETERMINERS,
    HEADINGS,
    MOTIONS,
    PREPOSITIONS,
    QUALITIES,
    RELATIONS,
    ROOMS,
    SMALL_WORDS,
    SPACES,
    THINGS,
    VAGUE,
    kind_of,
    singular,
)
from aps_nav.language.numbers import METRES, with_digits
from aps_nav.language.openers import from_first_verb, without_openers
from aps_nav.language.stops import is_pause
from aps_nav.language.tokens import PUNCTUATION, is_asked, is_exclaimed, tokenize
from aps_nav.language.warnings import is_only_warnings
from aps_nav.mapping.naming import suggestion
from aps_nav.mapping.site import Site
from aps_nav.mapping.tags import words_of
from aps_nav.scene.mentions import mentions
from aps_nav.scene.word_evidence import has_seen

_IDIOMS = (("turn", "on"), ("turn", "off"), ("make", "me"), ("make", "sure"), ("look", "at"))
_SCENE_SETTERS = PREPOSITIONS | frozenset("once when after as upon before while if you your".split())
_BREAKS = (*PUNCTUATION, "and", "then", "but")
_DULL = SMALL_WORDS | QUALITIES | RELATIONS | VAGUE
_WAYFINDING = _DULL | HEADINGS | SPACES | {*_BREAKS, "slight", "slightly", "sharp", "hard"}

_QUESTION = re.compile(
    r"(what|whats|where|wheres|who|whose|why|how|which|is|are|am|was|were|does|did|has|can|could|should|shall|would|"
    r"may|(when|will|do|have) (i|we|they|is|are|do|does|did|will|can|should)|(do|have) you)\b"
)
_NEGATION = re.compile(
    r"((i|you|we) (\w+ )?)?(do not|don t|dont|not|never|no|cannot|can t|mustn t|shouldn t|won t|avoid|"
    r"stop (going|walking|driving|moving)|(stay|keep) (out|away|off|clear))\b|\w+ (not|nowhere|anywhere)\b"
)
_FORBIDDING = re.compile(rf"(do not|don t|dont|never) ({'|'.join(MOTIONS)})\b")
_LENGTH = re.compile(rf"\b(\d+|a|few|couple|couple of|several) (more )?({'|'.join(METRES)})\b")
_FEATURE = re.compile(r"\b(upstairs|downstairs|(the|first|next|far|other) (end|exit|corner)|steps|walls?)\b")
_END = r"(?= [,.]| and\b| then\b| but\b|$)"
_UNOBEYABLE = {
    "the robot keeps no clock, and never moves later; send the instruction when it should go": re.compile(
        r"\b((\d+|few|couple|of|some|several) (seconds|secs?|s|minutes?|mins?|hours?|hrs?)|"
        r"an? (sec|minute|hour|moment)|(?<!straight for )(?<!walk for )(?<!going for )(?<!continue for )a while|"
        rf"(in|after|wait|for) (a|1) (second|bit){_END}|in a (second|bit) (?=go|turn|walk|move)|"
        r"\d+ (pm|am|p \. m)|(^|(?<=[,.] ))at \d+ o clock|at \d+ o clock$|"
        r"at (noon|midnight)|tomorrow|tonight|later|not yet|(when|until|till|after|once) i (say|tell))\b"
    ),
    "the instruction takes back what it says; send only what the robot should do": re.compile(
        rf"\b(never ?mind|(forget|scratch|ignore|cancel) (it|that|this){_END}|just kidding|i mean|i meant)\b|"
        rf"[,.] ((actually|sorry)\b|(no|nope|wait no|no wait|cancel|abort|don t|do not){_END})|"
        rf"\b(do not|don t|dont) move( at all| yet)?{_END}|\bwithout moving{_END}"
    ),
    '"come back" can only end directions; send the rest as another instruction': re.compile(
        r"\b(come back|return)( here)?( [,.]| and| then)+ (?!stop|wait|please|thank)\w"
    ),
}
_GOAL = re.compile(r"(goto|(go|walk|head|move|drive|navigate|take me)( over| back| straight)? (to|into)|find) (.+)")
_REQUEST = re.compile(r"\b(can|could|would|will) you\b")
# How a clause of directions with no verb begins.
_TERSE = re.compile(
    r"(to|towards?|into|through|thru|past|across|along|a?round|up|down|out|left|right|straight|forwards?|back|"
    r"second|third|fourth|fifth|last) (?!(there|here)\b)"
)
_STAYS = ("stop", "wait", "stay", "stand")
_PLACE = "<place>"  # it stands for a name, whose own words may be any


def check_sense(text: str, site: Site, taught: Container[str] = ()) -> None:
    """Refuse a text that does not tell the robot to go somewhere now, or names nothing that it knows or was taught."""
    tokens = tokenize(text)
    for mention in reversed(mentions(text, site)):
        name = slice(mention.first, mention.last + 1)
        if kind_of(tokens[name]) not in THINGS:  # a tag does not make a place of a door
            tokens[name] = [_PLACE]
    tokens = from_first_verb([word.text for word in with_digits(tokens)])
    clauses = _obeyable_clauses(text, tokens)
    motions = list(filter(_is_motion, clauses))
    _check_labels(tokens, site)
    words = [word for clause in clauses for word in clause]
    if not motions:
        _check_motionless(text, clauses)
        return
    _check_goal([clause for clause in motions if clause[0] not in _STAYS], site, taught)
    is_only_turns = len(motions) > 1 and not {"left", "right"}.isdisjoint(words) and {*words} <= _WAYFINDING | MOTIONS
    if not is_only_turns and not _names_a_landmark(words, site, taught):
        raise InstructionError(
            "the instruction names no place or thing that the robot knows; name one, or give exact commands, "
            'such as "turn left and go forward 2 metres"'
        )


def check_obeyable(text: str) -> None:
    """Refuse a text that asks, forbids, delays or takes back, whatever places it names."""
    _obeyable_clauses(text, from_first_verb([word.text for word in with_digits(tokenize(text))]))


def _obeyable_clauses(text: str, tokens: list[str]) -> list[list[str]]:
    line = " ".join(tokens)
    clauses = list(_clauses(_LENGTH.sub("1", line).split()))
    _check_mood(clauses)
    for reason, pattern in _UNOBEYABLE.items():
        if pattern.search(line):
            raise InstructionError(reason)
    preamble = takewhile(lambda clause: is_warning(clause) or not _is_motion(clause), clauses)
    is_warned = any(map(is_warning, preamble))
    if is_warned or is_pause(text) or {clause[0] for clause in clauses if _is_motion(clause)} == {"stay"}:
        raise InstructionError("the text says to wait, so the robot stays where it is; send the way to go by itself")
    if is_only_warnings(text):
        raise InstructionError("the instruction says where not to go; say where to go")
    return clauses


def _check_mood(clauses: list[list[str]]) -> None:
    opening = " ".join(clauses[0]) if clauses else ""
    preamble = takewhile(lambda clause: not _is_motion(clause), clauses)  # a later "don't" only adds to directions
    if _NEGATION.match(opening) or any(_FORBIDDING.match(" ".join(clause)) for clause in preamble):
        raise InstructionError("the instruction says where not to go; say where to go")
    if _QUESTION.match(opening):
        raise InstructionError('that is a question; the robot takes directions, such as "go to the kitchen"')


def _check_motionless(text: str, clauses: list[list[str]]) -> None:
    """With no verb of motion, only a chore or terse directions pass, and only if they are said calmly."""
    words = [word for clause in clauses for word in clause]
    has_chore, is_verbless = any(map(is_chore, clauses)), _is_verbless(words)
    is_errand = has_chore and _has_place(words)
    is_terse = is_verbless and any(_TERSE.match(" ".join(clause)) for clause in clauses)
    if has_chore and not (is_errand or is_terse):
        raise InstructionError("the text is no instruction to go somewhere, and the robot does no chores")
    if not is_errand and not is_verbless:
        raise InstructionError("the text is no instruction in English: it names no way to go")
    is_cry = is_exclaimed(text) or (is_asked(text) and not _REQUEST.search(" ".join(tokenize(text))))
    if is_cry or not (is_errand or is_terse):
        raise InstructionError(
            'the text names a place or thing but does not say to go there, so it may be a warning; begin with "go to"'
        )


def _check_labels(tokens: list[str], site: Site) -> None:
    """Refuse "Dock 4" on a site that has other docks. The names that it does have are no longer among the tokens."""
    names = ([word.text for word in with_digits(tokenize(name))] for name in {tag.name for tag in site.tags})
    stems = {stem for name in names for stem, label in pairwise(name) if label.isdecimal() or len(label) == 1}
    words = [token for token in tokens if token != "number"]
    for stem, label, following in zip(words, words[1:], [*words[2:], ""], strict=False):
        is_label = label.isdecimal() or (len(label) == 1 and label not in "ais.,")
        is_count = following in METRES or (following.endswith("s") and kind_of([following]))
        if stem in stems and stem.isalpha() and stem not in SMALL_WORDS and is_label and not is_count:
            name = f"{stem} {label}"
            raise NoRouteError(f"no place is named {name!r}{suggestion(site, name)}")


def _check_goal(moves: list[list[str]], site: Site, taught: Container[str]) -> None:
    """Refuse directions whose only move is to something unknown, whatever they say is beside it."""
    if len(moves) == 1 and "go" not in moves[0][1:] and (goal := _GOAL.fullmatch(" ".join(moves[0]))):
        named = dropwhile(DETERMINERS.__contains__, goal[5].split())
        words = list(takewhile(lambda word: word not in SMALL_WORDS, named))
        if (
            words
            and (HEADINGS | RELATIONS | SPACES | VAGUE).isdisjoint(words)
            and not _names_a_landmark(words, site, taught)
        ):
            raise NoRouteError(f"the robot has not seen {' '.join(words)!r}, and no place has that name")


def _clauses(tokens: Sequence[str]) -> Iterator[list[str]]:
    """The stretches between stops and conjunctions, without the words that only open them."""
    for is_break, group in groupby(tokens, _BREAKS.__contains__):
        if not is_break and (words := without_openers([word for word in group if word != "slightly"])) not in (
            [],
            ["look"],
        ):
            yield words


def _is_motion(clause: list[str]) -> bool:
    """Whether a clause commands a motion, as "walk on" and "at the sofa turn left" do, and "I walk" does not."""
    first, second = [*clause, ""][:2]
    if first in MOTIONS:
        is_idiom = (first, second) in _IDIOMS or handles_a_thing(clause)
        return not is_idiom and (first not in ("make", "get") or bool(second in PREPOSITIONS or HEADINGS & {*clause}))
    sets_the_scene = first in _SCENE_SETTERS or first.endswith("ing")
    verbs = [index for index, word in enumerate(clause) if word in MOTIONS and clause[index - 1] not in DETERMINERS]
    return sets_the_scene and bool(verbs) and not {"i", "we", "they", "not", "t", "never"} & {*clause[: verbs[0]]}


def _is_verbless(tokens: list[str]) -> bool:
    """Whether a text is only known nouns and the words round them: "the red door", "down the hall on the left"."""
    nouns = [token for token in tokens if token not in _WAYFINDING and not token.isdecimal()]
    is_statement = not {"i", "we", "you", "it", "is", "are", "was", "were", "not", "no"}.isdisjoint(tokens)
    is_known = all(noun == _PLACE or kind_of([noun]) for noun in nouns)
    return is_known and not is_statement and bool(nouns)


def _has_place(tokens: list[str]) -> bool:
    return any(token in (_PLACE, "room") or kind_of([token]) in ROOMS for token in tokens)


def _names_a_landmark(tokens: list[str], site: Site, taught: Container[str]) -> bool:
    if _has_place(tokens) or any(cue in taught for cue in wording(tokens)) or _FEATURE.search(" ".join(tokens)):
        return True
    words = set(tokens) - _DULL - MOTIONS - HEADINGS - {*METRES}
    tagged = {singular(word) for tag in site.tags for word in words_of(tag.name)}
    return any(kind_of([word]) or singular(word) in tagged or has_seen(site, word) for word in words)
