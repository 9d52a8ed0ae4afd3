"""What there is to say about a walk, room by room."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from aps_nav.geometry import wrap
from aps_sim.house.layout import HALLWAY, HouseDoor, Room
from aps_sim.house.plan import House
from aps_sim.house.rectangle import Rectangle
from aps_sim.house.walking import Point

_PASSING = 1.0  # metres within which a piece counts as passed
_BEYOND = 0.4  # metres by which a leg must begin before a piece's middle, and end after it


@dataclass(frozen=True)
class HouseLeg:
    """The part of a walk that lies in one room. Turns are in radians, and left is positive."""

    room: Room
    turn: float  # from the facing on arrival to the straight line to the leg's end
    length: float  # of that line
    passed: tuple[str, str] | None  # the kind of the largest piece that is passed, and its side
    door: tuple[int, str] | None  # of a side door out of a hallway: how many come before it, and its side
    exit_turn: float  # from that line to the way through the door out; 0 in the last room


def legs_of(house: House, path: list[Point], yaw: float) -> list[HouseLeg]:
    """Split the path of a walker who at first faces `yaw`."""
    grouped = itertools.groupby(path, lambda point: house.room_at(*point))
    stretches = [(room, np.array(list(points))) for room, points in grouped if room]
    legs = []
    for (room, points), following in itertools.zip_longest(stretches, [room for room, _ in stretches[1:]]):
        line = points[-1] - points[0]
        course = math.atan2(line[1], line[0]) if line.any() else yaw
        turn, door, exit_turn = wrap(course - yaw), None, 0.0
        if following:
            doorway = _doorway(house, room, following)
            outwards = np.sign(following.bounds.centre[doorway.across] - room.bounds.centre[doorway.across])
            yaw = math.atan2(*(outwards * np.eye(2)[doorway.across])[::-1])
            exit_turn = wrap(yaw - course)
            door = _side_door(house, room, doorway, points[0], exit_turn)
        legs.append(HouseLeg(room, turn, math.hypot(*line), _passed(house, room, points), door, exit_turn))
    return legs


def side_of(turn: float) -> str:
    """The hand towards which an angle turns."""
    return "left" if turn > 0 else "right"


def _doorway(house: House, first: Room, second: Room) -> HouseDoor:
    indices = {house.rooms.index(first), house.rooms.index(second)}
    return next(doorway for doorway in house.doorways if set(doorway.rooms) == indices)


def _side_door(house: House, room: Room, doorway: HouseDoor, entry: np.ndarray, turn: float) -> tuple[int, str] | None:
    along = 1 - doorway.across
    centre = doorway.bounds.centre
    if room.kind != HALLWAY or room.bounds.size[along] < room.bounds.size[doorway.across]:
        return None
    low, high = sorted((entry[along], centre[along]))
    if high - low < doorway.bounds.size[along]:  # it is straight across
        return None
    others = [other.bounds.centre for other in house.doorways if house.rooms.index(room) in other.rooms]
    in_line = [other[along] for other in others if abs(other[doorway.across] - centre[doorway.across]) < 1e-3]
    return sum(low + _BEYOND < position < high - _BEYOND for position in in_line), side_of(turn)


def _passed(house: House, room: Room, points: np.ndarray) -> tuple[str, str] | None:
    line = points[-1] - points[0]
    length = math.hypot(*line)
    pieces = [piece for piece in house.furniture if piece.footprint.overlaps(room.inside)]
    for piece in sorted(pieces, key=lambda piece: -piece.footprint.area):
        centre = np.array(piece.footprint.centre)
        if _BEYOND * length < (centre - points[0]) @ line < (length - _BEYOND) * length:
            gaps = [piece.footprint.gap(Rectangle(x, y, x, y)) for x, y in points]
            if min(gaps) < _PASSING:
                x, y = centre - points[np.linalg.norm(points - centre, axis=1).argmin()]
                return piece.kind, side_of(line[0] * y - line[1] * x)
    return None
