"""What `aps-nav stop` costs, as a ratio to a bare rclpy node that only starts and ends. The runs take turns.

source ros2_ws/install/setup.bash
ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST .venv/bin/python benchmarks/stop.py [ROUNDS]
"""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from aps_nav.stack.nodes import plan_stack
from aps_nav.stack.sockets import local_nodes

NAMESPACE = f"/stop_benchmark_{os.getpid()}"
BARE = "import rclpy; rclpy.init(); rclpy.create_node('bare').destroy_node(); rclpy.shutdown()"
THROUGH_DDS = "from aps_nav.cli import main, stop; stop.local_nodes = lambda _: []; main.main()"
STOP = ["stop", "--namespace", NAMESPACE]
APS_NAV = str(Path(sys.executable).with_name("aps-nav"))
COMMANDS = {
    "a bare rclpy node": [sys.executable, "-c", BARE],
    "Python alone": [sys.executable, "-c", ""],
    "aps-nav stop": [APS_NAV, *STOP],
    "the same through DDS, as from another computer": [sys.executable, "-c", THROUGH_DDS, *STOP],
    "aps-nav say stop": [APS_NAV, "say", *STOP],
}


def seconds_of(command: list[str]) -> tuple[float, float]:
    """By the clock and of the processor, from the command's start to its end."""
    began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def main(rounds: int) -> None:
    """Stop a real robot's driver again and again, and print the medians."""
    process = plan_stack({"robot": "real", "namespace": NAMESPACE, "log_level": "error"})[0]
    line = [sys.executable, "-m", "aps_nav.ros.main", process.node, "--ros-args", *process.ros_arguments]
    with subprocess.Popen(line, env=os.environ | process.environment) as driver:
        try:
            while driver.poll() is None and not local_nodes(NAMESPACE):
                time.sleep(0.1)
            turns = [[seconds_of(command) for command in COMMANDS.values()] for _ in range(rounds)]
        finally:
            driver.terminate()
    bare_clock, bare_processor = map(median, zip(*(turn[0] for turn in turns), strict=True))
    print(f"{rounds} rounds, at a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    for name, runs in zip(COMMANDS, zip(*turns, strict=True), strict=True):
        clock, processor = map(median, zip(*runs, strict=True))
        print(
            f"{name}: {1000 * clock:.0f} ms in all ({clock / bare_clock:.2f}; at most {1000 * max(runs)[0]:.0f}), "
            f"{1000 * processor:.0f} ms of the processor ({processor / bare_processor:.2f})"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 15)
