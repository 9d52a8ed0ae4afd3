"""ImageNet ResNets, from the Hugging Face hub or from a local safetensors file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.models.resnet import ResNet

from aps_nav.errors import ApsError
from aps_nav.files import reading
from aps_nav.perception.hub import DIGEST_LENGTH, WEIGHTS_FILE, fetch_file
from aps_nav.perception.imagenet import CLASSES

RESNET152 = "resnet152.a1_in1k"
RESNET50 = "resnet50.a1_in1k"

ARCHITECTURES = ("resnet18", "resnet34", "resnet50", "resnet101", "resnet152")


@dataclass(frozen=True)
class Backbone:
    """A ResNet on its device. `name` is its architecture and a digest of its weights, wherever they came from."""

    name: str
    network: ResNet
    device: torch.device
    dtype: torch.dtype

    def feature_maps(self, images: torch.Tensor) -> torch.Tensor:
        """RGB uint8 (n, height, width, 3) to float32 (n, channels, height / 32, width / 32)."""
        mean, deviation = 255 * torch.tensor([IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD], device=self.device)
        pixels = ((images.to(self.device) - mean) / deviation).to(self.dtype)
        return self.network.forward_features(pixels.permute(0, 3, 1, 2)).float()

    def class_scores(self, features: torch.Tensor) -> torch.Tensor:
        """Features (..., channels) to ImageNet logits (..., 1000)."""
        return self.network.fc(features)


def fetch_backbone(name: str) -> Path:
    """The weights file of a timm name or a local path. Only what the cache lacks is downloaded."""
    repository = _repository(name)
    if repository is None:
        return _local_file(name)
    other = RESNET152 if repository.endswith(RESNET50) else RESNET50
    advice = (
        f"copy {WEIGHTS_FILE} from https://huggingface.co/{repository} and give that local file's path as the "
        f"backbone, or choose another backbone, such as {other}"
    )
    return fetch_file(repository, WEIGHTS_FILE, advice)


def load_backbone(name: str, device: torch.device) -> Backbone:
    """Load a timm name, a safetensors file, or a folder that holds model.safetensors."""
    path = fetch_backbone(name)
    with reading(path, "safetensors file", SafetensorError):
        # Copied, so that nothing stays mapped to a file that may be replaced while a robot runs.
        weights = {key: tensor.to(torch.float32, copy=True) for key, tensor in _learned(load_file(path)).items()}
    architecture, network = _network_for(weights, path)
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise ApsError(f"{path} holds weights that are not finite")
    network.load_state_dict(weights, assign=True)
    dtype = torch.float16 if device.type == "cuda" else torch.float32
    network.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.fc.float()
    return Backbone(f"{architecture}-{_digest(weights)}", network.eval().requires_grad_(False), device, dtype)


def _repository(name: str) -> str | None:
    """The hub repository of a plain ImageNet-1k ResNet that takes the usual input scaling, if `name` is one."""
    name = name.removeprefix("timm/")
    if name not in (*ARCHITECTURES, *timm.list_pretrained([f"{known}.*" for known in ARCHITECTURES])):
        return None
    config = timm.get_pretrained_cfg(name)
    usual = config and (config.num_classes, config.mean) == (CLASSES, IMAGENET_DEFAULT_MEAN)
    return config.hf_hub_id if config and usual else None


def _local_file(name: str) -> Path:
    with reading(name, "backbone", RuntimeError):
        path = Path(name).expanduser()
        if name and path.is_dir():
            path /= WEIGHTS_FILE
        if not path.is_file():
            raise ApsError(
                f"unknown backbone {name!r}: there is no file {path}, and it is not a timm name of a plain "
                f"ImageNet-1k ResNet, such as {RESNET50} or {RESNET152}"
            )
    return path


def _learned(state: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """A state without the batch counters, which inference ignores and some files lack."""
    return {key: tensor for key, tensor in state.items() if not key.endswith("num_batches_tracked")}


def _network_for(weights: dict[str, torch.Tensor], path: Path) -> tuple[str, ResNet]:
    """The architecture whose tensors have just these names and shapes, and an empty network of it."""
    shapes = {key: tensor.shape for key, tensor in weights.items()}
    for architecture in ARCHITECTURES:
        with torch.device("meta"):
            network = timm.create_model(architecture)
        assert isinstance(network, ResNet)
        if shapes == {key: tensor.shape for key, tensor in _learned(network.state_dict()).items()}:
            return architecture, network
    raise ApsError(
        f"{path} does not hold a {CLASSES}-class {', '.join(ARCHITECTURES[:-1])} or {ARCHITECTURES[-1]} "
        "in the layout of timm and torchvision"
    )


def _digest(weights: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for key in sorted(weights):
        digest.update(weights[key].numpy().tobytes())
    return digest.hexdigest()[:DIGEST_LENGTH]
