"""What the camera's embeddings show: any phrase, the common things, and the kinds of room."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from aps_nav.concepts import LOOKED_FOR, ROOM_KINDS
from aps_nav.errors import ApsError
from aps_nav.mapping.embeddings import MOST_VIEWS, Embeddings
from aps_nav.scene.locating import NOTHING, Located, Locator, Ring, ring_of

if TYPE_CHECKING:
    from aps_nav.perception.phrases import TextEncoder

# A part's log-odds of showing a phrase. The weights are of its logit and of that less its rival's, then of the same
# two for its whole view; the last is an offset. `benchmarks/finding.py fit` checks them.
WEIGHTS = (0.2, 0.3, 0.1, 0.2, -1.5)

_FEWER_VIEWS = 0.75  # with fewer views, the best of a thing is poorer: this many log-odds for each factor of e
_LEADS = 40  # the viewpoints whose whole views fit a phrase best, and whose parts are then searched
_MOST = 30  # sightings of a phrase that are located
_NAMES = [concept.name for concept in LOOKED_FOR]
_THINGS = np.array([not concept.is_room for concept in LOOKED_FOR])
_ROOMS = [_NAMES.index(kind) for kind in ROOM_KINDS]


@dataclass(frozen=True)
class Labels:
    """What the concepts make of one viewpoint's V views of P parts."""

    things: np.ndarray  # (V, P) the name of the likeliest thing in each part
    odds: np.ndarray  # (V, P) its log-odds
    rooms: np.ndarray  # (V, kinds of room) logits


_LABELS: WeakKeyDictionary[Embeddings, Labels] = WeakKeyDictionary()


@lru_cache(maxsize=2)
def text_encoder(model: str, digest: str) -> "TextEncoder":
    """The text tower that fits some embeddings."""
    from aps_nav.perception.phrases import TextEncoder

    encoder = TextEncoder(model)
    if encoder.digest != digest:
        raise ApsError(f"the site's embeddings were made by other weights than those of {model}")
    return encoder


def odds_of(embeddings: Embeddings, phrases: np.ndarray) -> np.ndarray:
    """(V, P, N) the log-odds that each part shows each phrase."""
    logits = embeddings.logits(phrases)
    margins = logits - embeddings.rivals[..., None]
    part, part_margin, view, view_margin, offset = WEIGHTS
    offset += _FEWER_VIEWS * math.log(MOST_VIEWS / len(logits))
    return part * logits + part_margin * margins + (view * logits[:, :1] + view_margin * margins[:, :1] + offset)


def labels_of(embeddings: Embeddings) -> Labels:
    """The labels of some embeddings, which are worked out once."""
    if embeddings not in _LABELS:
        concepts = text_encoder(embeddings.model, embeddings.digest).prompts[: len(_NAMES)]
        odds = np.where(_THINGS, odds_of(embeddings, concepts), -np.inf)
        things = np.array(_NAMES, object)[odds.argmax(axis=-1)]
        _LABELS[embeddings] = Labels(things, odds.max(axis=-1), embeddings.view_logits(concepts[_ROOMS]))
    return _LABELS[embeddings]


class Vision:
    """A site's embeddings by viewpoint, all of one model."""

    def __init__(self, embeddings: dict[str, Embeddings], locator: Locator) -> None:
        self.embeddings, self._locator = embeddings, locator
        first = next(iter(embeddings.values()))
        self.text = text_encoder(first.model, first.digest)

    def search(self, prompts: Sequence[str], least: float = 0.0) -> list[Located]:
        """Where any of some phrases such as "a teal armchair" is, from sightings with log-odds of at least `least`."""
        vectors = np.stack([self.text.embed(prompt) for prompt in prompts])
        views, rivals, starts = self._views
        logits = (views @ vectors.T).max(axis=1)
        best = np.maximum.reduceat(WEIGHTS[2] * logits + WEIGHTS[3] * (logits - rivals), starts)
        names = list(self.embeddings)
        leads = [names[at] for at in np.argsort(-best, kind="stable")[:_LEADS]]

        def ring(name: str) -> Ring:
            own = self.embeddings.get(name)
            return _ring(own, odds_of(own, vectors).max(axis=-1)) if own else _BLANK

        return self._locator.locate(ring, leads, least, _MOST)

    def things(self) -> list[tuple[str, Located]]:
        """Every common thing, by the name of its concept. A part counts only for its likeliest."""
        leads: dict[str, list[str]] = {}
        for name, own in self.embeddings.items():
            labels = labels_of(own)
            for thing in set(labels.things[:, 1:][labels.odds[:, 1:] >= 0]):
                leads.setdefault(thing, []).append(name)
        return [(thing, one) for thing in sorted(leads) for one in self._locate(thing, leads[thing])]

    def concept_odds(self, viewpoint: str) -> np.ndarray:
        """(V, P, concepts) the log-odds that each part shows each of `LOOKED_FOR`."""
        return odds_of(self.embeddings[viewpoint], self.text.prompts[: len(_NAMES)])

    def likeness(self, first: str, second: str) -> float:
        """The cosine between two concepts, which is high for those that the model takes for each other."""
        a, b = (self.text.prompts[_NAMES.index(name)] for name in (first, second))
        return float(a @ b / math.sqrt((a @ a) * (b @ b)))

    def _locate(self, thing: str, leads: list[str]) -> list[Located]:
        def ring(name: str) -> Ring:
            if not (own := self.embeddings.get(name)):
                return _BLANK
            labels = labels_of(own)
            return _ring(own, np.where(labels.things == thing, labels.odds, -np.inf))

        return self._locator.locate(ring, leads, 0.0)

    @cached_property
    def _views(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All whole views' unit vectors and rivals, and where each viewpoint's begin."""
        every = self.embeddings.values()
        views = np.concatenate([own.codes[:, 0] * own.steps[:, :1] for own in every])
        starts = np.cumsum([0, *(len(own.codes) for own in every)])[:-1]
        return views, np.concatenate([own.rivals[:, 0] for own in every]), starts


def _ring(embeddings: Embeddings, odds: np.ndarray) -> Ring:
    """Of the parts alone, since a whole view says too little of the direction."""
    odds, yaws, spreads = (field[:, 1:].ravel() for field in (odds, embeddings.yaws, embeddings.spreads))
    worthwhile = odds > NOTHING
    return ring_of(odds[worthwhile], yaws[worthwhile], spreads[worthwhile])


_BLANK = ring_of(*np.empty((3, 0)))
