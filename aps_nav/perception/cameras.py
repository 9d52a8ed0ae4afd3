"""From a camera's frames to a viewpoint's panorama."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.geometry import COLUMNS, ROWS, VIEW_FRAMES, VIEW_VFOV, VIEWS, optical_frame, wrap
from aps_nav.mapping.observation import Panorama
from aps_nav.perception.panorama import PANORAMA_HEIGHT, check_rgb, is_panorama, stitch

FISHEYE = "equidistant"  # the distortion model
OFF_CENTRE = 0.2  # the share of half an image by which a whole sensor's principal point may miss its middle

_JPEG_QUALITY = 92
_SWEPT_HEIGHT = 768  # pixels; the backbone's views need no more
_STRIDE = 0.85  # the most of its field of view by which a camera turns between frames
_VISIBLE_SHARE, _BEST_SHARE = 0.8, 0.5  # of a view, for it to count as seen; less if it is its column's best
_FIELDS = (math.radians(20), math.radians(150))

# (36, 25, 3) a few directions within each view.
_SPREAD = np.linspace(-0.8, 0.8, 5) * math.tan(VIEW_VFOV / 2)
_VIEW_RAYS = np.array([[4 / 3 * x, y, 1] for x in _SPREAD for y in _SPREAD]) @ VIEW_FRAMES.transpose(0, 2, 1)


def pack(picture: np.ndarray, yaw: float, visible: np.ndarray | None = None) -> Panorama:
    """An equirectangular RGB picture, in the form that a site keeps."""
    check_rgb(picture)
    if not is_panorama(picture):
        raise ApsError(
            f"a 360° image is twice as wide as it is high, but this one is {picture.shape[1]}×{picture.shape[0]}; "
            "for an ordinary camera use camera:=pinhole"
        )
    if len(picture) > PANORAMA_HEIGHT:
        picture = cv2.resize(picture, (2 * PANORAMA_HEIGHT, PANORAMA_HEIGHT), interpolation=cv2.INTER_AREA)
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
    return Panorama(jpeg.tobytes(), yaw, np.ones(VIEWS, bool) if visible is None else visible)


def decode(content: bytes) -> np.ndarray:
    """The RGB picture in a JPEG or PNG."""
    try:
        picture = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:  # it is empty, or claims a size beyond OpenCV's limit
        picture = None
    # Older versions of OpenCV fill in a JPEG whose last scan has no end marker.
    is_cut = content.startswith(b"\xff\xd8") and content.rfind(b"\xff\xd9") < content.rfind(b"\xff\xda")
    if picture is None or is_cut:
        raise ApsError("a compressed image is neither JPEG nor PNG, or is cut short")
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)


@dataclass(frozen=True, eq=False)
class Lens:
    """A calibration, as in `sensor_msgs/CameraInfo`."""

    width: int
    height: int
    matrix: np.ndarray  # (3, 3)
    distortion: np.ndarray
    model: str = "plumb_bob"

    def __post_init__(self) -> None:
        is_usable = np.isfinite(self.matrix).all() and min(*self.matrix.diagonal(), self.width, self.height) > 0
        if not is_usable or not _FIELDS[0] <= self.field <= _FIELDS[1] or self.view[1] == 1:
            raise ApsError("the CameraInfo gives no field of view between 20° and 150°; calibrate the camera")
        counts = (4,) if self.model == FISHEYE else (0, 4, 5, 8, 12, 14)
        if self.distortion.any() and len(self.distortion) not in counts:
            raise ApsError(f"the distortion model {self.model!r} cannot have {len(self.distortion)} coefficients")

    @property
    def view(self) -> tuple[int, int]:
        """The size of a rectified frame. Of a crop that is off centre, it is the part round the optical axis."""
        size = np.array([self.width, self.height])
        off = abs(2 * self.matrix[:2, 2] + 1 - size)
        width, height = np.where(off > OFF_CENTRE * size, size - off, size).clip(1).astype(int).tolist()
        return width, height

    @property
    def field(self) -> float:
        """The horizontal field of view."""
        return 2 * math.atan(self.view[0] / 2 / self.matrix[0, 0])

    @property
    def vertical_field(self) -> float:
        """The vertical field of view of a rectified frame."""
        return 2 * math.atan(self.view[1] / 2 / self.matrix[0, 0])

    def rectify(self, frame: np.ndarray) -> np.ndarray:
        """A frame as an ideal camera would take it: centred, with square pixels and no distortion."""
        size, focal = (self.width, self.height), self.matrix[0, 0]
        if not math.isclose(frame.shape[1] / frame.shape[0], self.width / self.height, rel_tol=0.02):
            raise ApsError(
                f"the image is {frame.shape[1]}×{frame.shape[0]}, but its CameraInfo is for {size[0]}×{size[1]}, "
                "which has another shape; calibrate the camera at the size that it sends"
            )
        width, height = self.view
        ideal = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        is_fisheye = self.model == FISHEYE and len(self.distortion) == 4
        make_maps = cv2.fisheye.initUndistortRectifyMap if is_fisheye else cv2.initUndistortRectifyMap
        distortion = self.distortion if is_fisheye or self.distortion.any() else np.zeros(4)
        x, y = make_maps(self.matrix, distortion, np.eye(3), ideal, self.view, cv2.CV_32FC1)
        resized = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
        return cv2.remap(resized, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


class Sweep:
    """The frames that an ordinary camera takes while the robot turns on the spot."""

    def __init__(self, lens: Lens, first_yaw: float, pitch: float) -> None:
        self._lens, self._first_yaw, self._pitch = lens, first_yaw, pitch
        self._stops = math.ceil(math.tau / (_STRIDE * lens.field))
        self._shots: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # for each stop, its image and optical frame

    def add(self, frame: np.ndarray, yaw: float) -> None:
        """Take in an RGB frame that looks along `yaw`, in place of any earlier one of that direction."""
        stop = round((yaw - self._first_yaw) / math.tau * self._stops) % self._stops
        self._shots[stop] = self._lens.rectify(frame), optical_frame(yaw, self._pitch)

    def next_yaw(self) -> float | None:
        """Where to look next; None once all round is seen."""
        missing = [stop for stop in range(self._stops) if stop not in self._shots]
        return wrap(self._first_yaw + math.tau * missing[0] / self._stops) if missing else None

    def panorama(self) -> Panorama:
        """What has been seen so far. Views that the frames hardly cover are masked."""
        images = [image for image, _ in self._shots.values()]
        frames = np.stack([frame for _, frame in self._shots.values()])
        right, down, forward = np.moveaxis(_VIEW_RAYS[None] @ frames[:, None], -1, 0)  # each (shots, 36, 25)
        across, upright = math.tan(self._lens.field / 2), math.tan(self._lens.vertical_field / 2)
        covered = (abs(right) <= forward * across) & (abs(down) <= forward * upright)
        picture = stitch(images, frames, self._lens.vertical_field, self._first_yaw, _SWEPT_HEIGHT)
        shares = covered.any(axis=0).mean(axis=1).reshape(ROWS, COLUMNS)
        return pack(picture, self._first_yaw, (shares >= shares.max(axis=0).clip(_BEST_SHARE, _VISIBLE_SHARE)).ravel())


class Collage(Sweep):
    """A sweep whose frames look anywhere, and not along even stops."""

    def add(self, frame: np.ndarray, yaw: float) -> None:
        """Take in an RGB frame beside all the others, or gaps would open between them."""
        self._shots[len(self._shots)] = self._lens.rectify(frame), optical_frame(yaw, self._pitch)
