"""Downloads the default models, so that everything works offline afterwards. `make setup` runs it."""

from collections.abc import Callable

from aps_nav.cli.progress import note
from aps_nav.errors import ApsError, describe
from aps_nav.models.devices import choose_device
from aps_nav.perception import image_text
from aps_nav.perception.backbone import RESNET50, RESNET152, fetch_backbone
from aps_nav.perception.defaults import AUTO, parse_sources
from aps_nav.perception.hub import fetch_folder
from aps_nav.perception.phrases import phrase_embeddings
from aps_nav.perception.pretrained import MODEL_FILES

_FETCHERS: dict[str, Callable[[str], object]] = {
    "siglip": lambda model: phrase_embeddings(fetch_folder(model, image_text.FILES)),
    "detr": lambda model: fetch_folder(model, MODEL_FILES),
}


def main() -> None:
    """A model that cannot be had is no failure, since only camera images need one."""
    sources = parse_sources(AUTO, choose_device("auto"))
    jobs = [(_FETCHERS[kind], model) for kind, model in sources.items() if model]
    for fetch, name in [(fetch_backbone, RESNET50), (fetch_backbone, RESNET152), *jobs]:
        try:
            fetch(name)
        except ApsError as error:
            note(f"warning: {describe(error)}")


if __name__ == "__main__":
    main()
