"""The node that turns a camera's images into a viewpoint's panorama, and that into features and landmarks."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from aps_msgs.srv import Capture, Extract
from aps_nav.geometry import wrap
from aps_nav.perception.cameras import Sweep, pack
from aps_nav.ros import messages, names
from aps_nav.ros.camera import CameraReader
from aps_nav.ros.diagnostics import Diagnostics
from aps_nav.ros.node import StackNode

if TYPE_CHECKING:
    from aps_nav.perception.extractor import Extractor


class FeatureExtractor(StackNode):
    """Captures on one thread and extracts on another. It loads its models only once there is an image."""

    def __init__(self) -> None:
        super().__init__("feature_extractor")
        self._robot, self._backbone, self._device = map(self.setting, ("robot", "backbone", "device"))
        self._sources = self.setting("landmark_sources")
        self._is_pinhole = self.setting("camera") == "pinhole" and self._robot != "matterport"
        self._yaw, self._pitch = self.setting("camera_yaw"), self.setting("camera_pitch")
        self._camera = CameraReader(self)
        self._sweep: tuple[str, Sweep] | None = None  # under way, and at which viewpoint

    def start(self) -> None:
        """Offer the services."""
        self.serve(Capture, names.CAPTURE, self._capture)
        self.serve(Extract, names.EXTRACT, self._extract, self.new_worker())
        if self._robot != "matterport":
            Diagnostics(self, True, camera=self._camera.check)

    @cached_property
    def _extractor(self) -> "Extractor":
        import torch

        from aps_nav.models.devices import choose_device
        from aps_nav.perception.defaults import build_extractor, is_light

        # One core is left for driving. Threads that have to share one also spend most of it waiting for each other.
        torch.set_num_threads(max(1, min(torch.get_num_threads(), len(os.sched_getaffinity(0)) - 1)))
        device = choose_device(self._device)
        extractor = build_extractor(self._robot, self._backbone, self._sources, device)
        why = ", to stay quick in the house" if is_light(self._robot, device) and not self._backbone else ""
        self.get_logger().info(f"running {extractor.name} on {device}{why}")
        return extractor

    def _capture(self, request: Capture.Request, response: Capture.Response) -> None:
        place = messages.place_of(request.place)
        frame, yaw = self._camera.frame(messages.seconds_of(request.place.header.stamp)), place.yaw + self._yaw
        if not self._is_pinhole:
            response.panorama = messages.panorama_message(pack(frame, yaw))
            return
        if not self._sweep or self._sweep[0] != place.viewpoint or request.afresh:
            self._sweep = place.viewpoint, Sweep(self._camera.lens(), yaw, self._pitch)
        sweep = self._sweep[1]
        sweep.add(frame, yaw)
        if request.may_turn and (next_yaw := sweep.next_yaw()) is not None:
            response.turn = wrap(next_yaw - yaw)
        else:
            response.panorama, self._sweep = messages.panorama_message(sweep.panorama()), None

    def _extract(self, request: Extract.Request, response: Extract.Response) -> None:
        response.observation.backbone, response.observation.words = self._extractor.name, self._extractor.words
        if request.panorama.jpeg:
            observation = self._extractor.observe_packed(messages.panorama_of(request.panorama))
            response.observation = messages.observation_message("", observation)
