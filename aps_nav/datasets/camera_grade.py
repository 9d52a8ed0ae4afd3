"""Captions cut down to evidence as poor as raw ImageNet class scores."""

import zlib
from pathlib import Path

import numpy as np

from aps_nav.datasets.captions import BLEND, SECTORS, Captions
from aps_nav.geometry import ROWS, VIEWS
from aps_nav.mapping.observation import Observation

# The words for which ImageNet's classes have a stand-in.
WORDS = tuple(
    "bathroom bedroom kitchen living dining stairs staircase window table bed couch toilet sink tub shower "
    "refrigerator fireplace tv desk door piano curtains lamp closet patio pool cabinet cabinets shelves vase".split()
)
RECALL = 0.4
FALSE_PER_TRUE = 2  # so precision is one third

_LOW_ROWS = 2  # down and middle


class CameraGrade:
    """One building's simulated detections. False positives are placed at random, and look like true ones.

    Each `look` has mistakes of its own.
    """

    def __init__(self, data: Path, scan: str, look: int = 0) -> None:
        captions, chance = Captions(data, scan), np.random.default_rng(zlib.crc32(scan.encode()) + look)
        viewpoints = captions.viewpoints
        truth = np.zeros((len(viewpoints), SECTORS, len(WORDS)), bool)
        for table, viewpoint in zip(truth, viewpoints, strict=True):
            mentions = captions.mentions(viewpoint)
            for column, word in enumerate(WORDS):
                table[[sector for row, sector in mentions.get(word, ()) if row < _LOW_ROWS], column] = True
        reports = truth & (chance.random(truth.shape) < RECALL)
        reports.flat[chance.permutation(np.flatnonzero(~truth))[: FALSE_PER_TRUE * reports.sum()]] = True
        self._reports = dict(zip(viewpoints, reports, strict=True))

    def observe(self, viewpoint: str) -> Observation:
        """The evidence at a viewpoint; none if it has no captions."""
        if viewpoint not in self._reports:
            return Observation()
        seen = np.zeros((ROWS, SECTORS, len(WORDS)))
        seen[:_LOW_ROWS] = self._reports[viewpoint]
        return Observation(WORDS, (BLEND @ seen).reshape(VIEWS, len(WORDS)).astype(np.float32))
