"""Loading and feeding a `transformers` model from a folder. No pickle is read, and none of the folder's code is run."""

from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError

from aps_nav.errors import ApsError
from aps_nav.files import Finite, read_json, reading
from aps_nav.perception.hub import CONFIG_FILE, WEIGHTS_FILE
from aps_nav.perception.runtime import Scaling

_SCALING_FILE = "preprocessor_config.json"
MODEL_FILES = (CONFIG_FILE, _SCALING_FILE, WEIGHTS_FILE)


class _Config(msgspec.Struct):
    model_type: str


class _Scaling(msgspec.Struct):
    image_mean: tuple[Finite, Finite, Finite]
    image_std: tuple[Finite, Finite, Finite]


def load_network(architecture: str, folder: Path, model_type: str) -> Any:
    """The `transformers` class of this name, with the folder's weights. That library takes seconds to import."""
    found = read_json(folder / CONFIG_FILE, _Config, "model configuration").model_type
    if found != model_type:
        raise ApsError(f"{folder} holds a {found} model, where a {model_type} model is needed")
    import transformers

    transformers.logging.set_verbosity_error()  # it would list every tensor of the tower that is left out
    transformers.logging.disable_progress_bar()
    with reading(folder, "model", SafetensorError, RuntimeError):
        network, report = getattr(transformers, architecture).from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, local_files_only=True, output_loading_info=True
        )
    if report["missing_keys"]:
        raise ApsError(f"{folder / WEIGHTS_FILE} lacks tensors, such as {min(report['missing_keys'])}")
    return network.eval().requires_grad_(False)


def read_scaling(folder: Path) -> Scaling:
    """The layer that scales pictures as a folder's network expects them."""
    scaling = read_json(folder / _SCALING_FILE, _Scaling, "image configuration")
    return Scaling(scaling.image_mean, scaling.image_std)
