"""The node that turns a camera's images into a viewpoint's panorama, and that into features and landmarks."""

import contextlib
import os
from functools import cached_property
from typing import TYPE_CHECKING

from aps_msgs.srv import Extract
from aps_nav.errors import ApsError
from aps_nav.ros import messages, names
from aps_nav.ros.feature_extractor.photographer import Photographer
from aps_nav.ros.node import StackNode

if TYPE_CHECKING:
    from aps_nav.perception.extractor import Extractor


class FeatureExtractor(StackNode):
    """Captures on one thread and extracts on another."""

    def __init__(self) -> None:
        super().__init__("feature_extractor")
        self._robot, self._backbone, self._device = map(self.setting, ("robot", "backbone", "device"))
        self._sources, self._precision = self.setting("landmark_sources"), self.setting("precision")
        if self.setting("computer") != "server":
            Photographer(self)

    def start(self) -> None:
        """Offer the service. A Matterport robot may have no camera, so there the models wait for an image."""
        worker = self.new_worker()
        self.serve(Extract, names.EXTRACT, self._extract, worker)
        if self._robot != "matterport":
            worker.submit(self._load)

    def _load(self) -> None:
        with contextlib.suppress(ApsError):  # the error is raised again at the first request
            _ = self._extractor

    @cached_property
    def _extractor(self) -> "Extractor":
        import torch

        from aps_nav.models.devices import choose_device
        from aps_nav.perception.defaults import build_extractor, is_light

        if self.setting("computer") != "server":
            # One core is left for driving. Threads that have to share one spend most of it waiting for each other.
            torch.set_num_threads(max(1, min(torch.get_num_threads(), len(os.sched_getaffinity(0)) - 1)))
        device = choose_device(self._device, self.get_logger().warning)
        extractor = build_extractor(self._robot, self._backbone, self._sources, device, self._precision)
        why = ", to stay quick in the house" if is_light(self._robot, device) and not self._backbone else ""
        self.get_logger().info(f"running {extractor.name} on {extractor.backbone.runtime}{why}")
        return extractor

    def _extract(self, request: Extract.Request, response: Extract.Response) -> None:
        response.observation.backbone, response.observation.words = self._extractor.name, self._extractor.words
        if request.panorama.jpeg:
            observation = self._extractor.observe_packed(messages.panorama_of(request.panorama))
            response.observation = messages.observation_message("", observation)
