"""The node that owns the site: it grows it, stores it and publishes it."""

import uuid
from dataclasses import replace
from typing import Protocol

from aps_msgs import msg
from aps_msgs.srv import Approach, Clearance, GetSite, LookAgain, Recall, StoreAdaptation, Survey
from aps_nav.errors import NotYetError
from aps_nav.geometry import Pose
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import SiteStore
from aps_nav.ros import messages, names
from aps_nav.ros.diagnostics import Diagnostics
from aps_nav.ros.graph_builder.console_services import DisplayServices
from aps_nav.ros.graph_builder.display import Display
from aps_nav.ros.graph_builder.extraction_queue import ExtractionQueue
from aps_nav.ros.graph_builder.hopping import HoppingGround
from aps_nav.ros.graph_builder.lessons import LessonServices
from aps_nav.ros.graph_builder.scene_keeper import SceneKeeper
from aps_nav.ros.node import LATCHED, StackNode
from aps_nav.ros.places import PlaceServices

_PUBLISH_PERIOD = 0.5  # seconds; a message for each new viewpoint would take quadratic time


class Ground(Protocol):
    """Where viewpoints come from."""

    reshapes_graph: bool  # viewpoints and edges far from the robot may change
    guided: bool  # a person drives, and the robot does not explore by itself

    @property
    def frame(self) -> str:
        """The frame in which the robot's pose is given."""

    @property
    def site_in_frame(self) -> Pose:
        """The site's frame within that one."""

    def open(self, site: Site) -> None:
        """Begin on a site."""

    def locate(self) -> msg.Place:
        """Bring the graph up to date, and say at which viewpoint the robot is."""

    def pose(self) -> Pose:
        """The robot itself, in the site's frame."""

    def clearance(self, start: Pose, metres: float) -> float:
        """How many of the metres ahead of a pose the robot may drive."""

    def look_again(self, keep_seen: bool) -> bool:
        """Forget what has come to shut any way, and say whether anything had."""

    def stored_observation(self) -> msg.Observation | None:
        """What a robot with no camera has on file for the place last located."""

    def settle(self, place: msg.Place) -> msg.Place | None:
        """The place once the robot has come to rest, stamped with that time; None if it goes on moving."""

    def has_stayed(self) -> bool:
        """Whether the robot is still where it settled."""

    def approach(self, request: Approach.Request, response: Approach.Response) -> None:
        """Answer the service."""

    def check(self) -> str:
        """For diagnostics."""


