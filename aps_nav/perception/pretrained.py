"""Loading and feeding a `transformers` model from a folder. No pickle is read, and none of the folder's code is run."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from aps_nav.errors import ApsError
from aps_nav.files import Finite, read_json, reading
from aps_nav.perception.hub import WEIGHTS_FILE

_CONFIG_FILE, _SCALING_FILE = "config.json", "preprocessor_config.json"
MODEL_FILES = (_CONFIG_FILE, _SCALING_FILE, WEIGHTS_FILE)

transformers.logging.set_verbosity_error()  # it would list every tensor of the tower that is left out
transformers.logging.disable_progress_bar()


class _Config(msgspec.Struct):
    model_type: str


class _Scaling(msgspec.Struct):
    image_mean: tuple[Finite, Finite, Finite]
    image_std: tuple[Finite, Finite, Finite]


def load_network(architecture: Any, folder: Path, model_type: str, device: torch.device) -> Any:
    """A `transformers` class with the folder's weights. CUDA runs it in half precision."""
    found = read_json(folder / _CONFIG_FILE, _Config, "model configuration").model_type
    if found != model_type:
        raise ApsError(f"{folder} holds a {found} model, where a {model_type} model is needed")
    dtype = torch.float16 if device.type == "cuda" else torch.float32
    with reading(folder, "model", SafetensorError, RuntimeError):
        network, report = architecture.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, local_files_only=True, output_loading_info=True
        )
    if report["missing_keys"]:
        raise ApsError(f"{folder / WEIGHTS_FILE} lacks tensors, such as {min(report['missing_keys'])}")
    return network.to(device).eval().requires_grad_(False)


class Pixels:
    """Scales pictures as a folder's network expects them."""

    def __init__(self, folder: Path, network: Any) -> None:
        scaling = read_json(folder / _SCALING_FILE, _Scaling, "image configuration")
        self._device, self._dtype = network.device, network.dtype
        self._mean, self._deviation = 255 * torch.tensor([scaling.image_mean, scaling.image_std], device=self._device)

    def __call__(self, pictures: np.ndarray) -> torch.Tensor:
        """RGB uint8 (n, height, width, 3) to (n, 3, height, width)."""
        scaled = (torch.from_numpy(pictures).to(self._device) - self._mean) / self._deviation
        return scaled.to(self._dtype).permute(0, 3, 1, 2)
