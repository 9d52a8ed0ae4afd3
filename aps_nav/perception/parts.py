"""Grouping a view's patches into a few parts that look alike, so that each is about one thing."""

import math

import numpy as np

from aps_nav.geometry import VIEW_FRAMES, VIEW_HEIGHT, VIEW_VFOV, VIEW_WIDTH, VIEW_YAWS, wrap

SIDE = 3  # the parts begin as so many squares each way

_ROUNDS = 4
_COMPACTNESS = 0.15  # what a squared distance of half a view costs a patch, in cosine


def parts_of(embeddings: np.ndarray, view: int) -> tuple[np.ndarray, ...]:
    """From a view's embeddings (1 + patches, channels): unit vectors, yaws, elevations and spreads.

    Each has the whole view's first, and then those of its parts. They are found as SLIC finds superpixels.
    """
    whole, patches = unit(embeddings[:1]), unit(embeddings[1:])
    spots, looks = _centres(math.isqrt(len(patches))), unit(patches - patches.mean(axis=0))
    members = _nearest(-_squared(_centres(SIDE), spots))
    for _ in range(_ROUNDS):
        members = _nearest(unit(members @ looks) @ looks.T - _COMPACTNESS * _squared(members @ spots, spots))
    shares = np.vstack([np.full(len(patches), 1 / len(patches)), members])

    half = math.tan(VIEW_VFOV / 2)
    rays = np.column_stack([spots * (half * VIEW_WIDTH / VIEW_HEIGHT, half), np.ones(len(spots))])
    x, y, z = VIEW_FRAMES[view] @ rays.T
    turns = wrap(np.arctan2(y, x) - VIEW_YAWS[view])
    middles = shares @ turns
    spreads = np.sqrt(3 * (shares @ turns**2 - middles**2).clip(0))  # an even band is √3 deviations to its side
    elevations = shares @ np.arctan2(z, np.hypot(x, y))
    return np.vstack([whole, unit(members @ patches)]), wrap(middles + VIEW_YAWS[view]), elevations, spreads


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors (..., channels) at a length of one. Zero stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


def _centres(side: int) -> np.ndarray:
    """(side², 2) how far right and down the middle of each square of a view is, from -1 to 1."""
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side * 2 - 1
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def _squared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.square(first[:, None] - second).sum(axis=-1)


def _nearest(fits: np.ndarray) -> np.ndarray:
    """(parts, patches) weights that average each part's patches. A part that wins none keeps its best."""
    members = (fits == fits.max(axis=0)) | (fits == fits.max(axis=1, keepdims=True))
    return (members / members.sum(axis=1, keepdims=True)).astype(np.float32)
