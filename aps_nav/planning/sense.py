"""Telling directions from other text. A navigator cannot: it finds a route for anything."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from aps_nav.errors import InstructionError
from aps_nav.language.lexicon import (
    DETERMINERS,
    HEADINGS,
    PREPOSITIONS,
    QUALITIES,
    RELATIONS,
    ROOMS,
    SMALL_WORDS,
    SPACES,
    VAGUE,
    kind_of,
    singular,
)
from aps_nav.language.numbers import METRES
from aps_nav.language.tokens import PUNCTUATION, tokenize
from aps_nav.mapping.site import Site
from aps_nav.planning.places import mentions
from aps_nav.planning.sightings import has_seen

_MOTIONS = frozenset(
    "go walk turn head move drive proceed continue exit enter leave pass cross follow take make climb ascend descend "
    "travel navigate approach reach return come step face veer bear stop wait stand stay find visit keep get run roll "
    "advance circle hang swing curve start begin use locate look".split()
)
_CHORES = frozenset(
    "bring fetch grab pick put place clean wipe dust wash polish open close shut switch flip water check tell see "
    "pull push remove empty fill fold straighten adjust fix replace change sit touch light set lift raise lower "
    "fluff rinse scrub tidy inspect examine count give hand collect retrieve deliver carry press unplug plug "
    "rotate throw toss sweep vacuum dry lay lie stack slide hold flush drain refill rearrange arrange "
    "disinfect sanitize iron dispose mop unlock lock unroll dim trim feed spray repair reset restock organize".split()
)
_OPENERS = frozenset(
    "please pls kindly now just robot hey hi hello ok okay so first next finally immediately slowly carefully quickly "
    "simply slightly sharply directly also again lastly afterwards".split()
)
_SCENE_SETTERS = PREPOSITIONS | frozenset("once when after as upon before while if you your".split())
_BREAKS = (*PUNCTUATION, "and", "then", "but")
_DULL = SMALL_WORDS | QUALITIES | RELATIONS | VAGUE
_WAYFINDING = _DULL | HEADINGS | SPACES | _OPENERS | {*_BREAKS, "slight", "sharp", "hard"}

_REQUEST = re.compile(r"\b((can|could|would|will) you|i (want|need|would like|d like) you to|let s)\b")
_QUESTION = re.compile(
    r"(what|whats|where|wheres|who|whose|why|how|which|is|are|am|was|were|does|did|has|can|could|should|shall|would|"
    r"may|(when|will|do|have) (i|we|they|is|are|do|does|did|will|can|should)|(do|have) you)\b"
)
_NEGATION = re.compile(
    r"((i|you|we) (\w+ )?)?(do not|don t|dont|not|never|no|cannot|can t|mustn t|shouldn t|won t|avoid|"
    r"stop (going|walking|driving|moving)|(stay|keep) (out|away|off|clear))\b|\w+ (not|nowhere|anywhere)\b"
)
_FORBIDDING = re.compile(rf"(do not|don t|dont|never) ({'|'.join(_MOTIONS)})\b")
_HEADING = re.compile(
    rf"\b({'|'.join(HEADINGS - {'right', 'back'})}|(turn|turning|go|walk) a?round|(the|first|next) (end|exit|corner)|"
    rf"steps|wall|(?<!the )(right|back)(?! (to|now|away|in time)\b)|"
    rf"the (right|back)(?! (?!({'|'.join(SMALL_WORDS | RELATIONS)}|hand)\b)\w)|\d+ ({'|'.join(METRES)}))\b"
)
_PLACE = "<place>"  # it stands for a name, whose own words may be any


def check_sense(text: str, site: Site) -> None:
    """Refuse a text that does not tell the robot to go somewhere, or names nothing that it knows."""
    tokens = tokenize(text)
    for mention in reversed(mentions(text, site)):
        tokens[mention.first : mention.last + 1] = [_PLACE]
    tokens = _REQUEST.sub("", " ".join(tokens)).split()
    clauses = list(_clauses(tokens))
    opening = " ".join(clauses[0]) if clauses else ""
    preamble = takewhile(lambda clause: not _is_motion(clause), clauses)  # a later "don't" only adds to directions
    if _NEGATION.match(opening) or any(_FORBIDDING.match(" ".join(clause)) for clause in preamble):
        raise InstructionError("the instruction says where not to go; say where to go")
    if _QUESTION.match(opening):
        raise InstructionError('that is a question; the robot takes directions, such as "go to the kitchen"')
    has_place = any(_is_place(tokens, index) for index in range(len(tokens)))
    if any(map(_is_motion, clauses)):
        if not (has_place or _HEADING.search(" ".join(tokens)) or _names_a_thing(tokens, site)):
            raise InstructionError("the instruction names no direction, and no place or thing that the robot knows")
    elif not (has_place and any(map(_is_chore, clauses))) and not _is_terse(tokens):
        raise InstructionError("the text is no instruction in English: it names no way to go")


def _clauses(tokens: Sequence[str]) -> Iterator[list[str]]:
    """The stretches between stops and conjunctions, without the words that only open them."""
    for is_break, group in groupby(tokens, _BREAKS.__contains__):
        words = list(group)
        start = next((index for index, word in enumerate(words) if word not in _OPENERS), len(words))
        if not is_break and words[start:]:
            yield words[start:]


def _is_motion(clause: list[str]) -> bool:
    """Whether a clause commands a motion, as "walk on" and "at the sofa turn left" do, and "I walk" does not."""
    first, second = [*clause, ""][:2]
    if first in _MOTIONS:
        is_idiom = (first, second) in (("turn", "on"), ("turn", "off"), ("make", "me"), ("make", "sure"))
        return not is_idiom and (first not in ("make", "get") or bool(second in PREPOSITIONS or HEADINGS & {*clause}))
    sets_the_scene = first in _SCENE_SETTERS or first.endswith("ing")
    verbs = [index for index, word in enumerate(clause) if word in _MOTIONS and clause[index - 1] not in DETERMINERS]
    return sets_the_scene and bool(verbs) and not {"i", "we", "they", "not", "t", "never"} & {*clause[: verbs[0]]}


def _is_chore(clause: list[str]) -> bool:
    """The robot does no chores, but it goes to the room that one names."""
    first = clause[0]
    if first == "tell":
        return not {"if", "whether", "what", "how"}.isdisjoint(clause[:3])
    return first in _CHORES | _MOTIONS or (
        first in PREPOSITIONS and not _CHORES.isdisjoint(clause) and "i" not in clause
    )


def _is_terse(tokens: list[str]) -> bool:
    """Whether a text is directions with no verb: "down the hall, second door on the left"."""
    nouns = [token for token in tokens if token not in _WAYFINDING and not token.isdecimal()]
    is_statement = not {"i", "we", "you", "it", "is", "are", "was", "were", "not", "no"}.isdisjoint(tokens)
    is_known = all(noun == _PLACE or kind_of([noun]) for noun in nouns)
    return is_known and not is_statement and (bool(nouns) or len(HEADINGS.intersection(tokens)) > 1)


def _is_place(tokens: list[str], index: int) -> bool:
    return tokens[index] in (_PLACE, "room") or kind_of(tokens[index : index + 1]) in ROOMS


def _names_a_thing(tokens: list[str], site: Site) -> bool:
    words = set(tokens) - _DULL - _MOTIONS - {*PUNCTUATION}
    tagged = {singular(word) for tag in site.tags for word in tokenize(tag.name) if word.isalpha() and len(word) > 1}
    return any(kind_of([word]) or singular(word) in tagged or has_seen(site, word) for word in words)
