"""The `detr` source: a detector of COCO's objects."""

import numpy as np
import torch
from transformers import DetrForObjectDetection

from aps_nav.errors import ApsError
from aps_nav.geometry import COLUMNS, VIEW_HEIGHT, VIEW_WIDTH
from aps_nav.perception.hub import digest_of, fetch_folder
from aps_nav.perception.pretrained import MODEL_FILES, Pixels, load_network
from aps_nav.perception.source import Views, log_odds

# DETR's labels also list door, window, mirror and desk, of which COCO has no examples.
# fmt: off
THING_OF_LABEL = {
    "chair": "chair", "couch": "couch", "bench": "bench", "bed": "bed", "dining table": "table",
    "potted plant": "plant", "toilet": "toilet", "sink": "sink", "refrigerator": "refrigerator", "oven": "stove",
    "microwave": "microwave", "tv": "television", "laptop": "computer", "book": "books", "clock": "clock",
    "vase": "vase", "bowl": "bowl", "bicycle": "bike",
}
# fmt: on


class Detector:
    """A DETR, by hub name or local folder."""

    kind = "detr"
    most_views = COLUMNS // 2  # every other level view, which is enough to see all round

    def __init__(self, model: str, device: torch.device) -> None:
        folder = fetch_folder(model, MODEL_FILES)
        self._network = load_network(DetrForObjectDetection, folder, "detr", device)
        self._pixels = Pixels(folder, self._network)
        labels = self._network.config.id2label
        self._classes = sorted(index for index, label in labels.items() if label in THING_OF_LABEL)
        if not self._classes:
            raise ApsError(f"the detector {model} has none of these labels: {', '.join(THING_OF_LABEL)}")
        self.things = tuple(THING_OF_LABEL[labels[index]] for index in self._classes)
        self.name = f"{self.kind}-{digest_of(folder)}"

    @torch.inference_mode()
    def scores(self, views: Views) -> np.ndarray:
        """The log-odds of each thing's surest detection."""
        logits = self._network(self._pixels(views.pictures((VIEW_WIDTH, VIEW_HEIGHT)))).logits
        return log_odds(logits.float().softmax(dim=-1)[..., self._classes].amax(dim=1))
