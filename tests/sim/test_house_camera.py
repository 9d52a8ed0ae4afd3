"""What the house looks like."""

import math
from random import Random

import cv2
import numpy as np
import pytest
import torch

from aps_nav.errors import ApsError
from aps_nav.geometry import VIEW_VFOV, VIEW_YAWS, Pose
from aps_nav.perception.defaults import AUTO, build_extractor
from aps_nav.perception.panorama import cut_views
from aps_sim.house.camera import PINHOLE, Camera
from aps_sim.house.furnishing import SIZES
from aps_sim.house.plan import build_house
from aps_sim.house.portraits import portraits
from aps_sim.house.scenery.finishes import WHITE
from aps_sim.house.scenery.interior import MODELS
from aps_sim.house.scenery.solids import Solid, ball, post
from aps_sim.house.scenery.tracing import FAR, Rays, Solids, trace


@pytest.fixture(scope="module")
def house():
    return build_house(0)


@pytest.mark.parametrize("kind", SIZES)
def test_furniture_looks_the_size_of_its_footprint(kind):
    solids = Solids.of(list(MODELS[kind](Random(0))))
    width, depth = SIZES[kind]
    assert solids.low[:2].min(axis=1) == pytest.approx((-width / 2, 0), abs=0.05)
    assert solids.high[:2].max(axis=1) == pytest.approx((width / 2, depth), abs=0.05)


def test_rays_stop_at_the_nearest_surface():
    things = [ball(3, 0, 0, 1, WHITE), Solid((5, 6), (-1, 1), (-9, 9), WHITE), post(0, 4, (-1, 1), 0.5, WHITE)]
    rays = Rays(np.zeros(3), np.array([[1.0, 0.0, -1.0], [0.0, 1.0, 0.0]]), np.array([0.4, 0.0]))
    depth, owner = trace(Solids.of(things), rays, np.full(3, 10.0))
    assert depth == pytest.approx(np.array([[5, FAR, FAR], [2, 3.5, FAR]]))
    assert owner[depth < FAR].tolist() == [1, 0, 2]


@pytest.mark.parametrize("view", [12, 17, 21])
def test_the_pinhole_shows_what_the_stack_cuts_from_the_panorama(house, view):
    panorama = Camera(house).render(house.start)
    assert (panorama.shape, panorama.dtype) == ((512, 1024, 3), np.uint8)
    cut = cut_views(panorama, house.start.yaw, 160, 120)[view]
    pinhole = Camera(house, PINHOLE)
    focal = 60 / math.tan(VIEW_VFOV / 2)
    warp = np.array([[focal, 0, 79.5], [0, focal, 59.5], [0, 0, 1]]) @ np.linalg.inv(pinhole.intrinsics)

    def difference(yaw):
        picture = cv2.blur(pinhole.render(house.start._replace(yaw=yaw)), (5, 5))
        return cv2.absdiff(cv2.warpPerspective(picture, warp, (160, 120)), cut).mean()

    left, aligned, right = (difference(VIEW_YAWS[view] + error) for error in (0.01, 0, -0.01))
    assert aligned < min(left, right, 10)  # the soft shadows of the two cameras differ a little


def test_a_camera_that_cannot_be_is_refused(house):
    with pytest.raises(ApsError, match="fisheye"):
        Camera(house, "fisheye")
    with pytest.raises(ApsError, match="ceiling"):
        Camera(house, height=3)
    with pytest.raises(ApsError, match="outside"):
        Camera(house, PINHOLE).render(Pose(-5, -5, math.pi))


def test_the_default_extractor_recognises_furniture_and_does_not_see_it_everywhere():
    try:
        extractor = build_extractor("house", "", AUTO, torch.device("cpu"))
    except ApsError as error:
        pytest.skip(str(error))
    house = build_house(1)
    camera = Camera(house, PINHOLE)
    seen = {word: extractor.landmarks(camera.render(pose)) for word, pose in dict(portraits(house)).items()}
    assert len(seen) >= 12
    assert np.mean([found.get(word, 0) > 0.5 for word, found in seen.items()]) >= 0.75
    assert np.mean([found.get(word, 0) > 0.5 for word in seen for found in seen.values()]) < 0.25
