"""What evidence for words shows, on a site with no embeddings: captions, or a camera with no image-text model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.special import logit

from aps_nav.concepts import CONCEPTS, ROOM_KINDS, Concept
from aps_nav.geometry import COLUMNS, ROWS
from aps_nav.language.lexicon import QUALITIES, SPACES, VAGUE, singular
from aps_nav.mapping.landmarks import LIKELY
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.mapping.visibility import RAYS, RAYS_A_COLUMN
from aps_nav.scene.locating import NOTHING, Located, Locator, Ring
from aps_nav.scene.meanings import Noun, kinds_of

_OWN_WEIGHT = {True: 1.0, False: 3.0}  # for a room, and for a thing, which its neighbours need not see
_POOL_METRES = 2.0  # a neighbour's weight falls by e over this distance
_HINT_WEIGHT = 0.3  # of a room's furnishings
_UNDESCRIBED = 0.25  # what a view of "sofa" without "red" counts for "red sofa"
_LEAST = {True: 0.1, False: 0.03}  # pooled evidence above the noise, for a room and for a thing
_LEAST_GLIMPSE = 0.25  # evidence in the best single view
_NOISE_QUANTILE, _NOISE_FACTOR, _MOST_NOISE = 0.5, 2.0, 0.04
_COMPARABLE = 0.75  # of the strongest
_SURE = {True: 0.5, False: 0.25}  # pooled evidence from which a sighting is as sure as any
_MOST_PROBABLE = 0.95
_SHARPNESS, _FAINT = 2.0, 0.02  # from the evidence for a kind of room to its logit


@dataclass(frozen=True)
class ObjectQuery:
    """What to look for: any of `words`, better with each of `details` in the same view, or with `hints` about."""

    words: Sequence[str]
    is_room: bool = False
    details: Sequence[str] = ()
    hints: Sequence[str] = ()


def has_seen(site: Site, word: str) -> bool:
    """Whether the camera has had more than a hint of a word."""
    return any(_columns(seen, [word]).max() >= _LEAST_GLIMPSE for seen in site.observations.values())


class WordEvidence:
    """A site's evidence for words, as it was when this was made."""

    def __init__(self, site: Site, locator: Locator) -> None:
        self._site, self._locator = site, locator

    def search(self, noun: Noun) -> list[Located]:
        """The places that are about as strong as the strongest. There are none if that could be noise."""
        query, graph = self._query(noun), self._site.graph
        views = {name: _views(seen, query) for name, seen in self._seen.items()}
        if not any(view.max() >= _LEAST_GLIMPSE * _UNDESCRIBED ** len(query.details) for view in views.values()):
            return []
        own = {name: _strength(seen, query) for name, seen in self._seen.items()}
        pooled = {name: self._pooled(own, name, _OWN_WEIGHT[query.is_room]) for name in own}
        noise, best = float(np.quantile(list(pooled.values()), _NOISE_QUANTILE)), max(pooled.values())
        if best / _UNDESCRIBED ** len(query.details) < _LEAST[query.is_room] + _NOISE_FACTOR * min(noise, _MOST_NOISE):
            return []
        return [
            Located(
                self._shape(views, name, query.is_room),
                float(logit(0.5 + (_MOST_PROBABLE - 0.5) * min(1.0, strength / _SURE[query.is_room]))),
                (name,),
            )
            for name, strength in pooled.items()
            if strength - noise >= _COMPARABLE * (best - noise)
            and all(strength >= pooled.get(neighbour, 0) for neighbour in graph[name])
        ]

    def things(self) -> list[tuple[str, Located]]:
        """The site's landmarks by the names of their concepts, each once."""
        names = {word: one.name for one in CONCEPTS.values() if not one.is_room for word in one.evidence_words}
        likely = (one for one in self._site.landmarks() if one.word in names and one.probability >= LIKELY)
        return [
            (name, Located(shapely.Point(x, y), float(logit(one.probability)), one.viewpoints))
            for (name, x, y), one in {(names[one.word], one.x, one.y): one for one in likely}.items()
        ]

    def room_logits(self, viewpoint: str) -> np.ndarray | None:
        """(kinds of room,) for where a viewpoint stands; None if nothing there points to any.

        Fusion spreads evidence through doors, so where a grid shows the walls only a viewpoint's own counts.
        """
        seen = (self._seen if self._site.grid is None else self._site.observations).get(viewpoint)
        if not seen or not seen.words:
            return None
        strengths = np.array([_strength(seen, _query_for(CONCEPTS[kind])) for kind in ROOM_KINDS])
        return _SHARPNESS * np.log(strengths + _FAINT) if strengths.any() else None

    @cached_property
    def _seen(self) -> dict[str, Observation]:
        return {name: seen for name in sorted(self._site.positions) if (seen := self._site.seen_by_camera(name))}

    def _query(self, noun: Noun) -> ObjectQuery:
        """It has no words if the phrase holds one that the camera has not seen."""
        details = [word for word in noun.details if word not in SPACES]
        head = details.pop() if noun.is_room and not noun.concept and details else noun.head[-1]
        seen = [detail for detail in details if has_seen(self._site, detail)]
        if not QUALITIES.union(seen).issuperset(details):
            return ObjectQuery(())
        if noun.concept:
            return _query_for(noun.concept, seen)
        return ObjectQuery(() if head in QUALITIES | SPACES | VAGUE else _forms([head]), noun.is_room, seen)

    def _pooled(self, own: dict[str, float], name: str, own_weight: float) -> float:
        """A mean over a viewpoint and its neighbours, which is highest well inside a room and not at its door."""
        edges = self._site.graph[name]
        weights = {other: math.exp(-edges[other]["weight"] / _POOL_METRES) for other in edges if other in own}
        weights[name] = own_weight
        return math.fsum(weight * own[other] for other, weight in weights.items()) / math.fsum(weights.values())

    def _shape(self, views: dict[str, np.ndarray], lead: str, is_room: bool) -> shapely.Geometry:
        """A room is where its viewpoint is, and a thing is the way that most of its evidence lies."""

        def ring(name: str) -> Ring:
            strengths = np.interp(np.arange(RAYS) / RAYS_A_COLUMN, range(COLUMNS), views[name], period=COLUMNS)
            return logit(strengths.clip(max=_MOST_PROBABLE)).clip(NOTHING)

        own = views[lead]
        middle = (2 * own + np.roll(own, 1) + np.roll(own, -1)).argmax() * RAYS_A_COLUMN
        rays = (middle + np.arange(-RAYS_A_COLUMN // 2, RAYS_A_COLUMN // 2 + 1)) % RAYS
        located = None if is_room else self._locator.place(ring, lead, rays)
        return located.shape if located else shapely.Point(self._site.positions[lead][:2])


def _query_for(concept: Concept, details: Sequence[str] = ()) -> ObjectQuery:
    hints = [word for thing in concept.furnishings for word in _words_for(CONCEPTS[thing])]
    return ObjectQuery(_words_for(concept), concept.is_room, details, hints)


def _words_for(concept: Concept) -> list[str]:
    kinds = kinds_of(concept)
    names = [name for one in kinds for name in (one.name, *one.other_names) if " " not in name]
    return _forms([*concept.evidence_words[:1], *names])


def _forms(words: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(form for word in words for form in (word, singular(word), word + "s", word + "es")))


def _columns(seen: Observation, words: Sequence[str]) -> np.ndarray:
    """(12,) the strongest evidence for any of the words, in each direction."""
    channels = [seen.words.index(word) for word in words if word in seen.words]
    return seen.evidence[:, channels].max(axis=1, initial=0).reshape(ROWS, COLUMNS).max(axis=0).astype(float)


def _views(seen: Observation, query: ObjectQuery) -> np.ndarray:
    views = _columns(seen, query.words)
    for detail in query.details:
        views *= _UNDESCRIBED + (1 - _UNDESCRIBED) * _columns(seen, [detail])
    return views


def _strength(seen: Observation, query: ObjectQuery) -> float:
    return float(_views(seen, query).mean() + _HINT_WEIGHT * _columns(seen, query.hints).mean())
