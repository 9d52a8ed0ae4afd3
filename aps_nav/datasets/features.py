"""The memory-mapped feature store, and the R2R feature TSV, which is converted to one."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import numpy as np

from aps_nav.cache import cache_folder
from aps_nav.errors import ApsError
from aps_nav.files import Positive, read_json, reading, replacing, write_json
from aps_nav.geometry import VIEWS
from aps_nav.mapping.observation import Observation

TSV_BACKBONE = "caffe-resnet152-imagenet"
FORMAT_VERSION = 1
FEATURES_FILE, INDEX_FILE = "features.bin", "index.json"
PLAN_FILE = "unfinished.json"  # the index that an extraction is working towards
DTYPE = np.dtype("<f4")

Key = tuple[str, str]  # a scan and a viewpoint

_TSV_COLUMNS = 6


class Index(msgspec.Struct, omit_defaults=True):
    """What a store's rows are."""

    format_version: int
    backbone: str
    channels: Positive
    viewpoints: list[Key]
    source: str = ""  # the camera that `aps-nav extract` used


def read_index(path: Path) -> Index:
    """An index of the format that this release reads."""
    index = read_json(path, Index, "feature index")
    if index.format_version != FORMAT_VERSION:
        raise ApsError(f"{path.parent} has format {index.format_version}; this release reads {FORMAT_VERSION}")
    return index


class FeatureStore:
    """Features of many viewpoints, paged in from disk as they are used."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if (folder / PLAN_FILE).exists() and not (folder / INDEX_FILE).exists():
            raise ApsError(f"the feature store {folder} is unfinished; run `aps-nav extract` again to finish it")
        index = read_index(folder / INDEX_FILE)
        self._advice = "; run `aps-nav extract` again, with that scan" if index.source else ""
        self.backbone, self.channels = index.backbone, index.channels
        self._rows = {key: row for row, key in enumerate(index.viewpoints)}
        shape = (len(index.viewpoints), VIEWS, index.channels)
        with reading(folder / FEATURES_FILE, "feature store"):
            self._features = np.memmap(folder / FEATURES_FILE, DTYPE, "r", shape=shape)

    def observe(self, scan: str, viewpoint: str) -> Observation:
        """The features at a viewpoint."""
        if (scan, viewpoint) not in self._rows:
            raise ApsError(f"the features in {self._folder} lack viewpoint {viewpoint} of scan {scan}{self._advice}")
        return Observation(features=self._features[self._rows[scan, viewpoint]], backbone=self.backbone)


def open_features(path: Path) -> FeatureStore:
    """Open a store's folder, or a TSV, which is converted into the user's cache on first use."""
    if path.is_dir():
        return FeatureStore(path)
    with reading(path, "feature file"):
        status = path.stat()
    key = hashlib.sha256(f"{path.resolve()} {status.st_size} {status.st_mtime_ns}".encode())
    folder = cache_folder("features") / f"{path.stem}-{key.hexdigest()[:16]}"
    if not (folder / INDEX_FILE).exists():
        convert_tsv(path, folder)
    return FeatureStore(folder)


def convert_tsv(tsv: Path, folder: Path, backbone: str = TSV_BACKBONE) -> None:
    """Stream a TSV into a store."""
    write_store(folder, backbone, _rows_of(tsv))


def write_store(folder: Path, backbone: str, rows: Iterable[tuple[Key, np.ndarray]]) -> None:
    """Each row has features (36, channels). The index is written last, so half a store never opens."""
    viewpoints, channels = [], 0
    with replacing(folder / FEATURES_FILE) as scratch, scratch.open("wb") as store:
        for key, features in rows:
            viewpoints.append(key)
            channels = features.shape[1]
            store.write(features.astype(DTYPE).tobytes())
    write_json(folder / INDEX_FILE, Index(FORMAT_VERSION, backbone, channels, viewpoints))


def _rows_of(tsv: Path) -> Iterator[tuple[Key, np.ndarray]]:
    channels = 0
    with reading(tsv, "feature file"):
        source = tsv.open("rb")
    with source:
        for number, line in enumerate(source, start=1):
            with reading(f"{tsv}, line {number},", "feature file"):
                text = line.decode("utf-8-sig").strip()
                row = _parse_row(text, channels) if text else None
            if row:
                channels = row[1].shape[1]
                yield row
    if not channels:
        raise ApsError(f"feature file {tsv} is empty")


def _parse_row(text: str, channels: int) -> tuple[Key, np.ndarray]:
    """A row's scan and viewpoint, and its features (36, channels). 0 channels means any number."""
    fields = text.split("\t")
    if len(fields) != _TSV_COLUMNS:
        raise ValueError(f"it has {len(fields)} tab-separated columns, not {_TSV_COLUMNS}")
    features = np.frombuffer(base64.b64decode(fields[-1]), DTYPE).reshape(VIEWS, channels or -1)
    if not np.isfinite(features).all():
        raise ValueError("a feature is not finite")
    return (fields[0], fields[1]), features
