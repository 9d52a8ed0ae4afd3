"""From the sources' scores to calibrated evidence for words."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from aps_nav.files import Finite, read_json
from aps_nav.perception.words import THINGS, WORDS_OF_THING, words_of

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
FLOOR = 0.25  # a lesser probability is no evidence

# For each set of sources, such as "resnet+siglip", and each thing that they can all see:
# the weight of each source's score in that order, and then an offset. The sum is the thing's log-odds.
Calibration = dict[str, dict[str, list[Finite]]]


def read_calibration() -> Calibration:
    """The shipped calibration, which `benchmarks/perception.py calibrate` writes."""
    return read_json(CALIBRATION_FILE, Calibration, "calibration")


class SourceFusion:
    """Joins whichever sources looked at a view. `things_of` tells what each kind of source can see."""

    def __init__(self, things_of: Mapping[str, Sequence[str]], calibration: Calibration) -> None:
        self._calibration = calibration
        self._columns = {kind: {thing: at for at, thing in enumerate(things_of[kind])} for kind in sorted(things_of)}
        self.things = tuple(thing for thing in THINGS if any(thing in known for known in self._columns.values()))
        self.words = words_of(self.things)
        self._names = np.array([[word in WORDS_OF_THING[thing] for word in self.words] for thing in self.things])

    def probabilities(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        """Scores (n, its things) of one or more kinds of source to (n, things). What none can see gets 0."""
        count = len(next(iter(scores.values())))
        odds = np.full((count, len(self.things)), -np.inf)
        for column, thing in enumerate(self.things):
            if kinds := [kind for kind, known in self._columns.items() if kind in scores and thing in known]:
                *weights, offset = self._calibration["+".join(kinds)][thing]
                odds[:, column] = (
                    np.dot(weights, [scores[kind][:, self._columns[kind][thing]] for kind in kinds]) + offset
                )
        return expit(odds)

    def evidence(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        """The same to (n, words): exactly 0 up to the floor, and 1 for a certainty."""
        strengths = ((self.probabilities(scores) - FLOOR) / (1 - FLOOR)).clip(0, 1)
        return (strengths[..., None] * self._names).max(axis=1).astype(np.float32)
