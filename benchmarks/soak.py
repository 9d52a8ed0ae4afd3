"""Hundreds of instructions in the house, with cancels, blocked ways, dropped sensors and killed nodes.

source ros2_ws/install/setup.bash
ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST PYTHONPATH=tests:$PYTHONPATH .venv/bin/python benchmarks/soak.py SITE OUT

SITE is an explored site of house 0, such as the demo's, and is copied. The stack takes the house for a real robot.
It exits with 1 after a collision, a hang, a lost viewpoint, growing memory, or an instruction without just one result.
"""

import argparse
import json
import math
import random
import shutil
import sys
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from std_srvs.srv import Trigger

from aps_nav.geometry import Pose
from aps_nav.mapping.storage import read_site
from aps_nav.ros.navigator.logbook import FILE_NAME
from aps_nav.settings import ADAPT_STEPS
from aps_sim.house.directions import write_directions
from support.house import AS_REAL, HOUSE, Truth, boundary, node
from support.ros import Probe, Stack, new_namespace, running

BRISK = {"max_speed": 1.0, "max_turn_rate": 2.5, "max_acceleration": 2.0, "max_turn_acceleration": 8.0}
COMMANDS = ("Turn left.", "Turn right 45 degrees.", "Go forward one metre.", "Turn around and go forward 0.5 m.")
TRIPS = ("Go to the kitchen.", "Go to the sofa.", "Go to the bedroom.", "Come back.")
NONSENSE = ("What time is it?", "Geh in die Küche.", "<script>alert(1)</script> $(reboot)")
MISHAPS = {"none": 66, "cancel": 12, "stop": 4, "block": 8, "mute": 6, "kill": 4}  # in a hundred
VICTIMS = ("driver", "feature_extractor", "graph_builder", "pre_explorer", "navigator")
MOST_GROWTH = 50e6  # bytes, in one life of a node


class Soak:
    """Sends one instruction at a time, and may let something go wrong once the robot moves."""

    def __init__(self, stack: Stack, probe: Probe, chance: random.Random) -> None:
        self._stack, self._probe, self._chance, self.truth = stack, probe, chance, Truth(probe)
        self.mishaps: Counter[str] = Counter()
        self.memory: dict[tuple[str, int], list[int]] = defaultdict(list)  # for each life of a node

    def send(self) -> str:
        """One instruction, up to its result. Returns its text."""
        probe, chance = self._probe, self._chance
        self._get_ready()
        [mishap] = chance.choices(list(MISHAPS), list(MISHAPS.values()))
        text, count, by_action = self._text(mishap != "none"), len(probe.results), chance.random() < 0.5
        goal = probe.instruct(text) if mishap == "cancel" or (by_action and mishap != "kill") else probe.publish(text)
        probe.until(lambda: self.truth.speed > 0.2 or probe.results[count:])
        if not probe.results[count:]:
            self.mishaps[self._befall(mishap, goal)] += 1
        probe.until(lambda: probe.results[count:])
        self.truth.place_obstacles()
        self.truth.mute("")
        for name, process in self._stack.nodes().items():
            self.memory[name, process.pid].append(process.memory_info().rss)
        return text

    def _get_ready(self) -> None:
        probe, due = self._probe, 0.0

        def is_ready() -> bool:
            nonlocal due
            if probe.states[-1].phase != "ready" and time.monotonic() > due:
                due = time.monotonic() + 1
                probe.call(Trigger, "start")
            return probe.states[-1].phase == "ready"

        probe.until(lambda: probe.states and is_ready())

    def _text(self, must_drive: bool) -> str:
        kind = self._chance.choices(
            ("directions", TRIPS, COMMANDS, NONSENSE), (1, 1, 0, 0) if must_drive else (1, 1, 7, 1)
        )
        if kind != ["directions"]:
            return self._chance.choice(kind[0])
        return write_directions(HOUSE, self.truth.pose, self._chance.randrange(2**31)).text

    def _befall(self, mishap: str, goal: object) -> str:
        probe, chance = self._probe, self._chance
        if mishap == "cancel":
            goal.cancel_goal_async()
        elif mishap == "stop":
            probe.trigger("stop")
        elif mishap == "block":  # as wide as a door, and beyond the braking distance
            x, y, _ = self.truth.pose.compose(Pose(1.6))
            self.truth.place_obstacles((x, y, 0.45))
        elif mishap == "mute":
            self.truth.mute(chance.choice(("scan", "odom", "scan odom", "camera")))
            probe.linger(chance.choice((1, 4)))
            self.truth.mute("")
        elif mishap == "kill":
            name = VICTIMS[sum(count for key, count in self.mishaps.items() if "kill" in key) % len(VICTIMS)]
            victim = self._stack.nodes()[name]
            victim.kill()
            probe.until(lambda: self._stack.nodes().get(name, victim).pid != victim.pid)
            probe.until(lambda: probe.states[-1].phase == "waiting")
            return f"kill {name}"
        return mishap


