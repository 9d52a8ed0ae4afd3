import math

import numpy as np
import pytest
import torch

from aps_nav.errors import ApsError
from aps_nav.geometry import optical_frame
from aps_nav.perception.backbone import load_backbone
from aps_nav.perception.extractor import Extractor
from aps_nav.perception.imagenet import WORDS
from aps_nav.perception.images import read_image
from aps_nav.perception.panorama import stitch
from support.pictures import compass


@pytest.fixture(scope="module")
def seeded(seeded_file):
    return Extractor(load_backbone(str(seeded_file), torch.device("cpu")))


@pytest.fixture(scope="module")
def pretrained(pretrained_file):
    return Extractor(load_backbone(str(pretrained_file), torch.device("cpu")))


def test_features_belong_to_directions_in_the_world(seeded):
    first, turned = (seeded.observe(compass(yaw), yaw) for yaw in (0.0, 2.0))
    assert (first.words, first.backbone) == (WORDS, seeded.backbone_name)
    distances = np.linalg.norm(first.features[:, None] - turned.features, axis=-1)
    assert distances.argmin(axis=1).tolist() == list(range(36))


def test_a_photo_is_not_taken_for_a_panorama(seeded):
    with pytest.raises(ApsError, match="twice as wide"):
        seeded.observe(np.zeros((480, 640, 3), np.uint8), 0.0)


@pytest.mark.parametrize("shape", [(480, 640), (640, 480), (1, 1), (1, 5000), (5000, 2)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_photo_of_any_shape_has_no_landmarks(pretrained, shape, level):
    assert pretrained.landmarks(np.full((*shape, 3), level, np.uint8)) == {}


def test_real_rooms_are_told_apart(pretrained, shared_data):
    rooms = ["bathroom", "bedroom", "kitchen"]

    def mean_scores(label):
        photos = sorted((shared_data / "images" / "rooms").glob(f"*_{label}.jpg"))[-6:]
        found = [pretrained.landmarks(read_image(photo)) for photo in photos]
        return np.mean([[landmarks.get(room, 0) for room in rooms] for landmarks in found], axis=0)

    scores = np.stack([mean_scores(label) for label in [*rooms, "frontal"]])
    assert scores.argmax(axis=0).tolist() == [0, 1, 2]
    assert scores.diagonal().mean() > 0.7
    assert scores[-1].max() < 0.1  # the fronts of houses


def test_real_stairs_are_found_in_their_direction(pretrained, shared_data):
    stairs = read_image(next((shared_data / "images" / "matterport_views").glob("cV4RVeZvu5T_*")))
    panorama = stitch([stairs], optical_frame(math.pi)[None], math.radians(60), yaw=1.0)
    observation = pretrained.observe(panorama, 1.0)
    assert observation.features.shape == (36, 2048)
    level_row = observation.evidence[12:24, WORDS.index("stairs")]
    assert level_row[9] > 0.8  # yaw 180° is heading 270°
    assert not level_row[:7].any()
