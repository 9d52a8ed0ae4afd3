"""Room kinds, things and "go to X" in simulated houses, from the robot's own laser and pixels.

python benchmarks/scene_houses.py CACHE [--seeds FIRST END] [--camera panoramic|low] [-v]

The low camera is 62° wide and 0.15 m above the floor.
"""

import argparse
import math
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import shapely
from house_sites import low_camera, seen_site

from aps_nav.language.task import Go, Reference, Task
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.actions import Start
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.scene import scene_of
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.runs import saved_clearance
from aps_sim.house.furnishing import SIZES
from aps_sim.house.plan import House, build_house


@cache
def planner() -> Planner:
    """The default one."""
    return Planner(make_navigator("route", load_models()))


def judge(house: House, site: Site, is_verbose: bool) -> Counter[str]:
    """A true room has the kind of the found room that covers most of it. A thing is right within 0.5 m of a piece."""
    scene, tally, into_site = scene_of(site), Counter[str](), house.start.inverse().apply
    for room in house.rooms:
        outline = shapely.transform(room.polygon, into_site)
        found = max(scene.rooms, key=lambda one: (one.shape & outline).area)
        tally.update({"rooms": 1, "rooms right": found.kind == room.kind, f"rooms {room.kind}": 1})
        if is_verbose and found.kind != room.kind:
            print(f"house {house.seed}: a {room.kind} is {found.name!r} ({found.probability:.2f})")
    start = min(site.positions, key=lambda name: math.hypot(*site.positions[name][:2]))
    setting = Start(
        site, lambda *run: saved_clearance(site, ROBOT_RADIUS, *run), start, [site.positions[start][:2]], [0.0]
    )
    for kind in SIZES:
        pieces = [shapely.transform(one.footprint.polygon, into_site) for one in house.furniture if one.kind == kind]
        listed = [
            shapely.Point(one.position) for one in scene.things if noun_of(one.name).concept is noun_of(kind).concept
        ]
        met = sum(any(piece.distance(spot) <= 0.5 for spot in listed) for piece in pieces)
        tally.update({"pieces": len(pieces), "pieces listed": met, "listed": len(listed)})
        plan = planner().plan(Task(steps=(Go(Reference(kind)),)), setting)
        end = shapely.Point(plan.path[-1])
        ray = shapely.LineString([plan.path[-1], plan.path[-1] + 2 * np.array([np.cos(plan.yaw), np.sin(plan.yaw)])])
        is_there = any(piece.distance(end) <= 1 and piece.distance(ray) <= 0.2 for piece in pieces)
        outcome = "refused" if plan.refusal else "right" if is_there else "wrong"
        tally[f"{'present' if pieces else 'absent'} {outcome}"] += 1
        if is_verbose and outcome != ("right" if pieces else "refused"):
            print(
                f"house {house.seed}: {kind} {outcome}",
                plan.refusal or [round(piece.distance(end), 1) for piece in pieces],
            )
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(400, 410), metavar=("FIRST", "END"))
    parser.add_argument("--camera", choices=("panoramic", "low"), default="panoramic")
    parser.add_argument("-v", action="store_true", help="print each failure")
    options, tally = parser.parse_args(), Counter[str]()
    for house in map(build_house, range(*options.seeds)):
        camera = low_camera(house) if options.camera == "low" else None
        tally += judge(house, seen_site(house, options.cache / options.camera, camera), options.v)
    commonest = max(count for name, count in tally.items() if name.startswith("rooms ") and name != "rooms right")
    print(f"kinds: {tally['rooms right']} of {tally['rooms']} rooms; always the commonest would be {commonest}")
    print(f"things: {tally['pieces listed']} of {tally['pieces']} pieces are listed, in {tally['listed']} entries")
    print("go to:", {name: count for name, count in sorted(tally.items()) if name.startswith(("present", "absent"))})


if __name__ == "__main__":
    main()
