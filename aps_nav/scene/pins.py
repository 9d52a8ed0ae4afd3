"""Where in a panorama its things are."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from aps_nav.errors import ApsError
from aps_nav.geometry import VIEW_ELEVATIONS, VIEW_YAWS
from aps_nav.mapping.embeddings import Embeddings
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.view_votes import CLEAR
from aps_nav.scene.vision import labels_of

MOST_PINS = 8


class Pin(NamedTuple):
    """A thing, and the direction in which it lies, in the site's frame."""

    word: str
    probability: float
    yaw: float
    elevation: float


def pins_of(seen: Observation) -> list[Pin]:
    """The likeliest first. Each is on the part of a view that shows its thing best; with no embeddings, on the view."""
    if seen.embeddings:
        with suppress(ApsError):  # its model is not on this computer
            return _on_parts(seen.embeddings)[:MOST_PINS]
    scores, views = seen.evidence.max(axis=0), seen.evidence.argmax(axis=0)
    pins: dict[tuple[float, int], Pin] = {}
    for word in np.argsort(-scores, kind="stable")[: (scores >= CLEAR).sum()]:
        score, view = float(scores[word]), int(views[word])
        pin = Pin(seen.words[word], score, float(VIEW_YAWS[view]), float(VIEW_ELEVATIONS[view]))
        pins.setdefault((score, view), pin)  # synonyms tie
    return list(pins.values())[:MOST_PINS]


def _on_parts(embeddings: Embeddings) -> list[Pin]:
    labels, pins = labels_of(embeddings), dict[str, Pin]()
    fields = (field[:, 1:].ravel() for field in (labels.odds, labels.things, embeddings.yaws, embeddings.elevations))
    for odds, name, yaw, elevation in sorted(zip(*fields, strict=True), reverse=True):
        if odds >= 0:
            pins.setdefault(name, Pin(name, float(expit(odds)), float(yaw), float(elevation)))
    return list(pins.values())
