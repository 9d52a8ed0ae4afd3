"""LEARCH alone against the default planner on a given map, by the length of the route.

The maps are simulated houses with their rooms and furniture as tags, and the directions are the house's own.
"""

import argparse
import math
from collections import Counter

import torch

from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.mapping.site import Site, Tag
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.layout import lay_graph
from aps_sim.house.directions import walking_distance, write_directions
from aps_sim.house.plan import House, build_house

BAND = 5  # metres


def imported(house: House) -> Site:
    site = Site()
    site.tags = [Tag(piece.kind, (piece.footprint.centre,)) for piece in house.furniture]
    site.tags += [Tag(room.kind, tuple(room.polygon.exterior.coords)) for room in house.rooms]
    lay_graph(site, house.grid(0.05), ROBOT_RADIUS)
    return site


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(300, 310), metavar=("FIRST", "END"), help="of houses")
    parser.add_argument("--rooms", type=int, default=16)
    options = parser.parse_args()
    torch.set_num_threads(1)
    models, counts = load_models(), Counter[tuple[int, str]]()
    navigators = {name: make_navigator(name, models) for name in ("learch", "route")}
    for house in (build_house(seed, options.rooms) for seed in range(*options.seeds)):
        site, starts = imported(house), [house.clear_spot(room) for room in range(len(house.rooms))]
        texts = [write_directions(house, start, number) for number, start in enumerate(starts)]
        requests = [Request(each.text, *start) for each, start in zip(texts, starts, strict=True)]
        plans = {name: list(plan_all(navigator, site, requests)) for name, navigator in navigators.items()}
        for number, each in enumerate(texts):
            path = plans["learch"][number].path
            band = int(sum(map(math.dist, path, path[1:])) // BAND)
            counts[band, "all"] += 1
            for name, own in plans.items():
                is_ok = own[number].status == "ok"
                counts[band, name] += (
                    is_ok and walking_distance(house, own[number].path[-1], each.goal) < SUCCESS_RADIUS
                )
    for band in sorted({band for band, _ in counts}):
        cells = ", ".join(f"{name} {counts[band, name]}" for name in navigators)
        print(f"{BAND * band} to {BAND * (band + 1)} m: of {counts[band, 'all']}, {cells}")


if __name__ == "__main__":
    main()
