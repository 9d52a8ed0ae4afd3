"""The graph builder's services for teaching by demonstration."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING

from aps_msgs.srv import GetPose, Teach, UndoLesson
from aps_nav.geometry import Pose
from aps_nav.mapping.naming import set_tags
from aps_nav.mapping.site import LESSONS, Site, Tag
from aps_nav.mapping.storage import SiteStore
from aps_nav.ros import names
from aps_nav.ros.messages import pose_message
from aps_nav.ros.node import StackNode
from aps_nav.ros.places import PlaceServices

if TYPE_CHECKING:
    from aps_nav.directions.reader import Reader


class LessonServices:
    """Learning takes seconds, in which the node must go on watching the robot. So it is done aside, on a copy."""

    def __init__(
        self, node: StackNode, store: Future[SiteStore], pose: Callable[[], Pose], places: PlaceServices
    ) -> None:
        self._node, self._store, self._pose, self._places = node, store, pose, places
        self._weights, worker = node.path_setting("weights"), node.new_worker()
        node.serve(Teach, names.TEACH, self._teach, worker)
        node.serve(UndoLesson, names.UNDO_LESSON, self._undo, worker)
        node.serve(GetPose, names.GET_POSE, self._get_pose)

    def _teach(self, request: Teach.Request, response: Teach.Response) -> None:
        from aps_nav.training.teaching import teach

        path, yaw = [(point.x, point.y) for point in request.path], request.yaw if request.has_yaw else None
        response.message = self._change(lambda site, reader: teach(site, reader, request.instruction, path, yaw))

    def _undo(self, request: UndoLesson.Request, response: UndoLesson.Response) -> None:
        from aps_nav.training.teaching import undo

        response.message = self._change(lambda site, reader: undo(site, reader, request.number))

    def _get_pose(self, request: GetPose.Request, response: GetPose.Response) -> None:
        self._store.result()
        response.pose = pose_message(self._pose())

    def _change(self, change: "Callable[[Site, Reader], str]") -> str:
        from aps_nav.directions.reader import load_reader

        copy = self._node.worker.submit(lambda: self._store.result().site.copy()).result()
        before, message = copy.tags, change(copy, load_reader(self._weights))
        self._node.worker.submit(self._places.change, lambda site: _take_over(site, copy, before)).result()
        return message


def _take_over(site: Site, copy: Site, before: list[Tag]) -> None:
    """Give a site its copy's lessons, and the copy's changes to the tags that it had `before`."""
    lost, gained = {*before} - {*copy.tags}, {*copy.tags} - {*before}
    set_tags(site, [*(tag for tag in site.tags if tag not in lost), *gained])
    site.notes[LESSONS] = copy.notes[LESSONS]
