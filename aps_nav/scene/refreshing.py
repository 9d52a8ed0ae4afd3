"""Bringing a saved site's embeddings up to date, by reading its panoramas again. Nothing is explored again."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from aps_nav.errors import ApsError
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import SiteStore
from aps_nav.scene.vision import text_encoder


def stale_viewpoints(site: Site) -> list[str]:
    """Those that an image-text model has seen, but that have no embeddings, or none whose model can be had."""
    seen = {
        name: one.embeddings for name, one in site.observations.items() if one.embeddings or "+siglip-" in one.backbone
    }
    usable = set(filter(_can_be_had, {(own.model, own.digest) for own in seen.values() if own}))
    return sorted(name for name, own in seen.items() if not own or (own.model, own.digest) not in usable)


def refresh_embeddings(folder: Path, report: Callable[[float], None]) -> None:
    """Embed the stale viewpoints with the default model. Each is saved as it is done, and all else is kept."""
    import torch

    from aps_nav.perception.image_text import ImageText
    from aps_nav.perception.phrases import SIGLIP
    from aps_nav.perception.runtime import Runtime

    with closing(SiteStore(folder)) as store:
        if not (stale := sorted(store.panorama_viewpoints().intersection(stale_viewpoints(store.site)))):
            raise ApsError("the site does not hold those panoramas")
        model = ImageText(SIGLIP, Runtime(torch.device("cpu"), is_exact=False))
        for number, viewpoint in enumerate(stale):
            report(number / len(stale))
            if panorama := store.read_panorama(viewpoint):
                seen = store.site.observations[viewpoint]
                store.write_observation(viewpoint, replace(seen, embeddings=model.embed_panorama(panorama)))


def _can_be_had(model: tuple[str, str]) -> bool:
    try:
        text_encoder(*model)
    except ApsError:
        return False
    return True
