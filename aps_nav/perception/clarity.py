"""Whether a picture shows anything at all. Every model names something in a blank, a smear or noise."""

import cv2
import numpy as np

_THUMBNAIL = (80, 60)
_BLURS = (1.5, 6.0)  # pixels of the thumbnail; the first removes edges, and the second shapes too
_STRONGEST = 99  # the percentile that stands for the strongest edges
_EDGES = (4.0, 10.0)  # grey levels: nothing can be seen below the first, and all above the second
_SHARPNESS = (0.22, 0.36)  # likewise, the share of the shapes' contrast that lies in edges
_COHERENCE = (0.3, 0.5)  # likewise, the correlation of neighbouring pixels, which is 0 in noise


def clarity(picture: np.ndarray) -> float:
    """From 0 for an RGB picture that is blank, dark, heavily blurred or noise, to 1 for an ordinary one."""
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), _THUMBNAIL, interpolation=cv2.INTER_AREA)
    levels = grey.astype(np.float32) - grey.mean(dtype=np.float32)
    edges, shapes = (np.percentile(abs(levels - cv2.GaussianBlur(levels, (0, 0), blur)), _STRONGEST) for blur in _BLURS)
    together = max((levels[1:] * levels[:-1]).mean(), (levels[:, 1:] * levels[:, :-1]).mean())
    measures = {_EDGES: edges, _SHARPNESS: edges / max(shapes, 1.0), _COHERENCE: together / max(levels.var(), 1.0)}
    return min(float(np.interp(measure, limits, (0, 1))) for limits, measure in measures.items())
