"""The features of many Matterport viewpoints, as the live feature extractor would give them."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import groupby
from operator import itemgetter

import numpy as np
import torch

from aps_nav.datasets.features import Key
from aps_nav.geometry import VIEWS
from aps_nav.perception.backbone import Backbone
from aps_nav.perception.cameras import decode, pack
from aps_nav.perception.cutting import cut_for
from aps_nav.perception.features import view_features
from aps_nav.perception.source import VIEW_SIZE
from aps_sim.sources import PanoramaCamera, Sources

YAW = 0.0  # the views are fixed to the world, so any other would change only how their pixels are resampled

_AHEAD = 4  # viewpoints whose images are read, a thread each, while the backbone runs


def extract_features(sources: Sources, viewpoints: Sequence[Key], backbone: Backbone) -> Iterator[np.ndarray]:
    """Each viewpoint's features (36, channels) in turn. A bad image fails only once those before it are out."""
    for scan, keys in groupby(viewpoints, itemgetter(0)):
        camera = sources.camera(scan)
        assert camera is not None
        with closing(camera), ThreadPoolExecutor(_AHEAD) as readers:
            waiting: deque[Future[torch.Tensor]] = deque()
            for _, viewpoint in keys:
                waiting.append(readers.submit(_views, camera, viewpoint, backbone.device))
                if len(waiting) > _AHEAD:
                    yield view_features(backbone, waiting.popleft().result())
            for views in waiting:
                yield view_features(backbone, views.result())


def _views(camera: PanoramaCamera, viewpoint: str, device: torch.device) -> torch.Tensor:
    """RGB (36, height, width, 3), through a JPEG as in the nodes."""
    return cut_for(device, decode(pack(camera.panorama(viewpoint, YAW), YAW).jpeg), YAW, VIEW_SIZE, np.arange(VIEWS))