class GraphBuilder(StackNode):
    """The site's only writer. The site is touched on the worker alone."""

    def __init__(self) -> None:
        super().__init__("graph_builder")
        self._folder = self.path_setting("site")
        self._graphs, self._display = self.create_publisher(msg.Graph, names.GRAPH, LATCHED), Display(self)
        self._life = uuid.uuid4()  # a site's revisions begin again when it is opened
        self._published: tuple[object, ...] = ()
        self._ground: Ground
        if self.setting("robot") == "matterport":
            self._ground = HoppingGround(self)
        else:
            from aps_nav.ros.graph_builder.floor import FloorGround  # it brings scipy and OpenCV

            self._ground = FloorGround(self, lambda: self._store.result().commit())

    def start(self) -> None:
        """Open the site, and offer it."""
        self._store = self.delegate(self._open)
        self._extraction_queue = ExtractionQueue(self, self._store)
        self._places = PlaceServices(self, self._store, self._ground.pose)
        LessonServices(self, self._store, self._ground.pose, self._places)
        self._scenes = SceneKeeper(self, self._store, self._places)
        DisplayServices(self, self._scenes)
        self.serve(Clearance, names.CLEARANCE, self._clearance)
        self.serve(LookAgain, names.LOOK_AGAIN, self._look_again)
        self.serve(Survey, names.SURVEY, self._survey)
        self.serve(Approach, names.APPROACH, self._approach)
        self.serve(Recall, names.RECALL, self._recall, self._extraction_queue.worker)
        self.serve(GetSite, names.GET_SITE, self._get_site)
        self.serve(StoreAdaptation, names.STORE_ADAPTATION, self._store_adaptation)
        self.repeat(_PUBLISH_PERIOD, self._publish)
        Diagnostics(self, localisation=self._ground.check)

    def _open(self) -> SiteStore:
        store = SiteStore(self._folder, is_brief=True)
        self._ground.open(store.site)
        return store

    def _survey(self, request: Survey.Request, response: Survey.Response) -> None:
        store = self._store.result()
        place = response.place = self._ground.locate()
        try:
            if place.exact and place.viewpoint in store.site.frontier:
                response.turn = self._look_around(store.site, place, request)
        finally:
            store.commit()
        place.exact = place.exact and place.viewpoint not in store.site.frontier
        response.guided, response.places_checksum = self._ground.guided, self._places.checksum
        response.pose = messages.pose_message(self._ground.pose())
        response.graph_version = f"{self._life} {store.site.revision}"
        if self._ground.reshapes_graph and response.graph_version != request.graph_version:
            response.graph = messages.graph_message(store.site, messages.header_now(self))

    def _look_around(self, site: Site, place: msg.Place, request: Survey.Request) -> float:
        """Observe for a viewpoint, if the robot stands still. Returns any turn that must come first."""
        if observation := self._ground.stored_observation():
            site.add_observation(place.viewpoint, messages.observation_of(observation))
            self._extraction_queue.observations.publish(observation)
        elif settled := self._ground.settle(place):
            shot = self._extraction_queue.capture(
                settled, request.may_turn and not self._ground.guided, not request.has_turned
            )
            if not isinstance(shot, Panorama):
                return shot
            if self._ground.has_stayed():
                self._extraction_queue.keep(place.viewpoint, shot)
        elif not self._ground.guided:
            raise NotYetError("the robot does not come to rest, so no picture can be taken")
        return 0.0

    def _approach(self, request: Approach.Request, response: Approach.Response) -> None:
        self._store.result()
        self._ground.approach(request, response)
        self._display.show_path(response.waypoints, messages.header_now(self, self._ground.frame))

    def _clearance(self, request: Clearance.Request, response: Clearance.Response) -> None:
        self._store.result()
        response.metres = self._ground.clearance(messages.pose_of(request.start), request.metres)

    def _look_again(self, request: LookAgain.Request, response: LookAgain.Response) -> None:
        self._store.result()
        response.found = self._ground.look_again(request.keep_seen)

    def _recall(self, request: Recall.Request, response: Recall.Response) -> None:
        self._store.result()
        self._extraction_queue.run(request.viewpoint)
        if seen := self.worker.submit(self._read, request).result():
            response.found, response.observation = True, messages.observation_message(request.viewpoint, seen)

    def _read(self, request: Recall.Request) -> Observation | None:
        store, viewpoint = self._store.result(), request.viewpoint
        read = store.site.observations.get if request.camera_only else store.site.seen_from
        seen = read(viewpoint) if viewpoint in store.site.positions else None
        if seen and request.without_embeddings:
            seen = replace(seen, embeddings=None)
        if seen and seen.backbone and not request.brief:
            return replace(seen, features=store.read_features(viewpoint))
        return seen and seen.brief()

    def _get_site(self, request: GetSite.Request, response: GetSite.Response) -> None:
        store = self._store.result()
        response.graph = messages.graph_message(store.site, messages.header_now(self))
        response.adaptation = messages.adaptation_message(store.read_adapted())

    def _store_adaptation(self, request: StoreAdaptation.Request, response: StoreAdaptation.Response) -> None:
        self._store.result().write_adapted(messages.adapted_of(request.adaptation))
        self.delegate(self._scenes.keep_ids, self._scenes.worker)  # exploring has ended

    def _publish(self) -> None:
        if self._store.exception():
            return
        site, ground = self._store.result().site, self._ground
        offset = [round(number, 1) for number in ground.site_in_frame]
        if self._display.is_watched:
            self._scenes.catch_up()
        overview = self._scenes.latest
        now = site.revision, site.grid, ground.frame, offset, overview
        if now != self._published:
            self._published = now
            self._graphs.publish(messages.graph_message(site, messages.header_now(self)))
            self._display.show_site(site, overview, messages.header_now(self, ground.frame), ground.site_in_frame)
