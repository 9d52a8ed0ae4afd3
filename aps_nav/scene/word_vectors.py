"""How well a word of a landmark phrase stands for a word on the map."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from aps_nav.concepts import CONCEPTS
from aps_nav.files import replacing
from aps_nav.language import lexicon
from aps_nav.language.extractor import SHIPPED
from aps_nav.language.lexicon import KINDS, kind_of, singular
from aps_nav.language.numbers import METRES

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FILE_NAME = "meanings.safetensors"

_DIMENSIONS = 128
_SAME = (0.62, 0.85)  # the cosines between which two words come to name the same thing
_AKIN = (0.3, 0.7)  # and to go together
_PARTLY = 0.7  # how well "copier" names a "photocopier", and "kitchen" a "microwave"
_CACHED = 2**14  # words
_FURNISHINGS = {  # by the stem of a room, the things that give it away
    KINDS[kind_of(room.name.split())][0]: [thing.replace(" ", "") for thing in room.furnishings]
    for room in CONCEPTS.values()
    if room.furnishings and not room.broader
}
_EMPTY = (
    lexicon.SMALL_WORDS
    | lexicon.MOTIONS
    | lexicon.HEADINGS
    | lexicon.RELATIONS
    | lexicon.QUALITIES
    | lexicon.SPACES
    | (lexicon.VAGUE - {"people"})
    | frozenset(METRES)
    | frozenset(
        """see ll re ve one two three four several sets says say labeled labelled marked destination hand about above
        after again all approximately as away before direction either facing final going gone went hit immediate
        immediately just keeping leading now once passed passing reached starting too turning walking which
        yourself""".split()
    )
)


def content_words(phrase: Sequence[str]) -> list[str]:
    """The words of a phrase that can name something, and each pair as one word: "white board" is a "whiteboard"."""
    single = [word for word in phrase if word.isalnum() and word not in _EMPTY and (len(word) > 1 or word.isdecimal())]
    pairs = [a + b for a, b in pairwise(phrase) if (a + b).isalpha() and (b not in _EMPTY or is_label(a, b))]
    return list(dict.fromkeys(single + [pair for pair in pairs if not pair.startswith("the")]))


def is_label(first: str, second: str) -> bool:
    """Whether two words are a thing and its letter, as in "dock A"."""
    return len(second) == 1 and (first + second).isalpha() and len(first) > 1 and first not in _EMPTY


def is_known(word: str) -> bool:
    """Whether a word has a meaning here, as a small word or by its vector."""
    return word in _EMPTY or base_form(word) in _table()[0]


def base_form(word: str) -> str:
    """A plural's singular, if that is a known word; else the word."""
    form = word[:-3] + "y" if word.endswith("ies") else singular(word)
    return form if len(form) > 2 and form in _table()[0] and not word.endswith("ss") else word


def likeness(first: str, second: str) -> float:
    """From 0 to 1, whether two words name the same thing."""
    cosine = _vector(base_form(first)) @ _vector(base_form(second))
    return 1.0 if singular(first) == singular(second) else float(np.interp(cosine, _SAME, (0, 1)))


class Meanings:
    """Compares any word with the words of one map."""

    def __init__(self, words: Sequence[str]) -> None:
        self._vectors = np.array([_vector(word) for word in words], np.float32).reshape(len(words), _DIMENSIONS)
        self._words, self._stems = np.array(words, str), np.array([_stem(word) for word in words], str)

    def compare(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        """(W,) each, from 0 to 1: whether a word names each of the map's, and whether it goes with it."""
        cosines, stem = self._vectors @ _vector(base_form(word)), _stem(word)
        same = np.maximum(np.interp(cosines, _SAME, (0, 1)), self._stems == stem)
        partly = [n for n in np.flatnonzero(cosines > _AKIN[0]) if _is_compound(base_form(word), self._words[n])]
        partly += [n for thing in _FURNISHINGS.get(stem, ()) for n in np.flatnonzero(self._stems == _stem(thing))]
        same[partly] = same[partly].clip(_PARTLY)
        return same, np.maximum(np.interp(cosines, _AKIN, (0, 1)), same)


def write_meanings(vectors: dict[str, np.ndarray], folder: Path) -> None:
    """Keep an encoder's word vectors in a table that is small enough to ship."""
    table = np.stack(list(vectors.values()))
    table -= table.mean(axis=0)
    table = table @ np.linalg.eigh(table.T @ table)[1][:, -_DIMENSIONS:]
    codes = np.rint(127 * table / np.abs(table).max(axis=1, keepdims=True)).astype(np.int8, order="C")
    with replacing(folder / FILE_NAME) as scratch:
        save_file({"vectors": codes, "words": np.frombuffer(" ".join(vectors).encode(), np.uint8)}, scratch)


def _is_compound(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return len(short) > 3 and (long.startswith(short) or long.endswith(short))


@lru_cache(_CACHED)
def _stem(word: str) -> str:
    kind = kind_of([word])
    return KINDS[kind][0] if kind else singular(base_form(word))


@lru_cache(_CACHED)
def _vector(word: str) -> np.ndarray:
    """Of unit length, or zero for a number or an unknown word, which then matches only itself."""
    numbers, codes = _table()
    if (number := numbers.get(word, numbers.get(singular(word)))) is None:
        return np.zeros(_DIMENSIONS, np.float32)
    vector = codes[number].astype(np.float32)
    return vector / np.linalg.norm(vector)


@cache
def _table() -> tuple[dict[str, int], np.ndarray]:
    arrays = load_file(SHIPPED / FILE_NAME)
    words = arrays["words"].tobytes().decode().split()
    return {word: number for number, word in enumerate(words)}, arrays["vectors"]
