"""Where the furniture stands. It leaves no gap that a robot could only just pass, and seals nothing off."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import shapely

from aps_nav.geometry import Pose
from aps_sim.house.layout import HALLWAY, WALL, HouseDoor, Room
from aps_sim.house.rectangle import Rectangle

SHUT, PASSABLE = 0.3, 0.75  # metres: no gap lies between these

# Width along the wall, and depth into the room.
SIZES = {
    "bed": (1.5, 2.0), "wardrobe": (1.2, 0.55), "dresser": (0.9, 0.45), "sofa": (2.0, 0.85),
    "television": (1.3, 0.4), "fireplace": (1.4, 0.35), "bookcase": (1.2, 0.3), "stairs": (2.4, 0.85),
    "table": (1.7, 1.4), "cabinet": (1.1, 0.4), "fridge": (0.8, 0.65), "stove": (1.4, 0.6), "counter": (1.3, 0.6),
    "toilet": (0.6, 0.7), "bathtub": (1.6, 0.75), "sink": (0.7, 0.45), "desk": (1.4, 0.7),
    "washer": (1.3, 0.6), "plant": (0.4, 0.4),
}  # fmt: skip
# In the order of placing. What does not fit is left out.
_CONTENTS = {
    "living room": ("sofa", "television", "stairs", "fireplace", "bookcase", "plant"),
    "dining room": ("table", "cabinet", "plant"),
    "bedroom": ("bed", "wardrobe", "dresser"),
    "kitchen": ("stove", "fridge", "counter"),
    "bathroom": ("bathtub", "toilet", "sink"),
    "office": ("desk", "bookcase", "plant"),
    "laundry room": ("washer", "sink"),
    HALLWAY: ("plant",),
}
_FREE_STANDING = ("table",)
_DOOR_APRON = 0.85  # metres of floor that stay clear on each side of a doorway
_SPOTS_A_WALL = 7


@dataclass(frozen=True)
class Piece:
    """A piece of furniture. Its frame is at the middle of its back, with +y towards its front."""

    kind: str
    pose: Pose
    footprint: Rectangle


def furnish(room: Room, doorways: list[HouseDoor], random: Random) -> list[Piece]:
    """The furniture of a room that has these doorways."""
    aprons = [_apron(doorway) for doorway in doorways]
    pieces: list[Piece] = []
    for kind in _CONTENTS[room.kind]:
        for piece in _candidates(kind, room.inside, random):
            if _fits(piece.footprint, room.inside, [other.footprint for other in pieces], aprons):
                pieces.append(piece)
                break
    return pieces


def against_wall(kind: str, size: tuple[float, float], inside: Rectangle, side: int, share: float) -> Piece:
    """A piece with its back to one side of a room, at a share of the way along. Sides are indices of a rectangle."""
    (width, depth), across, along = size, side % 2, 1 - side % 2
    low = inside[along] + share * (inside.size[along] - width)
    front = inside[side] + (depth if side < 2 else -depth)
    footprint = inside.spanning(along, low, low + width).spanning(across, *sorted((inside[side], front)))
    back = footprint.spanning(across, inside[side], inside[side]).centre
    return Piece(kind, Pose(*back, (side - 1) * math.pi / 2), footprint)


def _candidates(kind: str, inside: Rectangle, random: Random) -> Iterator[Piece]:
    width, depth = SIZES[kind]
    if kind in _FREE_STANDING:
        side = int(inside.size[0] > inside.size[1])
        middle = inside.centre[side]
        yield against_wall(kind, SIZES[kind], inside.spanning(side, middle - depth / 2, middle + depth / 2), side, 0.5)
    spots = [(side, step / (_SPOTS_A_WALL - 1)) for side in range(4) for step in range(_SPOTS_A_WALL)]
    for side, share in random.sample(spots, len(spots)):
        if inside.size[1 - side % 2] >= width and inside.size[side % 2] >= depth + PASSABLE:
            yield against_wall(kind, SIZES[kind], inside, side, share)


def _apron(doorway: HouseDoor) -> Rectangle:
    bounds, axis = doorway.bounds, doorway.across
    return bounds.grown(WALL).spanning(axis, bounds[axis] - _DOOR_APRON, bounds[axis + 2] + _DOOR_APRON)


def _fits(footprint: Rectangle, inside: Rectangle, others: list[Rectangle], aprons: list[Rectangle]) -> bool:
    if any(footprint.overlaps(taken) for taken in others + aprons):
        return False
    gaps = [abs(own - wall) for own, wall in zip(footprint, inside, strict=True)] + list(map(footprint.gap, others))
    if any(SHUT < gap < PASSABLE for gap in gaps):
        return False
    floor = inside.polygon.difference(shapely.union_all([taken.polygon for taken in (footprint, *others)]))
    narrow, wide = floor.buffer(-SHUT / 2 - 1e-3), floor.buffer(-PASSABLE / 2 + 1e-3)
    if not all(part.geom_type == "Polygon" and not part.is_empty for part in (narrow, wide)):
        return False
    return all(wide.intersects(apron.polygon) for apron in aprons) and all(
        wide.distance(shapely.Point(taken.centre)) < max(taken.size) / 2 + PASSABLE for taken in (footprint, *others)
    )
