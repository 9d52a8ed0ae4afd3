"""Word vectors in GloVe's text format."""

from collections.abc import Container
from pathlib import Path

import numpy as np

from aps_nav.files import reading


def read_glove(path: Path, wanted: Container[str]) -> dict[str, np.ndarray]:
    """The vectors of the wanted words. The file is streamed, so it may be of any size."""
    vectors: dict[str, np.ndarray] = {}
    size = 0
    with reading(path, "GloVe file"), path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(map(str.rstrip, lines), start=1):
            if not line:
                continue
            size = size or line.count(" ")
            if not size or line.count(" ") < size:
                raise ValueError(f"line {number} has too few numbers")
            word, *values = line.rsplit(" ", size)  # a few words of the 840B set hold spaces
            if word in wanted:
                vectors[word] = np.array(values, dtype=np.float32)
                if not np.isfinite(vectors[word]).all():
                    raise ValueError(f"line {number} holds a number that is not finite")
        if not vectors:
            raise ValueError("it holds none of the words of the instructions")
    return vectors
