"""A plain alignment of a text with a route: a word is said of the part that is as far along as it is in its text."""

from collections.abc import Sequence

import numpy as np

STAGES = np.linspace(0, 1, 9)  # the shares of a route's length at which it is sampled

_STRETCH = 1.3  # a text's first and last words are of a route's very ends


def stage_shares(places: Sequence[float], tokens: int, slip: float) -> np.ndarray:
    """(W, S) how the words at these places in a text are shared among the stages. `slip` is their spread."""
    along = (0.5 + _STRETCH * ((np.array(places) + 0.5) / max(tokens, 1) - 0.5)).clip(0, 1)
    shares = np.exp(-0.5 * ((along[:, None] - STAGES) / slip) ** 2)
    return shares / shares.sum(axis=1, keepdims=True)


def stage_numbers(points: np.ndarray) -> np.ndarray:
    """(S,) which of a route's points is nearest to each stage."""
    metres = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    return np.abs(metres - metres[-1] * STAGES[:, None]).argmin(axis=1)
