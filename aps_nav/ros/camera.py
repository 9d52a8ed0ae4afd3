"""Single frames from a camera's topics."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import rclpy.task
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from aps_nav.driving.stamps import check_stamp
from aps_nav.errors import ApsError, NotYetError, RobotError
from aps_nav.perception.calibrations import lens_of
from aps_nav.perception.cameras import Lens
from aps_nav.perception.encodings import picture_of
from aps_nav.ros import names
from aps_nav.ros.diagnostics import type_name, why_silent
from aps_nav.ros.messages import seconds_of
from aps_nav.ros.node import StackNode

BEST_EFFORT_ADVICE = (
    "best-effort QoS loses large frames: make the camera's QoS reliable, "
    "use compressed_images:=true, or lower its resolution"
)

_TIMEOUT, _BEST_EFFORT_TIMEOUT = 5.0, 15.0  # seconds
_TRIES = 3  # a USB camera spoils a frame now and then
_IMAGES = Image, CompressedImage
_TRANSPORTS = "/compressed", "/compressedDepth"


class CameraReader:
    """Subscribes only while it needs a frame, so an idle robot moves no images about."""

    def __init__(self, node: StackNode) -> None:
        self._node = node
        self.is_pinhole = node.setting("camera") == "pinhole" and node.setting("robot") != "matterport"
        topic = node.resolve_topic_name(node.robot_topic("image_topic", names.CAMERA))
        raw = topic.rpartition("/")[0] if topic.endswith(_TRANSPORTS) else topic
        self.topic = f"{raw}/compressed" if node.setting("compressed_images") and topic == raw else topic
        self._info_topic = node.robot_topic("camera_info_topic", "") or f"{raw.rpartition('/')[0]}/camera_info"
        self._lens: Lens | None = None

    def check(self) -> str:
        """Raise unless the camera's topics have publishers."""
        self._offer(self.topic, _IMAGES)
        if self.is_pinhole and not self._lens:
            self._offer(self._info_topic, (CameraInfo,))
        return f"{self.topic} has a publisher"

    def is_lossy(self) -> bool:
        """Whether the frames are raw and best-effort, so that many get lost."""
        kind, qos = self._offer(self.topic, _IMAGES)
        return kind is Image and qos.reliability == ReliabilityPolicy.BEST_EFFORT

    def frame(self, earliest: float) -> np.ndarray:
        """The first sound RGB frame that was taken at `earliest` or later."""

        def check_time(image: Any) -> None:
            stamp = seconds_of(image.header.stamp)
            check_stamp(self.topic, stamp, self._node.get_clock().now().nanoseconds / 1e9)
            if stamp < earliest:
                raise NotYetError(
                    f"the frames on {self.topic} are from {earliest - stamp:.1f} s before the robot stopped; "
                    "check the clocks and use_sim_time"
                )

        for _ in range(_TRIES - 1):
            image = self._take(self.topic, _IMAGES, check_time)
            with contextlib.suppress(ApsError):
                return picture_of(image)
        image = self._take(self.topic, _IMAGES, check_time)
        with _about(self.topic):
            return picture_of(image)

    def lens(self) -> Lens:
        """The calibration, which is read once."""
        if self._lens is None:
            info = self._take(self._info_topic, (CameraInfo,), lambda _: None)
            with _about(self._info_topic):
                self._lens = lens_of(info)
        return self._lens

    def _offer(self, topic: str, kinds: tuple[type, ...]) -> tuple[type, QoSProfile]:
        """A topic's type, and the surest QoS that all its publishers match. A CameraInfo may be sent just once."""
        publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))
        for kind in kinds:
            if offers := [found.qos_profile for found in publishers if found.topic_type == type_name(kind)]:
                qos = QoSProfile(depth=1)
                if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
                    qos.reliability = ReliabilityPolicy.BEST_EFFORT
                if kind is CameraInfo and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
                    qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
                return kind, qos
        raise _lack(kinds[0], why_silent(self._node, topic, *kinds))

    def _take(self, topic: str, kinds: tuple[type, ...], check: Callable[[Any], None]) -> Any:
        """The first message to which `check` has no objection."""
        node, wanted, objection = self._node, rclpy.task.Future(), ""

        def receive(message: Any) -> None:
            nonlocal objection
            try:
                check(message)
            except NotYetError as error:
                objection = str(error)
            else:
                if not wanted.done():
                    wanted.set_result(message)

        kind, qos = self._offer(topic, kinds)
        is_best_effort = kind in _IMAGES and qos.reliability == ReliabilityPolicy.BEST_EFFORT
        subscription = node.on_executor(lambda: node.create_subscription(kind, topic, receive, qos))
        try:
            return node.wait(wanted, topic, _BEST_EFFORT_TIMEOUT if is_best_effort else _TIMEOUT)
        except RobotError as error:
            silence = why_silent(node, topic, kind) + (f"; {BEST_EFFORT_ADVICE}" if is_best_effort else "")
            raise _lack(kind, objection or silence) from error
        finally:
            node.on_executor(lambda: node.destroy_subscription(subscription))


def _lack(kind: type, cause: str) -> NotYetError:
    if kind is CameraInfo:
        return NotYetError(f"no CameraInfo: {cause}; set camera_info_topic, or camera:=panoramic for a 360° camera")
    return NotYetError(f"no camera: {cause}")


@contextlib.contextmanager
def _about(topic: str) -> Iterator[None]:
    try:
        yield
    except ApsError as error:
        raise ApsError(f"{topic}: {error}") from error
