"""A `CameraInfo` in the forms that drivers give it."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.errors import ApsError
from aps_nav.perception.calibrations import lens_of

MATRIX = np.array([[320.0, 0, 324], [0, 320, 236], [0, 0, 1]])  # of 640×480, and 90° wide
FRAME = np.dstack([*np.meshgrid(np.linspace(0, 255, 640), np.linspace(0, 255, 480)), np.zeros((480, 640))])
FRAME = FRAME.astype(np.uint8)


def info(size=(640, 480), matrix=MATRIX, roi=(0, 0, 0, 0), binning=(0, 0), d=(), model="plumb_bob"):
    window = SimpleNamespace(**dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True)))
    sizes = {"width": size[0], "height": size[1], "binning_x": binning[0], "binning_y": binning[1]}
    return SimpleNamespace(k=matrix.ravel(), d=d, distortion_model=model, roi=window, **sizes)


def middle(picture):
    return picture[len(picture) // 2, picture.shape[1] // 2].astype(int)


@pytest.mark.parametrize("size", [(640, 480), (320, 240), (160, 120), (800, 600), (1280, 960), (1640, 1232)])
def test_a_matrix_that_was_made_for_another_size_is_scaled(size):
    lens = lens_of(info(size))
    assert lens.field == pytest.approx(np.pi / 2, abs=0.03)
    assert abs(middle(lens.rectify(FRAME)) - FRAME[236, 324]).max() <= 4


@given(st.integers(0, 200), st.integers(0, 150), st.sampled_from([(0, 0), (1, 1), (2, 2), (4, 4), (2, 1)]))
def test_a_binned_region_shows_what_the_whole_sensor_would(left, top, binning):
    lens = lens_of(info(roi=(left, top, 440, 320), binning=binning))
    picture = lens.rectify(FRAME[top : top + 320 : binning[1] or 1, left : left + 440 : binning[0] or 1])
    assert abs(middle(picture) - FRAME[236, 324]).max() <= 3
    quarter = picture[len(picture) // 2, picture.shape[1] * 3 // 4, 0]
    assert quarter == pytest.approx((324 + 160 * np.tan(lens.field / 2)) * 255 / 639, abs=3)


@pytest.mark.parametrize("coefficients", [(0.05, 0.01, 0, 0), (0, 0, 0, 0)])
@pytest.mark.parametrize("zeros", [1, 4])
def test_a_fisheye_calibration_may_be_padded_with_zeros(coefficients, zeros):
    plain, padded = (lens_of(info(d=coefficients + (0,) * n, model="equidistant")).rectify(FRAME) for n in (0, zeros))
    assert np.array_equal(plain, padded) and not np.array_equal(padded, lens_of(info()).rectify(FRAME))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (info(matrix=0 * MATRIX), "all zeros; calibrate"),
        (info((0, 0)), "no image size"),
        (info(matrix=MATRIX * np.nan), "not finite"),
        (info((1280, 720)), "says 1280×720, but .* about 649×473"),
        (info((640, 360)), "says 640×360"),
        (info(roi=(400, 0, 320, 240)), "lies outside"),
        (info(roi=(0, 0, 640, 200)), "no field of view"),
        (info(d=(0.1, 0, 0, 0, 0.1), model="equidistant"), "cannot have 5 coefficients"),
    ],
)
def test_a_calibration_that_cannot_be_used_is_named(bad, cause):
    with pytest.raises(ApsError, match=cause):
        lens_of(bad)
