"""Filling a feature store one viewpoint at a time, so that a job may end at any moment and lose nothing.

The index that a job is to leave is written first, under another name. Rows are appended in its order, so the
length of the feature file tells how far the job has come. Renaming that index finishes the store.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from aps_nav.datasets.features import (
    DTYPE,
    FEATURES_FILE,
    FORMAT_VERSION,
    INDEX_FILE,
    PLAN_FILE,
    Index,
    Key,
    read_index,
)
from aps_nav.errors import ApsError
from aps_nav.files import exclusive, write_json
from aps_nav.geometry import VIEWS

_SCRATCH = f".{PLAN_FILE}.*.part"  # what `write_json` leaves if it is killed


class FeatureWriter:
    """Call `begin`, then `append` for each viewpoint that it returns, then `finish`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / FEATURES_FILE
        whole, planned = (
            read_index(folder / name) if (folder / name).exists() else None for name in (INDEX_FILE, PLAN_FILE)
        )
        self._found = planned or whole
        if self._found is None and set(folder.iterdir()) - set(folder.glob(_SCRATCH)):
            raise ApsError(f"{folder} holds files but is no feature store; name a new or an empty folder")
        size = self._file.stat().st_size if self._file.exists() else 0
        if whole and size < len(whole.viewpoints) * _row_bytes(whole.channels):
            raise ApsError(f"the feature store {self._file} is cut short; extract into a new folder")
        self._viewpoints = self._found.viewpoints[: size // _row_bytes(self._found.channels)] if self._found else []
        self._done = len(self._viewpoints)

    def begin(self, backbone: str, channels: int, source: str, wanted: Sequence[Key]) -> list[Key]:
        """Keep every whole row, and return those of the `wanted` viewpoints that the store lacks, in order."""
        found = self._found if self._done else None  # an empty store may change backbone or source
        if found and (found.backbone, found.channels, found.source) != (backbone, channels, source):
            raise ApsError(
                f"{self._folder} holds features of {found.backbone} from {found.source or 'a TSV'}, not of {backbone} "
                f"from {source}; use the same backbone and source, or another folder"
            )
        self._viewpoints = list(dict.fromkeys([*self._viewpoints, *wanted]))
        with self._writing():
            for scratch in self._folder.glob(_SCRATCH):
                scratch.unlink()
            if self._file.exists():
                os.truncate(self._file, self._done * _row_bytes(channels))
            write_json(self._folder / PLAN_FILE, Index(FORMAT_VERSION, backbone, channels, self._viewpoints, source))
        return self._viewpoints[self._done :]

    def append(self, features: np.ndarray) -> None:
        """Store the features (36, channels) of the next viewpoint."""
        if not np.isfinite(features).all():
            scan, viewpoint = self._viewpoints[self._done]
            raise ApsError(f"the backbone gives features that are not finite at viewpoint {viewpoint} of scan {scan}")
        with self._writing(), self._file.open("ab") as file:
            file.write(features.astype(DTYPE).tobytes())
            file.flush()
            os.fsync(file.fileno())
        self._done += 1

    def finish(self) -> list[Key]:
        """Let readers see the new rows. Returns all that the store holds."""
        assert self._done == len(self._viewpoints)
        with self._writing():
            (self._folder / PLAN_FILE).replace(self._folder / INDEX_FILE)
        return self._viewpoints

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ApsError(
                f"cannot write the feature store {self._folder}: {error.strerror or error}; "
                "what is done is kept, so mend that and run `aps-nav extract` again"
            ) from error


@contextmanager
def writing_features(folder: Path) -> Iterator[FeatureWriter]:
    """The only writer of a store, which may be new, unfinished or finished. Any other folder is refused."""
    if folder.exists() and not folder.is_dir():
        raise ApsError(f"{folder} is a file; name a folder for the feature store")
    with exclusive(folder, "feature store"):
        yield FeatureWriter(folder)


def _row_bytes(channels: int) -> int:
    return VIEWS * channels * DTYPE.itemsize
