"""The node that owns the site: it grows it, stores it and publishes it."""

from aps_msgs import msg
from aps_msgs.srv import GetSite, Locate, Observe, Recall, StoreAdaptation
from aps_nav.errors import ApsError
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place
from aps_nav.mapping.storage import SiteStore
from aps_nav.ros import messages, names
from aps_nav.ros.node import LATCHED, SLOW_TIMEOUT, StackNode

_GRAPH_PERIOD = 0.5  # seconds; a message for each new viewpoint would take quadratic time


class GraphBuilder(StackNode):
    """The site's only writer, and an `Observer` of the robot. The site is touched on the worker alone."""

    def __init__(self) -> None:
        super().__init__("graph_builder")
        self._folder = self.path_setting("site")
        self._graphs = self.create_publisher(msg.Graph, names.GRAPH, LATCHED)
        self._observations = self.create_publisher(msg.Observation, names.OBSERVATION, LATCHED)
        self._locate = self.create_client(Locate, names.LOCATE)
        self._extract = self.create_client(Observe, names.OBSERVE)
        self._look_up = self.create_client(Observe, names.STORED_OBSERVE)
        self._published = -1  # the revision of the site

    def start(self) -> None:
        """Open the site, and offer it."""
        self._store = self.delegate(lambda: SiteStore(self._folder))
        self.serve(Locate, names.SURVEY, self._survey)
        self.serve(Recall, names.RECALL, self._recall)
        self.serve(GetSite, names.GET_SITE, self._get_site)
        self.serve(StoreAdaptation, names.STORE_ADAPTATION, self._store_adaptation)
        self.repeat(_GRAPH_PERIOD, self._publish_graph)

    def locate(self) -> Place:
        """Ask the robot where it is."""
        self._located = self.call(self._locate, timeout=SLOW_TIMEOUT)
        return messages.place_of(self._located.place)

    def observe(self) -> Observation:
        """Look around from the place last located."""
        eye = self._extract if self._located.has_camera else self._look_up
        observation = self.call(eye, Observe.Request(place=self._located.place), SLOW_TIMEOUT).observation
        self._observations.publish(observation)
        return messages.observation_of(observation)

    def _survey(self, request: Locate.Request, response: Locate.Response) -> None:
        self._store.result().survey(self)
        response.place, response.has_camera = self._located.place, self._located.has_camera

    def _recall(self, request: Recall.Request, response: Recall.Response) -> None:
        observation = self._store.result().site.observations.get(request.viewpoint)
        if observation is None:
            raise ApsError(f"the site holds no observation of viewpoint {request.viewpoint!r}")
        response.observation = messages.observation_message(request.viewpoint, observation)

    def _get_site(self, request: GetSite.Request, response: GetSite.Response) -> None:
        store = self._store.result()
        response.graph = messages.graph_message(store.site, messages.header_now(self))
        response.adaptation = messages.adaptation_message(store.read_adapted())

    def _store_adaptation(self, request: StoreAdaptation.Request, response: StoreAdaptation.Response) -> None:
        self._store.result().write_adapted(messages.adapted_of(request.adaptation))

    def _publish_graph(self) -> None:
        if self._store.exception():
            return
        site = self._store.result().site
        if site.revision != self._published:
            self._published = site.revision
            self._graphs.publish(messages.graph_message(site, messages.header_now(self)))
