"""Times from launch to ready and from an instruction to motion, with the nodes' memory and idle load.

source ros2_ws/install/setup.bash
ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST PYTHONPATH=tests:$PYTHONPATH .venv/bin/python benchmarks/latency.py DIR

DIR keeps the two sites. Each is made only if it is not there.
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

import psutil
from geometry_msgs.msg import Twist

from aps_nav.settings import ADAPT_STEPS
from support import ros
from support.commands import command_line
from support.house import AS_REAL, boundary, node

TEXTS = (
    "Turn around, leave the room and walk down the hallway. Stop by the sofa.",
    "Go to the kitchen.",
    "Walk out of the room, turn right and go past the table. Wait at the door.",
    "Turn left.",
    "Go through the doorway and into the bedroom, and stand next to the bed.",
)
DEFAULTS = {"adapt_steps": ADAPT_STEPS, "landmark_sources": "auto", "planner": "route", "refuse_unclear": False}
DEFAULTS |= {"console": True, "console_port": 0}
IDLE_SECONDS = 20

ros.PATIENCE = 1200


class Meter:
    """The robot's own processes: all but the simulator."""

    def __init__(self, stack: ros.Stack) -> None:
        self._stack, self._due, self.peak = stack, 0.0, 0

    def processes(self) -> dict[str, psutil.Process]:
        """By name."""
        nodes = {name: process for name, process in self._stack.nodes().items() if name != "house_sim"}
        return nodes | {"up": psutil.Process(self._stack.process.pid)}

    def sample(self) -> None:
        """Once a second, note the memory. Shared pages count once."""
        if time.monotonic() > self._due:
            self._due = time.monotonic() + 1
            with suppress(psutil.Error):
                self.peak = max(self.peak, sum(each.memory_full_info().pss for each in self.processes().values()))

    def idle(self, probe: ros.Probe) -> dict[str, float]:
        """The percent of a core that each uses."""
        processes = self.processes()
        before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
        probe.linger(IDLE_SECONDS)
        return {name: 100 * (sum(processes[name].cpu_times()[:2]) - before[name]) / IDLE_SECONDS for name in before}


@contextmanager
def ready(title: str, folder: Path, **arguments: object) -> Iterator[tuple[ros.Probe, Meter]]:
    """Launch a stack, and print how long it takes to be ready, and its peak of memory."""
    began, stack = time.monotonic(), ros.Stack(folder / "stack.log", DEFAULTS | arguments)
    try:
        with ros.Probe(stack.namespace) as probe:
            meter = Meter(stack)
            while not (probe.states and probe.states[-1].phase in ("ready", "fault")):
                if probe.states and "has not been started" in probe.states[-1].detail:
                    probe.trigger("start")
                meter.sample()
                probe.linger(0.05)
            print(f"{title}: {probe.phase('ready').detail} after {time.monotonic() - began:.1f} s", flush=True)
            yield probe, meter
            print(f"  memory: at most {meter.peak / 1e9:.2f} GB", flush=True)
    finally:
        stack.end()


def time_to_motion(probe: ros.Probe, meter: Meter, commands: list[Twist], send: Callable[[str], object]) -> str:
    """From sending each text until the base is told to move. It is stopped then, and started again."""
    seconds = []
    for text in TEXTS:
        commands.clear()
        probe.results.clear()
        began, sender = time.monotonic(), send(text)
        probe.until(lambda: any(command != Twist() for command in commands) or probe.results)
        seconds += [] if probe.results else [time.monotonic() - began]
        probe.trigger("stop")
        probe.until(lambda: probe.results)
        if isinstance(sender, subprocess.Popen):
            sender.wait()
        probe.trigger("start")
        probe.linger(2)
        meter.sample()
    return summary(seconds)


def summary(seconds: list[float]) -> str:
    """In milliseconds."""
    first, middle, most = (1000 * figure for figure in (seconds[0], median(seconds), max(seconds)))
    return f"first {first:.0f} ms, median {middle:.0f} ms, at most {most:.0f} ms, of {len(seconds)}"


def measure(probe: ros.Probe, meter: Meter) -> None:
    """A ready stack's times to motion, and its idle load."""
    commands = probe.record(Twist, "sim/cmd_vel", 100)
    probe.linger(2)

    def say(text: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command_line("say", text, namespace=probe.namespace), stderr=subprocess.DEVNULL)

    for interface, send in (("the topic", probe.publish), ("aps-nav say", say)):
        print(f"  {interface} to motion: {time_to_motion(probe, meter, commands, send)}", flush=True)
    loads = meter.idle(probe)
    parts = ", ".join(f"{name} {load:.1f}" for name, load in loads.items())
    print(f"  idle: {sum(loads.values()):.1f}% of a core ({parts})", flush=True)


def time_without_ros(site: Path) -> None:
    """The library, which runs in a new process for its imports to count; and `aps-nav plan`."""
    subprocess.run([sys.executable, Path(__file__).with_name("latency_library.py"), site, *TEXTS], check=True)
    requests = site.parent / "requests.jsonl"
    requests.write_text(json.dumps({"text": TEXTS[0], "x": 0, "y": 0, "yaw": 0}))
    began = time.monotonic()
    subprocess.run(command_line("plan", site=site, requests=requests), check=True, capture_output=True)
    print(f"  aps-nav plan, one request: {time.monotonic() - began:.1f} s", flush=True)


def make_large(small: Path, large: Path, backbone: Path) -> None:
    """With a real robot's models. ResNet-152 has random weights, which take the same time and memory."""
    import torch
    from latency_sites import enlarge

    from aps_nav.perception.defaults import AUTO, build_extractor
    from aps_nav.research.bench.panoramas import write_untrained

    write_untrained("resnet152", backbone)
    enlarge(shutil.copytree(small, large), build_extractor("real", str(backbone), AUTO, torch.device("cpu")))


def main(folder: Path) -> None:
    """The house, and then the large site."""
    folder.mkdir(parents=True, exist_ok=True)
    small, large, backbone = folder / "house", folder / "large", folder / "resnet152.safetensors"
    if not small.exists():
        with ready("the house, new", folder, robot="house", site=small):
            pass
    with ready("the house, saved", folder, robot="house", site=small) as (probe, meter):
        measure(probe, meter)
    time_without_ros(small)

    namespace, is_new = ros.new_namespace(), not large.exists()
    settings = AS_REAL | {"backbone": backbone, "boundary": boundary(folder, 200), "device": "cpu"}
    launch = partial(ready, folder=folder, site=large, namespace=namespace, **settings)
    if is_new:
        make_large(small, large, backbone)
    with node("house_sim", namespace):
        if is_new:
            with launch("the large site, to be adapted to"):
                pass
        with launch("the large site, saved") as (probe, meter):
            measure(probe, meter)
    time_without_ros(large)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
