"""What confirmed instructions tell of a site: which words people use where.

It is a model of counts, with no training and no use of the weights. A word is taken to be said of the part of its route
that is as far along as the word is in its text. A route scores by how much likelier its places make the text's words
than the site as a whole does. A place earns nothing for being visited often, which would cost trips to new places.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from aps_nav.directions.lessons import MAX_CONFIRMATIONS, Lesson, Lessons
from aps_nav.language.lexicon import KINDS, QUALITIES, SPACES, kind_of, singular
from aps_nav.language.tokens import PUNCTUATION, tokenize
from aps_nav.mapping.site import LESSONS, Site
from aps_nav.planning.chart import Chart
from aps_nav.planning.choice import Leg, options
from aps_nav.planning.ranking import Ranking, Text
from aps_nav.planning.stages import STAGES, stage_numbers, stage_shares
from aps_nav.scene.word_vectors import base_form, content_words

_SLIP = 0.15  # a word's spread along a route
_RADIUS = 1.2  # metres along the graph: the deviation of the Gaussian by which places share their counts
_LOST = 3.0  # metres from every viewpoint, beyond which a point of a lesson is no longer on the map
_WORD_PRIOR, _PLACE_PRIOR = 0.5, 0.08  # pseudo-counts
_PLACING = frozenset({*QUALITIES, *SPACES, "up", "down"})  # they name nothing, but in one site they tell places apart


class Experience:
    """The counts of some confirmations, on one chart of a site."""

    def __init__(self, confirmations: Sequence[Lesson], site: Site, chart: Chart) -> None:
        self._chart, self._points = chart, np.array([site.positions[name][:2] for name in chart.world.names])
        size, stages = len(self._points), np.reshape([_stages(tuple(one.path)) for one in confirmations], (-1, 2))
        gaps, nodes = KDTree(self._points).query(stages)
        nodes = np.where(gaps <= _LOST, nodes, size).reshape(-1, len(STAGES))  # a last column takes what is lost

        said = [_words(one.text) for one in confirmations]
        self._rows: dict[str, int] = {}
        rows = [self._rows.setdefault(word, len(self._rows)) for words, _ in said for word in words]
        places = np.repeat(nodes, [len(words) for words, _ in said], axis=0)
        shares = np.concatenate([np.zeros((0, len(STAGES))), *(shares for _, shares in said)])
        cells = np.repeat(np.array(rows, int), len(STAGES)), places.ravel()
        self._counts = csr_array((shares.ravel(), cells), shape=(len(self._rows) + 1, size + 1))[:, :size]
        self._by_word, self._by_place = self._counts.sum(axis=1), self._counts.sum(axis=0)

    def scores(self, text: str, routes: Sequence[Sequence[int]]) -> np.ndarray:
        """(K,) nats for each route, beside one through places of which nothing was ever said."""
        stages = np.array([np.take(route, stage_numbers(self._points[list(route)])) for route in routes])
        nodes, at = np.unique(stages, return_inverse=True)
        at = at.reshape(stages.shape)
        near = np.exp(-0.5 * (self._chart.distances(nodes.tolist(), 4 * _RADIUS) / _RADIUS) ** 2).T
        words, shares = _words(text)
        rows = [self._rows.get(word, len(self._rows)) for word in words]  # the last row is empty
        usual = (self._by_word[rows] + _WORD_PRIOR) / max(self._by_word.sum(), 1)
        found, expected = self._counts[rows] @ near, np.outer(usual, self._by_place @ near)
        lifts = (found + _PLACE_PRIOR) / (expected + _PLACE_PRIOR)
        return np.log(np.einsum("wks,ws->wk", lifts[:, at], shares)).sum(axis=0)


class Experiences:
    """Each site's experience, for as long as its chart and its lessons stay the same."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Site, tuple[object, Experience | None, float]] = WeakKeyDictionary()

    def options(
        self, site: Site, text: Text, ranking: Ranking, chart: Chart, here: int, may_explore: bool
    ) -> list[Leg]:
        """The legs that are worth driving, by the models and by the confirmations that the site's check has kept."""
        state = chart, site.notes.get(LESSONS)
        if site not in self._known or self._known[site][0] != state:
            lessons = Lessons.of(site)
            kept = [one for one in lessons.confirmations() if one.is_checked and lessons.check.strength]
            self._known[site] = state, Experience(kept, site, chart) if kept else None, lessons.check.strength
        _, experience, strength = self._known[site]
        if experience is None:
            return options(ranking, text.weights, chart, here, may_explore)
        ranking = with_scores(ranking, experience.scores(text.text, ranking.routes))
        return options(ranking, (*text.weights, strength), chart, here, may_explore)


def with_scores(ranking: Ranking, scores: np.ndarray) -> Ranking:
    """A ranking with one more scorer's column."""
    return replace(ranking, scores=torch.column_stack([ranking.scores, torch.from_numpy(scores).float()]))


@lru_cache(2 * MAX_CONFIRMATIONS)
def _words(text: str) -> tuple[list[str], np.ndarray]:
    """The W words that may tell of a place, and (W, S) how each is shared among the stages of a route."""
    tokens = [token for token in tokenize(text) if token not in PUNCTUATION]
    chosen = [at for at, token in enumerate(tokens) if token in _PLACING or content_words([token])]
    return [_stem(tokens[at]) for at in chosen], stage_shares(chosen, len(tokens), _SLIP)


@lru_cache(2**14)
def _stem(word: str) -> str:
    """One form for "couches" and "sofa"."""
    return KINDS[kind][0] if (kind := kind_of([word])) else singular(base_form(word))


@lru_cache(2 * MAX_CONFIRMATIONS)
def _stages(path: tuple[tuple[float, float], ...]) -> np.ndarray:
    """(S, 2) a path's points at the stages."""
    points = np.array(path)
    return points[stage_numbers(points)]
