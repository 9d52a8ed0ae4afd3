"""Where on a site a room or a thing is, by the robot's own evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aps_nav.geometry import COLUMNS, ROWS, VIEW_YAWS
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site

_OWN_WEIGHT = {True: 1.0, False: 3.0}  # for a room, and for a thing, which its neighbours need not see
_POOL_METRES = 2.0  # a neighbour's weight falls by e over this distance
_HINT_WEIGHT = 0.3  # of a room's furnishings
_UNDESCRIBED = 0.25  # what a view of "sofa" without "red" counts for "red sofa"
_LEAST = {True: 0.1, False: 0.03}  # pooled evidence above the noise, for a room and for a thing
_LEAST_GLIMPSE = 0.25  # evidence in the best single view
_NOISE_QUANTILE, _NOISE_FACTOR, _MOST_NOISE = 0.5, 2.0, 0.04
_COMPARABLE = 0.75  # of the strongest
_SURE = {True: 0.5, False: 0.25}  # pooled evidence from which a sighting is as sure as any
_MOST_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Quarry:
    """What to look for: any of `words`, better with each of `details` in the same view, or with `hints` about."""

    words: Sequence[str]
    is_room: bool = False
    details: Sequence[str] = ()
    hints: Sequence[str] = ()


@dataclass(frozen=True)
class Sighting:
    """A viewpoint whose evidence is stronger than its neighbours', and the yaw in which most of it lies."""

    viewpoint: str
    yaw: float
    confidence: float


def has_seen(site: Site, word: str) -> bool:
    """Whether the camera has had more than a hint of a word."""
    return any(_columns(seen, [word]).max() >= _LEAST_GLIMPSE for seen in site.observations.values())


def sightings(site: Site, quarry: Quarry) -> list[Sighting]:
    """The places that are about as strong as the strongest. There are none if that could be noise."""
    seen = {name: observation for name in sorted(site.positions) if (observation := site.seen_from(name))}
    views = {name: _views(observation, quarry) for name, observation in seen.items()}
    if not any(view.max() >= _LEAST_GLIMPSE * _UNDESCRIBED ** len(quarry.details) for view in views.values()):
        return []
    own = {name: views[name].mean() + _HINT_WEIGHT * _columns(seen[name], quarry.hints).mean() for name in seen}
    pooled = {name: _pooled(site, own, name, _OWN_WEIGHT[quarry.is_room]) for name in own}
    noise, best = float(np.quantile(list(pooled.values()), _NOISE_QUANTILE)), max(pooled.values())
    if best / _UNDESCRIBED ** len(quarry.details) < _LEAST[quarry.is_room] + _NOISE_FACTOR * min(noise, _MOST_NOISE):
        return []
    return [
        Sighting(name, _yaw_of(views[name]), _MOST_CONFIDENCE * min(1.0, strength / _SURE[quarry.is_room]))
        for name, strength in pooled.items()
        if strength - noise >= _COMPARABLE * (best - noise)
        and all(strength >= pooled.get(neighbour, 0) for neighbour in site.graph[name])
    ]


def _columns(seen: Observation, words: Sequence[str]) -> np.ndarray:
    """(12,) the strongest evidence for any of the words, in each direction."""
    channels = [seen.words.index(word) for word in words if word in seen.words]
    return seen.evidence[:, channels].max(axis=1, initial=0).reshape(ROWS, COLUMNS).max(axis=0).astype(float)


def _views(seen: Observation, quarry: Quarry) -> np.ndarray:
    views = _columns(seen, quarry.words)
    for detail in quarry.details:
        views *= _UNDESCRIBED + (1 - _UNDESCRIBED) * _columns(seen, [detail])
    return views


def _pooled(site: Site, own: dict[str, float], name: str, own_weight: float) -> float:
    """A mean over a viewpoint and its neighbours, which is highest well inside a room and not at its door."""
    edges = site.graph[name]
    weights = {other: math.exp(-edges[other]["weight"] / _POOL_METRES) for other in edges if other in own}
    weights[name] = own_weight
    return math.fsum(weight * own[other] for other, weight in weights.items()) / math.fsum(weights.values())


def _yaw_of(views: np.ndarray) -> float:
    return float(VIEW_YAWS[(2 * views + np.roll(views, 1) + np.roll(views, -1)).argmax()])
