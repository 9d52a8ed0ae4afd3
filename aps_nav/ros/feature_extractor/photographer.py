"""Taking a viewpoint's panorama from the camera's frames."""

from aps_msgs.srv import Capture
from aps_nav.geometry import wrap
from aps_nav.perception.cameras import Sweep, pack
from aps_nav.ros import messages, names
from aps_nav.ros.camera import CameraReader
from aps_nav.ros.diagnostics import Diagnostics
from aps_nav.ros.node import StackNode


class Photographer:
    """Offers `capture`, on the node's worker."""

    def __init__(self, node: StackNode) -> None:
        self._yaw, self._pitch = node.setting("camera_yaw"), node.setting("camera_pitch")
        self._camera = CameraReader(node)
        self._sweep: tuple[str, Sweep] | None = None  # under way, and at which viewpoint
        node.serve(Capture, names.CAPTURE, self._capture)
        if node.setting("robot") != "matterport":
            Diagnostics(node, True, camera=self._camera.check)

    def _capture(self, request: Capture.Request, response: Capture.Response) -> None:
        place = messages.place_of(request.place)
        frame, yaw = self._camera.frame(messages.seconds_of(request.place.header.stamp)), place.yaw + self._yaw
        if not self._camera.is_pinhole:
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


class PhotographerNode(StackNode):
    """The robot's part of the feature extractor, in a split stack. Only a JPEG for each viewpoint crosses the link."""

    def __init__(self) -> None:
        super().__init__("photographer")
        Photographer(self)
