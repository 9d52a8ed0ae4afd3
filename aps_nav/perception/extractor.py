"""Features and landmark evidence, from one forward pass of a backbone."""

import math

import cv2
import numpy as np
import torch
from torch.nn.functional import avg_pool2d

from aps_nav.geometry import VIEWS
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.perception.backbone import Backbone
from aps_nav.perception.cameras import decode
from aps_nav.perception.imagenet import WORDS, landmark_evidence
from aps_nav.perception.panorama import check_rgb, cut_views, is_panorama

# The paper's views are 640×480. Half of that is near the scale of the backbones' training, at a quarter of the cost.
INPUT_WIDTH, INPUT_HEIGHT = 320, 240

# A region is this many 32-pixel cells square. Smaller ones are sure of things that are not there,
# and a whole view names only its largest thing.
_REGION_CELLS = 4
_PHOTO_SIDES = (32 * _REGION_CELLS, 2 * INPUT_WIDTH)  # least and most, in pixels
_CPU_BATCH, _GPU_BATCH = 4, 12


class Extractor:
    """Turns panoramas into observations, and photos into landmarks."""

    def __init__(self, backbone: Backbone, view_size: tuple[int, int] = (INPUT_WIDTH, INPUT_HEIGHT)) -> None:
        self._backbone, self._view_size = backbone, view_size
        self._batch = _CPU_BATCH if backbone.device.type == "cpu" else _GPU_BATCH
        self.backbone_name = backbone.name

    def observe(self, panorama: np.ndarray, yaw: float, visible: np.ndarray | None = None) -> Observation:
        """Features and evidence of the `visible` (36,) views, from an RGB panorama whose centre looks along `yaw`."""
        visible = np.ones(VIEWS, bool) if visible is None else visible
        features = np.zeros((VIEWS, self._backbone.network.num_features), np.float32)
        evidence = np.zeros((VIEWS, len(WORDS)), np.float32)
        if visible.any():
            features[visible], evidence[visible] = self._encode(cut_views(panorama, yaw, *self._view_size)[visible])
        return Observation(WORDS, evidence, features=features, backbone=self.backbone_name, visible=visible)

    def observe_packed(self, panorama: Panorama) -> Observation:
        """The same, from a panorama as a site keeps it."""
        return self.observe(decode(panorama.jpeg), panorama.yaw, panorama.visible)

    def landmarks(self, image: np.ndarray) -> dict[str, float]:
        """The words with any evidence in an RGB photo, or in any view of a 2:1 panorama. Strongest first."""
        check_rgb(image)
        evidence = self.observe(image, 0.0).evidence if is_panorama(image) else self._encode(_fit(image)[None])[1]
        scores = sorted(zip(WORDS, evidence.max(axis=0).tolist(), strict=True), key=lambda pair: -pair[1])
        return {word: score for word, score in scores if score > 0}

    @torch.inference_mode()
    def _encode(self, images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """RGB uint8 (n, height, width, 3) to features (n, channels) and evidence (n, words)."""
        features, evidence = [], []
        for batch in torch.from_numpy(images).split(self._batch):
            maps = self._backbone.feature_maps(batch)
            regions = avg_pool2d(maps, _REGION_CELLS, stride=1).flatten(2).mT
            probabilities = self._backbone.class_scores(regions).softmax(dim=-1)
            features.append(maps.mean(dim=(2, 3)).cpu().numpy())
            evidence.append(landmark_evidence(probabilities.cpu().numpy()))
        return np.concatenate(features), np.concatenate(evidence)


def _fit(photo: np.ndarray) -> np.ndarray:
    """A photo resized to a view's area. It keeps its shape unless that is extreme."""
    height, width = photo.shape[:2]
    scale = math.sqrt(INPUT_WIDTH * INPUT_HEIGHT / (width * height))
    size = [round(np.clip(side * scale, *_PHOTO_SIDES)) for side in (width, height)]
    return cv2.resize(photo, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
