"""The node that plays a Matterport building as a robot."""

import math
import time

import numpy as np
from sensor_msgs.msg import Image

from aps_msgs.action import MoveTo
from aps_msgs.srv import Locate, Observe, ResetRobot
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.graph_robot import MatterportRobot, first_pose
from aps_nav.errors import ApsError
from aps_nav.ros import messages, names
from aps_nav.ros.images import image_message
from aps_nav.ros.motion import MotionServer, Tick
from aps_nav.ros.node import StackNode
from aps_sim.sources import Sources

CAMERA_FRAME = "sim_camera"

_FRAME_PERIOD = 0.1  # seconds
_BOUT = 0.05  # seconds of driving between checks for a halt


class MatterportBridge(StackNode):
    """Reveals only the robot's viewpoint and its neighbours. The robot is touched on the worker alone."""

    def __init__(self) -> None:
        super().__init__("matterport_bridge")
        self._data, self._scan = self.path_setting("data"), self.setting("scan")
        self._source = self.setting("source"), self.path_setting("images"), self.path_setting("features")
        self._seed, self._speed = self.setting("seed"), self.setting("speed")
        self._autostart = self.setting("autostart")
        self._frames = self.create_publisher(Image, names.CAMERA, 1)
        self._shot: tuple[tuple[str, float], np.ndarray] | None = None  # the last pose, and its picture
        self._filmed: set[str] = set()

    def start(self) -> None:
        """Read the building, and offer the robot."""
        self._robot = self.delegate(self._load)
        self._motion = MotionServer(self, self._drive, self._autostart)
        self.serve(Locate, names.LOCATE, self._locate)
        self.serve(Observe, names.STORED_OBSERVE, self._observe)
        self.serve(ResetRobot, names.RESET, self._reset)
        self.repeat(_FRAME_PERIOD, self._publish_frame)

    def _load(self) -> MatterportRobot:
        if not self._data or not self._scan:
            raise ApsError("robot:=matterport needs data:=DIR and scan:=ID")
        building = read_graph(self._data, self._scan)
        sources = Sources(self._data, *self._source)
        self._camera = sources.camera(self._scan)
        return MatterportRobot(building, sources.stored(self._scan), *first_pose(building, self._seed))

    def _locate(self, request: Locate.Request, response: Locate.Response) -> None:
        response.place = messages.place_message(self._robot.result().locate(), messages.header_now(self))
        response.has_camera = self._camera is not None
        if response.place.viewpoint not in self._filmed:
            self._picture()  # so that a broken image file is the caller's error, and no silent camera
            self._filmed.add(response.place.viewpoint)

    def _observe(self, request: Observe.Request, response: Observe.Response) -> None:
        robot = self._robot.result()
        here = robot.locate().viewpoint
        if request.place.viewpoint != here:
            raise ApsError(f"the robot is not at viewpoint {request.place.viewpoint!r}")
        response.observation = messages.observation_message(here, robot.observe())

    def _reset(self, request: ResetRobot.Request, response: ResetRobot.Response) -> None:
        self._robot.result().reset(request.viewpoint, request.yaw)

    def _drive(self, goal: MoveTo.Goal, tick: Tick) -> None:
        """A move that is called off leaves the robot where it began, since it stands only on viewpoints."""
        robot, target = self._robot.result(), goal.target.name
        place = robot.locate()
        if self._speed and target in place.neighbours:
            arrival = time.monotonic() + math.dist(place.position, place.neighbours[target]) / self._speed
            while (seconds := arrival - time.monotonic()) > 0:
                tick(seconds * self._speed)
                time.sleep(min(seconds, _BOUT))
        tick(0.0)
        if target or goal.waypoints:
            robot.move_to(target, messages.position_of(goal.target.position))
        if goal.turn:
            robot.face(place.yaw + goal.turn)

    def _publish_frame(self) -> None:
        if self._frames.get_subscription_count() and (picture := self._picture()) is not None:
            self._frames.publish(image_message(picture, messages.header_now(self, CAMERA_FRAME)))

    def _picture(self) -> np.ndarray | None:
        """What the camera shows, if there is one."""
        place = self._robot.result().locate()
        pose = place.viewpoint, place.yaw
        if self._camera is None:
            return None
        if self._shot is None or self._shot[0] != pose:
            self._shot = pose, self._camera.panorama(*pose)
        return self._shot[1]
