"""Mending slips of the keyboard in the words that directions are made of."""

import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from itertools import chain
from string import ascii_lowercase

from aps_nav.language import lexicon
from aps_nav.language.numbers import METRES

_SHORTEST = 4  # letters; a shorter word is one slip from too many others
_WORD = re.compile(r"(?<![\w'’-])[A-Za-z]{2,20}(?![\w'’-])")
# Too short to mend by rule; or English, but never meant in directions.
_CONFUSED = {"lef": "left", "rite": "right", "strait": "straight", "dinning": "dining", "foreword": "forward"}
_HALTS = frozenset({"stop", "halt", "freeze", "abort", "cancel", "pause", "wait"})
_NOUNS = {word for words in lexicon.KINDS.values() for word in words} | lexicon.SPACES
_MEANT = frozenset(
    _NOUNS
    | {f"{noun}s" for noun in _NOUNS if not noun.endswith("s")}
    | _HALTS
    | lexicon.MOTIONS
    | lexicon.HEADINGS
    | lexicon.PREPOSITIONS
    | lexicon.RELATIONS
    | lexicon.KINDS.keys()
    | {*METRES, "the", "and", "then", "degrees", "immediately", "before", "after"}
    | {"still", "emergency", "please"}
)


def respell(text: str, names: Container[str] = ()) -> str:
    """Mend each run of letters that is no English word and none of the `names`, if one meaning is likeliest."""

    def mend(found: re.Match[str]) -> str:
        typed = found[0].lower()
        if typed in _MEANT or typed in names:
            return found[0]
        meant = _meant(typed)
        return _CONFUSED.get(typed) or (meant if meant and typed not in _english() else found[0])

    return _WORD.sub(mend, text)


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker  # it takes a moment to read

    return SpellChecker().word_frequency.dictionary


@lru_cache(maxsize=2**12)
def _meant(typed: str) -> str | None:
    kinds = list(_slips(typed))
    if halts := _HALTS.intersection(chain(*kinds)):  # "hatl" must never lead down the hall
        return min(halts)
    for slips in kinds:
        if found := _MEANT.intersection(slips):
            return min(found) if len({lexicon.singular(word) for word in found}) == 1 else None
    return None


def _slips(typed: str) -> Iterator[list[str]]:
    """What may have been meant, from the commonest slip: swapped letters, one too many or few, and a wrong one."""
    cuts = [(typed[:at], typed[at:]) for at in range(len(typed) + 1)]
    yield [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]
    if len(typed) >= _SHORTEST:
        inner = cuts[1:]  # the first letter is seldom wrong, and a name often differs only in it
        fills = [(head + letter, tail) for head, tail in inner for letter in ascii_lowercase]
        yield [head + tail[1:] for head, tail in inner] + [head + tail for head, tail in fills]
        yield [head + tail[1:] for head, tail in fills]
