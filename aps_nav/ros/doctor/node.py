"""The node through which `aps-nav doctor` examines a real robot. It has no publisher of velocities."""

import json
import math
import os
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

from aps_nav.errors import CancelledError, NotYetError
from aps_nav.perception.cameras import pack
from aps_nav.ros.base import BaseTopic
from aps_nav.ros.camera import BEST_EFFORT_ADVICE, CameraReader
from aps_nav.ros.doctor.findings import CautionError, Finding, examine
from aps_nav.ros.doctor.rates import check_rates
from aps_nav.ros.doctor.settings import StackSettings
from aps_nav.ros.map_reader import MapReader
from aps_nav.ros.nav2_state import Nav2State
from aps_nav.ros.node import StackNode
from aps_nav.ros.runtime import run_node
from aps_nav.ros.sensors import Sensors
from aps_nav.stack.nodes import GIVEN
from aps_nav.stack.signals import Interruption

_PATIENCE = 5.0  # seconds for discovery, and for the first messages
_NAV2_PATIENCE = 2.5  # seconds for it to say whether it is active
_RETRY = 0.1


def examine_robot(settings: StackSettings) -> list[Finding]:
    """Look at the robot as the driver would: in its namespace, with its remappings and its environment."""
    driver = settings.processes[settings.nodes.index("driver")]
    os.environ.update(driver.environment)
    clock, given = json.dumps(settings["use_sim_time"]), json.dumps(json.dumps(settings.values))
    # Of two values of a parameter, ROS takes the later.
    arguments = ["--ros-args", *driver.ros_arguments, "-p", f"{GIVEN}:={given}", "-p", f"use_sim_time:={clock}"]
    findings: list[Finding] | None = run_node(_Doctor, Interruption(), arguments)
    if findings is None:
        raise CancelledError("the checks were interrupted")
    return findings


class _Doctor(StackNode):
    """Runs the checks as its one job. It does not announce itself, so a running stack takes no notice of it."""

    def __init__(self) -> None:
        super().__init__(f"aps_nav_doctor_{os.getpid()}")
        self._sensors = Sensors(self, self.setting("sensor_timeout"))
        self._base, self._camera, self._map = BaseTopic(self), CameraReader(self), MapReader(self)
        self._nav2 = Nav2State(self)

    def start(self) -> None:
        self.job = self.worker.submit(self._examine)

    def _examine(self) -> list[Finding]:
        checks: dict[str, Callable[[], str]] = {
            "laser": partial(self._sensors.check_view, self.setting("robot_radius")),
            "pose": self._sensors.check_pose,
            "base": self._base.check,
            "camera": self._camera.check,
        }
        if self._map.topic:
            checks["map"] = lambda: self._map.check(self._sensors.poses.frame)
        deadline = time.monotonic() + _PATIENCE
        found = {part: self._patiently(part, check, deadline) for part, check in checks.items()}
        if found["laser"].level == found["pose"].level == "ok":
            found["clocks"] = self._patiently("clocks", self._check_clocks, time.monotonic() + _PATIENCE)
            found["body"] = self._patiently("body", self._check_body, time.monotonic() + _PATIENCE)
            found["rates"] = examine("rates", partial(check_rates, self, self._sensors))
        if found["camera"].level == "ok":
            found["camera"] = examine("camera", self._check_camera)
        found["controller"] = self._examine_controller(deadline)
        return list(found.values())

    def _patiently(self, part: str, check: Callable[[], str], deadline: float) -> Finding:
        while (finding := examine(part, check)).level == "error" and time.monotonic() < deadline:
            self.check_open()
            time.sleep(_RETRY)
        return finding

    def _check_clocks(self) -> str:
        self._sensors.scan()
        now = self.get_clock().now().nanoseconds / 1e9
        ages = (now - stamp for stamp in self._sensors.stamps())
        return "each scan has a pose; the last scan is {:.2f} s old, and the last pose {:.2f} s".format(*ages)

    def _check_body(self) -> str:
        radius, scan = self.setting("robot_radius"), self._sensors.newest_scan()
        if inside := sum(math.hypot(*end) < radius for end in scan.ends[scan.hits]):
            raise CautionError(
                f"{inside} echoes lie within robot_radius, and any ahead stop the robot; "
                "move it into the open, filter its own body out of the scan, or mend the laser's mount"
            )
        return f"no echo within the robot's radius of {radius:g} m"

    def _check_camera(self) -> str:
        began = time.monotonic()
        frame = self._camera.frame(self.get_clock().now().nanoseconds / 1e9)
        found = (
            f"{self._camera.topic} gave a {frame.shape[1]}×{frame.shape[0]} frame in {time.monotonic() - began:.1f} s"
        )
        if self._camera.is_pinhole:
            self._camera.lens().rectify(frame)
            found += f", {math.degrees(self._camera.lens().field):.0f}° wide"
        else:
            pack(frame, 0.0)
        if self._camera.is_lossy():
            raise CautionError(f"{found}, but {BEST_EFFORT_ADVICE}")
        return found

    def _examine_controller(self, deadline: float) -> Finding:
        choice = self.setting("controller")
        if choice == "nav2" or (choice == "auto" and self._nav2.is_offered()):
            self._patiently("controller", self._nav2.check, max(deadline, time.monotonic() + _NAV2_PATIENCE))
            return examine("controller", self._check_nav2)
        return examine("controller", lambda: "the driver's own")

    def _check_nav2(self) -> str:
        try:
            found = self._nav2.check()
            if not find_spec("nav2_msgs"):
                raise NotYetError("Nav2 runs, but cannot be used; install nav2_msgs")
        except NotYetError as error:
            if self.setting("controller") == "auto":
                raise CautionError(f"{error}; meanwhile the driver uses its own controller") from error
            raise
        return found
