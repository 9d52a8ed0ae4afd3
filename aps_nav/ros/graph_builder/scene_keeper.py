"""The graph builder's scene. It may take seconds, in which the node must go on watching the robot."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from aps_msgs.srv import CorrectScene
from aps_nav.mapping.site import CORRECTIONS, ROOM_IDS, Site
from aps_nav.mapping.storage import SiteStore
from aps_nav.ros import names
from aps_nav.ros.node import StackNode
from aps_nav.ros.places import PlaceServices

if TYPE_CHECKING:
    from aps_nav.scene.entities import Entity

T = TypeVar("T")

_SHARE = 0.15  # of the time, at most, for a scene that nobody is waiting for


@dataclass(frozen=True, eq=False)
class Overview:
    """What a display shows of a scene."""

    rooms: "Sequence[Entity]" = ()
    things: "Sequence[Entity]" = ()


class SceneKeeper:
    """Works on a mirror of the site, on a `worker` of its own, and only when somebody wants the scene."""

    def __init__(self, node: StackNode, store: Future[SiteStore], places: PlaceServices) -> None:
        self._node, self._store, self._places = node, store, places
        self.worker, self.mirror = node.new_worker(), Site()
        self.latest = Overview()
        self._job: Future[None] | None = None
        self._due = 0.0
        node.serve(CorrectScene, names.CORRECT_SCENE, self._correct, self.worker)

    def with_store(self, read: Callable[[SiteStore], T]) -> T:
        """From this worker, run a quick job on the node's."""
        return self._node.worker.submit(lambda: read(self._store.result())).result()

    def overview(self) -> Overview:
        """The scene as it is now. Call it on this worker."""
        from aps_nav.scene.scene import scene_of  # it brings SciPy and shapely

        self.keep_ids()
        scene = scene_of(self.mirror)
        if self.latest.rooms is not scene.rooms:
            self.latest = Overview(scene.rooms, scene.things)
        return self.latest

    def keep_ids(self) -> None:
        """Bring the mirror up to date, and have the site remember its rooms' ids. Call it on this worker."""
        from aps_nav.scene.room_ids import memory_of
        from aps_nav.scene.scene import scene_of

        self.with_store(lambda store: self.mirror.adopt(store.site))
        if self.mirror.grid is not None:
            self._save({ROOM_IDS: memory_of(scene_of(self.mirror).uncorrected_plan)})

    def catch_up(self) -> None:
        """Have `latest` brought up to date in the background, unless that was done a moment ago."""

        def work() -> None:
            began = time.monotonic()
            try:
                self.overview()
            finally:
                self._due = began + (time.monotonic() - began) / _SHARE

        if (self._job is None or self._job.done()) and time.monotonic() >= self._due:
            self._job = self._node.delegate(work, self.worker)

    def _correct(self, request: CorrectScene.Request, response: CorrectScene.Response) -> None:
        from aps_nav.scene.editing import Edit, apply_edit

        self.keep_ids()
        points = [(point.x, point.y) for point in request.points]
        response.message = apply_edit(self.mirror, Edit(request.action, request.target, request.name, points))
        self._save({CORRECTIONS: self.mirror.notes[CORRECTIONS]})

    def _save(self, notes: dict[str, object]) -> None:
        def save(store: SiteStore) -> None:
            if any(store.site.notes.get(key) != note for key, note in notes.items()):
                self._places.change(lambda site: site.notes.update(notes))

        self.with_store(save)
