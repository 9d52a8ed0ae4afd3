"""Downloads and quantises the default models, so that everything works offline afterwards. `make setup` runs it."""

import sys
from collections.abc import Callable

import torch

from aps_nav.cli.progress import note
from aps_nav.errors import ApsError, describe
from aps_nav.perception.backbone import RESNET50, RESNET152, load_backbone
from aps_nav.perception.defaults import DETR, SIGLIP
from aps_nav.perception.hub import CacheError, fetch_folder
from aps_nav.perception.image_text import ImageText
from aps_nav.perception.phrases import TextEncoder
from aps_nav.perception.pretrained import MODEL_FILES
from aps_nav.perception.runtime import Runtime

_CPU = torch.device("cpu")
_WAY_OUT = "landmark_sources:=resnet works without it"


def _load_siglip() -> None:
    ImageText(SIGLIP, Runtime(_CPU, is_exact=False))
    TextEncoder(SIGLIP).embed("a phrase that needs the text tower")


# Each download, and what its failure means. CUDA's are among them on every machine, since a cache may be copied.
_JOBS: tuple[tuple[Callable[[], object], str], ...] = (
    (lambda: load_backbone(RESNET50, _CPU, is_exact=False), ""),
    (lambda: load_backbone(RESNET152, _CPU, is_exact=False), ""),
    (_load_siglip, f"; `auto` will fail, but {_WAY_OUT}"),
    (lambda: fetch_folder(DETR, MODEL_FILES), f"; `auto` will fail on CUDA, but {_WAY_OUT}"),
)


def main() -> None:
    """A model that cannot be had is no failure, since only camera images need one. An unwritable cache is."""
    for fetch, consequence in _JOBS:
        try:
            fetch()
        except CacheError as error:
            sys.exit(f"error: {describe(error)}")
        except ApsError as error:
            note(f"warning: {describe(error)}{consequence}")


if __name__ == "__main__":
    main()
