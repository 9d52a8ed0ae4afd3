"""Clauses that ask for work with hands, even where their verb is one of motion."""

from itertools import dropwhile, takewhile

from aps_nav.language.lexicon import DETERMINERS, HEADINGS, MOTIONS, PREPOSITIONS, QUALITIES, THINGS, kind_of

_CHORES = frozenset(
    "bring fetch grab pick put place clean wipe dust wash polish open close shut switch flip water check tell see "
    "pull push remove empty fill fold straighten adjust fix replace change sit touch light set lift raise lower "
    "fluff rinse scrub tidy inspect examine count give hand collect retrieve deliver carry press unplug plug "
    "rotate throw toss sweep vacuum dry lay lie stack slide hold flush drain refill rearrange arrange "
    "disinfect sanitize iron dispose mop unlock lock unroll dim trim feed spray repair reset restock organize".split()
)
_STUFFS = frozenset("water light dust spray polish".split())  # chores, but nouns in "water on the stairs"
_HANDLINGS = frozenset("take keep leave run start use hang roll move turn swing return".split())
_STATES = frozenset("open closed shut locked unlocked on off alone running".split())
_PASSAGES = frozenset("door doorway slidingdoor gate archway arch elevator lift".split())  # one can take or use them


def is_chore(clause: list[str]) -> bool:
    """The robot does no chores, but it goes to the room that one names."""
    first = clause[0]
    if first == "tell":
        return not {"if", "whether", "what", "how"}.isdisjoint(clause[:3])
    if first in _STUFFS and clause[1:2] in ([], ["on"], ["in"], ["at"], ["by"], ["near"]):
        return False
    return first in _CHORES | MOTIONS or (
        first in PREPOSITIONS and not _CHORES.isdisjoint(clause) and "i" not in clause
    )


def handles_a_thing(clause: list[str]) -> bool:
    """Whether a clause is like "run the dishwasher" or "leave the door open", and unlike "take the second door"."""
    verb, *rest = clause
    if verb not in _HANDLINGS or not DETERMINERS.intersection(rest[:1]) or not HEADINGS.isdisjoint(rest):
        return False
    if rest[-1] in _STATES:
        return True
    noun = list(takewhile(lambda word: word not in PREPOSITIONS, dropwhile(QUALITIES.__contains__, rest[1:])))
    kind = kind_of(noun) or kind_of(noun[-1:])
    return verb != "leave" and kind in THINGS and kind not in _PASSAGES
