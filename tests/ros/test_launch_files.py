"""The installed launch files, under launch_pytest."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("launch_ros", reason="ROS 2's launch packages are not installed")

import launch_pytest
from ament_index_python import get_package_share_directory
from launch.actions import IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessExit
from launch.launch_description_sources import PythonLaunchDescriptionSource

from aps_msgs.msg import InstructionResult
from aps_nav.stack import launching
from launch import LaunchContext, LaunchDescription
from support.buildings import read
from support.commands import TIMEOUT, succeeds
from support.ros import Probe, new_namespace


def include(name, exit_codes, **arguments):
    path = Path(get_package_share_directory("aps_nav")) / "launch" / name
    given = [(name, str(value)) for name, value in ({"planner": "greedy"} | arguments).items()]
    return LaunchDescription(
        [
            RegisterEventHandler(OnProcessExit(on_exit=lambda event, _: exit_codes.append(event.returncode))),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(path)), launch_arguments=given),
            launch_pytest.actions.ReadyToTest(),
        ]
    )


@pytest.fixture
def exit_codes():
    return []


@pytest.fixture
def namespace():
    return new_namespace()


@launch_pytest.fixture
def explore(data, namespace, exit_codes):
    arguments = {"robot": "matterport", "data": data, "scan": "flat", "autostart": "false", "adapt_steps": 2}
    return include("explore.launch.py", exit_codes, namespace=namespace, console_port=0, **arguments)


@launch_pytest.fixture
def replay(data, namespace, exit_codes, tmp_path):
    arguments = {"data": data, "scan": "flat", "episodes": data / "R2R_val_unseen.json", "adapt_steps": 2}
    return include("replay.launch.py", exit_codes, namespace=namespace, out=tmp_path / "replay.json", **arguments)


@pytest.mark.launch(fixture=explore)
def test_explore_launch_refuses_then_follows_then_ends_cleanly(namespace, exit_codes):
    with Probe(namespace) as probe:
        assert probe.say("Walk straight ahead.").error_code == InstructionResult.NOT_READY
        probe.trigger("start")
        probe.phase("ready")
        probe.reset("0_0")
        result = probe.say("Walk straight down the hall and wait by the door.")
        assert result.error_code == InstructionResult.NONE and result.distance > 0
        assert "halted" in succeeds("stop", namespace=namespace).stdout
        probe.phase("halted")
    yield  # launch shuts down
    assert exit_codes == [0] * 6


@pytest.mark.launch(fixture=replay)
def test_replay_launch_writes_the_results_of_follow_and_ends_by_itself(data, namespace, exit_codes, tmp_path):
    with Probe(namespace) as probe:
        probe.until(lambda: len(exit_codes) == 6)
    assert exit_codes == [0] * 6
    options = {"data": data, "episodes": data / "R2R_val_unseen.json", "adapt_steps": 2, "planner": "greedy"}
    succeeds("follow", out=tmp_path / "follow.json", **options)
    assert read(tmp_path / "replay.json") == read(tmp_path / "follow.json")


def test_the_nodes_get_their_discovery_and_a_parameter_that_none_reads_is_named(tmp_path, monkeypatch):
    (tmp_path / "robot.yaml").write_text("/**: {ros__parameters: {laser_topic: a}}")
    monkeypatch.setattr(launching, "Node", dict)
    monkeypatch.setattr(launching, "get_logger", lambda _: SimpleNamespace(warning=cautions.append))
    cautions, context = [], LaunchContext()
    context.launch_configurations.update(params_file=str(tmp_path / "robot.yaml"), top_speed="1", world="lab")
    nodes = launching.describe_launch().entities[0].execute(context)
    assert {node["additional_env"]["ROS_AUTOMATIC_DISCOVERY_RANGE"] for node in nodes} == {"LOCALHOST"}
    assert len(cautions) == 2 and "'top_speed'" in cautions[0] and "laser_topic" in cautions[1]


def test_an_unknown_argument_that_was_typed_for_this_package_is_refused():
    line = ["ros2", "launch", "aps_nav", "explore.launch.py", "max_linear_speed:=0.1"]
    run = subprocess.run(line, capture_output=True, text=True, timeout=TIMEOUT)
    assert run.returncode == 1 and "did you mean max_speed" in run.stdout + run.stderr
