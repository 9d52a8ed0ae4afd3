"""Checks of the device, the trained weights and the cached models. Nothing is downloaded."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

import torch
from huggingface_hub import constants as hub_settings
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from aps_nav.errors import ApsError
from aps_nav.files import reading
from aps_nav.models.checkpoint import load_models
from aps_nav.models.devices import choose_device
from aps_nav.perception.backbone import RESNET50, RESNET152, architecture_of, fetch_backbone
from aps_nav.perception.defaults import is_light, parse_sources
from aps_nav.perception.hub import WEIGHTS_FILE, fetch_folder
from aps_nav.perception.pretrained import MODEL_FILES
from aps_nav.ros.doctor.findings import CautionError
from aps_nav.ros.doctor.settings import StackSettings


def check_device(settings: StackSettings) -> str:
    """Raise unless torch can compute on the device, and warn of a GPU that is left idle."""

    def warn(message: str) -> NoReturn:
        raise CautionError(message)

    device = choose_device(str(settings["device"]), warn)
    if device.type == "cpu":
        return f"the CPU, with torch {torch.__version__}"
    try:
        picture = torch.ones(1, 1, 2, 2, device=device)
        torch.conv2d(picture, picture).item()
    except RuntimeError as error:
        advice = "install a torch that is built for this GPU, or use device:=cpu"
        raise ApsError(f"torch cannot compute on {device} ({error}); {advice}") from error
    return f"{torch.cuda.get_device_name(device)}, with torch {torch.__version__}"


def check_weights(settings: StackSettings) -> str:
    """Raise unless the navigator's weights load."""
    models = load_models(settings.path("weights"))
    return f"a {models.config.navigator} navigator, in {models.folder}"


def check_backbone(settings: StackSettings) -> str:
    """Raise unless the backbone is on this machine, and is a ResNet."""
    name = str(settings["backbone"]) or (RESNET50 if is_light(str(settings["robot"]), _device(settings)) else RESNET152)
    path = _without_download(name, lambda: fetch_backbone(name))
    with reading(path, "safetensors file", SafetensorError):
        return f"{name} is on this machine, and is a {architecture_of(load_file(path), path)}"


def check_sources(settings: StackSettings) -> str:
    """Raise unless the model of each landmark source is on this machine, and is whole."""
    models = parse_sources(str(settings["landmark_sources"]), _device(settings))
    for name in filter(None, models.values()):
        path = _without_download(name, partial(fetch_folder, name, MODEL_FILES)) / WEIGHTS_FILE
        with reading(path, "safetensors file", SafetensorError), safe_open(path, "pt"):
            pass  # opening it checks its length
    return f"{', '.join(models)}: all on this machine"


def _device(settings: StackSettings) -> torch.device:
    """A device that is missing is the finding of another check."""
    return choose_device("cpu" if settings["device"] == "cpu" else "auto", lambda _: None)


def _without_download(name: str, fetch: Callable[[], Path]) -> Path:
    was_offline, hub_settings.HF_HUB_OFFLINE = hub_settings.HF_HUB_OFFLINE, True
    try:
        return fetch()
    except ApsError as error:
        if not isinstance(error.__cause__, LocalEntryNotFoundError):
            raise
        raise ApsError(
            f"{name} is not in {hub_settings.HF_HUB_CACHE}; while online, run `python -m aps_nav.cli.prefetch` for "
            "the default models, or start the stack once"
        ) from error
    finally:
        hub_settings.HF_HUB_OFFLINE = was_offline
