"""What a landmark source is, and what it is shown."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
import torch

Size = tuple[int, int]  # width and height, in pixels

# The paper's views are 640×480. Half of that is near the scale of the backbones' training, at a quarter of the cost.
VIEW_SIZE = (320, 240)

_PHOTO_SIDES = (0.4, 2.0)  # the least and the most, in widths of a view
_SUREST = 1e-4  # a probability nearer than this to 0 or 1 says nothing more


@dataclass(frozen=True)
class Views:
    """A few views of a panorama, or one photo."""

    pictures: Callable[[Size], np.ndarray]  # RGB uint8 (n, height, width, 3), with about the area of that size
    feature_maps: torch.Tensor  # (n, channels, rows, columns), the backbone's


class Source(Protocol):
    """A model that looks for things. It says nothing of those outside `things`, and cannot see their words."""

    kind: str  # names its calibration
    name: str  # differs whenever the scores would
    things: tuple[str, ...]
    most_views: int  # of a panorama

    def scores(self, views: Views) -> np.ndarray:
        """(n, things), higher where a thing is likelier. They are not yet calibrated."""


def fit_photo(photo: np.ndarray, size: Size) -> np.ndarray:
    """A photo as a batch of one, resized to the area of `size`. It keeps its shape unless that is extreme."""
    height, width = photo.shape[:2]
    scale = math.sqrt(math.prod(size) / (width * height))
    least, most = (share * size[0] for share in _PHOTO_SIDES)
    sides = [round(min(max(side * scale, least), most)) for side in (width, height)]
    return cv2.resize(photo, sides, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)[None]


def log_odds(probabilities: torch.Tensor) -> np.ndarray:
    """Probabilities as scores."""
    return probabilities.float().logit(_SUREST).cpu().numpy()
