"""The node that turns one camera image for each viewpoint into features and landmarks."""

from functools import cached_property
from typing import TYPE_CHECKING

import rclpy.task
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import Image

from aps_msgs.srv import Observe
from aps_nav.errors import RobotError
from aps_nav.ros import messages, names
from aps_nav.ros.images import picture_of
from aps_nav.ros.node import ANSWER_TIMEOUT, StackNode

if TYPE_CHECKING:
    from aps_nav.perception.extractor import Extractor


class FeatureExtractor(StackNode):
    """Subscribes to the camera only while it needs a frame, and loads its backbone only once it does."""

    def __init__(self) -> None:
        super().__init__("feature_extractor")
        self._backbone, self._device = self.setting("backbone"), self.setting("device")
        self._topic = self.resolve_topic_name(names.CAMERA)

    def start(self) -> None:
        """Offer the service."""
        self.serve(Observe, names.OBSERVE, self._observe)

    @cached_property
    def _extractor(self) -> "Extractor":
        from aps_nav.models.devices import choose_device
        from aps_nav.perception.backbone import RESNET152, load_backbone
        from aps_nav.perception.extractor import Extractor

        device = choose_device(self._device)
        extractor = Extractor(load_backbone(self._backbone or RESNET152, device))
        self.get_logger().info(f"running {extractor.backbone_name} on {device}")
        return extractor

    def _observe(self, request: Observe.Request, response: Observe.Response) -> None:
        extractor, place = self._extractor, messages.place_of(request.place)
        panorama = picture_of(self._capture(Time.from_msg(request.place.header.stamp)))
        response.observation = messages.observation_message(place.viewpoint, extractor.observe(panorama, place.yaw))

    def _capture(self, earliest: Time) -> Image:
        """The camera's first frame from `earliest` on."""
        frame = rclpy.task.Future()

        def receive(image: Image) -> None:
            if not frame.done() and Time.from_msg(image.header.stamp) >= earliest:
                frame.set_result(image)

        self.wait_until(lambda: self.count_publishers(self._topic), f"no camera publishes {self._topic}")
        # Best effort loses most large frames, so it is used only with a camera that offers nothing else.
        offers = {camera.qos_profile.reliability for camera in self.get_publishers_info_by_topic(self._topic)}
        reliability = ReliabilityPolicy.BEST_EFFORT if offers != {ReliabilityPolicy.RELIABLE} else offers.pop()
        qos = QoSProfile(depth=1, reliability=reliability)
        subscription = self.on_executor(lambda: self.create_subscription(Image, self._topic, receive, qos))
        try:
            return self.wait(frame, self._topic, ANSWER_TIMEOUT)
        except RobotError as error:
            raise RobotError(f"no frame newer than the robot's pose came on {self._topic}; check its clock") from error
        finally:
            self.on_executor(lambda: self.destroy_subscription(subscription))
