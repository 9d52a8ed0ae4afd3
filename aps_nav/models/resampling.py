"""Routes as paths in metres, so that the spacing of their viewpoints does not matter."""

import torch
from torch import Tensor

from aps_nav.models.precision import in_float32
from aps_nav.models.tree import Tree


@in_float32()
def resampled(tree: Tree, ends: Tensor, stride: float) -> tuple[Tree, Tensor]:
    """The routes to the steps `ends` (k,), with a step every `stride` metres; and the new step that ends each.

    A step between two viewpoints sees what the nearer one saw. A route's last step is at its own end, and is from a
    half to one and a half strides long. With a stride of 0, the steps are the viewpoints.
    """
    if not stride:
        return tree, ends
    count, starts, metres = len(tree.nodes), tree.levels[0], tree.lengths
    steps = torch.arange(count, device=metres.device)
    last = (metres[ends] / stride).round().long().clamp_min(1) * (ends >= starts)
    marks = torch.arange(int(last.max()) + 1, device=metres.device)

    # For each step and each mark on the way to it, the step whose move passes that mark.
    is_ahead = marks * stride > metres[tree.parents, None]
    passing = tree.descend(lambda before, own, ahead: own.where(ahead, before), steps[:, None] + 0 * marks, is_ahead)

    # A key sorts by depth first. Within a depth, the marks come before the ends.
    span = 2 * count
    end_keys = torch.where(last > 0, last * span + count + ends, ends)
    keys = torch.cat([steps[:starts], (marks * span + passing[ends])[marks < last[:, None]], end_keys]).unique()
    depths, is_end, own = keys // span, keys % span >= count, keys % count
    above = (depths - 1).clamp_min(0)
    parents = torch.searchsorted(keys, above * span + passing[own, above])

    before = tree.parents[own]
    share = (depths * stride - metres[before]) / (metres[own] - metres[before])
    share = torch.where(is_end | (depths == 0), 1, share)
    nearer = torch.where(is_end | ((share >= 0.5) & tree.seen[own]), own, before)
    points = tree.points[before].lerp(tree.points[own], share[:, None])
    levels, seen = depths.bincount().tolist(), tree.seen[nearer]
    even = Tree(tree.start, tree.walkers[own], tree.nodes[nearer], parents, levels, seen, tree.surrounded[own], points)
    return even, torch.searchsorted(keys, end_keys)
