"""How likely each gap between walls is to be a door, by a small perceptron that sees the map round the gap.

`python -m aps_nav.research.doors` makes its weights.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from aps_nav.scene.gap_features import features_of, mirrors
from aps_nav.scene.structure import Structure

WEIGHTS = Path(__file__).parents[1] / "weights" / "doors.safetensors"


def door_log_odds(structure: Structure, ends: np.ndarray) -> np.ndarray:
    """(G,) for gaps with these ends (G, 2, 2), averaged over their mirror images. No door hangs on a rack."""
    (mirrored, bias), *layers = _layers()
    logits = [np.empty(0)]
    for features in features_of(structure, ends):
        values = features @ mirrored + bias
        for weight, offset in layers:
            values = np.maximum(values, 0) @ weight + offset
        logits.append(values.mean(axis=0)[:, 0])
    columns, rows = np.rint(ends).astype(int).T
    return np.where(structure.by_racks[rows, columns].any(axis=0), -np.inf, np.concatenate(logits))


@cache
def _layers() -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's weights and biases. The first has its weights once for each mirror image."""
    stored = {name: values.astype(np.float32) for name, values in load_file(WEIGHTS).items()}
    (first, bias), *rest = ((stored[f"{i}.weight"].T, stored[f"{i}.bias"]) for i in range(len(stored) // 2))
    return [(np.stack([first[mirror] for mirror in mirrors()]), bias), *rest]
