import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aps_nav.errors import ApsError
from aps_nav.geometry import VIEW_FRAMES, VIEW_VFOV, optical_frame
from aps_nav.perception.panorama import cut_views, stitch
from support.pictures import colour_of, compass, difference, photograph

quick = settings(derandomize=True, deadline=None, max_examples=20, database=None)
yaws = st.floats(-20, 20)


@quick
@given(yaws)
def test_views_are_matterports_whichever_way_the_robot_faces(yaw):
    world = compass(height=64)
    for index, view in enumerate(cut_views(compass(yaw, 64), yaw, 32, 24)):
        heading, elevation = math.radians(30 * (index % 12)), math.radians(30 * (index // 12 - 1))
        expected = photograph(world, math.pi / 2 - heading, elevation, math.radians(60), 32, 24)
        assert difference(view, expected).max() <= 2


def test_what_is_right_of_the_centre_is_seen_clockwise():
    panorama = np.zeros((180, 360, 3), np.uint8)
    panorama[85:95, 265:275] = 255
    views = cut_views(panorama, math.pi / 2)  # facing +y, the mark is along +x: heading 90°
    assert views.shape == (36, 480, 640, 3)
    assert np.flatnonzero(views[:, 240, 320, 0]).tolist() == [12 + 3]


def test_fine_detail_of_a_large_panorama_is_averaged_not_aliased():
    panorama = np.zeros((2000, 4000, 3), np.uint8)
    panorama[:, ::2] = 255
    assert difference(cut_views(panorama, 0.3, 64, 48), 127.5).max() < 10


@pytest.mark.parametrize(
    ("image", "yaw", "message"),
    [
        (np.zeros((480, 640, 3), np.uint8), 0, "twice as wide.*640×480"),
        (np.zeros((8, 16), np.uint8), 0, "RGB uint8"),
        (np.zeros((8, 16, 3)), 0, "RGB uint8"),
        (np.zeros((0, 0, 3), np.uint8), 0, "RGB uint8"),
        (np.zeros((8, 16, 3), np.uint8), math.nan, "finite"),
    ],
)
def test_bad_panoramas_are_refused(image, yaw, message):
    with pytest.raises(ApsError, match=message):
        cut_views(image, yaw)


@quick
@given(yaws, yaws)
def test_stitching_the_views_gives_the_panorama_back(first, second):
    views = cut_views(compass(first, 64), first, 48, 36)
    band = slice(12, -12)  # the views do not reach the poles
    assert difference(stitch(list(views), VIEW_FRAMES, VIEW_VFOV, second, 64), compass(second, 64))[band].max() <= 3


@quick
@given(yaws, st.floats(-1.5, 1.5))
def test_one_image_lands_where_it_looked_and_the_rest_is_black(yaw, elevation):
    image = photograph(compass(), yaw, elevation, 1.0, 80, 60)
    panorama = stitch([image], optical_frame(yaw, elevation)[None], 1.0, 0.0, 64)
    seen = panorama.any(axis=-1)
    assert difference(panorama, compass(height=64))[seen].max() <= 5  # at the rim, one pixel is 3 levels
    assert difference(panorama[seen], colour_of(yaw, elevation)).max(axis=-1).min() <= 5
    assert 0.05 < seen.mean() < 0.3
