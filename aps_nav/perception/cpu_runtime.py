"""Networks in int8, by OpenVINO. A network is quantised once, and then read from the cache."""

import logging
import warnings
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from aps_nav.perception.clutter import clutter
from aps_nav.perception.compiled import compile_cached, openvino
from aps_nav.perception.quantising import quantise
from aps_nav.perception.runtime import Size

_SAMPLES = 16

_log = logging.getLogger(__name__)


class Int8Network:
    """A `Runner`, on as many threads as torch may use. It takes one picture at a time, which the caches can hold."""

    def __init__(self, name: str, build: Callable[[], nn.Module], size: Size) -> None:
        def convert() -> openvino.Model:
            random = np.random.default_rng(0)
            samples = torch.from_numpy(np.stack([clutter(*size, random) for _ in range(_SAMPLES)]))
            return to_int8(name, build(), samples, [1, -1, -1, 3])

        self._request = compile_cached(name, convert, torch.get_num_threads())

    def __call__(self, pictures: Tensor) -> Tensor:
        """RGB uint8 (n, height, width, 3) to the network's output (n, ...)."""
        outputs = [self._request.infer(picture[None])[0] for picture in pictures.contiguous().numpy()]
        return torch.from_numpy(np.concatenate(outputs))


def to_int8(name: str, network: nn.Module, samples: Tensor, shape: Sequence[int]) -> openvino.Model:
    """Quantise a network for inputs like the `samples`. In their `shape`, -1 is any size."""
    _log.warning("quantising %s, which is done once", name)
    quantise(network.eval().requires_grad_(False), samples)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tracing remarks on each check of a shape
        traced = torch.jit.trace(network, samples[:1], check_trace=False)
        return openvino.convert_model(traced, example_input=samples[:1], input=[list(shape)])
