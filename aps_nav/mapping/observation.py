"""What was seen from one viewpoint."""

from dataclasses import dataclass, field, replace

import numpy as np

from aps_nav.errors import ApsError
from aps_nav.geometry import VIEWS
from aps_nav.mapping.embeddings import Embeddings


@dataclass(frozen=True, eq=False)
class Observation:
    """Landmark evidence, features, both or neither, for each of the 36 views.

    `evidence` (36, len(words)) lies in [0, 1]. A word outside `words` was not there if the source
    has an open vocabulary; otherwise the source cannot see it. `features` (36, channels) mean
    something only together with the name of their `backbone`. A view that the camera did not cover
    is not `visible` (36,), and holds zeros. A camera with an image-text model also gives `embeddings`.
    """

    words: tuple[str, ...] = ()
    evidence: np.ndarray = field(default_factory=lambda: np.zeros((VIEWS, 0), np.float32))
    open_vocabulary: bool = False
    features: np.ndarray | None = None
    backbone: str = ""
    visible: np.ndarray = field(default_factory=lambda: np.ones(VIEWS, bool))
    embeddings: Embeddings | None = None

    def __post_init__(self) -> None:
        if self.evidence.shape != (VIEWS, len(self.words)):
            raise ApsError(f"evidence of shape {self.evidence.shape} does not fit {len(self.words)} words")
        if not ((self.evidence >= 0) & (self.evidence <= 1)).all():
            raise ApsError("landmark evidence must lie between 0 and 1")
        if self.visible.shape != (VIEWS,):
            raise ApsError(f"visibility needs {VIEWS} flags, not {self.visible.shape}")
        if self.features is not None and (self.features.shape[:-1] != (VIEWS,) or not self.backbone):
            raise ApsError(f"features need {VIEWS} rows and the name of their backbone")

    @property
    def is_live(self) -> bool:
        """Whether this is landmark evidence from a camera's pixels, as opposed to captions or features alone."""
        return bool(self.backbone and self.words)

    def brief(self) -> "Observation":
        """Without the features, which are most of its size, if it has landmarks."""
        return replace(self, features=None) if self.words and self.features is not None else self


@dataclass(frozen=True, eq=False)
class Panorama:
    """An equirectangular JPEG whose centre looks along `yaw`, and the views (36,) that the camera covered."""

    jpeg: bytes
    yaw: float
    visible: np.ndarray
