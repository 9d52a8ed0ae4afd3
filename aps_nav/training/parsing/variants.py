"""The same sentence about other places, on other sites, and as a speech recogniser or a hasty typist writes it."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from aps_nav.language.labels import NO_ROLE, PLACES
from aps_nav.language.lexicon import kind_of
from aps_nav.training.parsing.markup import Chunk, Sentence

_SWAPPED, _ODDLY_NAMED, _SPOKEN, _HESITANT, _HASTY = 0.5, 0.04, 0.3, 0.12, 0.1  # shares of places, and of sentences
_NAMED_SITE, _NAMED_PLACE, _NAMED_BY_CHANCE = 0.6, 0.8, 0.01
_TERSE = 3  # words; in so few, a mark or the kind of place decides the act
_FILLERS = ("um", "uh", "er", "erm", "like", "you know", "uh uh", "hmm", "ah")
_GENERIC = frozenset("one ones room rooms door doors doorway corridor corridors hall hallway hallways home".split())
_MARK = re.compile(r"[,.;:!?\"—–]+(?!\d)| - ")


class Variants:
    """A place is swapped for another of its sort: a room for a room, and a thing for a thing."""

    def __init__(self, rooms: Sequence[str], things: Sequence[str], odd_names: Sequence[str]) -> None:
        self._sorts = {name.lower().split()[-1]: names for names in (things, rooms) for name in names}
        self._odd_names = odd_names

    def __call__(self, sentence: Sentence, chance: random.Random) -> Sentence:
        chunks = list(sentence.chunks)
        if len(sentence.text.split()) > _TERSE + sum(one.text.count(" ") for one in chunks if one.role):
            chunks = [self._swapped(chunk, chance) for chunk in chunks]
            if chance.random() < _SPOKEN:
                chunks = [_spoken(chunk, chance) for chunk in chunks]
            if chance.random() < _HESITANT:
                chunks = [chunk if chunk.role else _hesitant(chunk, chance) for chunk in chunks]
            if chance.random() < _HASTY:
                chunks = [_hasty(chunk, chance) for chunk in chunks]
        if chance.random() < _NAMED_SITE:
            chunks = [piece for chunk in chunks for piece in _named(chunk, sentence.is_partial, chance)]
        is_odd = (chunk.role in PLACES and chunk.text in self._odd_names for chunk in chunks)
        named = (chunk._replace(is_name=chunk.is_name or odd) for chunk, odd in zip(chunks, is_odd, strict=True))
        return replace(sentence, chunks=tuple(named))

    def _swapped(self, chunk: Chunk, chance: random.Random) -> Chunk:
        if chunk.role not in PLACES or chunk.text in _GENERIC or chance.random() > _SWAPPED:
            return chunk
        if not (names := self._sorts.get(chunk.text.lower().split()[-1])):
            return chunk
        return chunk._replace(text=chance.choice(self._odd_names if chance.random() < _ODDLY_NAMED else names))


def _spoken(chunk: Chunk, chance: random.Random) -> Chunk:
    text = _MARK.sub(" ", chunk.text)
    return chunk._replace(text=text.replace("'", "") if chance.random() < 0.3 else text)


def _hesitant(chunk: Chunk, chance: random.Random) -> Chunk:
    def stumble(word: re.Match[str]) -> str:
        return chance.choices([word[0], f"{word[0]}{chance.choice(_FILLERS)} ", word[0] * 2], [20, 2, 1])[0]

    return chunk._replace(text=re.sub(r"(?<!\S)[A-Za-z]+ ", stumble, chunk.text))


def _hasty(chunk: Chunk, chance: random.Random) -> Chunk:
    """It drops articles, and now and then a letter of a long word."""

    def slip(word: re.Match[str]) -> str:
        at = chance.randrange(1, len(word[0]))
        return word[0][:at] + word[0][at + 1 :] if chance.random() < 0.15 else word[0]

    text = re.sub(r"\bthe ", "", chunk.text) if not chunk.role and chance.random() < 0.6 else chunk.text
    return chunk._replace(text=re.sub(r"[a-z]{6,}", slip, text))


def _named(chunk: Chunk, is_partial: bool, chance: random.Random) -> list[Chunk]:
    """On a site that has names for most places. Some names are common words too, as "Exit" and "Home" are."""
    if chunk.role != NO_ROLE:
        return [chunk._replace(is_name=chunk.role in PLACES and chance.random() < _NAMED_PLACE)]
    words = re.split(r"([A-Za-z]{4,})", chunk.text)
    shares = (_NAMED_PLACE if is_partial and kind_of([word.lower()]) else _NAMED_BY_CHANCE for word in words)
    return [
        Chunk(word, is_name=word.isalpha() and chance.random() < share)
        for word, share in zip(words, shares, strict=True)
    ]
