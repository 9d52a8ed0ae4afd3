"""Landmarks: things that have a place on the map, gathered from the viewpoints' sightings."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from aps_nav.geometry import VIEW_STEP, wrap
from aps_nav.mapping.testimony import Sighting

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


def gather(sightings: Iterable[Sighting]) -> list[Landmark]:
    """One landmark for each group of near sightings, likeliest first.

    A sighting joins a group only if they have a witness in common, so like things on two sides of a wall stay apart.
    One whose ray leads to a likelier landmark is explained by that, so rays that merely cross leave no ghost.
    """
    groups: list[list[Sighting]] = []
    witnessed: dict[tuple[str, str], set[int]] = defaultdict(set)  # the groups of each word and viewpoint
    for one in sorted(sightings, key=lambda one: (-one.probability, one.word, one.viewpoint, one.point)):
        shared = {number for witness in one.witnesses for number in witnessed[one.word, witness]}
        if near := [number for number in shared if math.dist(groups[number][0].point, one.point) <= _EXTENT]:
            groups[min(near)].append(one)
        elif not any(_leads_to(one, groups[number][0]) for number in witnessed[one.word, one.viewpoint]):
            for witness in one.witnesses:
                witnessed[one.word, witness].add(len(groups))
            groups.append([one])
    return list(map(_landmark_of, groups))


def _leads_to(sighting: Sighting, other: Sighting) -> bool:
    own, others = (math.atan2(y - sighting.eye[1], x - sighting.eye[0]) for x, y in (sighting.point, other.point))
    return abs(wrap(own - others)) <= VIEW_STEP


def _landmark_of(group: list[Sighting]) -> Landmark:
    best, total = group[0], sum(one.probability for one in group)
    x, y = (sum(one.point[axis] * one.probability for one in group) / total for axis in (0, 1))
    viewpoints = best.witnesses.union(one.viewpoint for one in group)
    return Landmark(best.word, x, y, best.probability, tuple(sorted(viewpoints)))
