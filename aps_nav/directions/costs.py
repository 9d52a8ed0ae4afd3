"""The cost function: linear in the features, with weights that depend on a step's cues, and then boosted trees."""

import msgspec
import numpy as np

from aps_nav.directions.features import Features, Group
from aps_nav.directions.search import StepCosts
from aps_nav.directions.segments import Lattice
from aps_nav.geometry import COLUMNS

GROUPS = StepCosts._fields

Weights = dict[str, dict[str, float]]  # by feature, then by cue


class TreeNode(msgspec.Struct, array_like=True):
    """A node of a regression tree. It tests a cue or a feature."""

    name: str
    is_cue: bool
    threshold: float
    below: "TreeNode | float"
    above: "TreeNode | float"


class Cost(msgspec.Struct):
    """The linear weights and the boosted trees, both keyed by group of features."""

    weights: dict[str, Weights]
    trees: dict[str, list[TreeNode]] = {}

    def prices(self, features: Features, lattice: Lattice) -> StepCosts:
        """The cost of every turn, pose and move that a step might choose."""
        poses = len(lattice.bounds) - 1
        sizes = COLUMNS, poses, len(lattice.sources), poses
        prices = StepCosts(*(np.zeros(size, np.float32) for size in sizes))
        for name, group, total in zip(GROUPS, features[1:], prices, strict=True):
            for feature, values in group.items():
                by_cue = self.weights[name].get(feature, {})
                if weight := sum(weight for cue, weight in by_cue.items() if cue in features.cues):
                    total += np.float32(weight) * values
            for tree in self.trees.get(name, ()):
                total += _value(tree, features.cues, group)
        return prices


def _value(node: TreeNode | float, cues: frozenset[str], group: Group) -> np.ndarray | np.float32:
    """A test of a cue is the same for every row, so most of a tree is never visited."""
    if not isinstance(node, TreeNode):
        return np.float32(node)
    if node.is_cue or node.name not in group:
        is_above = node.name in cues if node.is_cue else node.threshold < 0
        return _value(node.above if is_above else node.below, cues, group)
    below, above = _value(node.below, cues, group), _value(node.above, cues, group)
    return below + (group[node.name] > node.threshold) * (above - below)
