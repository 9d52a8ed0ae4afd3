"""Muon (Jordan et al., 2024): momentum for each weight matrix, orthogonalised; AdamW for all else.

Torch's own takes only matrices, and works in bfloat16, which most CPUs emulate slowly.
"""

import torch
from torch import Tensor, nn

_MOMENTUM = 0.9
_ITERATIONS, _QUINTIC = 4, (3.4445, -4.775, 2.0315)  # Newton-Schulz
_SIZE = 0.2  # the root mean square of an update, as AdamW's is, so that the two share a rate
_THINNEST = 16  # a matrix with fewer rows or columns is left to AdamW


class Muon(torch.optim.AdamW):
    """The second group of parameters holds the matrices."""

    def __init__(self, model: nn.Module, rate: float, weight_decay: float) -> None:
        tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
        groups: tuple[list[Tensor], list[Tensor]] = [], []
        for weights in model.parameters():
            groups[weights.dim() == 2 and min(weights.shape) >= _THINNEST and id(weights) not in tables].append(weights)
        super().__init__([{"params": group} for group in groups], rate, weight_decay=weight_decay, fused=True)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Update the weights. It takes the matrices' gradients, so that AdamW passes those over."""
        group = self.param_groups[1]
        for weights in (each for each in group["params"] if each.grad is not None):
            state = self.state[weights] = self.state[weights] or {"step": torch.zeros(()), "mean": 0 * weights}
            update = _orthogonal(weights.grad.lerp(state["mean"].lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM))
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            weights.sub_(update, alpha=group["lr"] * _SIZE * max(weights.shape) ** 0.5)
            weights.grad = None
        super().step()


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near to 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix, (linear, cubic, quintic) = matrix / (matrix.norm() + 1e-12), _QUINTIC
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
