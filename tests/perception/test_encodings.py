"""Images as drivers send them. Each is built here from the format's definition, and not by OpenCV."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.errors import ApsError
from aps_nav.perception.encodings import picture_of

COLOUR = (200, 90, 30)
PICTURE = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
PATTERNS = ["rggb", "bggr", "gbrg", "grbg"]


def raw(pixels, encoding, padding=0, frame="camera", **fields):
    rows = np.pad(np.frombuffer(pixels.tobytes(), np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    sizes = {"height": len(pixels), "width": pixels.shape[1], "step": rows.shape[1], "data": rows.ravel()}
    header, is_big = SimpleNamespace(frame_id=frame), pixels.dtype.byteorder == ">"
    return SimpleNamespace(header=header, encoding=encoding, is_bigendian=is_big, **sizes | fields)


def compressed(pixels, suffix, label):
    return SimpleNamespace(header=SimpleNamespace(frame_id=""), format=label, data=cv2.imencode(suffix, pixels)[1])


def mosaic(pattern):
    return np.tile(np.array([COLOUR["rgb".index(letter)] for letter in pattern], np.uint8).reshape(2, 2), (4, 4))


@pytest.mark.parametrize("order", ["rgb", "bgr", "rgba", "bgra"])
@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("sample", ["u1", "<u2", ">u2"])
def test_colours_survive_every_order_depth_and_padding(order, padding, sample):
    pixels = np.dstack([PICTURE, np.full((6, 8), 255, np.uint8)])[..., ["rgba".index(letter) for letter in order]]
    bits = 8 * np.dtype(sample).itemsize
    pixels = (pixels.astype(int) << (bits - 8)).astype(sample)
    assert np.array_equal(picture_of(raw(pixels, f"{order}{bits}", padding)), PICTURE)


def test_grey_pictures_are_as_bright_at_8_12_and_16_bits():
    grey = PICTURE[..., 0]
    for image in (raw(grey, "mono8"), *(raw((grey.astype(int) << up).astype(">u2"), "mono16") for up in (4, 8))):
        assert np.array_equal(picture_of(image), np.dstack([grey] * 3))


@pytest.mark.parametrize(
    ("encoding", "order"), [("yuv422", "uyvy"), ("uyvy", "uyvy"), ("yuv422_yuy2", "yuyv"), ("yuyv", "yuyv")]
)
def test_yuv_is_read_in_its_own_byte_order(encoding, order):
    matrix = [[0.257, 0.504, 0.098], [-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]]  # BT.601
    yuv = np.round(np.dot(matrix, COLOUR) + np.array([16, 128, 128]))
    pixels = np.tile([yuv["yuv".index(letter)] for letter in order], (6, 4)).astype(np.uint8).reshape(6, 8, 2)
    assert np.allclose(picture_of(raw(pixels, encoding, 2)), COLOUR, atol=2)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_mosaic_is_named_by_its_first_two_rows(pattern):
    deep = (mosaic(pattern).astype(int) << 8).astype(">u2")
    packed = compressed(mosaic(pattern), ".png", f"bayer_{pattern}8; png compressed ")
    for image in (raw(mosaic(pattern), f"bayer_{pattern}8", 1), raw(deep, f"bayer_{pattern}16"), packed):
        assert (picture_of(image) == COLOUR).all()


@pytest.mark.parametrize(
    ("suffix", "label"), [(".jpg", "jpeg"), (".jpg", "rgb8; jpeg compressed bgr8"), (".png", "png"), (".png", "")]
)
def test_a_compressed_picture_is_read_whole_or_not_at_all(suffix, label):
    assert np.allclose(
        picture_of(compressed(np.full((8, 8, 3), COLOUR[::-1], np.uint8), suffix, label)), COLOUR, atol=3
    )
    image = compressed(np.tile(PICTURE, (20, 20, 1)), suffix, label)
    for length in (len(image.data) // 2, 0):
        image.data = image.data[:length]
        with pytest.raises(ApsError, match="cut short"):
            picture_of(image)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (raw(np.ones((4, 4), "u2"), "16UC1"), "depth image"),
        (raw(np.ones((4, 4), "f4"), "32FC1"), "depth image"),
        (raw(np.ones((4, 4), "u2"), "mono16", frame="camera_depth_optical_frame"), "depth image"),
        (compressed(np.ones((4, 4), "u2"), ".png", "16UC1; compressedDepth png"), "depth image"),
        (compressed(np.ones((4, 4), "u2"), ".png", "16UC1; png compressed "), "depth image"),
        (raw(PICTURE, "rgb8", data=b"abc"), "has 3 bytes, but needs 6 rows of 24"),
        (raw(PICTURE, "rgba8"), "needs 6 rows of 32"),
        (raw(PICTURE, "nv24"), "encoding is 'nv24'"),
        (raw(PICTURE[..., 0], "nv21"), "has 48 bytes, but needs 9 rows of 8"),
        (raw(PICTURE[:3, :, 0], "nv12"), "cannot have that size"),
        (raw(np.ones((2, 3, 2), "u1"), "yuyv"), "cannot have that size"),
    ],
)
def test_what_is_no_picture_is_named(image, cause):
    with pytest.raises(ApsError, match=cause):
        picture_of(image)


@given(
    st.sampled_from(["rgb8", "bgra16", "mono8", "yuyv", "nv12", "bayer_rggb8", "bayer_gbrg16"]),
    st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 33), st.sampled_from([0, 0, 0, 1])),
)
def test_any_size_gives_a_picture_or_a_message(encoding, sizes):
    height, width, step, extra = sizes
    image = raw(PICTURE, encoding, height=height, width=width, step=step, data=bytes(height * step + extra))
    try:
        assert picture_of(image).shape == (height, width, 3)
    except ApsError as error:
        assert encoding in str(error)


@pytest.mark.parametrize("encoding", ["nv12", "nv21"])
@pytest.mark.parametrize(("padding", "step"), [(0, 8), (4, 12), (0, 12)], ids=["tight", "padded", "step with chroma"])
def test_semi_planar_chroma_is_read_in_its_order(encoding, padding, step):
    red, blue = (81, 90, 240), (41, 240, 110)  # Y, U and V by BT.601
    luma = np.repeat([red[0], blue[0]], 16).reshape(4, 8)
    chroma = [np.tile(colour[1:] if encoding == "nv12" else colour[:0:-1], 4) for colour in (red, blue)]
    picture = picture_of(raw(np.vstack([luma, *chroma]).astype(np.uint8), encoding, padding, height=4, step=step))
    assert picture.shape == (4, 8, 3)
    assert np.allclose(picture[:2], (255, 0, 0), atol=2) and np.allclose(picture[2:], (0, 0, 255), atol=2)
