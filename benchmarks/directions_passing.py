"""Routes that are not the shortest, through the default planner on tagged maps with furniture.

python benchmarks/directions_passing.py [--seeds FIRST END] [--shortest] [-v]

The texts of order_sets/passing.txt are model-written and model-labelled. A path is judged by the angle through which
it winds about the thing. Each text is also tried where the map has no such way, and must then be refused.
`--shortest` is the blind baseline: it goes straight to the goal, or else to the thing.
"""

import argparse
import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
import torch
from shapely import affinity

from aps_nav.geometry import Point, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid
from aps_nav.mapping.site import Site, Tag
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.layout import lay_graph

TEXTS = Path(__file__).with_name("order_sets") / "passing.txt"
THINGS = "table", "sofa", "island", "piano", "pool table", "workbench", "counter"
OTHERS, GOALS = ("plant", "pillar", "armchair"), ("fridge", "printer", "window", "charging dock")
CELL = 0.05  # metres


@dataclass(frozen=True)
class Flat:
    """A hall with a thing and a smaller one in it, and a study to its east. A passage is a second way there."""

    site: Site
    names: dict[str, str]
    solid: shapely.Geometry
    thing: Point
    other: Point
    goal: Point
    study: shapely.Geometry
    start: Point
    depth: float  # of the hall, beyond which the passage lies


def make_flat(seed: int, is_shut: bool) -> Flat:
    """If it `is_shut`, the thing stands against the north wall, the smaller one joins it, and the passage is closed."""
    chance = random.Random(seed)
    width, depth = chance.uniform(8, 11), chance.uniform(6, 8)
    long, short = chance.uniform(1.2, 2.4), chance.uniform(0.7, 1.1)
    x, y = width / 2 + chance.uniform(-0.5, 0.5), depth - (short / 2 if is_shut else chance.uniform(2.2, 2.6))
    piece = shapely.box(x - long / 2, y - short / 2, x + long / 2, y + short / 2)
    piece = piece if is_shut else affinity.rotate(piece, chance.uniform(-30, 30))
    other = x, y - short / 2 - (0.2 if is_shut else chance.uniform(1.4, 1.7))
    start, goal = (1.0, chance.uniform(1, 2)), (width - 0.6, chance.uniform(0.6, 1.2))
    study, passage = shapely.box(width, 0, width + 4, depth + 2), shapely.box(0, depth, width, depth + 2)
    rooms = [shapely.box(0, 0, width, depth), study, passage]
    doors = [(width, 2.5), (1.2, depth), *[(width, depth + 1)] * (not is_shut)]
    walls = shapely.union_all(shapely.boundary(rooms)) - shapely.multipoints(doors).buffer(0.5)
    solid = shapely.union_all([walls.buffer(0.06, cap_style="flat"), piece, shapely.Point(other).buffer(0.25)])
    xs, ys = np.meshgrid(np.arange(-0.5, width + 4.5, CELL) + CELL / 2, np.arange(-0.5, depth + 2.5, CELL) + CELL / 2)
    is_free = shapely.contains_xy(shapely.union_all(rooms) - solid, xs, ys)
    names = {"thing": chance.choice(THINGS), "other": chance.choice(OTHERS), "goal": chance.choice(GOALS)}
    site = Site()
    site.tags = [Tag(names[key], (at,)) for key, at in {"thing": (x, y), "other": other, "goal": goal}.items()]
    site.tags.append(Tag("study", tuple(study.exterior.coords)))
    lay_graph(site, Grid(np.where(is_free, FREE, OCCUPIED).astype(np.int8), CELL, (-0.5, -0.5)), ROBOT_RADIUS)
    return Flat(site, names | {"room": "study"}, solid, (x, y), other, goal, study, start, depth)


def is_followed(way: str, text: str, flat: Flat, path: list[Point]) -> bool:
    """The shortest way to the goal has both things on its left, and the thing's far side is its north."""
    line, end = shapely.LineString([*path, path[-1]]), shapely.Point(path[-1])
    if line.intersects(flat.solid) or ("{goal}" in text and math.dist(path[-1], flat.goal) > 1.5):
        return False
    if way == "long":
        return flat.study.contains(end) and line.bounds[3] > flat.depth
    if way == "between":
        return line.intersects(shapely.LineString([flat.thing, flat.other]))
    offsets = shapely.get_coordinates(line.segmentize(0.1) if line.length else line) - flat.thing
    degrees = math.degrees(wrap(np.diff(np.arctan2(offsets[:, 1], offsets[:, 0]))).sum())
    if line.bounds[3] > flat.depth or ("{goal}" not in text and math.dist(path[-1], flat.thing) > 4.5):
        return False
    return {
        "left": 60 < degrees < 300,
        "right": -300 < degrees < -60,
        "far": -300 < degrees < -150 if "{goal}" in text else 150 < abs(degrees) < 230,
        "circle": 350 < abs(degrees) < 700,
        "twice": 710 < abs(degrees) < 1060,
        "clockwise": -700 < degrees < -350,
        "anticlockwise": 350 < degrees < 700,
    }[way]


def is_ruled_out(way: str, text: str) -> bool:
    """By a shut flat. With no goal beyond it, either end of the thing can still be reached."""
    return way not in ("left", "still") and (way not in ("right", "far") or "{goal}" in text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 3), metavar=("FIRST", "END"), help="of flats")
    parser.add_argument("--texts", type=Path, default=TEXTS)
    parser.add_argument("--shortest", action="store_true")
    parser.add_argument("-v", action="store_true", help="print each failure")
    options, tallies = parser.parse_args(), defaultdict(Counter)
    torch.set_num_threads(1)
    navigator = make_navigator("route", load_models())
    cases = [line.split(" | ") for line in options.texts.read_text().splitlines() if not line.startswith("#")]
    for seed, is_shut in ((seed, is_shut) for seed in range(*options.seeds) for is_shut in (False, True)):
        flat = make_flat(seed, is_shut)
        own = [(way, text) for way, text in cases if not is_shut or is_ruled_out(way, text)]
        said = [
            next((f"Go to the {key}" for key in ("{goal}", "{room}", "{thing}") if key in text), text)
            if options.shortest
            else text
            for _, text in own
        ]
        requests = [Request(text.format(**flat.names), *flat.start, 0.5) for text in said]
        for (way, text), request, answer in zip(own, requests, plan_all(navigator, flat.site, requests), strict=True):
            is_still = answer.status != "ok" or len(answer.path) < 2
            if is_shut or way == "still":
                group, outcome = "no such way" if is_shut else "no order", "right" if is_still else "wrong"
            else:
                group = "all ways"
                outcome = "refused" if is_still else "right" if is_followed(way, text, flat, answer.path) else "wrong"
                tallies[f"way: {way}"][outcome] += 1
            tallies[group][outcome] += 1
            if options.v and outcome != "right":
                print(f"{outcome} ({group}, seed {seed}) {request.text}\n    {answer.understood} {answer.reason}")
    for group, tally in sorted(tallies.items()):
        print(f"{group}: {dict(tally)}")


if __name__ == "__main__":
    main()
