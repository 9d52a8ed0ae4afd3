"""Whether a picture shows anything at all. Every model names something in a blank, a smear or noise."""

import cv2
import numpy as np

_THUMBNAIL = (80, 60)
_BLUR = 1.5  # pixels of the thumbnail; edges are what this blur removes
_STRONGEST = 99  # the percentile that stands for the strongest edges
_EDGES = (4.0, 10.0)  # grey levels: nothing can be seen below the first, and all above the second
_COHERENCE = (0.3, 0.5)  # likewise, the correlation of neighbouring pixels, which is 0 in noise


def clarity(picture: np.ndarray) -> float:
    """From 0 for an RGB picture that is blank, dark, heavily blurred or noise, to 1 for an ordinary one."""
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), _THUMBNAIL, interpolation=cv2.INTER_AREA)
    levels = grey.astype(np.float32) - grey.mean(dtype=np.float32)
    edges = np.percentile(abs(levels - cv2.GaussianBlur(levels, (0, 0), _BLUR)), _STRONGEST)
    together = max((levels[1:] * levels[:-1]).mean(), (levels[:, 1:] * levels[:, :-1]).mean())
    coherence = together / max(levels.var(), 1.0)
    return float(np.interp(edges, _EDGES, (0, 1)) * np.interp(coherence, _COHERENCE, (0, 1)))
