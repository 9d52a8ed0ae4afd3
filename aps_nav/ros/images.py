"""Pictures as `sensor_msgs/Image`, and back. `cv_bridge` does not work with numpy 2."""

from array import array

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from aps_nav.errors import ApsError

# For each encoding: the bytes of a pixel, and which of them are red, green and blue.
_LAYOUTS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}


def image_message(picture: np.ndarray, header: Header) -> Image:
    """An RGB picture (H, W, 3) as a message."""
    height, width, size = picture.shape
    data = array("B", picture.tobytes())
    return Image(header=header, height=height, width=width, encoding="rgb8", step=width * size, data=data)


def picture_of(message: Image) -> np.ndarray:
    """The RGB picture (H, W, 3) in a message."""
    if message.encoding not in _LAYOUTS:
        raise ApsError(f"the camera's encoding is {message.encoding!r}; use one of {', '.join(_LAYOUTS)}")
    size, channels = _LAYOUTS[message.encoding]
    height, width, step = message.height, message.width, message.step
    if not 0 < width * size <= step or not 0 < len(message.data) == height * step:
        raise ApsError(f"a {width}×{height} {message.encoding} image with step {step} has {len(message.data)} bytes")
    rows = np.frombuffer(message.data, np.uint8).reshape(height, step)
    return rows[:, : width * size].reshape(height, width, size).take(channels, axis=2)
