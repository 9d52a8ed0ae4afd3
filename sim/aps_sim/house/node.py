"""The node that plays a house as a robot, on wall time."""

import itertools
import time
from concurrent.futures import Future
from functools import lru_cache, partial

import numpy as np
from geometry_msgs.msg import Polygon, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.clock import Clock
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, CameraInfo, CompressedImage, Image, LaserScan
from std_msgs.msg import Header, String, UInt32

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.ros.images import image_message
from aps_nav.ros.names import BATTERY, CAMERA, CMD_VEL, ODOMETRY, SCAN
from aps_nav.ros.node import LATCHED, QUEUE_DEPTH, StackNode
from aps_sim.house import laser, messages
from aps_sim.house.base import Base
from aps_sim.house.battery import SimulatedBattery
from aps_sim.house.bustle import Bustle
from aps_sim.house.camera import PINHOLE, Camera
from aps_sim.house.laser_models import LASERS
from aps_sim.house.plan import build_house

COMPRESSED_IMAGE, CAMERA_INFO = f"{CAMERA}/compressed", "sim/camera/camera_info"
# For referees and tests. The stack never uses these.
TRUE_POSE, COLLISIONS = "sim/truth/pose", "sim/truth/collisions"
OBSTACLES, DARK_OBSTACLES, MUTE = "sim/truth/obstacles", "sim/truth/dark_obstacles", "sim/truth/mute"

SENSORS = ("scan", "odom", "camera", "battery")

_PERIOD, _FRAME_PERIOD, _BATTERY_PERIOD = 0.05, 0.2, 0.5  # seconds
_LONGEST_STEP = 2.0  # seconds; after a longer stall the command has timed out, and the base stands


class HouseSim(StackNode):
    """The base is touched on the executor alone, and the camera on the worker."""

    def __init__(self) -> None:
        super().__init__("house_sim")
        house, room = build_house(self.setting("house")), self.setting("start_room")
        start = house.clear_spot(room - 1) if room else house.start
        model = LASERS[self.setting("laser")]
        self._base = Base(house, self.setting("robot_radius"), self.setting("drift"), house.seed, start, model)
        if house.clearance(np.array(start[:2])) < self._base.radius:
            raise ApsError(f"a robot of radius {self._base.radius:g} m does not fit where it would start")
        self._bustle = Bustle(self._base, self.setting("walkers"), self.setting("doors"), house.seed)
        self._camera = Camera(house, self.setting("camera"))
        self._picture = lru_cache(maxsize=1)(self._camera.render)
        self._wall_clock, self._stepped, self._ticks = Clock(), time.monotonic(), itertools.count()
        self._muted: set[str] = set()
        self._frame: Future[None] | None = None
        self._next_frame, self._reported_collisions = 0.0, -1
        self._advertise()

    def _advertise(self) -> None:
        self._scans = self.create_publisher(LaserScan, SCAN, qos_profile_sensor_data)
        self._odometry = self.create_publisher(Odometry, ODOMETRY, QUEUE_DEPTH)
        self._truth = self.create_publisher(Odometry, TRUE_POSE, QUEUE_DEPTH)
        self._collisions = self.create_publisher(UInt32, COLLISIONS, LATCHED)
        if self.setting("compressed_images"):
            self._images, self._encode = (
                self.create_publisher(CompressedImage, COMPRESSED_IMAGE, 1),
                messages.jpeg_message,
            )
        else:
            self._images, self._encode = self.create_publisher(Image, CAMERA, 1), image_message
        self._infos = self.create_publisher(CameraInfo, CAMERA_INFO, 1) if self._camera.kind == PINHOLE else None

    def start(self) -> None:
        """Take commands, and let time run."""
        command = TwistStamped if self.setting("stamped_cmd_vel") else Twist
        self.create_subscription(command, CMD_VEL, self._on_command, qos_profile_sensor_data)
        for topic in (OBSTACLES, DARK_OBSTACLES):
            self.create_subscription(Polygon, topic, partial(self._on_obstacles, topic), QUEUE_DEPTH)
        self.create_subscription(String, MUTE, self._on_mute, QUEUE_DEPTH)
        self.create_timer(_PERIOD, self._tick, clock=self.steady_clock)
        if metres := self.setting("battery_metres"):
            self._battery = SimulatedBattery(self._base, metres)
            self._levels = self.create_publisher(BatteryState, BATTERY, qos_profile_sensor_data)
            self.create_timer(_BATTERY_PERIOD, self._tell_level, clock=self.steady_clock)

    def _tell_level(self) -> None:
        self._battery.step(_BATTERY_PERIOD)
        if "battery" not in self._muted:
            header = Header(stamp=self._wall_clock.now().to_msg(), frame_id=messages.BASE_FRAME)
            self._levels.publish(messages.battery_message(self._battery.share, self._battery.is_charging, header))

    def _on_command(self, message: Twist | TwistStamped) -> None:
        twist = message.twist if isinstance(message, TwistStamped) else message
        self._catch_up()
        self._base.command(twist.linear.x, twist.angular.z)

    def _on_obstacles(self, topic: str, message: Polygon) -> None:
        self._catch_up()
        try:
            self._base.place_obstacles(
                [(point.x, point.y, point.z) for point in message.points], topic == DARK_OBSTACLES
            )
        except ApsError as error:
            self.get_logger().error(f"ignoring {topic}: {error}")

    def _on_mute(self, message: String) -> None:
        names = set(message.data.split())
        if names.issubset(SENSORS):
            self._muted = names
        else:
            self.get_logger().error(f"ignoring {MUTE}: it takes {', '.join(SENSORS)}, not {message.data!r}")

    def _catch_up(self) -> None:
        now = time.monotonic()
        seconds, self._stepped = now - self._stepped, now
        self._base.step(min(seconds, _LONGEST_STEP))
        self._bustle.step(min(seconds, _LONGEST_STEP))

    def _tick(self) -> None:
        base, stamp = self._base, self._wall_clock.now().to_msg()
        self._catch_up()
        header = partial(Header, stamp=stamp)
        if "odom" not in self._muted:
            self._odometry.publish(
                messages.odometry_message(base.odometry, base.velocity, header(frame_id=messages.ODOM_FRAME))
            )
        self._truth.publish(messages.odometry_message(base.pose, base.velocity, header(frame_id=messages.HOUSE_FRAME)))
        if next(self._ticks) % round(base.laser.period / _PERIOD) == 0 and "scan" not in self._muted:
            ranges = laser.measure(base)
            self._scans.publish(messages.scan_message(ranges, base.laser, header(frame_id=messages.BASE_FRAME)))
        if base.collisions != self._reported_collisions:
            self._reported_collisions = base.collisions
            self._collisions.publish(UInt32(data=base.collisions))
        if "camera" not in self._muted and not self.closing.is_set():
            self._film(base.pose, header(frame_id=messages.CAMERA_FRAME))

    def _film(self, pose: Pose, header: Header) -> None:
        """Begin a frame, if one is due and someone would see it."""
        if self._stepped < self._next_frame or (self._frame and not self._frame.done()):
            return
        if self._infos and self._infos.get_subscription_count():
            self._next_frame = self._stepped + _FRAME_PERIOD
            self._infos.publish(messages.camera_info_message(self._camera.intrinsics, self._camera.size, header))
        if self._images.get_subscription_count():
            self._next_frame = self._stepped + _FRAME_PERIOD
            self._frame = self.delegate(lambda: self._images.publish(self._encode(self._picture(pose), header)))
