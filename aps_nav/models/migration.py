"""Weights of format 2 and training states of format 3, whose models knew less of a step's geometry."""

from collections.abc import Mapping

from torch import Tensor
from torch.nn import functional


def widened(saved: Tensor, like: Tensor) -> Tensor:
    """A layer's weights, or an optimiser's moments of them, with zeros for the inputs that it did not have."""
    return functional.pad(saved, (0, like.shape[-1] - saved.shape[-1])) if saved.dim() == 2 else saved


def upgraded(saved: Mapping[str, Tensor], fresh: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A saved state in the shapes of a `fresh` one. The models then give what they gave."""
    return {
        name: widened(value, fresh[name]) if name.endswith("surveyor.motion.weight") and name in fresh else value
        for name, value in saved.items()
    }
