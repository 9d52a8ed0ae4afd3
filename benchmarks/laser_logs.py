"""Feeds the Radish laser logs to the cartographer, with their raw odometry or with poses from scan matching.

python benchmarks/laser_logs.py --data DIR [--pictures DIR] [--logs intel ...] [--matched]
"""

import argparse
import bz2
import math
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
from laser_poses import matched_poses
from maps import ROBOT_RADIUS, draw

from aps_nav.errors import NotYetError
from aps_nav.geometry import Pose
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.echoes import EchoReader
from aps_nav.space.scan import Scan
from aps_nav.space.zones import Zones

LOGS = ("fr079", "intel", "mit-csail")
LEAST_RANGE, MOST_RANGE = 0.05, 50.0  # metres; these lasers write about 81 for no echo
LOCATE_EVERY = 2.0  # metres driven


def read_log(path: Path) -> Iterator[tuple[Scan, Pose]]:
    """The front laser's sweeps of 180° in a CARMEN log, each with the base's odometry."""
    with bz2.open(path, "rt") as lines:
        for _, count, *fields in (line.split() for line in lines if line.startswith("FLASER")):
            ranges, poses = np.split(np.array(fields[: int(count) + 6], float), [int(count)])
            laser, base = Pose(*poses[:3].tolist()), Pose(*poses[3:].tolist())
            angles = np.linspace(-math.pi / 2, math.pi / 2, len(ranges), endpoint=len(ranges) % 2 == 1)
            ranges[ranges > MOST_RANGE] = np.inf
            yield Scan.of_ranges(ranges, angles, LEAST_RANGE, MOST_RANGE, base.inverse().compose(laser)), base


def replay(path: Path, pictures: Path | None, is_matched: bool) -> str:
    """One row of the table. The viewpoints that the robot passes count as observed."""
    site = Site()
    cartographer = Cartographer(site, ROBOT_RADIUS, Zones())
    echoes = EchoReader()
    updates, locates, sizes, trail = [], [], [], []
    driven, located_at, lost, last = 0.0, -math.inf, 0, None
    for scan, odometry in matched_poses(read_log(path)) if is_matched else read_log(path):
        driven, last = driven + math.dist((last or odometry)[:2], odometry[:2]), odometry
        began = time.process_time()
        cartographer.update(echoes.read(scan, odometry), odometry)
        updates.append(time.process_time() - began)
        lost += not cartographer.localised
        if cartographer.localised and driven - located_at >= LOCATE_EVERY:
            located_at, began = driven, time.process_time()
            try:
                site.add_observation(cartographer.locate().viewpoint, Observation())
            except NotYetError:
                continue
            locates.append(time.process_time() - began)
            trail.append(cartographer.pose[:2])
        sizes.append(len(site))
    assert site.grid is not None
    if pictures:
        draw(site, pictures / f"{path.name.split('.')[0]}.png", np.array(trail))
    growth = " / ".join(str(sizes[len(sizes) * quarter // 4 - 1]) for quarter in range(1, 5))
    largest = max(map(len, nx.connected_components(site.graph))) / len(site)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"| {path.name.split('.')[0]} | {len(updates)} | {driven:.0f} | {lost / len(updates):.0%} | {growth} "
        f"| {largest:.0%} | {site.grid.cells.size / 1e6:.2f} | {megabytes:.0f} | {np.mean(updates) * 1e3:.1f} "
        f"| {np.median(locates) * 1e3:.0f} |"
    )


def main() -> None:
    """Print one row a log. Each runs in a process of its own, so that its peak memory is its own."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with laser_logs/")
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--logs", nargs="+", choices=LOGS, default=LOGS)
    parser.add_argument("--matched", action="store_true", help="give good poses, as SLAM would")
    arguments = parser.parse_args()
    print("| log | scans | driven, m | lost | viewpoints by quarter | in the largest part | million cells ", end="")
    print("| peak MB | ms a scan | ms to locate |\n" + "|---" * 10 + "|")
    for name in arguments.logs:
        with ProcessPoolExecutor(1) as pool:
            path = arguments.data / "laser_logs" / f"{name}.clf.bz2"
            print(pool.submit(replay, path, arguments.pictures, arguments.matched).result(), flush=True)


if __name__ == "__main__":
    main()
