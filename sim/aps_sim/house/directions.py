"""Seeded test directions, written from the house's ground truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_sim.house.furnishing import PASSABLE, SIZES
from aps_sim.house.layout import HALLWAY, HouseDoor, Room
from aps_sim.house.legs import legs_of
from aps_sim.house.plan import House
from aps_sim.house.walking import Point, lattice_of, length_of, walking_distance
from aps_sim.house.wording import Writer

__all__ = ["SUCCESS_DISTANCE", "Directions", "walking_distance", "write_directions"]

SUCCESS_DISTANCE = 3.0  # metres of walking, as in R2R
LEAST_LENGTH, MOST_LENGTH = 6.0, 14.0

_STAND_OFF = 0.6  # metres from a piece's front, or from a doorway
_MARGIN = 0.25  # by which a goal is further than a success, so that standing still is never one


@dataclass(frozen=True)
class Directions:
    """A text, and what it means in the house's frame."""

    text: str
    goal: Point
    path: list[Point]  # from the start to the goal
    rooms: list[str]  # the kinds of the rooms on the way, the first included


def write_directions(house: House, pose: Pose, seed: int) -> Directions:
    """Directions from any free pose to a random goal in another room.

    The path is 6 to 14 m long. Where no goal is that far, it is the one that comes nearest.
    """
    random, lattice = Random(f"{house.seed} {seed} directions"), lattice_of(house)
    origin = lattice.nearest(pose)
    distances, here = lattice.distances(origin), house.room_at(pose.x, pose.y)
    goals = [goal for goal in _goals(house) if house.room_at(*goal[0]) != here]
    random.shuffle(goals)
    options = []
    for goal, beside, doorway in goals:
        end = lattice.nearest(goal)
        if not SUCCESS_DISTANCE + _MARGIN < distances[end] < MOST_LENGTH:
            continue
        path = [(pose.x, pose.y), *lattice.stroll(origin, end)]
        legs = legs_of(house, path, pose.yaw)
        if len(legs) < 2 or (doorway and house.rooms.index(legs[-2].room) not in doorway.rooms):
            continue
        misfit = max(LEAST_LENGTH - length_of(path), length_of(path) - MOST_LENGTH, 0)
        options.append((misfit, path, legs, beside))
        if not misfit:
            break
    if not options:
        raise ApsError(f"house {house.seed} has no goal in another room over {SUCCESS_DISTANCE:g} m from the robot")
    _, path, legs, beside = min(options, key=lambda option: option[0])
    return Directions(Writer(random).text(legs, beside), path[-1], path, [leg.room.kind for leg in legs])


def _goals(house: House) -> Iterator[tuple[Point, str | None, HouseDoor | None]]:
    """Spots that words can name: before a kind of furniture, or just inside a doorway."""
    for piece in house.furniture:
        spot = piece.pose.apply(np.array([0.0, SIZES[piece.kind][1] + _STAND_OFF]))
        if house.clearance(spot) > PASSABLE / 2 and house.room_at(*spot) == house.room_at(*piece.footprint.centre):
            yield (spot[0], spot[1]), piece.kind, None
    for doorway in house.doorways:
        for room in (house.rooms[index] for index in doorway.rooms):
            if room.kind != HALLWAY:
                yield _inside(doorway, room), None, doorway


def _inside(doorway: HouseDoor, room: Room) -> Point:
    spot = np.array(doorway.bounds.centre)
    spot[doorway.across] += _STAND_OFF * np.sign(room.bounds.centre[doorway.across] - spot[doorway.across])
    return spot[0], spot[1]
