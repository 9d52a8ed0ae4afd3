"""Trained weights on disk: `weights.safetensors`, and `config.json` beside it."""

import copy
import hashlib
from pathlib import Path
from typing import Any, cast

import msgspec
import safetensors.torch
import torch
from msgspec.structs import replace
from safetensors import SafetensorError
from torch import nn

from aps_nav.errors import ApsError
from aps_nav.files import read_bytes, read_json, reading, replacing, write_json
from aps_nav.models.aligner import Aligner
from aps_nav.models.config import Calibration, ModelConfig
from aps_nav.models.migration import upgraded
from aps_nav.models.policies import policy_named
from aps_nav.models.sampler import Sampler
from aps_nav.models.speaker import Speaker

FORMAT_VERSION, _OLDEST_VERSION = 3, 2
SHIPPED = Path(__file__).parents[1] / "weights"

WEIGHTS_NAME, CONFIG_NAME = "weights.safetensors", "config.json"


class Models(nn.Module):
    """The models that are trained, stored and used together. The `follower` is a navigator of any kind."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.follower = policy_named(config.navigator)(config)
        self.speaker = Speaker(config)
        self.sampler = Sampler(config, self.follower.SPACE)
        self.aligners = cast(list[Aligner], nn.ModuleList(Aligner(config) for _ in range(config.sizes.aligners)))
        names = ["follower", "speaker", "sampler", *(f"aligners.{i}" for i in range(config.sizes.aligners))]
        self.updates = dict.fromkeys(names, 0)
        self.calibration = Calibration()
        self.digest = ""  # of the weights file, once loaded from one
        self.folder: Path | None = None  # that they were loaded from


class _Header(msgspec.Struct):
    format_version: int


class _Manifest(_Header):
    sha256: str
    updates: dict[str, int]
    training: dict[str, Any]
    calibration: Calibration
    model: ModelConfig


def save_models(models: Models, folder: Path, training: dict[str, Any]) -> None:
    """Write the models in half precision. `training` records how they were made."""
    content = safetensors.torch.save(copy.deepcopy(models).cpu().half().state_dict())
    digest = hashlib.sha256(content).hexdigest()
    with replacing(folder / WEIGHTS_NAME) as scratch:
        scratch.write_bytes(content)
    manifest = _Manifest(FORMAT_VERSION, digest, models.updates, training, models.calibration, models.config)
    write_json(folder / CONFIG_NAME, manifest, indent=1)


def load_models(folder: Path | None = None) -> Models:
    """Load trained models onto the CPU, by default the shipped ones. Untrained ones are refused."""
    folder = folder or SHIPPED
    if not (folder / CONFIG_NAME).is_file():
        raise ApsError(f"{folder} holds no trained weights (no {CONFIG_NAME}); make some with `aps-nav train`")
    version = read_json(folder / CONFIG_NAME, _Header, "weights config").format_version
    if not _OLDEST_VERSION <= version <= FORMAT_VERSION:
        known = f"{_OLDEST_VERSION} to {FORMAT_VERSION}"
        raise ApsError(f"the weights in {folder} have format {version}; this release reads {known}")
    manifest = read_json(folder / CONFIG_NAME, _Manifest, "weights config")
    if version == _OLDEST_VERSION:
        manifest.model = replace(manifest.model, sizes=replace(manifest.model.sizes, stride=0))
    with reading(folder / CONFIG_NAME, "weights config", KeyError, RuntimeError), torch.random.fork_rng([]):
        models = Models(manifest.model)
    if untrained := [name for name in models.updates if manifest.updates.get(name, 0) <= 0]:
        raise ApsError(f"the {' and '.join(untrained)} in {folder} had no training; run `aps-nav train`")
    with reading(folder / WEIGHTS_NAME, "weights file"):
        content = read_bytes(folder / WEIGHTS_NAME)
        if hashlib.sha256(content).hexdigest() != manifest.sha256:
            raise ValueError(f"its SHA-256 is not the one in {CONFIG_NAME}")
    load_state(models, content, f"{folder / WEIGHTS_NAME}")
    models.updates, models.calibration, models.digest = manifest.updates, manifest.calibration, manifest.sha256
    models.folder = folder
    return models.eval()


def dump_state(module: nn.Module) -> bytes:
    """A module's exact weights, as safetensors."""
    return safetensors.torch.save(module.state_dict())


def load_state(module: nn.Module, content: bytes, origin: str) -> None:
    """Fill a module from safetensors, refusing weights of another shape."""
    try:
        module.load_state_dict(upgraded(safetensors.torch.load(content), module.state_dict()))
    except (SafetensorError, RuntimeError, TypeError) as error:
        raise ApsError(f"{origin} does not fit the model's config: {str(error)[:200]}") from error