def main(source: Path, out: Path, count: int, seed: int) -> bool:
    """Print the report, and say whether all was well. A wait of three minutes for anything is a hang, and raises."""
    site, namespace, began = shutil.copytree(source, out / "site"), new_namespace(), time.monotonic()
    (site / FILE_NAME).unlink(missing_ok=True)
    before = set(read_site(site)[0].observations)
    models = {
        "backbone": "resnet50.a1_in1k",
        "landmark_sources": "auto",
        "planner": "route",
        "adapt_steps": ADAPT_STEPS,
    }
    settings = AS_REAL | BRISK | models | {"site": site, "boundary": boundary(out), "repeat_window": 0}
    settings |= {"console": True, "console_port": 0}
    with (
        node("house_sim", namespace),
        running(out, **settings, use_respawn=True, namespace=namespace) as (stack, probe),
    ):
        soak, sent = Soak(stack, probe, random.Random(seed)), []
        for number in range(count):
            sent.append(soak.send())
            print(number, sent[-1], probe.results[-1].error_msg, file=sys.stderr, flush=True)
        probe.linger(5)
        answered, collisions = [result.instruction for result in probe.results], soak.truth.collisions
    logged = [json.loads(line) for line in (site / FILE_NAME).read_text().splitlines()]
    growth, jump = Counter[str](), Counter[str]()
    for (name, _), sizes in soak.memory.items():
        steps = [after - before for before, after in pairwise(sizes[len(sizes) // 4 :])]
        jump[name] = max(jump[name], *steps, 0)  # a model takes its memory at its first use; a leak takes many steps
        growth[name] = max(growth[name], sum(steps) - max([0, *steps]))
    report = {
        "instructions": len(sent),
        "minutes": round((time.monotonic() - began) / 60),
        "metres": round(math.fsum(line["metres"] for line in logged)),
        "mishaps": soak.mishaps,
        "results": Counter(line["result"] for line in logged),
        "one result each": sent == answered == [line["instruction"] for line in logged],
        "collisions": collisions,
        "viewpoints lost": len(before - set(read_site(site)[0].observations)),
        "largest step, MB": {name: round(size / 1e6) for name, size in jump.items()},
        "most growth in a life besides, MB": {name: round(size / 1e6) for name, size in growth.items()},
        "last memory, MB": {name: round(sizes[-1] / 1e6) for (name, _), sizes in soak.memory.items()},
    }
    (out / "memory.json").write_text(json.dumps([[*life, sizes] for life, sizes in soak.memory.items()]))
    (out / "report.json").write_text(json.dumps(report, indent=1))
    print(json.dumps(report, indent=1))
    return report["one result each"] and not (
        collisions or report["viewpoints lost"] or max(growth.values()) > MOST_GROWTH
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, metavar="SITE")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    sys.exit(not main(**vars(parser.parse_args())))
