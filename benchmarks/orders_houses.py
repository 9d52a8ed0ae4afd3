"""Everyday orders in simulated houses, which the robot knows only from its own laser and pixels.

python benchmarks/orders_houses.py CACHE [--seeds FIRST END] [--blind] [-v]

Each house gets 20 of the model-written frames of order_sets/house_frames.jsonl, filled with rooms and things of which
it has just one. `--blind` takes the camera's evidence away. The orders go through the function behind `aps-nav plan`.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec
import networkx as nx
import numpy as np
import shapely
from house_sites import seen_site

from aps_nav.evaluation.orders import Order, outcome_of
from aps_nav.mapping.observation import Observation
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_sim.house.plan import House, build_house

FRAMES = Path(__file__).with_name("order_sets") / "house_frames.jsonl"
COUNT, TRIES = 20, 200


def shapes_of(house: House) -> dict[str, shapely.Geometry]:
    """The rooms and the footprints of furniture that are the only ones of their kinds, by kind."""
    named = [(one.kind, one.polygon) for one in house.rooms] + [
        (one.kind, one.footprint.polygon) for one in house.furniture
    ]
    counts = Counter(kind for kind, _ in named)
    return {kind: shape for kind, shape in named if counts[kind] == 1 and kind != "hallway"}


def orders_in(house: House) -> Iterator[Order]:
    """Each can be done: the start and the stops are in different rooms, and what is avoided leaves a way."""
    chance, shapes = random.Random(house.seed), shapes_of(house)
    doors = nx.Graph(one.rooms for one in house.doorways)
    number = {kind: house.rooms.index(house.room_at(*shape.centroid.coords[0])) for kind, shape in shapes.items()}
    rooms = sorted(kind for kind in shapes if house.rooms[number[kind]].kind == kind)
    things = sorted(kind for kind in shapes if kind not in rooms and house.rooms[number[kind]].kind in rooms)
    for frame in chance.sample(msgspec.json.Decoder().decode_lines(FRAMES.read_bytes()), COUNT):
        for _ in range(TRIES):
            names = [*chance.sample(rooms, 4), *chance.sample(things, 2)]
            slots = dict(zip(("start", "room", "room2", "room3", "thing", "thing2"), names, strict=True))
            slots["home"] = house.rooms[number[slots["thing"]]].kind
            visit, avoid = (tuple(slots[name] for name in frame[key]) for key in ("visit", "avoid"))
            stops = {slots["start"], *visit, slots[frame["end"]]}
            needed, closed = {number[one] for one in stops}, {number[one] for one in avoid}
            parts = nx.connected_components(doors.subgraph(set(doors) - closed))
            if len(needed) == len(stops) and any(needed <= part for part in parts):
                pose = house.clear_spot(number[slots["start"]])
                yield Order(frame["kind"], frame["text"].format(**slots), *pose, slots[frame["end"]], visit, avoid)
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(400, 410), metavar=("FIRST", "END"))
    parser.add_argument("--blind", action="store_true")
    parser.add_argument("-v", action="store_true", help="print each failure")
    options, navigator, tally = parser.parse_args(), make_navigator("route", load_models()), Counter[str]()
    for house in map(build_house, range(*options.seeds)):
        site, orders, into_site = seen_site(house, options.cache), list(orders_in(house)), house.start.inverse()
        for name in list(site.observations) if options.blind else ():
            site.add_observation(name, Observation())
        poses = [(*into_site.apply(np.array([one.x, one.y])).tolist(), one.yaw + into_site.yaw) for one in orders]
        requests = [Request(one.text, *pose) for one, pose in zip(orders, poses, strict=True)]
        for order, answer in zip(orders, plan_all(navigator, site, requests), strict=True):
            path = house.start.apply(np.array(answer.path)).tolist() if answer.status == "ok" else None
            tally[outcome := outcome_of(order, path, shapes_of(house), [one.kind for one in house.rooms])] += 1
            if options.v and outcome != "right":
                print(f"house {house.seed}, {outcome}: {order.text}\n    {answer.understood} {answer.reason}")
    print(f"of {tally.total()} orders: {dict(tally)}")


if __name__ == "__main__":
    main()
