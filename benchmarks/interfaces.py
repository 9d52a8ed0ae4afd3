"""Times one R2R building through the library, the command and the nodes.

python benchmarks/interfaces.py --data r2r --scan 8194nk5LbLH --scan 2azQ1b91cZZ
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import psutil
import typer

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import of_scan, read_episodes
from aps_nav.datasets.graph_robot import MatterportRobot, first_pose
from aps_nav.evaluation.follow import follow, pre_explore
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.planner import Planner
from aps_nav.planning.route import RouteNavigator
from aps_nav.training.adaptation import adapt
from aps_nav.training.settings import Adaptation
from aps_sim.sources import Sources

ALONE = 20  # instructions that are also followed one at a time


def seconds(job: Callable[[], object]) -> float:
    """The wall time of a job."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def time_library(data: Path, episode_file: Path, scan: str) -> dict[str, str]:
    """The parts of a robot's life, one by one."""
    episodes, building, models = of_scan(read_episodes(episode_file), scan), read_graph(data, scan), load_models()
    spawn = partial(MatterportRobot, building, Sources(data).stored(scan))
    site, _ = pre_explore(spawn(*first_pose(building, 0)), models, Adaptation(steps=0))
    planner = Planner(RouteNavigator(models), refuse=False)
    batched = seconds(lambda: follow(planner, episodes, spawn, site)) / len(episodes)
    alone = seconds(lambda: [follow(planner, [episode], spawn, site) for episode in episodes[:ALONE]]) / ALONE
    return {
        "viewpoints, instructions": f"{len(site)}, {len(episodes)}",
        "library: adapting": f"{seconds(lambda: adapt(models, site, Adaptation())):.1f} s",
        "library: an instruction, batched": f"{1000 * batched:.1f} ms",
        "library: an instruction, alone": f"{1000 * alone:.1f} ms",
    }


def time_command(*words: object) -> str:
    """A command's wall time, and the peak of its processes' summed proportional memory."""
    start, peak = time.perf_counter(), 0
    run = psutil.Popen([Path(sys.executable).with_name("aps-nav"), *map(str, words)], stderr=subprocess.DEVNULL)
    while run.poll() is None:
        try:
            peak = max(peak, sum(process.memory_full_info().pss for process in [run, *run.children()]))
        except psutil.Error:
            continue  # a process has just ended
        time.sleep(0.5)
    if run.returncode:
        sys.exit(f"aps-nav {words[0]} failed")
    return f"{time.perf_counter() - start:.0f} s, {peak / 1e9:.1f} GB"


def main(data: Annotated[Path, typer.Option()], scan: Annotated[list[str], typer.Option()]) -> None:
    """Print the times for each val-unseen building named."""
    episodes = data / "R2R_val_unseen.json"
    for name in scan:
        figures = time_library(data, episodes, name)
        with tempfile.TemporaryDirectory() as folder:
            results = {command: Path(folder) / f"{command}.json" for command in ("follow", "replay")}
            for command, out in results.items():
                words = "--data", data, "--episodes", episodes, "--scan", name, "--out", out
                figures[f"aps-nav {command}"] = time_command(command, *words)
            figures["results are equal"] = str(results["follow"].read_bytes() == results["replay"].read_bytes())
        print(name, *(f"  {label:34} {value}" for label, value in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
