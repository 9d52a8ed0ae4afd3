"""The graph builder's ground for a robot on a floor, with a laser and a pose."""

import contextlib
import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from geometry_msgs.msg import Point, PoseWithCovarianceStamped
from rclpy.qos import QoSProfile
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from aps_msgs import msg
from aps_msgs.srv import Approach
from aps_nav.driving.guidance import is_guided
from aps_nav.driving.history import are_near
from aps_nav.errors import ApsError, BlockedError, NotYetError, RobotError, describe
from aps_nav.geometry import Pose
from aps_nav.mapping.site import Site
from aps_nav.ros import messages, names
from aps_nav.ros.map_reader import MapReader
from aps_nav.ros.node import StackNode
from aps_nav.ros.sensors import Sensors
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones, remember_zone, with_keep_out, zones_of_site

_UPDATE_PERIOD = 0.1  # seconds
_SENSOR_TIMEOUT = 2.0  # seconds; nothing here steers the base
_STILL_FOR, _SETTLE_TIME = 0.15, 1.0  # seconds
_STILL = (0.015, 0.015)  # metres and radians
_STAYED = (0.05, 0.05)
_MOST_LEEWAY = 1.0  # metres
_MOST_CORRECTION = 0.15  # metres by which a move's goal may come to lie elsewhere


