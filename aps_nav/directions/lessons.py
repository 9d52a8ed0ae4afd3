"""What a site has been taught: demonstrations, confirmed results, and what came of them. All live in `site.notes`."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import msgspec

from aps_nav.geometry import Point, wrap
from aps_nav.language.lexicon import QUALITIES, SPACES
from aps_nav.language.openers import without_courtesies
from aps_nav.language.tokens import PUNCTUATION, is_asked, is_exclaimed, tokenize
from aps_nav.mapping.site import LESSONS, Site, Tag
from aps_nav.scene.word_vectors import base_form, content_words

OWN = "="  # begins a cue that is a site's own word, pair of words, or step of a taught sentence
SAME_SPOT = 5.0  # metres from a lesson's start or end that count as there
MAX_CONFIRMATIONS = 2000
LEAST_CHECKED = 10  # confirmed directions, without which a check says nothing

_SAME_POSE = 2.0, math.radians(45)  # within which directions mean the same again


class Lesson(msgspec.Struct):
    """A sentence, and the path that a person showed or confirmed for it. Points outlast changes to the viewpoints."""

    text: str
    path: list[Point]
    yaw: float | None = None
    place: Tag | None = None  # the place that the lesson named, if its text was only "go to NAME"
    verdict: Literal["", "right", "corrected"] = ""  # on a result; a demonstration has none
    is_directions: bool = False  # the confirmed text is for the route planner's models, so it can test them
    is_checked: bool = False  # the confirmation was among those of the last check

    def is_repeated(self, text: str, start: Sequence[float], yaw: float | None) -> bool:
        """Whether a text is this confirmation's, from about its pose. A yaw of None matches any."""
        metres, radians = (SAME_SPOT, math.pi) if self.yaw is None else _SAME_POSE
        is_turned = yaw is not None and abs(wrap(yaw - (self.yaw or 0.0))) > radians
        return math.dist(self.path[0], start[:2]) <= metres and not is_turned and _key(self.text) == _key(text)


class LessonCheck(msgspec.Struct):
    """Whether the confirmations help other sentences, by cross-validation. It is of certain lessons and weights."""

    checksum: int = 0
    weights: str = ""  # their digest
    directions: int = 0  # that were planned;
    before: int = 0  # those that ended right by the models alone,
    after: int = 0  # and with the other routes' confirmations
    strength: float = 0.0  # the weight that the planner gives to the confirmations; 0 if they are not kept

    def __str__(self) -> str:
        if self.directions < LEAST_CHECKED:
            return (
                f"other sentences are unchanged until {LEAST_CHECKED} directions are confirmed; {self.directions} are"
            )
        kept = {0.0: "not kept, so other sentences are unchanged", 1.0: "kept"}.get(self.strength, "kept in part")
        counts = f"{self.after} end right with what the others teach, and {self.before} without"
        return f"of {self.directions} confirmed directions, {counts}: {kept}"


class Lessons(msgspec.Struct):
    """The weights are added to the cost's. Each has a cue of the site's own, so no other sentence is touched."""

    shown: list[Lesson] = []
    weights: dict[str, dict[str, dict[str, float]]] = {}  # by group, feature and cue
    usable: list[int] = []  # the lessons that the map admitted when the weights were learned
    names: list[str] = []  # the learned words and pairs that stand for landmarks
    check: LessonCheck = msgspec.field(default_factory=LessonCheck)

    @classmethod
    def of(cls, site: Site) -> "Lessons":
        """A site's lessons. One whose named place has since been moved or forgotten is no longer `usable`."""
        own = msgspec.convert(site.notes.get(LESSONS, {}), cls)
        own.usable = [number for number in own.usable if own.shown[number].place in (None, *site.tags)]
        return own

    def confirmations(self) -> list[Lesson]:
        """The results that were marked, oldest first, but for those that a later correction overrules."""
        standing: list[Lesson] = []
        corrections: dict[object, list[Lesson]] = defaultdict(list)
        for one in (one for one in reversed(self.shown) if one.verdict):
            later = corrections[_key(one.text)]
            if not any(other.is_repeated(one.text, one.path[0], one.yaw) for other in later):
                standing.append(one)
                later += [one] * (one.verdict == "corrected")
        return standing[::-1]

    def checksum(self) -> int:
        """A number that changes when the confirmations do, and is 0 for none."""
        told = [(one.text, one.path, one.yaw, one.verdict) for one in self.shown if one.verdict]
        return zlib.crc32(msgspec.msgpack.encode(told)) if told else 0

    def is_check_due(self, weights: str) -> bool:
        """Whether there are confirmations that have not been checked as they now are, with weights of that digest."""
        checksum = self.checksum()
        is_new = any(one.verdict and not one.is_checked for one in self.shown)
        return is_new or (bool(checksum) and (checksum, weights) != (self.check.checksum, self.check.weights))

    def corrected(self, text: str, start: Sequence[float], yaw: float | None, tags: Sequence[Tag]) -> Lesson | None:
        """The last correction of this very sentence from about this pose, unless it was demonstrated since.

        One whose named place is no longer among the `tags` gives way.
        """
        shown = self.repeated(text, start)
        later = reversed(self.shown[0 if shown is None else shown + 1 :])
        found = next((one for one in later if one.verdict == "corrected" and one.is_repeated(text, start, yaw)), None)
        return found if found and found.place in (None, *tags) else None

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
        if not self.usable and not self.weights:
            return False
        return self.repeated(text, start) is not None or not self.words().isdisjoint(wording(tokenize(text)))


def keep_check(site: Site, check: LessonCheck) -> None:
    """Put a check's verdict into force, unless the confirmations have changed since it began."""
    lessons = msgspec.convert(site.notes.get(LESSONS, {}), Lessons)
    if check.checksum == lessons.checksum():
        lessons.check = check
        for lesson in lessons.shown:
            lesson.is_checked = bool(lesson.verdict)
        site.notes[LESSONS] = msgspec.to_builtins(lessons)


@lru_cache(2 * MAX_CONFIRMATIONS)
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
