"""Pictures from `sensor_msgs`, of rclpy or of a bag. `cv_bridge` does not work with numpy 2."""

from typing import Any

import cv2
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.perception.cameras import decode

# OpenCV names a mosaic by its second row and column, and ROS by its first.
_MOSAICS = {
    "bayer_rggb": cv2.COLOR_BayerBG2RGB,
    "bayer_bggr": cv2.COLOR_BayerRG2RGB,
    "bayer_gbrg": cv2.COLOR_BayerGR2RGB,
    "bayer_grbg": cv2.COLOR_BayerGB2RGB,
}
# For each encoding: the samples of a pixel, and OpenCV's way to RGB.
_OF_TWO_DEPTHS: dict[str, tuple[int, int | None]] = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    **{name: (1, code) for name, code in _MOSAICS.items()},
}
_LAYOUTS = {
    **{f"{name}{bits}": layout for name, layout in _OF_TWO_DEPTHS.items() for bits in (8, 16)},
    **dict.fromkeys(["yuv422", "uyvy"], (2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(["yuv422_yuy2", "yuyv"], (2, cv2.COLOR_YUV2RGB_YUY2)),
}
_SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}
_DEPTH_ENCODINGS = ("16UC1", "32FC1")  # REP-118
_SENSOR_BITS = (10, 12, 14, 16)  # that a driver may put into the low end of 16


def picture_of(image: Any) -> np.ndarray:
    """The RGB picture (H, W, 3) in an `Image` or a `CompressedImage`."""
    is_compressed = hasattr(image, "format")
    label = image.format if is_compressed else image.encoding
    encoding = label.partition(";")[0].strip()
    is_disguised = encoding == "mono16" and "depth" in image.header.frame_id
    if encoding in _DEPTH_ENCODINGS or "compressedDepth" in label or is_disguised:
        raise ApsError(f"this is a depth image ({label}); choose the topic of the camera's colour image")
    if is_compressed:
        return _unpack(image, encoding)
    return _read_semi_planar(image) if encoding in _SEMI_PLANAR else _read_raw(image)


def _unpack(image: Any, encoding: str) -> np.ndarray:
    """image_transport writes "SOURCE; jpeg compressed TARGET", and leaves a mosaic as it is if it names no target."""
    picture, mosaic = decode(bytes(image.data)), _MOSAICS.get(encoding.rstrip("168"))
    if mosaic is None or not image.format.rstrip().endswith("compressed"):
        return picture
    return cv2.cvtColor(picture[..., 0], mosaic)


def _read_raw(image: Any) -> np.ndarray:
    encoding, height, width, step = image.encoding, int(image.height), int(image.width), int(image.step)
    if encoding not in _LAYOUTS:
        raise ApsError(f"the camera's encoding is {encoding!r}; use RGB, BGR, mono, YUYV, NV12 or Bayer, such as rgb8")
    samples, conversion = _LAYOUTS[encoding]
    sample = np.dtype((">u2" if image.is_bigendian else "<u2") if encoding.endswith("16") else "u1")
    row, content = width * samples * sample.itemsize, np.frombuffer(image.data, np.uint8)
    what = f"a {width}×{height} {encoding} image"
    if not height or not width or (samples == 2 and width % 2):
        raise ApsError(f"{what} cannot have that size; check the camera's driver")
    if step < row or len(content) != height * step:
        raise ApsError(
            f"{what} with step {step} has {len(content)} bytes, but needs {height} rows of {max(row, step)}; "
            "check the camera's driver"
        )
    pixels = content.reshape(height, step)[:, :row].copy().view(sample).reshape(height, width, samples)
    if sample.itemsize > 1:
        brightest = int(pixels[..., :3].max())
        bits = next(bits for bits in _SENSOR_BITS if brightest < 1 << bits)
        pixels = (pixels >> (bits - 8)).astype(np.uint8)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def _read_semi_planar(image: Any) -> np.ndarray:
    """A plane of luma, and then half as many rows of the two chromas in turn."""
    height, width, step = int(image.height), int(image.width), int(image.step)
    what, rows = f"a {width}×{height} {image.encoding} image", height * 3 // 2
    if not height or not width or height % 2 or width % 2:
        raise ApsError(f"{what} cannot have that size; check the camera's driver")
    content = np.frombuffer(image.data, np.uint8)
    if len(content) == height * step == rows * width:  # the step counts the chroma too, to keep Image's rule of size
        step = width
    if step < width or len(content) != rows * step:
        raise ApsError(
            f"{what} with step {step} has {len(content)} bytes, but needs {rows} rows of {max(width, step)}; "
            "check the camera's driver"
        )
    return cv2.cvtColor(content.reshape(rows, step)[:, :width], _SEMI_PLANAR[image.encoding])
