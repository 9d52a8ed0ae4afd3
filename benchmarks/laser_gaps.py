"""Counts the scans of the Radish laser logs in which a missing echo would have stopped a robot that drove on unharmed.

python benchmarks/laser_gaps.py --data DIR [--logs intel ...]
"""

import argparse
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from laser_logs import LOGS, read_log
from maps import ROBOT_RADIUS

from aps_nav.driving.guard import free_distance
from aps_nav.geometry import Pose
from aps_nav.space.echoes import BlindLaserError, EchoReader
from aps_nav.space.scan import Scan

REACHES = 50.0, 12.0, 3.5  # metres: as recorded, and cut to a TurtleBot4's and a TurtleBot3's
DRIVING, STOPPED, SLOWED = 0.01, 0.04, 0.1  # metres forward to the next scan; and of free distance


def cut(scan: Scan, reach: float) -> Scan:
    """The scan of a laser that sees less far."""
    return replace(scan, ranges=scan.ranges.clip(max=reach), hits=scan.hits & (scan.ranges <= reach), reach=reach)


def replay(log: list[tuple[Scan, Pose]], reach: float) -> str:
    """The cells of one row. A scan counts if the robot then drove forward, and its echoes alone left the way clear."""
    reader, distances, seconds = EchoReader(), [], 0.0
    for (whole, pose), (_, following) in pairwise(log):
        raw, began = cut(whole, reach), time.process_time()
        try:
            scan = reader.read(raw, pose)
        except BlindLaserError:
            scan = None
        seconds += time.process_time() - began
        if pose.inverse().compose(following).x > DRIVING and free_distance(raw, Pose(), ROBOT_RADIUS) > SLOWED:
            distances.append(free_distance(scan, Pose(), ROBOT_RADIUS) if scan else 0.0)
    stopped, slowed = (int(np.sum(np.less_equal(distances, limit))) for limit in (STOPPED, SLOWED))
    return f"{len(distances)} | {stopped} | {slowed - stopped} | {seconds / len(log) * 1e3:.1f}"


def main() -> None:
    """Print one row for each log and reach."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with laser_logs/")
    parser.add_argument("--logs", nargs="+", choices=LOGS, default=LOGS)
    arguments = parser.parse_args()
    print("| log | reach, m | scans while driving | stopped | slowed to a creep | ms a scan |\n" + "|---" * 6 + "|")
    for name in arguments.logs:
        log = list(read_log(arguments.data / "laser_logs" / f"{name}.clf.bz2"))
        for reach in REACHES:
            print(f"| {name} | {reach:g} | {replay(log, reach)} |", flush=True)


if __name__ == "__main__":
    main()
