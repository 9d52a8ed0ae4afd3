"""Rewriting a network's convolutions and linear layers to int8, in a form that OpenVINO recognises."""

from collections import defaultdict
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

_LEAST_RANGE = 1 / 30  # of the widest channel's; one that is inactive on the samples may be active on a photograph
_WEIGHT_LEVELS = 127
_TINY = 1e-12


class Quantised(nn.Module):
    """A layer whose input and weights each take 256 levels.

    A few channels are far wider than the rest. So each is scaled, to share the loss evenly between the input and
    the weights (SmoothQuant, Xiao et al., 2023), and the bias takes up the weights' mean error.
    """

    scales: Tensor
    levels: Tensor
    steps: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Conv2d | nn.Linear, low: Tensor, high: Tensor, mean: Tensor) -> None:
        """`low`, `high` and `mean` (channels,) describe the layer's input."""
        super().__init__()
        self._limits = (-128, 127) if low.min() < 0 else (0, 255)
        weights = layer.weight.reshape(len(layer.weight), len(mean), -1)
        ranges = torch.maximum(-low, high)
        ranges = ranges.clamp_min(ranges.max() * _LEAST_RANGE + _TINY)
        reach = (weights.abs() / _largest(weights)).amax(dim=(0, 2)).clamp_min(_LEAST_RANGE**2)
        units = (ranges / reach).sqrt()
        units *= (ranges / units).max() / self._limits[1]
        weights = weights * units[:, None]
        steps = _largest(weights) / _WEIGHT_LEVELS
        levels = (weights / steps).round()
        error = (weights - levels * steps).sum(dim=2) @ (mean / units)

        spatial = (1,) * (layer.weight.dim() - 2)
        self.register_buffer("scales", 1 / units.view(-1, *spatial))
        self.register_buffer("levels", levels.to(torch.int8).reshape(layer.weight.shape).contiguous())
        self.register_buffer("steps", steps.view(-1, 1, *spatial))
        self.register_buffer("bias", error if layer.bias is None else layer.bias + error)
        self._apply_weights = (
            partial(functional.conv2d, stride=layer.stride, padding=layer.padding, dilation=layer.dilation)
            if isinstance(layer, nn.Conv2d)
            else functional.linear
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """What the layer gave, up to rounding."""
        rounded = torch.fake_quantize_per_tensor_affine(inputs * self.scales, 1.0, 0, *self._limits)
        return self._apply_weights(rounded, self.levels.float() * self.steps, self.bias)


@torch.no_grad()
def quantise(network: nn.Module, samples: Tensor) -> None:
    """Replace each layer that the network calls on the `samples` (n, ...), which set the ranges.

    The first layer stays as it is: rounded, it sees edges in a blank wall.
    """
    layers = {layer: name for name, layer in network.named_modules() if isinstance(layer, nn.Conv2d | nn.Linear)}
    seen = defaultdict(list)

    def note(layer: nn.Conv2d | nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        rows = (inputs[0].movedim(1, -1) if isinstance(layer, nn.Conv2d) else inputs[0]).flatten(0, -2)
        seen[layer].append(torch.stack([rows.amin(dim=0), rows.amax(dim=0), rows.mean(dim=0)]))

    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    for sample in samples.split(1):
        network(sample)
    for hook in hooks:
        hook.remove()
    for layer in list(seen)[1:]:
        lows, highs, means = torch.stack(seen[layer], dim=1)
        parent, _, child = layers[layer].rpartition(".")
        rounded = Quantised(layer, lows.amin(dim=0), highs.amax(dim=0), means.mean(dim=0))
        setattr(network.get_submodule(parent), child, rounded)


def _largest(weights: Tensor) -> Tensor:
    """(outputs, 1, 1) of weights (outputs, inputs, taps)."""
    return weights.abs().amax(dim=(1, 2), keepdim=True).clamp_min(_TINY)
