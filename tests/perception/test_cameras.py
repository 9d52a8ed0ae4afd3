import math

import cv2
import numpy as np
import pytest

from aps_nav.errors import ApsError
from aps_nav.geometry import VIEW_YAWS, optical_frame
from aps_nav.perception.cameras import Lens, Sweep, decode, pack
from aps_nav.perception.panorama import cut_views
from support.pictures import colour_of, compass, difference, look

MATRIX = np.array([[230.0, 0, 175], [0, 210, 110], [0, 0, 1]])  # off-centre, with oblong pixels
LENSES = {
    "ideal": Lens(320, 240, MATRIX, np.zeros(0)),
    "narrow": Lens(320, 240, np.array([[320.0, 0, 160], [0, 320, 120], [0, 0, 1]]), np.zeros(0)),
    "barrel": Lens(320, 240, MATRIX, np.array([-0.2, 0.03, 0, 0, 0])),
    "fisheye": Lens(320, 240, MATRIX, np.array([0.05, 0, 0, 0]), "equidistant"),
}


def shoot(lens, yaw, pitch=0.0):
    """What a lens sees of a world whose colours name its directions."""
    pixels = np.dstack(np.meshgrid(np.arange(320.0), np.arange(240.0))).reshape(-1, 1, 2)
    undistort = cv2.fisheye.undistortPoints if lens.model == "equidistant" else cv2.undistortPoints
    flat = undistort(pixels, lens.matrix, lens.distortion if len(lens.distortion) else None).reshape(240, 320, 2)
    return look(compass(), *np.moveaxis(np.dstack([flat, np.ones((240, 320))]) @ optical_frame(yaw, pitch).T, -1, 0))


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_a_sweep_sees_the_level_views_in_their_right_directions(lens):
    sweep, yaw = Sweep(lens, 1.0, 0.0), 1.0
    while yaw is not None:
        sweep.add(shoot(lens, yaw + 0.05), yaw + 0.05)  # no base turns exactly
        yaw = sweep.next_yaw()
    panorama = sweep.panorama()
    assert panorama.visible.tolist() == [False] * 12 + [True] * 12 + [False] * 12
    views = cut_views(decode(panorama.jpeg), panorama.yaw, 65, 49)[12:24]
    assert difference(views[:, 24, 32], np.array([colour_of(yaw) for yaw in VIEW_YAWS[12:24]])).max() < 6


def test_one_tilted_frame_shows_only_its_own_views():
    sweep = Sweep(LENSES["ideal"], math.pi / 2, math.radians(30))
    sweep.add(shoot(LENSES["ideal"], math.pi / 2, math.radians(30)), math.pi / 2)
    seen = np.flatnonzero(sweep.panorama().visible).tolist()
    assert 24 in seen and set(seen) <= {24, 25, 35}


def test_bad_cameras_are_named():
    with pytest.raises(ApsError, match="calibrate"):
        Lens(320, 240, np.zeros((3, 3)), np.zeros(5))
    with pytest.raises(ApsError, match="CameraInfo is for 320×240"):
        LENSES["ideal"].rectify(np.zeros((100, 320, 3), np.uint8))
    with pytest.raises(ApsError, match="camera:=pinhole"):
        pack(np.zeros((480, 640, 3), np.uint8), 0.0)
    with pytest.raises(ApsError, match="neither JPEG nor PNG"):
        decode(b"junk")
