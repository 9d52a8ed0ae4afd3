"""The extractor that each kind of robot and device gets."""

import torch

from aps_nav.errors import ApsError
from aps_nav.geometry import VIEWS
from aps_nav.perception.backbone import RESNET50, RESNET152, Backbone, load_backbone
from aps_nav.perception.classifier import Classifier
from aps_nav.perception.detector import Detector
from aps_nav.perception.extractor import Extractor
from aps_nav.perception.image_text import ImageText
from aps_nav.perception.phrases import SIGLIP
from aps_nav.perception.runtime import Size
from aps_nav.perception.source import FAST_VIEW_SIZE, VIEW_SIZE, Source
from aps_nav.settings import PRECISIONS

AUTO = "auto"
DETR = "facebook/detr-resnet-50"
CPU_SOURCES, CUDA_SOURCES = "resnet,siglip", "resnet,siglip,detr"

_DEFAULT_MODELS = {"resnet": "", "siglip": SIGLIP, "detr": DETR}
HOUSE_SEARCHED, _CPU_SEARCHED = 6, 18  # views in which SigLIP looks, on a CPU


def is_light(robot: str, device: torch.device) -> bool:
    """Whether the extractor is cut down, so that the simulated house stays quick on a CPU."""
    return robot == "house" and device.type == "cpu"


def build_extractor(robot: str, backbone: str, sources: str, device: torch.device, precision: str = AUTO) -> Extractor:
    """From the launch arguments of these names, and `landmark_sources`. An empty backbone is the default one."""
    if (precision := precision.lower()) not in PRECISIONS:
        raise ApsError(f"precision must be one of {', '.join(PRECISIONS)}, not {precision!r}")
    is_cpu = device.type == "cpu"
    light = is_light(robot, device)
    models = parse_sources(sources, device)
    loaded = load_backbone(backbone or (RESNET50 if light else RESNET152), device, precision == "exact")
    searched = (HOUSE_SEARCHED if light else _CPU_SEARCHED) if is_cpu and "siglip" in models else VIEWS
    chosen = [load_source(kind, model, loaded) for kind, model in models.items()]
    return Extractor(loaded, chosen, FAST_VIEW_SIZE if light else view_size_for(precision), searched)


def view_size_for(precision: str) -> Size:
    """The size at which the backbone sees a view."""
    return FAST_VIEW_SIZE if precision == "fast" else VIEW_SIZE


def parse_sources(text: str, device: torch.device) -> dict[str, str]:
    """The model of each kind of source in a list such as "resnet,siglip=FOLDER"."""
    if text.strip() == AUTO:
        text = CPU_SOURCES if device.type == "cpu" else CUDA_SOURCES
    models: dict[str, str] = {}
    for entry in text.split(","):
        kind, equals, model = (part.strip() for part in entry.partition("="))
        if kind not in _DEFAULT_MODELS or (equals and not (model and _DEFAULT_MODELS[kind])):
            raise ApsError(
                f"unknown landmark source {entry!r}: give {AUTO}, or any of resnet, siglip[=MODEL] and detr[=MODEL], "
                "separated by commas"
            )
        if kind in models:
            raise ApsError(f"the landmark sources {text!r} name {kind} twice")
        models[kind] = model or _DEFAULT_MODELS[kind]
    return models


def load_source(kind: str, model: str, backbone: Backbone) -> Source:
    """A source that runs as the backbone does."""
    if kind == "siglip":
        return ImageText(model, backbone.runtime)
    return Detector(model, backbone.runtime) if kind == "detr" else Classifier(backbone)
