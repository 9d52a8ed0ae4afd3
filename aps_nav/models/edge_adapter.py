"""A navigator's adaptation to one site: a learned correction to the logit of each action at each viewpoint."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class EdgeAdapter(nn.Module):
    """Adds to an action's logit the dot product of its own vector with the `gist`, a PCA of the policy's `focus`."""

    keys: Tensor  # (M,) sorted, of the actions that it knows
    table: Tensor  # (M, 1 + K) a constant, and a weight for each part of the gist
    centre: Tensor  # (hidden,) the policy's mean focus,
    axes: Tensor  # (hidden, K) and the directions in which that varies most

    def __init__(self, keys: Tensor, table: Tensor, centre: Tensor, axes: Tensor) -> None:
        super().__init__()
        for name, value in {"keys": keys, "table": table, "centre": centre, "axes": axes}.items():
            self.register_buffer(name, value.detach().clone(memory_format=torch.contiguous_format))

    def gist(self, focus: Tensor) -> Tensor:
        """(B, 1 + K) from `focus` (B, hidden)."""
        return functional.pad((focus - self.centre) @ self.axes, (1, 0), value=1.0)

    def forward(self, keys: Tensor, focus: Tensor) -> Tensor:
        """(B, actions) for the actions with `keys`. It is zero for one that came to the site later."""
        rows = torch.searchsorted(self.keys, keys).clamp_max(len(self.keys) - 1)
        return (self.table[rows] @ self.gist(focus)[..., None])[..., 0] * (self.keys[rows] == keys)
