"""The graph builder's services for lessons: demonstrations, and verdicts on results."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING

import msgspec
from std_msgs.msg import Empty

from aps_msgs.srv import Confirm, GetOutcome, GetPose, StoreCheck, Teach, UndoLesson
from aps_nav.errors import ApsError
from aps_nav.geometry import Point, Pose
from aps_nav.mapping.naming import set_tags
from aps_nav.mapping.site import LESSONS, Site, Tag
from aps_nav.mapping.storage import SiteStore
from aps_nav.planning.outcomes import Outcome
from aps_nav.ros import names
from aps_nav.ros.messages import pose_message
from aps_nav.ros.node import LATCHED, StackNode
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
        self._outcomes = node.create_client(GetOutcome, names.GET_OUTCOME)
        self._changes = node.create_publisher(Empty, names.LESSONS_CHANGED, LATCHED)
        node.serve(Teach, names.TEACH, self._teach, worker)
        node.serve(Confirm, names.CONFIRM, self._confirm, worker)
        node.serve(StoreCheck, names.STORE_CHECK, self._store_check, worker)
        node.serve(UndoLesson, names.UNDO_LESSON, self._undo, worker)
        node.serve(GetPose, names.GET_POSE, self._get_pose)

    def _teach(self, request: Teach.Request, response: Teach.Response) -> None:
        from aps_nav.training.teaching import teach

        path, yaw = [(point.x, point.y) for point in request.path], request.yaw if request.has_yaw else None
        response.message = self._change(lambda site, reader: teach(site, reader, request.instruction, path, yaw))

    def _confirm(self, request: Confirm.Request, response: Confirm.Response) -> None:
        outcome, end = self._outcome(request), self._end(request)  # before the import, in which the robot may move on
        from aps_nav.training.confirming import confirm

        response.message = self._change(lambda site, reader: confirm(site, reader, outcome, end))

    def _outcome(self, request: Confirm.Request) -> Outcome:
        if request.path:
            path = [(point.x, point.y) for point in request.path]
            return Outcome(request.instruction, path, request.yaw if request.has_yaw else None)
        answer = self._node.call(self._outcomes, GetOutcome.Request(instruction=request.instruction))
        return msgspec.json.decode(answer.outcome, type=Outcome)

    def _end(self, request: Confirm.Request) -> Point | str | None:
        match request.verdict:
            case Confirm.Request.RIGHT if request.place or request.point.x or request.point.y:
                raise ApsError("a result that is RIGHT takes no point or place; set the verdict to say which counts")
            case Confirm.Request.RIGHT:
                return None
            case Confirm.Request.AT_POINT:
                return request.point.x, request.point.y
            case Confirm.Request.AT_PLACE:
                return str(request.place)
            case Confirm.Request.HERE:
                self._store.result()
                return self._node.worker.submit(self._pose).result()[:2]
        raise ApsError(f"the verdict must be RIGHT, AT_POINT, AT_PLACE or HERE, and not {request.verdict}")

    def _store_check(self, request: StoreCheck.Request, response: StoreCheck.Response) -> None:
        from aps_nav.directions.lessons import LessonCheck, keep_check

        check = msgspec.json.decode(request.check, type=LessonCheck)
        self._node.worker.submit(self._places.change, lambda site: keep_check(site, check)).result()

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
        self._changes.publish(Empty())
        return message


def _take_over(site: Site, copy: Site, before: list[Tag]) -> None:
    """Give a site its copy's lessons, and the copy's changes to the tags that it had `before`."""
    lost, gained = {*before} - {*copy.tags}, {*copy.tags} - {*before}
    if lost or gained:
        set_tags(site, [*(tag for tag in site.tags if tag not in lost), *gained])
    site.notes[LESSONS] = copy.notes[LESSONS]
