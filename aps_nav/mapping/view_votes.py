"""Multi-view voting: nearby viewpoints confirm or contradict the landmark evidence of one viewpoint."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from aps_nav.geometry import COLUMNS, ROWS, VIEWS
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.visibility import RAYS_A_COLUMN, REACH, Visibility, sight_lines

CLEAR = 0.3  # the least evidence that counts as a sighting

_MISS_DISTANCES, _MISS_WEIGHTS = (2.0, REACH), (0.7, 0.1)  # a far thing is easily missed, so silence says less
_OWN_WEIGHT = 4.0  # a view's own evidence counts as this many votes
_DOUBT = 0.5  # a pseudo-count of misses, added for every landmark
_LEAST_PARALLAX = 0.25  # the sine of the angle between two lines of sight, for their crossing to give a depth
_RISING_ROWS = np.array([0.0, 0.1, 0.0], np.float32)  # new evidence in a direction goes to its level view


@dataclass(frozen=True)
class Sighting:
    """One viewpoint's guess at where a thing that it saw is, and all the `witnesses` that saw the word there."""

    word: str
    point: tuple[float, float]
    probability: float
    viewpoint: str
    eye: tuple[float, float]  # where that viewpoint is
    witnesses: frozenset[str]


class ViewVotes:
    """For each spot in sight of `own` and each word, how many of the `others` saw it there and how many did not."""

    def __init__(self, own: Visibility, others: list[Visibility]) -> None:
        self._own, self._all = own, [own, *others]
        rays, self._points, probes = own.spots()
        self._shares = _shares(rays / RAYS_A_COLUMN) * own.covered  # (S, COLUMNS)
        directions, distances, clear = sight_lines(self._all, probes)
        clear[0] = False  # a viewpoint does not vote on itself
        if own.ends is None:
            clear &= abs(np.sin((directions - directions[0]) * (2 * np.pi / COLUMNS))) >= _LEAST_PARALLAX
        evidence, known = map(np.stack, zip(*(one.columns_for(own.seen.words) for one in self._all), strict=True))
        covered = np.stack([one.covered for one in self._all])
        self._looks = _shares(directions) * (clear[..., None] & covered[:, None])  # (U, S, COLUMNS)
        self._evidence = evidence  # (U, COLUMNS, words)
        silence = np.interp(distances, _MISS_DISTANCES, _MISS_WEIGHTS).astype(np.float32)
        self._hits = _summed(self._looks, evidence)  # (S, words)
        self._misses = _summed(self._looks * silence[..., None], (1 - evidence) * known[:, None])

    def fused(self) -> Observation:
        """The observation, with each direction's evidence drawn towards what the others saw at its spots."""
        seen, before = self._own.seen, self._own.columns
        hits, misses = (self._shares.T @ count / RAYS_A_COLUMN for count in (self._hits, self._misses))
        after = (_OWN_WEIGHT * before + hits) / (_OWN_WEIGHT + hits + misses)
        rows = seen.evidence.reshape(ROWS, COLUMNS, -1)
        shape = (rows + _RISING_ROWS[:, None, None]) * seen.visible.reshape(ROWS, COLUMNS, 1)
        raised = rows + (after - before) * _ratio(shape, shape.max(axis=0))
        evidence = np.where(after < before, rows * _ratio(after, before), raised)
        return replace(seen, evidence=evidence.clip(0, 1).astype(np.float32).reshape(VIEWS, -1))

    def sightings(self) -> list[Sighting]:
        """Each peak of the viewpoint's own evidence, at the one spot that way which the others bear out best."""
        own = self._own.columns
        smooth = own + (np.roll(own, 1, axis=0) + np.roll(own, -1, axis=0)) / 2
        peaks = (own >= CLEAR) & (smooth >= np.roll(smooth, 1, axis=0)) & (smooth > np.roll(smooth, -1, axis=0))
        columns, words = (peaks & self._shares.any(axis=0)[:, None]).nonzero()
        if not len(words):
            return []
        mine = (self._shares @ own)[:, words]  # (S, P)
        hits, misses = self._hits[:, words] + mine, self._misses[:, words] + (1 - mine) * _MISS_WEIGHTS[0]
        probabilities = hits / (hits + misses + _DOUBT)
        aim = (self._shares @ smooth)[:, words] * (self._shares[:, columns] > 0)
        spots = (probabilities * aim).argmax(axis=0)
        saw = (self._looks[:, spots] * self._evidence[..., words].transpose(0, 2, 1)).sum(axis=2) >= CLEAR  # (U, P)
        saw[0] = True
        least = 2 if self._own.ends is None else 1  # one ray alone gives no depth
        sightings = []
        for peak in (saw.sum(axis=0) >= least).nonzero()[0]:
            word, (x, y) = self._own.seen.words[words[peak]], self._points[spots[peak]].tolist()
            witnesses = frozenset(one.name for one in compress(self._all, saw[:, peak]))
            probability = float(probabilities[spots[peak], peak])
            sightings.append(Sighting(word, (x, y), probability, self._own.name, self._own.position[:2], witnesses))
        return sightings


def _shares(directions: np.ndarray) -> np.ndarray:
    """(..., COLUMNS) weights that share each direction, given in columns, between the two columns beside it."""
    turns = abs(directions.astype(np.float32)[..., None] - np.arange(COLUMNS, dtype=np.float32))
    return (1 - np.minimum(turns, COLUMNS - turns)).clip(0)


def _summed(looks: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Weights (U, S, COLUMNS) of evidence (U, COLUMNS, words), summed to (S, words)."""
    return np.tensordot(looks, evidence, axes=([0, 2], [0, 1]))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, 1)
