"""The demo's node: it gives directions from the house's ground truth, and judges where the robot ends."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import UInt32

from aps_msgs.msg import Graph, InstructionResult, State
from aps_nav.errors import ApsError
from aps_nav.files import write_json
from aps_nav.geometry import SUCCESS_RADIUS, Pose
from aps_nav.ros import messages, names
from aps_nav.ros.examiner import Examiner
from aps_nav.ros.graph_builder.display import grid_in
from aps_nav.ros.node import LATCHED
from aps_nav.stack.nodes import PICTURE_NAME, REPORT_NAME
from aps_sim.house.directions import walking_distance, write_directions
from aps_sim.house.node import COLLISIONS, TRUE_POSE
from aps_sim.house.picture import Drawn, draw_report
from aps_sim.house.plan import build_house

_REFUSED = (InstructionResult.INVALID, InstructionResult.NO_ROUTE)  # judged by where the robot stays
_DRIVEN = (InstructionResult.NONE, InstructionResult.MOVE_LIMIT, InstructionResult.BLOCKED, *_REFUSED)
_REST = 0.3  # seconds for the last pose to arrive


class Referee(Examiner):
    """Each instruction begins where the last one left the robot. The stack hears only the text."""

    def __init__(self) -> None:
        super().__init__("referee")
        self._began = time.monotonic()
        self._house_seed, self._seed, self._count = map(self.setting, ("house", "seed", "count"))
        self._out = self.path_setting("out") or Path()
        self._latest: dict[type, object] = {}
        for kind, topic, qos in (
            (Odometry, TRUE_POSE, qos_profile_sensor_data),
            (UInt32, COLLISIONS, LATCHED),
            (Graph, names.GRAPH, LATCHED),
            (OccupancyGrid, names.SITE_MAP, LATCHED),
        ):
            self.create_subscription(kind, topic, self._note, qos)

    def examine(self) -> None:
        """Wait for the stack to be ready, run the instructions, and write the report."""
        self._house = build_house(self._house_seed)
        self.await_phase([State.READY])
        seconds = time.monotonic() - self._began
        routes = [self._try(number) for number in range(self._count)]
        site = messages.site_of(self._read(Graph))
        draw_report(self._out / PICTURE_NAME, grid_in(self._read(OccupancyGrid)), site, routes)
        report = {
            "episodes": len(routes),
            "successes": sum(route.success for route in routes),
            "collisions": self._read(UInt32).data,
            "seconds_to_ready": round(seconds, 1),
            "house": self._house_seed,
            "viewpoints": len(site),
            "results": routes,
        }
        write_json(self._out / REPORT_NAME, report, indent=1)

    def _try(self, number: int) -> Drawn:
        self.await_phase([State.READY])
        directions = write_directions(self._house, self._true_pose(), self._seed * self._count + number)
        result = self.send(directions.text)
        if result.error_code not in _DRIVEN:
            raise ApsError(f"{directions.text!r}: {result.error_msg}")
        error = walking_distance(self._house, self._true_pose()[:2], directions.goal)
        success = bool(error < SUCCESS_RADIUS)
        verdict = "reached" if success else "missed"
        self.get_logger().info(
            f"{number + 1} of {self._count} {verdict}, {error:.1f} m from its goal: {directions.text}"
        )
        x, y = self._house.start.inverse().apply(np.array(directions.goal)).tolist()  # the site began at the start
        return Drawn(
            directions.text, [messages.position_of(stop.position)[:2] for stop in result.route], (x, y), success
        )

    def _true_pose(self) -> Pose:
        time.sleep(_REST)
        return messages.pose_of(self._read(Odometry).pose.pose)

    def _note(self, message: object) -> None:
        self._latest[type(message)] = message

    def _read(self, kind: type) -> Any:
        self.wait_until(lambda: kind in self._latest, f"no {kind.__name__} has come")
        return self._latest[kind]
