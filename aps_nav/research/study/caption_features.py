"""Dense features with no images: a sentence embedding of each view's caption."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from aps_nav.cache import cache_folder
from aps_nav.datasets.captions import BLEND, SECTORS, Captions
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.features import INDEX_FILE, FeatureStore, Key, write_store
from aps_nav.geometry import ROWS, VIEWS
from aps_nav.language.encoder import encode_texts

CHANNELS = 128  # at most

_UNSAID = [[""] * SECTORS] * ROWS


def caption_features(data: Path, scans: Sequence[str], training: Collection[str], encoder: str) -> FeatureStore:
    """A store in the user's cache, made on first use. It has the principal components of the `training` scans."""
    said: dict[Key, list[list[str]]] = {}
    for scan in scans:
        captions = Captions(data, scan)
        for viewpoint in sorted(read_graph(data, scan).positions):
            said[scan, viewpoint] = captions.texts(viewpoint) if viewpoint in captions.viewpoints else _UNSAID
    digest = hashlib.sha256(msgspec.json.encode([encoder, CHANNELS, sorted(training), list(said.items())])).hexdigest()
    folder = cache_folder("features") / f"captions-{digest[:16]}"
    if not (folder / INDEX_FILE).exists():
        write_store(folder, f"captions by {encoder}", _embedded(said, training, encoder))
    return FeatureStore(folder)


def _embedded(
    said: dict[Key, list[list[str]]], training: Collection[str], encoder: str
) -> Iterator[tuple[Key, np.ndarray]]:
    texts, numbers = np.unique(np.array(list(said.values()), object), return_inverse=True)
    vectors = np.stack(list(encode_texts(encoder, texts.tolist()).values()))
    known = vectors[numbers[[scan in training for scan, _ in said]].ravel()]
    variances, axes = np.linalg.eigh(np.cov(known, rowvar=False))
    components = (vectors - known.mean(axis=0)) @ axes[:, -CHANNELS:] / np.sqrt(variances[-CHANNELS:].mean())
    for key, own in zip(said, numbers, strict=True):
        yield key, (BLEND @ components[own]).reshape(VIEWS, -1)
