"""The site's panoramas: captured while the robot stands, and turned into observations while it drives on."""

from concurrent.futures import Future
from functools import cached_property

from aps_msgs import msg
from aps_msgs.srv import Capture, Extract
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.mapping.storage import SiteStore
from aps_nav.ros import messages, names
from aps_nav.ros.node import LATCHED, SLOW_TIMEOUT, StackNode


class Album:
    """`develop` runs on the album's own `worker`, and turns to the node's whenever it touches the store."""

    def __init__(self, node: StackNode, store: Future[SiteStore]) -> None:
        self._node, self._store = node, store
        self.worker = node.new_worker()
        self._capture = node.create_client(Capture, names.CAPTURE)
        self._extract = node.create_client(Extract, names.EXTRACT)
        self.observations = node.create_publisher(msg.Observation, names.OBSERVATION, LATCHED)

    def capture(self, place: msg.Place, may_turn: bool, afresh: bool) -> Panorama | float:
        """The panorama; or the radians by which the robot must turn before the next frame."""
        answer = self._node.call(self._capture, Capture.Request(place=place, may_turn=may_turn, afresh=afresh))
        return messages.panorama_of(answer.panorama) if answer.panorama.jpeg else float(answer.turn)

    def keep(self, viewpoint: str, panorama: Panorama) -> None:
        """Store a panorama. Until it is developed, an empty observation keeps its viewpoint off the frontier."""
        store = self._store.result()
        store.site.add_observation(viewpoint, Observation())
        store.write_panorama(viewpoint, panorama)
        self.worker.submit(self.develop, viewpoint)  # a failure comes again to whoever recalls the viewpoint

    def develop(self, viewpoint: str) -> None:
        """Extract from a viewpoint's panorama, unless the present backbone has done so."""
        self._node.check_open()
        panorama, backbone = self._node.worker.submit(self._read, viewpoint).result()
        if panorama is None or (backbone and backbone == self._backbone):
            return
        request = Extract.Request(panorama=messages.panorama_message(panorama))
        observation = self._node.call(self._extract, request, SLOW_TIMEOUT).observation
        observation.viewpoint = viewpoint
        self._node.worker.submit(self._write, viewpoint, messages.observation_of(observation)).result()
        self.observations.publish(observation)

    @cached_property
    def _backbone(self) -> str:
        return str(self._node.call(self._extract, timeout=SLOW_TIMEOUT).observation.backbone)

    def _read(self, viewpoint: str) -> tuple[Panorama | None, str]:
        store = self._store.result()
        seen = store.site.observations.get(viewpoint)
        return store.read_panorama(viewpoint) if seen else None, seen.backbone if seen else ""

    def _write(self, viewpoint: str, observation: Observation) -> None:
        store = self._store.result()
        if viewpoint in store.site.positions:
            store.site.add_observation(viewpoint, observation)
            store.commit()
