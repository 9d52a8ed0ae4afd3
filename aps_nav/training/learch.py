"""LEARCH (Ratliff, Silver and Bagnell, 2009) over segmented paths, as Grubb and others (2011) state it.

The objective is the cost of the demonstration less the cost of the best path. That path is planned with each
mistake made cheaper by its loss, so the planner finds its own negative examples.
"""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from aps_nav.directions.costs import GROUPS, Cost, TreeNode
from aps_nav.directions.demonstration import Contrast, Demonstration
from aps_nav.directions.features import Features
from aps_nav.errors import ApsError

Key = tuple[str, str, str]  # a weight's group, feature and cue


@dataclass(frozen=True)
class Schedule:
    """LEARCH's hyperparameters. The pulls are the strengths of an L2 penalty towards the initial weights."""

    epochs: int = 12
    rate: float = 0.1
    pull: float = 0.02
    pull_to_zero: float = 2.0  # for the many weights that begin at zero, which would otherwise overfit
    rounds: int = 12  # of boosting
    depth: int = 3
    shrinkage: float = 0.3
    seed: int = 0


def fit_linear(
    start: Cost,
    demonstrations: Sequence[Demonstration],
    schedule: Schedule,
    report: Callable[[float], None] = lambda objective: None,
    prefix: str = "",
) -> Cost:
    """Averaged subgradient descent with AdaGrad's steps, on the weights whose cues begin with `prefix`.

    Reports the mean objective of each epoch.
    """
    cost, mean, chance = copy.deepcopy(start), copy.deepcopy(start), np.random.default_rng(schedule.seed)
    keys = [(name, feature, cue) for name in GROUPS for feature, cues in start.weights[name].items() for cue in cues]
    keys = [key for key in keys if key[2].startswith(prefix)]
    origin = np.array([start.weights[name][feature][cue] for name, feature, cue in keys])
    pulls = np.where(origin == 0, schedule.pull_to_zero, schedule.pull)
    weights, squares, total = origin.copy(), np.ones(len(keys)), np.zeros(len(keys))
    for epoch in range(schedule.epochs):
        objective = 0.0
        for demonstration in map(demonstrations.__getitem__, chance.permutation(len(demonstrations))):
            contrast = demonstration.contrast(demonstration.prices(cost), chance)
            sums = _subgradient(demonstration.features, contrast)
            gradient = np.array([sums[key] for key in keys]) + pulls * (weights - origin)
            squares += gradient**2
            weights = weights - schedule.rate * gradient / np.sqrt(squares)
            _assign(cost, keys, weights)
            total += weights * (epoch >= schedule.epochs // 2)
            objective += contrast.objective
        report(objective / len(demonstrations))
    _assign(mean, keys, total / len(demonstrations) / (schedule.epochs - schedule.epochs // 2))
    return mean


def check_trees() -> None:
    """Fail now, rather than after the linear cost is fitted, if no tree can be."""
    if not find_spec("sklearn"):
        raise ApsError("boosting needs scikit-learn: pip install 'aps_nav[trees]'")


def fit_trees(
    start: Cost, demonstrations: Sequence[Demonstration], schedule: Schedule, report: Callable[[float], None]
) -> Cost:
    """Functional gradient descent. Reports the mean objective before each round.

    Each round's trees raise the cost where the planner went, and lower it where the demonstration did.
    """
    cost = Cost(start.weights, {name: list(start.trees.get(name, ())) for name in GROUPS})
    chance = np.random.default_rng(schedule.seed)
    for number in range(schedule.rounds):
        contrasts = [demonstration.contrast(demonstration.prices(cost), chance) for demonstration in demonstrations]
        report(float(np.mean([contrast.objective for contrast in contrasts])))
        rows = [
            row
            for demonstration, contrast in zip(demonstrations, contrasts, strict=True)
            for row in _differences(demonstration.features, contrast)
        ]
        for name in GROUPS:
            own = [row for row in rows if row.group == name]
            if own and isinstance(
                tree := _regress(own, schedule, schedule.shrinkage / math.sqrt(1 + number)), TreeNode
            ):
                cost.trees[name].append(tree)
    return cost


class _Row(NamedTuple):
    group: str
    cues: frozenset[str]
    values: dict[str, float]
    sign: int  # +1 for the planner's choice, and -1 for the demonstration's


def _differences(features: Sequence[Features], contrast: Contrast) -> Iterator[_Row]:
    """The features of each choice in which the planner and the demonstration differ."""
    for step, planned, shown in zip(features, contrast.planned, contrast.shown, strict=True):
        for name, group, ours, theirs in zip(GROUPS, step[1:], planned, shown, strict=True):
            for index, sign in ((ours, 1), (theirs, -1)) if ours != theirs else ():
                yield _Row(name, step.cues, {feature: float(values[index]) for feature, values in group.items()}, sign)


def _subgradient(features: Sequence[Features], contrast: Contrast) -> dict[Key, float]:
    sums: dict[Key, float] = defaultdict(float)
    for row in _differences(features, contrast):
        for feature, value in row.values.items():
            for cue in row.cues:
                sums[row.group, feature, cue] -= row.sign * value
    return sums


def _assign(cost: Cost, keys: Sequence[Key], weights: np.ndarray) -> None:
    for (name, feature, cue), weight in zip(keys, weights.tolist(), strict=True):
        cost.weights[name][feature][cue] = round(weight, 5)


def _regress(rows: Sequence[_Row], schedule: Schedule, scale: float) -> TreeNode | float:
    from sklearn.tree import DecisionTreeRegressor

    cues, names = sorted({cue for row in rows for cue in row.cues}), sorted({n for row in rows for n in row.values})
    table = [[cue in row.cues for cue in cues] + [row.values.get(name, 0) for name in names] for row in rows]
    regressor = DecisionTreeRegressor(max_depth=schedule.depth, min_samples_leaf=0.03, random_state=schedule.seed)
    tree = regressor.fit(table, [row.sign for row in rows]).tree_

    def node(at: int) -> TreeNode | float:
        if (column := int(tree.feature[at])) < 0:
            return round(scale * float(tree.value[at].item()), 5)
        children = node(tree.children_left[at]), node(tree.children_right[at])
        return TreeNode([*cues, *names][column], column < len(cues), round(float(tree.threshold[at]), 5), *children)

    return node(0)
