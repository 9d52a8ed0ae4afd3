"""The site's panoramas: captured while the robot stands, and turned into observations while it drives on."""

from collections import deque
from concurrent.futures import Future
from functools import cached_property

from aps_msgs import msg
from aps_msgs.srv import Capture, Extract
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.mapping.storage import SiteStore
from aps_nav.ros import messages, names
from aps_nav.ros.node import LATCHED, SLOW_TIMEOUT, StackNode


class ExtractionQueue:
    """`run` is called on the queue's own `worker`, and hands every access to the store to the node's worker."""

    def __init__(self, node: StackNode, store: Future[SiteStore]) -> None:
        self._node, self._store = node, store
        self.worker = node.new_worker()
        self._backlog: deque[str] = deque()  # touched on that worker alone
        self._capture = node.create_client(Capture, names.CAPTURE)
        self._extract = node.create_client(Extract, names.EXTRACT)
        self.observations = node.create_publisher(msg.Observation, names.OBSERVATION, LATCHED)

    def capture(self, place: msg.Place, may_turn: bool, afresh: bool) -> Panorama | float:
        """The panorama; or the radians by which the robot must turn before the next frame."""
        answer = self._node.call(self._capture, Capture.Request(place=place, may_turn=may_turn, afresh=afresh))
        return messages.panorama_of(answer.panorama) if answer.panorama.jpeg else float(answer.turn)

    def keep(self, viewpoint: str, panorama: Panorama) -> None:
        """Store and queue a panorama. Until extraction, an empty observation keeps its viewpoint off the frontier."""
        store = self._store.result()
        store.site.add_observation(viewpoint, Observation())
        store.write_panorama(viewpoint, panorama)
        self.worker.submit(self._enqueue, viewpoint)

    def run(self, viewpoint: str) -> None:
        """Extract from a viewpoint's panorama, unless the present backbone and landmark sources have done so."""
        self._node.check_open()
        seen = self._node.worker.submit(self._seen_in_panorama, viewpoint).result()
        if seen is None or (seen.backbone and (seen.backbone, seen.words) == self._extractor):
            return
        panorama = self._node.worker.submit(lambda: self._store.result().read_panorama(viewpoint)).result()
        if panorama is None:  # the viewpoint has been removed meanwhile
            return
        request = Extract.Request(panorama=messages.panorama_message(panorama))
        observation = self._node.call(self._extract, request, SLOW_TIMEOUT).observation
        observation.viewpoint = viewpoint
        self._node.worker.submit(self._write, viewpoint, messages.observation_of(observation)).result()
        self.observations.publish(observation)

    def _enqueue(self, viewpoint: str) -> None:
        self._backlog.append(viewpoint)
        if len(self._backlog) == 1:
            self.worker.submit(self._run_next)

    def _run_next(self) -> None:
        """Each job submits the next, so that a recall waits for one panorama and not for the whole backlog."""
        try:
            self.run(self._backlog[0])
        finally:  # a failure is raised again when the viewpoint is recalled
            self._backlog.popleft()
            if self._backlog:
                self.worker.submit(self._run_next)

    @cached_property
    def _extractor(self) -> tuple[str, tuple[str, ...]]:
        """The models and the words of the observations that it makes."""
        empty = self._node.call(self._extract, timeout=SLOW_TIMEOUT).observation
        return empty.backbone, tuple(empty.words)

    def _seen_in_panorama(self, viewpoint: str) -> Observation | None:
        store = self._store.result()
        return store.site.observations.get(viewpoint) if store.has_panorama(viewpoint) else None

    def _write(self, viewpoint: str, observation: Observation) -> None:
        store = self._store.result()
        if viewpoint in store.site.positions:
            store.write_observation(viewpoint, observation)
