"""Lenses from `sensor_msgs/CameraInfo`, of rclpy or of a bag."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from aps_nav.errors import ApsError
from aps_nav.perception.cameras import FISHEYE, OFF_CENTRE, Lens

_OTHER_SIZE = 0.15  # the share by which both coordinates of the principal point must be off, to tell of a scale
_SAME_SHAPE, _ROUND_SCALE = 0.1, 0.04  # shares by which two scales may differ: the axes', and a scale and a round one


def lens_of(camera_info: Any) -> Lens:
    """The calibration of the images that the camera sends, after its region of interest and its binning."""
    matrix, distortion = np.array(camera_info.k, float).reshape(3, 3), np.array(camera_info.d, float)
    if not matrix.any():
        raise ApsError("the CameraInfo is all zeros; calibrate the camera, and give its driver the camera_info_url")
    model, roi = camera_info.distortion_model, camera_info.roi
    if model == FISHEYE and not distortion[4:].any():  # drivers pad it to plumb_bob's five coefficients
        distortion = np.append(distortion, np.zeros(4))[:4]
    full = np.array([camera_info.width, camera_info.height], int)
    if not (full.all() and np.isfinite(matrix).all()):
        raise ApsError("the CameraInfo has no image size, or a matrix K that is not finite; calibrate the camera")
    matrix[:2] /= _scale_of(matrix, full)
    offset, size = np.array([roi.x_offset, roi.y_offset], int), np.array([roi.width or full[0], roi.height or full[1]])
    if (offset + size > full).any():
        raise ApsError(
            f"the CameraInfo's roi of {size[0]}×{size[1]} at ({offset[0]}, {offset[1]}) "
            f"lies outside its {full[0]}×{full[1]} image; check the camera's driver"
        )
    binning = np.array([camera_info.binning_x or 1, camera_info.binning_y or 1])
    matrix[:2, 2] -= offset
    matrix[:2] /= binning[:, None]
    width, height = (size // binning).tolist()
    return Lens(width, height, matrix, distortion, model)


def _scale_of(matrix: np.ndarray, size: np.ndarray) -> float:
    """How many times larger than the stated size the calibrated images were.

    A driver may state the size that it sends beside a matrix that was made for another. The principal point shows
    that, since it lies near the middle of the calibrated image.
    """
    across, down = scales = (2 * matrix[:2, 2] + 1) / size
    if scales.min() > 0 and abs(scales - 1).min() > _OTHER_SIZE and math.isclose(across, down, rel_tol=_SAME_SHAPE):
        scale = float(scales.mean())
        ratio = float(Fraction(max(scale, 1 / scale)).limit_denominator(4))
        rounded = ratio if scale > 1 else 1 / ratio
        return rounded if math.isclose(rounded, scale, rel_tol=_ROUND_SCALE) else scale
    if abs(scales - 1).max() > OFF_CENTRE:
        raise ApsError(
            f"the CameraInfo says {size[0]}×{size[1]}, but its principal point is the middle of an image of about "
            f"{across * size[0]:.0f}×{down * size[1]:.0f}; calibrate the camera at the size that it sends"
        )
    return 1.0
