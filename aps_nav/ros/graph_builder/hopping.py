"""The graph builder's ground for a robot that knows viewpoints itself, as the Matterport bridge does."""

from aps_msgs import msg
from aps_msgs.srv import Approach, Locate, Observe
from aps_nav.geometry import Pose
from aps_nav.mapping.site import Site
from aps_nav.ros import messages, names
from aps_nav.ros.node import SLOW_TIMEOUT, StackNode


class HoppingGround:
    """A `Ground` whose graph only ever grows, by what the robot reveals."""

    reshapes_graph = guided = False
    frame, site_in_frame = messages.SITE_FRAME, Pose()

    def __init__(self, node: StackNode) -> None:
        self._node = node
        self._locate = node.create_client(Locate, names.LOCATE)
        self._observe = node.create_client(Observe, names.STORED_OBSERVE)

    def open(self, site: Site) -> None:
        """Begin on a site."""
        self._site = site

    def locate(self) -> msg.Place:
        """Ask the robot where it is, and add that to the site."""
        self._answer = self._node.call(self._locate, timeout=SLOW_TIMEOUT)
        self._site.add_place(messages.place_of(self._answer.place))
        return self._answer.place

    def pose(self) -> Pose:
        """Ask the robot where it is."""
        return messages.pose_of(self._node.call(self._locate, timeout=SLOW_TIMEOUT).place.pose)

    def clearance(self, start: Pose, metres: float) -> float:
        """The robot cannot leave the graph."""
        return 0.0

    def look_again(self, keep_seen: bool) -> bool:
        """No way is ever shut."""
        return False

    def stored_observation(self) -> msg.Observation | None:
        """What the robot has on file for the place last located, if it has no camera."""
        if self._answer.has_camera:
            return None
        return self._node.call(self._observe, Observe.Request(place=self._answer.place)).observation

    def settle(self, place: msg.Place) -> msg.Place | None:
        """The robot is never between viewpoints."""
        return place

    def has_stayed(self) -> bool:
        """It moves only when it is told to."""
        return True

    def approach(self, request: Approach.Request, response: Approach.Response) -> None:
        """The robot needs no waypoints."""

    def check(self) -> str:
        """For diagnostics."""
        return "the robot knows its viewpoint"
