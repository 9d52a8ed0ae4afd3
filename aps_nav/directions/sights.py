"""Where a landmark phrase is in sight, by a site's tags and by what its camera saw."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aps_nav.directions.phrasing import structures
from aps_nav.geometry import COLUMNS, ROWS
from aps_nav.language.clauses import tokens_of
from aps_nav.mapping.site import Site
from aps_nav.scene.word_vectors import Meanings, base_form, content_words, is_label

REACH = 20.0  # metres within which a tag may be seen
FADING = 5.0  # metres over which its strength falls by a factor of e, on a site of scale 1

_FAINT = 0.01  # the least strength that is kept
_FAINT_BY_CAMERA = 0.15
_CLOSE = 0.4
_EXACT, _AKIN, _STAND_IN = 0.9, 0.45, 0.7  # how well a word names a thing, goes with one, and is then taken to name it
_MATCHES = 6  # of the map's words, for each of the phrase's
# For a word's rarity: a pseudo-count of viewpoints that lack it, and the frequency at which rarity reaches 1.
_UNSEEN, _LEAST_SHARE = 30, 0.002

Glance = dict[str, np.ndarray]  # each word in sight from a viewpoint, and its strength (12,) in each direction


class Evidence(NamedTuple):
    """Each is (N, 12), from 0 to 1, by viewpoint and the direction in which it looks. A rare thing counts for more."""

    near: np.ndarray  # a thing that the phrase names is close by
    far: np.ndarray  # it is in sight
    akin: np.ndarray  # a thing that goes with the phrase is close by
    plain: np.ndarray  # as `near`, however common the thing is


def glance(site: Site, viewpoint: str, scale: float = 1.0) -> Glance:
    """What is in sight from a viewpoint."""
    found: Glance = {}

    def add(name: str, strength: np.ndarray) -> None:
        for word in _keys(name):
            found[word] = np.maximum(strength, found[word]) if word in found else strength

    if (seen := site.seen_by_camera(viewpoint)) and seen.words:
        strengths = seen.evidence.reshape(ROWS, COLUMNS, -1).max(axis=0).T
        least = _FAINT_BY_CAMERA if seen.is_live else _FAINT
        for word in np.flatnonzero(strengths.max(axis=1) >= least):
            add(seen.words[word], strengths[word])
    if site.tags:
        sight, point = site.tag_sight(), site.positions[viewpoint][:2]
        for tag, strength in sight.sightings(point, REACH, lambda metres: np.exp(-metres / FADING / scale)).items():
            add(sight.tags[tag].name, strength)
    return found


@lru_cache(2**14)
def _keys(name: str) -> list[str]:
    """The words under which a name is filed, so that "windows" and "Window" are one thing."""
    words = [token.text for token in tokens_of(name)]
    labelled = [first + second for first, second in pairwise(words) if is_label(first, second)]
    return [base_form(word) for word in words if content_words([word])] + labelled


def rarity_of(strengths: np.ndarray, shares: np.ndarray) -> float:
    """From 0 to 1, of a thing with these strengths (N,) at viewpoints that stand for these shares of a site."""
    share = strengths @ shares / (shares.sum() + _UNSEEN)
    return float(min(np.log(share + _LEAST_SHARE) / np.log(_LEAST_SHARE), 1))


class Sights:
    """The glances from all of a site's viewpoints, by word. `shares` (N,) are of the site."""

    def __init__(self, glances: Sequence[Glance], shares: np.ndarray) -> None:
        self._shares = shares
        viewpoints = defaultdict(list)
        for viewpoint, seen in enumerate(glances):
            for word in seen:
                viewpoints[word].append(viewpoint)
        self.words = sorted(viewpoints)
        self._glances, self._viewpoints, self._meanings = glances, viewpoints, Meanings(self.words)
        self._rows: dict[str, tuple[np.ndarray, float]] = {}

    def of(self, phrase: Sequence[str]) -> Evidence | None:
        """The evidence for a phrase; None if nothing on the map is like it."""
        best: dict[str, np.ndarray] = {}
        for word in content_words(phrase) if self.words else ():
            same, akin = self._compare(word)
            for number in np.argsort(-akin, kind="stable")[:_MATCHES]:
                if akin[number]:
                    name = self.words[number]
                    best[name] = np.maximum((same[number], akin[number]), best.get(name, 0))
        if not best:
            return None
        missing = np.ones((4, len(self._glances), COLUMNS), np.float32)
        for name, (same, akin) in best.items():
            (strength, rarity), where = self._row(name), self._viewpoints[name]
            plain = same * strength
            missing[:, where] *= 1 - np.stack(
                [rarity * plain, rarity * same * np.cbrt(strength), rarity * akin * strength, plain]
            )
        return Evidence(*(1 - missing))

    def name(self, phrase: Sequence[str], viewpoint: int) -> str:
        """The map's word for what a phrase names at a viewpoint; empty if nothing in sight is that."""
        scores = {"": 0.0}
        for word in content_words(phrase) if self.words else ():
            for name, same in zip(self.words, self._compare(word)[0], strict=True):
                if same and name in self._glances[viewpoint]:
                    score = same * self._row(name)[1] * self._glances[viewpoint][name].max()
                    scores[name] = max(score, scores.get(name, 0))
        return max(scores, key=scores.__getitem__)

    def beside(self, viewpoints: Sequence[int]) -> list[str]:
        """The words for what is close to any of some viewpoints."""
        seen = (self._glances[viewpoint].items() for viewpoint in viewpoints)
        return sorted({word for own in seen for word, strength in own if strength.max() > _CLOSE})

    def _compare(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        """What only goes with a word counts if the map lacks the thing itself, and the likest then stands in for it."""
        same, akin = self._meanings.compare(word)
        if same.max() >= _EXACT or structures(word) == {"hall"}:
            return same, same
        if same.max() < _STAND_IN and akin.max() >= _AKIN and not structures(word):
            return np.maximum(same, _STAND_IN * akin * (akin == akin.max())), akin
        return same, akin

    def _row(self, word: str) -> tuple[np.ndarray, float]:
        """A word's strengths where it is in sight, and how rare it is."""
        if word not in self._rows:
            strengths = np.array([self._glances[viewpoint][word] for viewpoint in self._viewpoints[word]], np.float32)
            everywhere = np.bincount(self._viewpoints[word], strengths.max(axis=1), len(self._glances))
            self._rows[word] = strengths, rarity_of(everywhere, self._shares)
        return self._rows[word]
