"""A robot and a stranger on one subnet, each in a shell where ROS is sourced. `test_computers.py` runs this."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

from two_computers import OWN_MEMORY, second_computer, shell

from aps_nav.stack.nodes import plan_stack
from aps_nav.stack.sockets import local_nodes
from support.commands import command_line
from support.ros import PATIENCE

# It sees the open robot, and then has two seconds more to see the other, which announces itself four times a second.
STRANGER = """
import time, rclpy
rclpy.init()
node = rclpy.create_node("stranger")
while "/open/stop" not in dict(node.get_service_names_and_types()):
    time.sleep(0.1)
time.sleep(2)
assert "/default/stop" not in dict(node.get_service_names_and_types())
"""


@contextmanager
def driver(**given):
    [process] = [each for each in plan_stack({"robot": "real", **given}) if each.node == "driver"]
    line = [sys.executable, "-m", "aps_nav.ros.main", "driver", "--ros-args", *process.ros_arguments]
    with subprocess.Popen(line, env=os.environ | process.environment) as child:
        try:
            while not local_nodes(f"/{given['namespace']}"):
                assert child.poll() is None
                time.sleep(0.1)
            yield
        finally:
            child.terminate()


def main():
    shell(OWN_MEMORY)
    assert len(subprocess.check_output(["ip", "-o", "link", "show", "up"]).splitlines()) == 1, (
        "not a network of its own"
    )
    os.environ |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_LOCALHOST_ONLY": "0"}
    del os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]
    with second_computer() as there, driver(namespace="default"), driver(namespace="open", discovery="subnet"):
        for line in (
            [*there, sys.executable, "-c", STRANGER],
            [*there, *command_line("stop", namespace="open")],
            [*there, "env", "APS_NAV_DISCOVERY=subnet", *command_line("start", namespace="open")],
            command_line("start", namespace="default"),
        ):
            subprocess.run(line, check=True, timeout=PATIENCE)


if __name__ == "__main__":
    main()
