"""What a site has been taught: its demonstrations, and the weights of its own wording. Both live in `site.notes`."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec

from aps_nav.geometry import Point
from aps_nav.language.lexicon import QUALITIES, SPACES
from aps_nav.language.openers import without_courtesies
from aps_nav.language.tokens import PUNCTUATION, is_asked, is_exclaimed, tokenize
from aps_nav.mapping.site import LESSONS, Site, Tag
from aps_nav.scene.word_vectors import base_form, content_words

OWN = "="  # begins a cue that is a site's own word, pair of words, or step of a taught sentence
SAME_SPOT = 5.0  # metres from a lesson's start or end that count as there


class Lesson(msgspec.Struct):
    """A sentence, and the path that a person showed for it. Points outlast changes to the site's viewpoints."""

    text: str
    path: list[Point]
    yaw: float | None = None
    place: Tag | None = None  # the place that the lesson named, if its text was only "go to NAME"


class Lessons(msgspec.Struct):
    """The weights are added to the cost's. Each has a cue of the site's own, so no other sentence is touched."""

    shown: list[Lesson] = []
    weights: dict[str, dict[str, dict[str, float]]] = {}  # by group, feature and cue
    usable: list[int] = []  # the lessons that the map admitted when the weights were learned
    names: list[str] = []  # the learned words and pairs that stand for landmarks

    @classmethod
    def of(cls, site: Site) -> "Lessons":
        """A site's lessons. One whose named place has since been moved or forgotten is no longer `usable`."""
        own = msgspec.convert(site.notes.get(LESSONS, {}), cls)
        own.usable = [number for number in own.usable if own.shown[number].place in (None, *site.tags)]
        return own

    def words(self) -> set[str]:
        """The words and pairs of words that have been learned."""
        cues = {cue for group in self.weights.values() for own in group.values() for cue in own}
        return {cue.removeprefix(OWN) for cue in cues if not is_sentence(cue)}

    def repeated(self, text: str, start: Sequence[float]) -> int | None:
        """The last lesson that had this very sentence, from about the same spot."""
        near = [number for number in self.usable if math.dist(self.shown[number].path[0], start[:2]) <= SAME_SPOT]
        return next((number for number in reversed(near) if _key(self.shown[number].text) == _key(text)), None)

    def bear_on(self, text: str, start: Sequence[float]) -> bool:
        """Whether a text, told from a spot, uses anything that was taught."""
        if not self.shown:
            return False
        return self.repeated(text, start) is not None or not self.words().isdisjoint(wording(tokenize(text)))


def _key(text: str) -> tuple[str, bool, bool]:
    """A sentence without its punctuation and courtesies, and whether it is an exclamation or a question."""
    words = without_courtesies([word for word in tokenize(text) if word not in PUNCTUATION])
    return words, is_exclaimed(text), is_asked(text)


def is_sentence(cue: str) -> bool:
    """Whether a cue is one step of one taught sentence, rather than a word."""
    return cue.startswith(f"{OWN}#")


def wording(words: Sequence[str]) -> Iterator[str]:
    """The words and pairs of words that could be a site's own: "fishbowl", "blue room", "lab 2"."""
    named = {word: base_form(word) for word in words if word.isalpha() and content_words([word])}
    yield from named.values()
    for first, second in pairwise(words):
        is_noun = second in named or second in SPACES
        if ((first in named or first in QUALITIES) and is_noun) or (first in named and second.isdecimal()):
            yield f"{named.get(first, first)} {named.get(second, second)}"
