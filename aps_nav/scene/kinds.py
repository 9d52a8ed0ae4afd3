"""A room's kind, from all the views into it and the things in it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, log_softmax, softmax

from aps_nav.concepts import CONCEPTS, LOOKED_FOR, ROOM_KINDS
from aps_nav.mapping.visibility import RAY_DIRECTIONS, RAY_YAWS
from aps_nav.scene.entities import UNKNOWN_KIND, Entity
from aps_nav.scene.floor_plan import FloorPlan
from aps_nav.scene.locating import Locator
from aps_nav.scene.vision import Vision, labels_of

# What each of these adds to a kind's logit, as fitted on houses 0 to 3:
_MEAN, _PEAK = 0.3, 1.3  # its mean log-probability in whole views, most of which show walls; its best parts' log-odds
_FURNISHED, _SHAPED = 3.0, 4.0  # a thing that gives it away; and for a hallway, the shape of a corridor
_MEAN_ALONE = 2.0  # in place of the first two, where no grid says which room a part shows
_WITNESSES = 2  # the viewpoints whose best parts count
_LEAST_ODDS = -4.0
_HALF_FIELD = np.radians(30)  # of a view's rays, those that tell which room it shows
_BEFORE_WALL = 0.25  # metres
_LEAST_SHARE = 0.6  # of those rays, for a view to be of a room
_FLOOR = -6.0  # the least log-probability of one view, so that a view of a bare wall rules nothing out
_SURE_ENOUGH = 0.3
_HALLWAY = ROOM_KINDS.index("hallway")
_BY_SHAPE = 0.8  # the probability that what has only the shape of a corridor is one


@dataclass
class RoomViews:
    """The log-probabilities (kinds,) in each view of a room; and each viewpoint's best log-odds (concepts,) in it."""

    beliefs: list[np.ndarray] = field(default_factory=list)
    peaks: list[np.ndarray] = field(default_factory=list)


def view_beliefs(vision: Vision, viewpoint: str) -> np.ndarray:
    """(V, kinds) the log-probability of each kind of room in each of a viewpoint's views."""
    return log_softmax(labels_of(vision.embeddings[viewpoint]).rooms, axis=-1).clip(_FLOOR)


def views_by_area(vision: Vision, locator: Locator, plan: FloorPlan) -> dict[int, RoomViews]:
    """The views and parts that look at the walls and the furniture of each area, wherever they were taken."""
    views: dict[int, RoomViews] = defaultdict(RoomViews)
    for name, embeddings in vision.embeddings.items():
        visibility, odds = locator.visibility(name), vision.concept_odds(name)
        areas = plan.area_at(
            visibility.position[:2] + RAY_DIRECTIONS * (visibility.depths[:, None] - _BEFORE_WALL).clip(0)
        )
        cosines = np.cos(RAY_YAWS - embeddings.yaws[..., None])
        is_clear, shown = embeddings.codes[:, 0].any(1), areas[cosines.argmax(axis=-1)]
        for rays, belief in zip(
            cosines[is_clear, 0] >= np.cos(_HALF_FIELD), view_beliefs(vision, name)[is_clear], strict=True
        ):
            counts = np.bincount(areas[rays])
            if counts.max() >= _LEAST_SHARE * rays.sum():
                views[int(counts.argmax())].beliefs.append(belief)
        for area in np.unique(shown[is_clear]).tolist():
            views[area].peaks.append(odds[shown == area].max(axis=0))
    return views


def views_from(logits: Sequence[np.ndarray | None], has_walls: bool) -> RoomViews:
    """A room as its viewpoints judge it. Within walls those that show nothing count too, lest one in a door decide."""
    shown = [one for one in logits if one is not None]
    blank = [np.zeros(len(ROOM_KINDS))] * (len(logits) - len(shown)) if shown and has_walls else []
    return RoomViews([log_softmax(one) for one in (*shown, *blank)])


def kind_of_room(views: RoomViews, things: Sequence[Entity], is_corridor: bool) -> tuple[str, float]:
    """A room's kind and its probability. Where there are parts, their own log-odds stand for what the camera saw."""
    told = [thing for thing in things if thing.sort == "place" or not thing.viewpoints or not views.peaks]
    present = {thing.kind: thing.probability for thing in sorted(told, key=lambda thing: thing.probability)}
    logits = np.mean(views.beliefs, axis=0) if views.beliefs else np.zeros(len(ROOM_KINDS))
    logits = logits * (_MEAN if views.peaks else _MEAN_ALONE)
    if views.peaks:
        best = np.sort(views.peaks, axis=0)[-_WITNESSES:].mean(axis=0).clip(_LEAST_ODDS)
        peaks = {concept.name: float(odds) for concept, odds in zip(LOOKED_FOR, best, strict=True)}
        logits = logits + _PEAK * np.array([peaks[kind] for kind in ROOM_KINDS])
        present = {name: float(expit(odds)) for name, odds in peaks.items()} | present
    furnished = np.array([_furnished(CONCEPTS[kind].furnishings, present) for kind in ROOM_KINDS])
    if not views.beliefs and not views.peaks:
        if is_corridor or not furnished.any():
            return (ROOM_KINDS[_HALLWAY], _BY_SHAPE) if is_corridor else (UNKNOWN_KIND, 0.0)
        logits += furnished  # things are all that there is to go by
    logits = logits + _FURNISHED * furnished
    logits[_HALLWAY] += _SHAPED * is_corridor
    probabilities = softmax(logits)
    best_kind = int(probabilities.argmax())
    is_sure = probabilities[best_kind] >= _SURE_ENOUGH
    return (ROOM_KINDS[best_kind], float(probabilities[best_kind])) if is_sure else (UNKNOWN_KIND, 0.0)


def _furnished(furnishings: Sequence[str], present: Mapping[str, float]) -> float:
    """The first such thing says the most."""
    found = sorted((present.get(thing, 0.0) for thing in furnishings), reverse=True)
    return sum(probability / 2**rank for rank, probability in enumerate(found))
