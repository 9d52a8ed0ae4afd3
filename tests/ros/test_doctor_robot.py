"""`aps-nav doctor` against the house, which poses as a real robot."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Float64

from aps_nav.ros.node import LATCHED, LATCHED_READER
from support.commands import command_line
from support.disguise import DISGUISED, Disguise
from support.house import AS_REAL, Truth, node
from support.nav2 import Nav2StandIn
from support.ros import Probe, new_namespace

ROBOT = {"laser", "pose", "base", "camera", "clocks", "body", "rates", "controller", "map"}


@contextmanager
def house(**settings):
    namespace = new_namespace()
    with node("house_sim", namespace, **settings), Probe(namespace) as probe:
        yield probe, Truth(probe)


def examine(probe, **arguments):
    """The exit code, and the findings by part. The robot's computer of a split stack needs no camera models."""
    arguments |= {"namespace": probe.namespace, "computer": "robot"}
    line = command_line("doctor", "--json", *(f"{name}:={value}" for name, value in arguments.items()))
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        try:
            probe.until(lambda: process.poll() is not None)
        finally:
            process.kill()
        findings = json.load(process.stdout)["findings"]
    return process.returncode, {each["part"]: f"{each['level']}: {each['message']}" for each in findings}


def test_a_sound_robot_passes_and_is_left_alone(tmp_path):
    settings = {name: value for name, value in AS_REAL.items() if name != "robot"} | {"camera": "pinhole"}
    settings["map_topic"] = "map"
    (tmp_path / "robot.yaml").write_text(json.dumps({"/**": {"ros__parameters": settings}}, indent=1))
    with house(camera="pinhole") as (probe, truth):
        grid = OccupancyGrid(data=[0] * 4)
        grid.header.frame_id, grid.info.width, grid.info.height, grid.info.resolution = "sim_odom", 2, 2, 0.05
        probe.node.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid)
        greetings = probe.record(Float64, "node_started", LATCHED_READER)
        code, found = examine(probe, robot="real", params_file=tmp_path / "robot.yaml", site=tmp_path / "site")
        assert code == 0 and all(found[part].startswith("ok") for part in ROBOT - {"rates"}), found
        assert "sim/scan at" in found["rates"] and "° wide" in found["camera"]
        assert not truth.commands
        assert len(greetings) == 1, "a greeting besides the house's would halt a running stack"


def test_each_fault_is_named_in_one_run():
    with house() as (probe, _):
        Disguise(probe).unstamped = "odom"
        nav2 = Nav2StandIn(probe)
        nav2.active = False
        nav2.serve()
        faults = {"laser_mount": "0 0 0", "scan_topic": "lidar", "stamped_cmd_vel": True, "camera": "pinhole"}
        code, found = examine(probe, **DISGUISED | faults, controller="nav2", map_topic="map")
    causes = {
        "laser": "/lidar has no publisher; topics of its type are",
        "pose": "/odom are zero",
        "base": "set stamped_cmd_vel to match",
        "camera": "no CameraInfo",
        "controller": "/probe is inactive",
        "map": "/map has no publisher",
    }
    assert code == 1
    for part, cause in causes.items():
        assert found[part].startswith("error") and cause in found[part]


@pytest.mark.thorough
def test_a_slow_laser_that_sees_its_own_robot_and_a_wrong_camera_and_base():
    with house(camera="pinhole") as (probe, truth):
        disguise = Disguise(probe, frame=AS_REAL["base_frame"])
        disguise.ticks_a_scan = 6
        disguise.put_post(truth.pose._replace(x=truth.pose.x + 0.15))
        probe.node.create_subscription(Twist, "wheels", lambda _: None, LATCHED)
        code, found = examine(probe, **DISGUISED | {"cmd_vel_topic": "wheels"})
    assert code == 1 and found["rates"].startswith("warning") and "within robot_radius" in found["body"]
    assert "use camera:=pinhole" in found["camera"] and "make it volatile" in found["base"]
