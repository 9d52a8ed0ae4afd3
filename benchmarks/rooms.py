"""Measures room segmentation: on drawn floor plans, on the grids that a robot makes of houses, and for speed.

python benchmarks/rooms.py plans --data DIR/floor_plans [--half tuning|held-out] [--pictures DIR]
python benchmarks/rooms.py houses [--seeds 100 110] [--pictures DIR]
python benchmarks/rooms.py speed
"""

import argparse
import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from aps_nav.datasets.nav2_map import read_map
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.site import Site
from aps_nav.scene.floor_plan import Door, FloorPlan
from aps_nav.scene.segmentation import renumbered, segment
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones
from aps_sim.house.base import Base
from aps_sim.house.layout import HALLWAY
from aps_sim.house.plan import House, build_house
from aps_sim.house.robot import HouseRobot

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}
LEAST_ROOM = 1.0  # square metres
SAME_ROOM = 0.75  # intersection over union
SAME_DOOR = 0.4  # metres between centres
PICTURE_SIDE = 1400


def labelled(outlines: Sequence[shapely.Polygon], points: np.ndarray) -> np.ndarray:
    """For points (N, 2), the number from 1 of the outline that holds each, or 0."""
    labels = np.zeros(len(points), int)
    for number, outline in enumerate(outlines, 1):
        labels[shapely.contains_xy(outline, *points.T)] = number
    return labels


def room_scores(true: np.ndarray, found: np.ndarray, resolution: float) -> list[float]:
    """From the labels of free cells: recall, precision, and the numbers of true, found and matching rooms."""
    table = np.zeros((true.max() + 1, found.max() + 1))
    np.add.at(table, (true, found), resolution**2)
    true_areas, found_areas = table.sum(axis=1)[1:], table.sum(axis=0)[1:]
    is_true, is_found, shared = true_areas > LEAST_ROOM, found_areas > LEAST_ROOM, table[1:, 1:]
    matching = shared[is_true] >= SAME_ROOM * (true_areas[is_true, None] + found_areas - shared[is_true])
    recall = np.mean(shared.max(axis=1)[is_true] / true_areas[is_true])
    precision = np.mean(shared.max(axis=0)[is_found] / found_areas[is_found])
    return [100 * recall, 100 * precision, is_true.sum(), is_found.sum(), matching.sum()]


def house_scores(house: House, grid: Grid, plan: FloorPlan) -> list[float]:
    """For a grid in the frame of the robot's start: the scores of rooms, then of outlines, corridors and doors."""
    points = grid.centres(*np.nonzero(grid.cells == FREE))
    rooms = shapely.transform([room.inside.polygon for room in house.rooms], house.start.inverse().apply)
    outlines = np.array([area.outline for area in plan.areas])
    shared = shapely.area(shapely.intersection(rooms[:, None], outlines))
    overlaps = shared / (shapely.area(rooms)[:, None] + shapely.area(outlines) - shared)
    best = [plan.areas[index] for index in overlaps.argmax(axis=1)]
    kinds = sum(area.is_corridor == (room.kind == HALLWAY) for area, room in zip(best, house.rooms, strict=True))
    doorways = house.start.inverse().apply(np.array([doorway.bounds.centre for doorway in house.doorways]))
    distances = cdist(doorways, np.reshape([door.centre for door in plan.doors], (-1, 2)))
    errors = [
        abs(plan.doors[j].width - max(house.doorways[i].bounds.size))
        for i, j in zip(*linear_sum_assignment(distances.clip(max=SAME_DOOR)), strict=True)
        if distances[i, j] < SAME_DOOR and {best[room].id for room in house.doorways[i].rooms} == {*plan.doors[j].sides}
    ]
    of_rooms = room_scores(labelled(rooms, points), labelled(outlines, points), grid.resolution)
    return [*of_rooms, 100 * overlaps.max(axis=1).mean(), kinds, *distances.shape, len(errors), 100 * np.mean(errors)]


def draw(grid: Grid, outlines: Sequence[shapely.Polygon], doors: Sequence[Door], path: Path) -> None:
    """Write a picture with north up, a colour for each outline, and doors in red."""
    scale = PICTURE_SIDE / max(grid.cells.shape)
    shades = np.select([grid.cells == FREE, grid.cells == UNKNOWN], [1, 0.7], 0.25)
    shades = cv2.resize(shades, None, None, scale, scale, cv2.INTER_AREA)
    image, random = np.full((*shades.shape, 3), 255, np.uint8), np.random.default_rng(0)

    def pixels(points: np.ndarray) -> list[np.ndarray]:
        return [((points - grid.origin) / grid.resolution * scale).astype(np.int32)]

    for outline in outlines:
        cv2.fillPoly(image, pixels(shapely.get_coordinates(outline)), random.integers(120, 250, 3).tolist())
    for door in doors:
        cv2.polylines(image, pixels(np.array(door.ends)), False, (0, 0, 255), 3)
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), (image * shades[..., None]).astype(np.uint8)[::-1])


