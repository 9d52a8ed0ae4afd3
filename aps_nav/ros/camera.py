"""Single frames from a camera's topics."""

from collections.abc import Callable
from typing import Any

import numpy as np
import rclpy.task
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from aps_nav.errors import NotYetError, RobotError
from aps_nav.perception.cameras import Lens, decode
from aps_nav.ros import names
from aps_nav.ros.diagnostics import type_name, why_silent
from aps_nav.ros.images import picture_of
from aps_nav.ros.messages import seconds_of
from aps_nav.ros.node import StackNode

_TIMEOUT = 5.0  # seconds


class CameraReader:
    """Subscribes only while it needs a frame, so an idle robot moves no images about."""

    def __init__(self, node: StackNode) -> None:
        self._node = node
        topic = node.resolve_topic_name(node.robot_topic("image_topic", names.CAMERA))
        self._info_topic = node.robot_topic("camera_info_topic", "") or f"{topic.rpartition('/')[0]}/camera_info"
        if node.setting("compressed_images") and not topic.endswith("/compressed"):
            topic += "/compressed"
        elif topic.endswith("/compressed") and not node.robot_topic("camera_info_topic", ""):
            self._info_topic = f"{topic.rsplit('/', 2)[0]}/camera_info"
        self._topic, self._kind = topic, CompressedImage if topic.endswith("/compressed") else Image
        self._lens: Lens | None = None

    def check(self) -> str:
        """Raise unless the camera has a publisher."""
        self._reliability(self._topic, self._kind)
        return f"{self._topic} has a publisher"

    def frame(self, earliest: float) -> np.ndarray:
        """The first RGB frame that was taken at `earliest` or later."""
        message = self._take(self._topic, self._kind, lambda image: seconds_of(image.header.stamp) >= earliest)
        return picture_of(message) if self._kind is Image else decode(bytes(message.data))

    def lens(self) -> Lens:
        """The calibration, which is read once."""
        if self._lens is None:
            info = self._take(self._info_topic, CameraInfo, lambda _: True)
            self._lens = Lens(
                info.width, info.height, np.reshape(info.k, (3, 3)), np.array(info.d), info.distortion_model
            )
        return self._lens

    def _reliability(self, topic: str, kind: type) -> ReliabilityPolicy:
        """Best effort loses most large frames, so it is used only with a camera that offers nothing else."""
        publishers = self._node.get_publishers_info_by_topic(topic)
        offers = {found.qos_profile.reliability for found in publishers if found.topic_type == type_name(kind)}
        if not offers:
            raise NotYetError(f"no camera: {why_silent(self._node, topic, kind)}")
        return ReliabilityPolicy.RELIABLE if offers == {ReliabilityPolicy.RELIABLE} else ReliabilityPolicy.BEST_EFFORT

    def _take(self, topic: str, kind: type, is_wanted: Callable[[Any], bool]) -> Any:
        node, wanted, heard = self._node, rclpy.task.Future(), False

        def receive(message: Any) -> None:
            nonlocal heard
            heard = True
            if not wanted.done() and is_wanted(message):
                wanted.set_result(message)

        qos = QoSProfile(depth=1, reliability=self._reliability(topic, kind))
        subscription = node.on_executor(lambda: node.create_subscription(kind, topic, receive, qos))
        try:
            return node.wait(wanted, topic, _TIMEOUT)
        except RobotError as error:
            late = f"the frames on {topic} are from before the robot stopped; check the clocks and use_sim_time"
            raise NotYetError(f"no camera: {late if heard else why_silent(node, topic, kind)}") from error
        finally:
            node.on_executor(lambda: node.destroy_subscription(subscription))
