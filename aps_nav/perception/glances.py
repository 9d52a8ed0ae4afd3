"""Which of a panorama's views to search when there is no time for all 36."""

import numpy as np

from aps_nav.geometry import COLUMNS, ROWS

_ROWS_BY_WORTH = (1, 0, 2)  # level, down, up

# A view is 75° wide, so every other column of a row sees all round.
_BY_WORTH = np.array(
    [row * COLUMNS + column for row in _ROWS_BY_WORTH for first in (0, 1) for column in range(first, COLUMNS, 2)]
)


def by_worth(visible: np.ndarray) -> np.ndarray:
    """The indices of the `visible` (36,) views, in the order in which they are worth searching."""
    return _BY_WORTH[visible[_BY_WORTH]]


def fill_gaps(evidence: np.ndarray, skipped: np.ndarray) -> np.ndarray:
    """Evidence (36, words) in which each `skipped` view has the mean of the two beside it, as between captions."""
    rows = evidence.reshape(ROWS, COLUMNS, -1)
    between = (np.roll(rows, 1, axis=1) + np.roll(rows, -1, axis=1)).reshape(evidence.shape) / 2
    filled = evidence.copy()
    filled[skipped] = between[skipped]
    return filled
