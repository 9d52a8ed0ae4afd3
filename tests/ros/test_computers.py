"""The stack split over two computers, which are network namespaces that reach nothing else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
# With processes of its own too, so that none outlives it.
APART = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]
LEASE = 20  # seconds, after which Fast DDS forgets a silent participant


def run_apart(script, *arguments):
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))) or subprocess.run([*APART, "true"]).returncode:
        pytest.skip("needs iproute2, and leave to make network namespaces")
    line = [*APART, sys.executable, TESTS / "ros" / script, *arguments]
    path = os.pathsep.join([str(TESTS), os.environ.get("PYTHONPATH", "")])
    subprocess.run(line, env=os.environ | {"PYTHONPATH": path}, check=True, timeout=600)


@pytest.mark.parametrize("outage", [0, pytest.param(LEASE + 10, marks=pytest.mark.thorough)])
def test_the_robot_halts_when_the_link_drops_and_goes_on_when_it_is_started(tmp_path, outage):
    if os.environ.get("ROS_DISTRO") == "humble":
        pytest.skip("Humble has no static peers")
    run_apart("two_computers.py", tmp_path, str(outage))


def test_on_a_sourced_ros_another_computer_sees_the_robot_only_if_it_was_opened_to_the_subnet():
    run_apart("open_subnet.py")
