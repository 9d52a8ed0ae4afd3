"""Whether a phrase means what a name says: by the table of concepts, and by word vectors where that is silent."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from aps_nav.concepts import CONCEPTS, Concept
from aps_nav.language.lexicon import DETERMINERS, HEADINGS, MOTIONS, QUALITIES, RELATIONS, SMALL_WORDS, SPACES, singular
from aps_nav.language.names import name_words
from aps_nav.language.tokens import PUNCTUATION, tokenize
from aps_nav.scene.entities import UNKNOWN_KIND
from aps_nav.scene.word_vectors import content_words, is_known, likeness

MAX_PHRASE_CHARACTERS = 200

_BETWEEN_NOUNS = (SMALL_WORDS | MOTIONS | HEADINGS | RELATIONS) - QUALITIES
_BY_SPELLING = {
    singular(name.replace(" ", "")): concept
    for concept in CONCEPTS.values()
    for name in (concept.name, *concept.other_names)
}
_OTHER_WORDS, _NARROWER = 0.95, 0.9  # how surely "couch" means a sofa, and "chair" an armchair
_IN_PART = 0.8  # and "lounge" a staff lounge


@dataclass(frozen=True)
class Noun:
    """A phrase such as "the red couch 2": its `details`, its `head` with any `concept` for it, and its `labels`."""

    details: tuple[str, ...]
    head: tuple[str, ...]
    concept: Concept | None
    labels: tuple[str, ...]

    @property
    def kind(self) -> str:
        """The name of its concept."""
        return self.concept.name if self.concept else UNKNOWN_KIND

    @property
    def is_room(self) -> bool:
        """Whether it names a room."""
        return self.concept.is_room if self.concept else bool(self.head) and self.head[-1] in SPACES

    @property
    def owner(self) -> tuple[str, ...]:
        """The words before any "'s"."""
        return self.details[: self.details.index("s")] if "s" in self.details else ()

    @property
    def is_english(self) -> bool:
        """Whether its head is a word that a model of English can know."""
        return bool(self.concept or (self.head and is_known(self.head[-1])))

    @property
    def prompts(self) -> list[str]:
        """The phrases for an image-text model. All the names of a concept have those of the concept and its kinds."""
        if self.concept and not self.details:
            return [one.prompt or f"a {one.name}" for one in kinds_of(self.concept)]
        words = " ".join((*self.details, *self.head))
        is_plural = words.endswith("s") and not words.endswith("ss")
        return [words if is_plural else f"a{'n' * (words[0] in 'aeiou')} {words}"]


@lru_cache(2**14)
def noun_of(phrase: str) -> Noun:
    """Read a phrase or a name. Its head is its longest ending that is a concept, and else its last word."""
    words = [word.text for word in name_words(tokenize(phrase)) if word.text not in PUNCTUATION]
    while words and words[0] in DETERMINERS:
        del words[0]
    labels: list[str] = []
    while words[1:] and (len(words[-1]) == 1 or not words[-1].isalpha()):
        labels.insert(0, words.pop())
    first = next((first for first in range(len(words)) if concept_of(words[first:])), max(len(words) - 1, 0))
    return Noun(tuple(words[:first]), tuple(words[first:]), concept_of(words[first:]), tuple(labels))


def nouns_in(words: Sequence[str]) -> dict[float, str]:
    """The runs of words that may name one thing each, such as "teal armchairs", by the place of their middle."""
    nouns, first = {}, 0
    for is_noun, run in groupby(words, lambda word: word not in _BETWEEN_NOUNS and any(map(str.isalnum, word))):
        phrase = " ".join(own := list(run))
        if is_noun and len(phrase) <= MAX_PHRASE_CHARACTERS and (content_words(own) or noun_of(phrase).concept):
            nouns[first + (len(own) - 1) / 2] = phrase
        first += len(own)
    return nouns


def concept_of(words: Sequence[str]) -> Concept | None:
    """The concept that some words name, however they are spaced. A "kitchen area" is a kitchen."""
    if concept := _BY_SPELLING.get(singular("".join(words).replace("shelves", "shelf"))):
        return concept
    concept = concept_of(words[:-1]) if words[1:] and words[-1] in SPACES else None
    return concept if concept and concept.is_room else None


def kinds_of(concept: Concept) -> list[Concept]:
    """A concept, and those that are kinds of it."""
    return [one for one in CONCEPTS.values() if concept.name in (one.name, one.broader)]


def means(phrase: Noun, name: Noun) -> float:
    """The probability that a phrase means what has a name. The name may say more than the phrase, but never less."""
    if not phrase.head or not name.head or phrase.labels not in ((), name.labels):
        return 0.0
    if phrase.concept and name.concept:
        is_narrower = name.concept.broader == phrase.concept.name
        ends_so = phrase.head == name.head[-len(phrase.head) :] and phrase.is_room == name.is_room
        fit = _OTHER_WORDS if phrase.concept is name.concept else _NARROWER if is_narrower else _IN_PART * ends_so
    elif phrase.is_room != name.is_room or (phrase.head[-1] in SPACES and not phrase.details):
        fit = 0.0
    else:
        fit = _OTHER_WORDS * likeness("".join(phrase.head), "".join(name.head))
        if not phrase.concept and singular(phrase.head[-1]) == singular(name.head[-1]):
            fit = _OTHER_WORDS  # "machine" for a "coffee machine"
    said = {*map(singular, (*name.details, *name.head))}
    return fit if said.issuperset(map(singular, phrase.details)) else 0.0
