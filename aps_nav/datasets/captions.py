"""Captions of the Matterport images, read as landmark evidence."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.files import read_bytes, read_json, reading
from aps_nav.geometry import COLUMNS, ROWS, VIEWS
from aps_nav.language.tokens import PUNCTUATION, tokenize
from aps_nav.mapping.observation import Observation

SECTORS = 8

_ROW_OF_LABEL = {"down": 0, "middle": 1, "top": 2}
_Sectors = Annotated[list[str], msgspec.Meta(min_length=SECTORS, max_length=SECTORS)]

# (12, 8): a view draws on the two sectors beside it, in proportion to their nearness.
_OFFSETS = np.arange(COLUMNS)[:, None] * SECTORS / COLUMNS - np.arange(SECTORS)
BLEND = np.maximum(0, 1 - abs((_OFFSETS + SECTORS / 2) % SECTORS - SECTORS / 2))


def captions_path(data: Path, scan: str) -> Path:
    """Where a building's captions are, if it has any."""
    return data / "observations_list" / f"{scan}.json"


class Captions:
    """One building's captions. `vocabulary.txt` beside them lists the only words that they can see."""

    def __init__(self, data: Path, scan: str) -> None:
        self._path = captions_path(data, scan)
        self._captions = read_json(self._path, dict[str, _Sectors], "caption file")
        self.viewpoints = sorted(self._captions)
        self._visible: list[str] | None = None
        listing = self._path.with_name("vocabulary.txt")
        if listing.exists():
            with reading(listing, "word list"):
                words = tokenize(read_bytes(listing).decode("utf-8-sig"))
            self._visible = sorted(set(words).difference(PUNCTUATION))

    def observe(self, viewpoint: str) -> Observation:
        """The evidence at a viewpoint; none if it has no captions."""
        if viewpoint not in self._captions:
            return Observation()
        mentions = self.mentions(viewpoint)
        words = sorted(mentions) if self._visible is None else self._visible
        seen = np.zeros((ROWS, SECTORS, len(words)))
        for column, word in enumerate(words):
            for row, sector in mentions.get(word, ()):
                seen[row, sector, column] = 1
        evidence = (BLEND @ seen).reshape(VIEWS, len(words)).astype(np.float32)
        return Observation(tuple(words), evidence, open_vocabulary=self._visible is None)

    def mentions(self, viewpoint: str) -> dict[str, list[tuple[int, int]]]:
        """The rows and sectors in which each word occurs."""
        mentions: dict[str, list[tuple[int, int]]] = {}
        for row, sector, words in self._lines(viewpoint):
            for word in words:
                mentions.setdefault(word, []).append((row, sector))
        return mentions

    def texts(self, viewpoint: str) -> list[list[str]]:
        """The caption of each row and sector; empty where there is none."""
        texts = [[""] * SECTORS for _ in range(ROWS)]
        for row, sector, words in self._lines(viewpoint):
            texts[row][sector] = " ".join(words)
        return texts

    def _lines(self, viewpoint: str) -> Iterator[tuple[int, int, list[str]]]:
        for sector, text in enumerate(self._captions[viewpoint]):
            for line in text.splitlines():
                tokens = [token for token in tokenize(line) if token not in PUNCTUATION]
                if tokens and tokens[0] not in _ROW_OF_LABEL:
                    raise ApsError(
                        f"{self._path}: a caption of {viewpoint} does not begin with "
                        f"down:, middle: or top: ({line[:40]!r})"
                    )
                if tokens:
                    yield _ROW_OF_LABEL[tokens[0]], sector, tokens[1:]
