"""The robot and the site, as a node that owns neither sees them."""

from collections.abc import Callable

from aps_msgs.action import MoveTo
from aps_msgs.srv import GetSite, Locate, Recall, StoreAdaptation
from aps_nav.errors import RobotError
from aps_nav.geometry import Position
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place, Site
from aps_nav.mapping.storage import Adapted
from aps_nav.ros import messages, names
from aps_nav.ros.goals import GoalSender
from aps_nav.ros.motion import ERROR_CODES
from aps_nav.ros.node import SLOW_TIMEOUT, StackNode

_ERRORS = {code: error for error, code in ERROR_CODES.items()}


class RemoteRobot:
    """A `Robot` that looks through the graph builder, so that all it sees is kept in the one site.

    `check` is called before and during each move, and raises to call the move off.
    """

    def __init__(self, node: StackNode, check: Callable[[], None]) -> None:
        self._node, self._check = node, check
        self._mover = GoalSender(node, MoveTo, names.MOVE_TO)
        self._survey = node.create_client(Locate, names.SURVEY)
        self._recall = node.create_client(Recall, names.RECALL)
        self._get_site = node.create_client(GetSite, names.GET_SITE)
        self._store = node.create_client(StoreAdaptation, names.STORE_ADAPTATION)
        self._viewpoint = ""

    def locate(self) -> Place:
        """Say where the robot stands, once the graph builder has taken that place in."""
        place = messages.place_of(self._node.call(self._survey, timeout=SLOW_TIMEOUT).place)
        self._viewpoint = place.viewpoint
        return place

    def observe(self) -> Observation:
        """What the graph builder saw from the place last located."""
        return self._recalled(self._viewpoint)

    def move_to(self, viewpoint: str, position: Position) -> None:
        """Drive to a neighbouring viewpoint."""
        goal = MoveTo.Goal(target=messages.viewpoint_message(viewpoint, position))
        result = self._mover.run(goal, SLOW_TIMEOUT, self._check)
        if result.error_code != MoveTo.Result.NONE:
            raise _ERRORS.get(result.error_code, RobotError)(result.error_msg)

    def copy_site(self) -> tuple[Site, Adapted]:
        """The graph builder's site as it is now, and the navigator that was adapted to it."""
        response = self._node.call(self._get_site)
        site = messages.site_of(response.graph)
        for viewpoint, observed in zip(response.graph.viewpoints, response.graph.observed, strict=True):
            if observed:
                site.add_observation(viewpoint.name, self._recalled(viewpoint.name))
        return site, messages.adapted_of(response.adaptation)

    def store(self, adapted: Adapted) -> None:
        """Have the graph builder keep an adapted navigator."""
        self._node.call(self._store, StoreAdaptation.Request(adaptation=messages.adaptation_message(adapted)))

    def _recalled(self, viewpoint: str) -> Observation:
        return messages.observation_of(self._node.call(self._recall, Recall.Request(viewpoint=viewpoint)).observation)
