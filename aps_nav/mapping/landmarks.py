"""Landmarks: things that have a place on the map, gathered from the viewpoints' sightings."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from aps_nav.geometry import VIEW_STEP, wrap
from aps_nav.mapping.view_votes import Sighting

LIKELY = 0.5  # the least probability at which a landmark is shown

_EXTENT = 1.5  # metres within which sightings of a word are of one thing


@dataclass(frozen=True)
class Landmark:
    """A word, where it is in the site's frame, how likely it is to be there, and the viewpoints that saw it."""

    word: str
    x: float
    y: float
    probability: float
    viewpoints: tuple[str, ...]


def landmarks_led_by(own: Iterable[Sighting], nearby: Iterable[Sighting]) -> list[Landmark]:
    """A landmark for each of a viewpoint's `own` sightings that no likelier one `nearby`, its own included, explains.

    Two sightings are of one thing if they are near and have a witness in common, so like things on two sides of a
    wall stay apart. A sighting whose ray points at a likelier one is dropped, so crossing rays make no false landmark.
    """
    by_word: dict[str, list[Sighting]] = defaultdict(list)
    for one in nearby:
        by_word[one.word].append(one)
    landmarks = []
    for one in own:
        rank, rivals = _rank(one), by_word[one.word]
        if not any(_rank(other) > rank and (_is_same(one, other) or _leads_to(one, other)) for other in rivals):
            landmarks.append(_landmark_of(one, [other for other in rivals if _is_same(one, other)]))
    return landmarks


def _rank(sighting: Sighting) -> tuple[float, str, tuple[float, float]]:
    return sighting.probability, sighting.viewpoint, sighting.point


def _is_same(first: Sighting, second: Sighting) -> bool:
    return math.dist(first.point, second.point) <= _EXTENT and not first.witnesses.isdisjoint(second.witnesses)


def _leads_to(sighting: Sighting, other: Sighting) -> bool:
    own, others = (math.atan2(y - sighting.eye[1], x - sighting.eye[0]) for x, y in (sighting.point, other.point))
    return sighting.viewpoint in other.witnesses and abs(wrap(own - others)) <= VIEW_STEP


def _landmark_of(best: Sighting, group: list[Sighting]) -> Landmark:
    total = sum(one.probability for one in group)
    x, y = (sum(one.point[axis] * one.probability for one in group) / total for axis in (0, 1))
    viewpoints = best.witnesses.union(one.viewpoint for one in group)
    return Landmark(best.word, x, y, best.probability, tuple(sorted(viewpoints)))
