"""One panorama through the backbone, and through the whole extractor: our way, and the plain one."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import timm
import torch
from safetensors.torch import load_file, save_file

from aps_nav.geometry import VIEWS
from aps_nav.perception.backbone import architecture_of, fetch_backbone, learned, load_backbone
from aps_nav.perception.cutting import cut_for
from aps_nav.perception.defaults import AUTO, build_extractor, view_size_for
from aps_nav.perception.features import pooled, view_features
from aps_nav.perception.panorama import cut_views
from aps_nav.perception.resnets import build_trunk
from aps_nav.perception.source import VIEW_SIZE

_BRANCH_GAIN = 0.1  # of each residual branch, which keeps an untrained network's activations in a trained one's range


def write_untrained(architecture: str, path: Path) -> None:
    """Save a ResNet with seeded random weights. It takes as long to run as a trained one."""
    torch.manual_seed(0)
    weights = timm.create_model(architecture).state_dict()
    for key, tensor in weights.items():
        if key.endswith(".weight") and not tensor.any():  # timm begins with the branches switched off
            tensor.fill_(_BRANCH_GAIN)
    save_file(weights, path)


def plain_features(backbone: str, device: torch.device, panorama: np.ndarray) -> Callable[[], np.ndarray]:
    """The baseline: timm's network, eager and in single precision, on one batch of 36 views that are cut already."""
    path = fetch_backbone(backbone)
    weights = learned(load_file(path))
    network = build_trunk(architecture_of(weights, path), weights, path).to(device)
    views = torch.from_numpy(cut_views(panorama, 0.0, *VIEW_SIZE))
    return torch.inference_mode()(lambda: pooled(network(views.to(device))))


def our_features(backbone: str, device: torch.device, panorama: np.ndarray, precision: str) -> Callable[[], np.ndarray]:
    """What the extractor does for the same features, the cutting included."""
    loaded, size = load_backbone(backbone, device, is_exact=False), view_size_for(precision)
    return lambda: view_features(loaded, cut_for(device, panorama, 0.0, size, np.arange(VIEWS)))


def observation(backbone: str, device: torch.device, panorama: np.ndarray, precision: str) -> Callable[[], object]:
    """Features and landmarks, as a real robot gets them."""
    extractor = build_extractor("real", backbone, AUTO, device, precision)
    return lambda: extractor.observe(panorama, 0.0)


def feature_cosines(backbone: str, device: torch.device, panoramas: Sequence[np.ndarray]) -> dict[str, float]:
    """The mean and the least cosine of a view's features with the baseline's, by default and in the fast mode."""
    plain = torch.from_numpy(np.stack([plain_features(backbone, device, each)() for each in panoramas]))
    figures: dict[str, float] = {}
    for precision, suffix in ((AUTO, ""), ("fast", "_fast")):
        ours = np.stack([our_features(backbone, device, each, precision)() for each in panoramas])
        cosines = torch.cosine_similarity(torch.from_numpy(ours), plain, dim=-1)
        figures |= {f"cosine{suffix}": cosines.mean().item(), f"least_cosine{suffix}": cosines.min().item()}
    return figures
