"""Furniture of the house, through each camera and the real ResNet-50, is found in its own direction."""

import numpy as np
import pytest
import torch

from aps_nav.geometry import COLUMNS, VIEWS
from aps_nav.perception.cameras import decode
from aps_nav.perception.defaults import build_extractor
from aps_sim.house.camera import SIZES, Camera
from aps_sim.house.plan import build_house
from aps_sim.house.portraits import bearing_error, panorama_at, portraits

LEVEL = np.arange(VIEWS) // COLUMNS == 1


@pytest.fixture(scope="module")
def extractor(pretrained_file):
    return build_extractor("house", str(pretrained_file), "resnet", torch.device("cpu"))


@pytest.mark.parametrize("height", [0.3, 1.5])
@pytest.mark.parametrize("kind", SIZES)
def test_a_bearing_is_right_to_within_one_view(extractor, kind, height):
    house = build_house(1)
    facing = dict(portraits(house))["toilet"]
    panorama = panorama_at(Camera(house, kind, height), facing._replace(yaw=facing.yaw + 2))
    observation = extractor.observe(decode(panorama.jpeg), panorama.yaw, panorama.visible & LEVEL)
    evidence = observation.evidence[:, observation.words.index("toilet")]
    assert evidence.max() > 0.5
    assert bearing_error(evidence, facing.yaw) <= 1