class FloorGround:
    """A `Ground` on which the cartographer places the viewpoints. Its public methods but `check` run on the worker.

    `commit` stores the site.
    """

    reshapes_graph = True

    def __init__(self, node: StackNode, commit: Callable[[], None]) -> None:
        self._node, self._commit, self._radius = node, commit, node.setting("robot_radius")
        self._zone_settings = (
            node.path_setting("boundary"),
            node.path_setting("keep_out"),
            node.setting("explore_radius"),
        )
        self.guided = False
        self._sensors = Sensors(node, _SENSOR_TIMEOUT)
        self._cartographer: Cartographer | None = None
        self._maps = MapReader(node)
        self._voids = node.create_publisher(Empty, names.MOVE_VOID, 1)
        self._goal: tuple[np.ndarray, np.ndarray] | None = None  # of the move under way, in both frames
        self._is_outdated = False  # that move, which the driver may only now be about to begin
        node.create_subscription(PoseWithCovarianceStamped, names.INITIAL_POSE, self._on_hint, QoSProfile(depth=1))
        self._laying: Future[None] = Future()  # of the graph, for new zones
        self._voiding = node.create_timer(_UPDATE_PERIOD / 2, self._void_while_laying, clock=node.steady_clock)
        self._voiding.cancel()
        node.on_change("keep_out", self._on_keep_out)
        node.create_service(Trigger, names.COVERAGE, self._on_coverage, callback_group=node.reentrant)

    @property
    def frame(self) -> str:
        """The pose source's frame."""
        return self._sensors.poses.frame

    @property
    def site_in_frame(self) -> Pose:
        """The site's frame within that one."""
        return self._cartographer.site_from_source.inverse() if self._cartographer else Pose()

    def open(self, site: Site) -> None:
        """Begin on a site."""
        zones = zones_of_site(site.notes, *self._zone_settings)
        self.guided = is_guided(self._node.setting("robot"), site, zones)
        self._cartographer = Cartographer(site, self._radius, zones, self.guided)
        self._node.repeat(_UPDATE_PERIOD, self._keep_up)

    def locate(self) -> msg.Place:
        """Bring the graph up to date, and say at which viewpoint the robot is."""
        self._goal, self._is_outdated = None, False
        return messages.place_message(self._update().locate(), messages.header_now(self._node))

    def pose(self) -> Pose:
        """The robot in the site's frame. Unlike `locate`, this may be asked during a move."""
        self.check()
        return self.site_in_frame.inverse().compose(self._sensors.pose())

    def clearance(self, start: Pose, metres: float) -> float:
        """How many of the metres ahead of a pose the robot may drive."""
        return self._update().clearance(start, metres)

    def look_again(self, keep_seen: bool) -> bool:
        """Forget what has come to shut any way, and say whether anything had."""
        return self._update().look_again(keep_seen)

    def stored_observation(self) -> None:
        """The robot has a camera."""

    def settle(self, place: msg.Place) -> msg.Place | None:
        """The place once the robot has come to rest, stamped with that time; None if it goes on moving."""
        deadline = time.monotonic() + (0 if self.guided else _SETTLE_TIME)
        while True:
            stamp, self._rest = self._sensors.poses.newest()
            earlier = self._sensors.poses.at(stamp - _STILL_FOR)
            if earlier is not None and are_near(earlier, self._rest, *_STILL):
                yaw = self.site_in_frame.inverse().compose(self._rest).yaw
                return messages.place_message(
                    replace(messages.place_of(place), yaw=yaw), messages.header_now(self._node)
                )
            if time.monotonic() > deadline:
                return None
            time.sleep(_STILL_FOR / 3)

    def has_stayed(self) -> bool:
        """Whether the robot is still where it settled."""
        return are_near(self._rest, self._sensors.pose(), *_STAYED)

    def approach(self, request: Approach.Request, response: Approach.Response) -> None:
        """Give the way to a viewpoint or a spot in the pose source's frame; or close the edge that was blocked."""
        self._is_outdated = False
        cartographer = self._update()
        if request.was_blocked:
            cartographer.block(request.viewpoint)
            raise BlockedError(f"the way to {request.viewpoint} is blocked")
        if request.course:
            waypoints = cartographer.approach_along([(one.x, one.y) for one in request.course], request.shortcut)
        elif request.viewpoint:
            waypoints = cartographer.approach(request.viewpoint)
        else:
            waypoints = cartographer.approach_spot((request.spot.x, request.spot.y))
        in_site = np.reshape(waypoints, (-1, 2))
        in_frame = self.site_in_frame.apply(in_site)
        response.waypoints = [Point(x=x, y=y) for x, y in in_frame.tolist()]
        if (request.viewpoint or request.course) and not self.guided:  # Nav2 is too rough for a spot
            leeway = cartographer.zones.leeway([cartographer.pose[:2], *waypoints], self._radius)
            response.leeway = min(leeway, _MOST_LEEWAY)
        self._goal = (in_site[-1], in_frame[-1]) if waypoints else None

    def check(self) -> str:
        """For diagnostics."""
        if not (self._cartographer and self._cartographer.localised):
            raise NotYetError("the robot does not know where it is on the site")
        return "the robot knows where it is"

    def _watch_move(self, cartographer: Cartographer) -> None:
        """Void the waypoints last given once the robot is lost or out of bounds, or its frame has been corrected."""
        if self._is_outdated:
            self._voids.publish(Empty())
        if self._goal is None:
            return
        in_site, in_frame = self._goal
        with contextlib.suppress(RobotError):
            cartographer.check_ready()
            if math.dist(self.site_in_frame.apply(in_site), in_frame) < _MOST_CORRECTION:
                return
        self._goal = None
        self._voids.publish(Empty())

    def _update(self) -> Cartographer:
        assert self._cartographer
        scan, pose = self._sensors.scan()
        if grid := self._maps.take(self.frame):
            self._cartographer.use_grid(grid)
        self._cartographer.update(scan, pose)
        self._watch_move(self._cartographer)
        return self._cartographer

    def _keep_up(self) -> None:
        with contextlib.suppress(NotYetError):  # whoever asks where the robot is will hear of it
            self._update()

    async def _on_coverage(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """The message is a `Coverage` as JSON, or else the cause of the failure."""

        def measure() -> str:
            self.check()
            assert self._cartographer
            return msgspec.json.encode(self._cartographer.coverage()).decode()

        try:
            return Trigger.Response(success=True, message=await self._node.offload(measure))
        except Exception as error:  # the node stays up, and the caller hears why
            return Trigger.Response(message=describe(error))

    def _on_keep_out(self, path: str) -> None:
        """The file is read at once, so that whoever named it hears of any fault in it."""
        if not path:
            raise ApsError("keep_out needs a file; one with an empty FeatureCollection lifts the zones")
        if not (cartographer := self._cartographer):
            raise NotYetError("the site is not open yet")
        zones = with_keep_out(cartographer.zones, Path(path))
        self._laying = self._node.delegate(lambda: self._use_zones(cartographer, zones))
        self._voiding.reset()

    def _void_while_laying(self) -> None:
        """The worker watches no move meanwhile, and gives no new way."""
        if self._laying.done():
            self._voiding.cancel()
        else:
            self._voids.publish(Empty())

    def _use_zones(self, cartographer: Cartographer, zones: Zones) -> None:
        """Any move under way was planned for the old ones."""
        cartographer.use_zones(zones)
        self._is_outdated = self._goal is not None
        self._watch_move(cartographer)
        remember_zone(cartographer.site.notes, zones, "keep_out")
        with contextlib.suppress(RobotError):  # a robot that is lost, or in a zone, lays the graph when it next can
            cartographer.locate()
        self._commit()

    def _on_hint(self, message: PoseWithCovarianceStamped) -> None:
        """RViz gives the pose in the frame in which it shows the site."""
        pose = messages.pose_of(message.pose.pose)
        if message.header.frame_id == self.frame:
            pose = self.site_in_frame.inverse().compose(pose)
        if cartographer := self._cartographer:
            self._node.delegate(lambda: cartographer.hint(pose))
