"""The `resnet` source: the backbone's own class scores, over its feature map."""

import numpy as np
import torch
from torch.nn.functional import avg_pool2d

from aps_nav.geometry import VIEWS
from aps_nav.perception.backbone import Backbone
from aps_nav.perception.imagenet import CLASSES, CLASSES_OF_THING
from aps_nav.perception.source import Views, log_odds

# A region is this many 32-pixel cells square. Smaller ones are sure of things that are not there,
# and a whole view names only its largest thing.
_REGION_CELLS = 4


class Classifier:
    """Reads only ImageNet's class probabilities, so one calibration serves every backbone."""

    kind = name = "resnet"
    things = tuple(CLASSES_OF_THING)
    most_views = VIEWS

    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone
        self._membership = torch.zeros(CLASSES, len(self.things), device=backbone.device)
        for column, classes in enumerate(CLASSES_OF_THING.values()):
            self._membership[classes, column] = 1

    @torch.inference_mode()
    def scores(self, views: Views) -> np.ndarray:
        """The log-odds of each thing's classes, in its best region."""
        regions = avg_pool2d(views.feature_maps, _REGION_CELLS, stride=1).flatten(2).mT
        probabilities = self._backbone.class_scores(regions).softmax(dim=-1) @ self._membership
        return log_odds(probabilities.amax(dim=1))
