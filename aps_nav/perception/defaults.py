"""The extractor that each kind of robot and device gets."""

import torch

from aps_nav.errors import ApsError
from aps_nav.geometry import VIEWS
from aps_nav.perception.backbone import RESNET50, RESNET152, Backbone, load_backbone
from aps_nav.perception.classifier import Classifier
from aps_nav.perception.extractor import Extractor
from aps_nav.perception.source import VIEW_SIZE, Source

AUTO = "auto"
SIGLIP, DETR = "google/siglip-base-patch16-224", "facebook/detr-resnet-50"
CPU_SOURCES, CUDA_SOURCES = "resnet,siglip", "resnet,siglip,detr"

_DEFAULT_MODELS = {"resnet": "", "siglip": SIGLIP, "detr": DETR}
_HOUSE_VIEW = (224, 168)  # on a CPU: half of the usual pixels
_HOUSE_SEARCHED, _CPU_SEARCHED = 6, 18  # views in which SigLIP looks, on a CPU


def is_light(robot: str, device: torch.device) -> bool:
    """Whether the extractor is cut down, so that the simulated house stays quick on a CPU."""
    return robot == "house" and device.type == "cpu"


def build_extractor(robot: str, backbone: str, sources: str, device: torch.device) -> Extractor:
    """From the launch arguments `robot`, `backbone` and `landmark_sources`. An empty backbone is the default one."""
    is_cpu = device.type == "cpu"
    light = is_light(robot, device)
    models = parse_sources(sources, device)
    loaded = load_backbone(backbone or (RESNET50 if light else RESNET152), device)
    searched = (_HOUSE_SEARCHED if light else _CPU_SEARCHED) if is_cpu and "siglip" in models else VIEWS
    chosen = [load_source(kind, model, loaded) for kind, model in models.items()]
    return Extractor(loaded, chosen, _HOUSE_VIEW if light else VIEW_SIZE, searched)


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
    """A source on the backbone's device. `transformers` takes seconds to import, so it waits until it is needed."""
    if kind == "siglip":
        from aps_nav.perception.image_text import ImageText

        return ImageText(model, backbone.device)
    if kind == "detr":
        from aps_nav.perception.detector import Detector

        return Detector(model, backbone.device)
    return Classifier(backbone)