def imported_outlines(map_path: Path) -> list[shapely.Polygon]:
    """The outlines that the commands give a user for a map."""
    with TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        subprocess.run(
            ["aps-nav", "site", "import", "--map", map_path, "--out", site], check=True, stdout=subprocess.DEVNULL
        )
        lines = subprocess.check_output(["aps-nav", "site", "rooms", site, "--json"], text=True).splitlines()
    return [shapely.Polygon(json.loads(line)["outline"]) for line in lines]


def plans(arguments: argparse.Namespace) -> None:
    """Score each floor plan against the rooms that its authors drew."""
    rows = {}
    for folder in sorted(path.parent for path in arguments.data.glob("*/rooms.png"))[HALVES[arguments.half]]:
        grid, outlines = read_map(folder / "map.yaml"), imported_outlines(folder / "map.yaml")
        true, free = cv2.imread(str(folder / "rooms.png"), cv2.IMREAD_UNCHANGED)[::-1], grid.cells == FREE
        found = labelled(outlines, grid.centres(*np.nonzero(free)))
        rows[folder.name] = room_scores(true[free].astype(int), found, grid.resolution)
        if arguments.pictures:
            draw(grid, outlines, (), arguments.pictures / f"{folder.name}.png")
    print_table("plan | recall | precision | rooms | found | matching", rows)


def houses(arguments: argparse.Namespace) -> None:
    """Explore each house, and segment its grid at every viewpoint, as a robot would."""
    rows = {}
    for seed in range(*arguments.seeds):
        house, site, plan = build_house(seed), Site(), FloorPlan()
        base = Base(house, seed=seed)
        for _ in explore(HouseRobot(base, Cartographer(site, base.radius, Zones())), site):
            plan = renumbered(segment(site.grid), plan)
        rows[str(seed)] = [*house_scores(house, site.grid, plan), plan.last_id]
        if arguments.pictures:
            draw(site.grid, [area.outline for area in plan.areas], plan.doors, arguments.pictures / f"{seed}.png")
    heads = "recall | precision | rooms | found | matching | outline IoU | corridor or not"
    print_table(f"house | {heads} | doors | found | matching | error of width, cm | ids used", rows)


def warehouse(side: int) -> Grid:
    """A square hall, `side` metres across, with racks 1 m by 16 m and aisles of 3 m."""
    cells = np.full((side * 20, side * 20), FREE, np.int8)
    steps = np.arange(len(cells))
    cells[np.ix_(steps % 80 // 20 == 2, (steps - 40) % 400 < 320)] = OCCUPIED
    return Grid(np.pad(cells, 4, constant_values=OCCUPIED), 0.05, (0.0, 0.0))


def speed(_: argparse.Namespace) -> None:
    """The least CPU time of three runs."""
    grids = {f"house of {rooms} rooms": build_house(0, rooms).grid() for rooms in (8, 50, 200)}
    print("| map | square metres | areas | ms |\n|---|---|---|---|")
    for name, grid in (grids | {f"warehouse of {side} m": warehouse(side) for side in (60, 100, 200)}).items():
        seconds = []
        for _run in range(3):
            began, plan = time.process_time(), segment(grid)
            seconds.append(time.process_time() - began)
        print(
            f"| {name} | {grid.cells.size * grid.resolution**2:.0f} | {len(plan.areas)} | {1000 * min(seconds):.0f} |"
        )


def print_table(heads: str, rows: dict[str, list[float]]) -> None:
    """Print rows, and their means, as Markdown."""
    print(f"| {heads} |\n" + "|---" * len(heads.split("|")) + "|")
    for name, row in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
        print(f"| {name} |", " | ".join(f"{round(value, 1):g}" for value in row), "|")


def main() -> None:
    """Run one of the measurements."""
    measurements = {"plans": plans, "houses": houses, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measurement", choices=measurements)
    parser.add_argument("--data", type=Path, help="a folder of folders, each with map.yaml and rooms.png")
    parser.add_argument("--half", choices=HALVES, default="all")
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 110), metavar=("FIRST", "STOP"))
    parser.add_argument("--pictures", type=Path)
    arguments = parser.parse_args()
    if arguments.measurement == "plans" and not (arguments.data and any(arguments.data.glob("*/rooms.png"))):
        parser.error("plans needs --data, a folder of folders that each have map.yaml and rooms.png")
    measurements[arguments.measurement](arguments)


if __name__ == "__main__":
    main()
