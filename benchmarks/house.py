"""The figures of docs/house.md: `OMP_NUM_THREADS=1 python benchmarks/house.py`."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import mean, median

import cv2
import torch

from aps_nav.geometry import Pose
from aps_nav.perception.defaults import AUTO, build_extractor
from aps_sim.house import laser
from aps_sim.house.base import Base
from aps_sim.house.camera import PINHOLE, SIZES, Camera
from aps_sim.house.directions import LEAST_LENGTH, MOST_LENGTH, write_directions
from aps_sim.house.plan import House, build_house
from aps_sim.house.portraits import portraits
from aps_sim.house.walking import length_of

SEEDS = range(100, 150)
VIEWS_A_WORD = 5
CLEAR_EVIDENCE = 0.5


def milliseconds(job: Callable[[], object]) -> float:
    """Processor time of a job's second run."""
    job()
    began = time.process_time()
    job()
    return 1000 * (time.process_time() - began)


def report_costs(houses: list[House]) -> None:
    """Median times, over the start of each house."""
    print(f"laser: {median(milliseconds(partial(laser.measure, Base(house))) for house in houses):.2f} ms")
    for kind in SIZES:
        times = [milliseconds(partial(Camera(house, kind).render, house.start)) for house in houses]
        print(f"{kind}: {median(times):.0f} ms")


def report_directions(houses: list[House]) -> None:
    """Ten chained directions in each house."""
    written = []
    for house in houses:
        pose = house.start
        for seed in range(10):
            written.append(write_directions(house, pose, seed))
            pose = Pose(*written[-1].goal, float(seed))
    lengths = [length_of(directions.path) for directions in written]
    in_range = sum(LEAST_LENGTH <= length <= MOST_LENGTH for length in lengths)
    rooms, words = mean(len(one.rooms) for one in written), mean(len(one.text.split()) for one in written)
    print(f"{in_range}/{len(lengths)} directions in range; {mean(lengths):.1f} m, {rooms:.1f} rooms, {words:.0f} words")


def report_recognition(houses: list[House]) -> None:
    """How often a piece's word has clear evidence in a pinhole view that faces it."""
    extractor = build_extractor("house", "", AUTO, torch.device("cpu"))
    found: dict[str, list[bool]] = defaultdict(list)
    for house in houses:
        camera = Camera(house, PINHOLE)
        for word, pose in portraits(house):
            if len(found[word]) < VIEWS_A_WORD:
                found[word].append(extractor.landmarks(camera.render(pose)).get(word, 0) > CLEAR_EVIDENCE)
    print(", ".join(f"{word} {sum(hits)}/{len(hits)}" for word, hits in sorted(found.items())))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    homes = [build_house(seed) for seed in SEEDS]
    areas = [home.outline.area for home in homes]
    loops = sum(len(home.doorways) >= len(home.rooms) for home in homes)
    print(f"{len(homes)} houses: {min(areas):.0f} to {max(areas):.0f} m², {loops} with a loop of rooms")
    report_costs(homes[:10])
    report_directions(homes[:10])
    report_recognition(homes)
