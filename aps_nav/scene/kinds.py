"""A room's kind, from all the views into it and the things in it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import log_softmax, softmax

from aps_nav.concepts import CONCEPTS, ROOM_KINDS
from aps_nav.mapping.outlook import RAY_DIRECTIONS, RAY_YAWS
from aps_nav.scene.entities import UNKNOWN_KIND, Entity
from aps_nav.scene.floor_plan import FloorPlan
from aps_nav.scene.locating import Locator
from aps_nav.scene.vision import Vision, labels_of

_SHARPNESS = 1.0  # of the mean over a room's views, which are far from independent
_FURNISHED = 2.0  # what a thing that gives a kind of room away adds to its logit
_SHAPED = 2.5  # what the shape of a corridor adds to a hallway's
_HALF_FIELD = np.radians(30)  # of a view's rays, those that tell which room it shows
_BEFORE_WALL = 0.25  # metres
_LEAST_SHARE = 0.6  # of those rays, for a view to be of a room
_FLOOR = -6.0  # the least log-probability of one view, so that a view of a bare wall rules nothing out
_SURE_ENOUGH = 0.3
_HALLWAY = ROOM_KINDS.index("hallway")
_BY_SHAPE = 0.8  # the probability that what has only the shape of a corridor is one


def view_beliefs(vision: Vision, viewpoint: str) -> np.ndarray:
    """(V, kinds) the log-probability of each kind of room in each of a viewpoint's views."""
    return log_softmax(labels_of(vision.embeddings[viewpoint]).rooms, axis=-1).clip(_FLOOR)


def views_by_area(vision: Vision, locator: Locator, plan: FloorPlan) -> dict[int, list[np.ndarray]]:
    """The beliefs of the views that look at the walls and the furniture of each area, wherever they were taken."""
    beliefs = defaultdict(list)
    for name, embeddings in vision.embeddings.items():
        outlook = locator.outlook(name)
        areas = plan.area_at(outlook.position[:2] + RAY_DIRECTIONS * (outlook.depths[:, None] - _BEFORE_WALL).clip(0))
        within = np.cos(RAY_YAWS - embeddings.yaws[:, :1]) >= np.cos(_HALF_FIELD)
        for rays, belief, is_clear in zip(
            within, view_beliefs(vision, name), embeddings.codes[:, 0].any(1), strict=True
        ):
            counts = np.bincount(areas[rays])
            if is_clear and counts.max() >= _LEAST_SHARE * rays.sum():
                beliefs[int(counts.argmax())].append(belief)
    return beliefs


def kind_of_room(beliefs: Sequence[np.ndarray], things: Sequence[Entity], is_corridor: bool) -> tuple[str, float]:
    """A room's kind and its probability, from the log-probabilities (kinds,) of its views, and from its things."""
    present = {thing.kind: thing.probability for thing in sorted(things, key=lambda thing: thing.probability)}
    logits = _FURNISHED * np.array([_furnished(CONCEPTS[kind].furnishings, present) for kind in ROOM_KINDS])
    if not beliefs and (is_corridor or not logits.any()):
        return (ROOM_KINDS[_HALLWAY], _BY_SHAPE) if is_corridor else (UNKNOWN_KIND, 0.0)
    logits = logits + _SHARPNESS * np.mean(beliefs, axis=0) if beliefs else 2 * logits
    logits[_HALLWAY] += _SHAPED * is_corridor
    probabilities = softmax(logits)
    best = int(probabilities.argmax())
    return (
        (ROOM_KINDS[best], float(probabilities[best])) if probabilities[best] >= _SURE_ENOUGH else (UNKNOWN_KIND, 0.0)
    )


def _furnished(furnishings: Sequence[str], present: Mapping[str, float]) -> float:
    """The first such thing says the most."""
    found = sorted((present.get(thing, 0.0) for thing in furnishings), reverse=True)
    return sum(probability / 2**rank for rank, probability in enumerate(found))
