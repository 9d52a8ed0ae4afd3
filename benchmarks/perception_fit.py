"""Fits the calibration: a logistic regression for each thing, held close to one that all things share."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from perception_views import LABELLED, Half
from scipy.optimize import minimize
from scipy.special import expit, logit

from aps_nav.datasets.captions import captions_path
from aps_nav.perception.fusion import Calibration
from aps_nav.perception.words import WORDS_OF_THING

LEAST_POSITIVES = 3  # a thing with fewer starts from the pooled calibration, and one with no labels keeps it
MOST_PREVALENT = 0.2  # listings are full of cabinets and windows; no thing is expected in more of a robot's views
ROBOT_VIEW_WEIGHT = 2.0  # of a view that is not from a listing
WEIGHT_SPREAD, OFFSET_SPREAD = 0.3, 1.5  # how far a thing may stray from the shared model: a share, and log-odds
WIDE_SPREAD = 10.0  # of the shared model itself
# A probability means the same for all things, but each phrase has its own level of false alarm: this percentile
# of its scores in the views that are not known to hold the thing.
BY_PHRASE, ALARM_PERCENTILE = "siglip", 90
POOLED_SHIFTS = (-4.0, 0.0)  # log-odds: the most by which a thing without labels is taken to be rarer, and commoner
DECIMALS = 4


def caption_counts(r2r: Path) -> dict[str, int]:
    """How often the captions of R2R's training buildings name each thing. It is never 0."""
    words: Counter[str] = Counter()
    for scan in {episode["scan"] for episode in json.loads((r2r / "R2R_train.json").read_text())}:
        words.update(re.findall("[a-z]+", captions_path(r2r, scan).read_text()))
    return {thing: 1 + sum(words[word] for word in names) for thing, names in WORDS_OF_THING.items()}


def calibrate(
    half: Half, things_of: Mapping[str, Sequence[str]], scores: Mapping[str, np.ndarray], counts: Mapping[str, int]
) -> Calibration:
    """For every set of the sources. `scores` are (the half's views, the source's things)."""
    calibration = {}
    for size in range(1, len(scores) + 1):
        for kinds in combinations(sorted(scores), size):
            things = [thing for thing in things_of[kinds[0]] if all(thing in things_of[kind] for kind in kinds)]
            columns = [scores[kind][:, [things_of[kind].index(thing) for thing in things]] for kind in kinds]
            commonness = np.log([counts[thing] for thing in things])
            table = _fit(half, things, np.stack(columns, axis=-1), np.array(kinds) == BY_PHRASE, commonness)
            calibration["+".join(kinds)] = dict(zip(things, table.round(DECIMALS).tolist(), strict=True))
    return calibration


def _fit(
    half: Half, things: list[str], scores: np.ndarray, by_phrase: np.ndarray, commonness: np.ndarray
) -> np.ndarray:
    """Scores (views, things, sources) to weights and an offset (things, sources + 1)."""
    truth = np.zeros(scores.shape[:2], bool)
    for column, thing in enumerate(things):
        if thing in LABELLED:
            truth[:, column] = half.truth[:, LABELLED.index(thing)]
    alarms = np.nanpercentile(np.where(truth[..., None], np.nan, scores), ALARM_PERCENTILE, axis=0)
    usual = np.where(by_phrase, alarms, alarms.mean(axis=0))
    deviation = (scores - usual).std(axis=(0, 1))
    inputs = np.dstack([(scores - usual) / deviation, np.ones(truth.shape)])
    importance = np.where(half.is_listing, 1, ROBOT_VIEW_WEIGHT)
    prevalence = np.average(truth, axis=0, weights=importance)

    def regress(chosen: np.ndarray | list[int], prior: np.ndarray, spread: np.ndarray) -> np.ndarray:
        return _regress(inputs[:, chosen], truth[:, chosen], importance[:, None], prior, spread)

    known = truth.sum(axis=0) >= LEAST_POSITIVES
    shared = regress(known, np.zeros(inputs.shape[2]), np.full(inputs.shape[2], WIDE_SPREAD))
    spread = np.append(WEIGHT_SPREAD * shared[:-1].clip(1), OFFSET_SPREAD)
    rare = known & (prevalence < MOST_PREVALENT)
    table = np.tile(regress(rare, shared, spread), (len(things), 1))
    table[:, -1] += (commonness - commonness[rare].mean()).clip(*POOLED_SHIFTS)
    for column in np.flatnonzero(known):
        table[column] = regress([column], shared, spread)
    for column in np.flatnonzero(np.isin(things, LABELLED) & ~known):
        # Views without a thing tell its offset, but not its weights.
        table[column] = regress([column], table[column], np.append(spread[:-1] / WIDE_SPREAD, OFFSET_SPREAD))
    weights = table[:, :-1] / deviation
    excess = logit(prevalence.clip(MOST_PREVALENT)) - logit(MOST_PREVALENT)
    return np.column_stack([weights, table[:, -1] - (weights * usual).sum(axis=1) - excess])


def _regress(x: np.ndarray, y: np.ndarray, importance: np.ndarray, prior: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The likeliest coefficients under a normal prior. A higher score never counts against a thing."""

    def cost(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds, strayed = x @ coefficients, (coefficients - prior) / spread
        loss = (importance * (np.logaddexp(0, odds) - y * odds)).sum() + strayed @ strayed / 2
        return loss, np.tensordot(importance * (expit(odds) - y), x, axes=2) + strayed / spread

    return minimize(cost, prior, jac=True, bounds=[(0, None)] * (len(prior) - 1) + [(None, None)]).x
