"""Random furnished buildings whose doors are known. Lengths are in cells of 5 cm, and points are (x, y)."""

import itertools
from dataclasses import dataclass

import cv2
import networkx as nx
import numpy as np

from aps_nav.research.doors.furniture import Box, fill, furnish

_ROOM, _CORRIDOR, _VOID = range(3)
_MARGIN = 12
_LEAST_SIDE = 34


@dataclass(frozen=True, eq=False)
class Blueprint:
    """`solid` is 1 at walls, at furniture and outside."""

    solid: np.ndarray
    doors: np.ndarray  # (D, 2, 2) the middles of each door's jambs


def random_building(random: np.random.Generator) -> Blueprint:
    """Offices, cubicles and halls, some of them L-shaped, along a network of corridors."""
    width, height = random.integers(260, 520, 2).tolist()
    is_regular = random.random() < 0.3  # equal rooms, with equal doors
    cells = _divide((_MARGIN, _MARGIN, width + _MARGIN, height + _MARGIN), random, is_regular, depth=0)
    shut = random.choice([0.03, 0.1, 0.2, 0.7])
    cells = [
        (box, _VOID if kind == _ROOM and i and random.random() < shut else kind) for i, (box, kind) in enumerate(cells)
    ]
    wall = int(random.choice([1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 10]))
    solid = np.ones((height + 2 * _MARGIN, width + 2 * _MARGIN), np.uint8)
    floors = [_inset(box, wall) for box, _ in cells]
    for floor, (_, kind) in zip(floors, cells, strict=True):
        fill(solid, floor, kind == _VOID)

    kinds = [kind for _, kind in cells]
    walls = [
        (first, second, shared)
        for first, second in itertools.combinations(range(len(cells)), 2)
        if _VOID not in (kinds[first], kinds[second]) and (shared := _wall_between(floors[first], floors[second], wall))
    ]
    walls.sort(key=lambda entry: random.random() - kinds[entry[0]] - kinds[entry[1]])  # corridors first
    joined, doors, ways = nx.utils.UnionFind(), [], np.zeros_like(solid)
    open_plan, wide = random.uniform(0, 0.2), random.choice([0.05, 0.2, 0.5])
    bends: list[Box] = []
    taken: set[int] = set()  # rooms that are already one with another
    for first, second, (axis, box) in walls:
        span, corridors = box[axis + 2] - box[axis], kinds[first] + kinds[second]
        narrow, broad = sorted(floors[i][axis + 2] - floors[i][axis] for i in (first, second))
        corridor = floors[first if kinds[first] else second]
        is_mouth = corridors == 1 and corridor[axis + 2] - corridor[axis] == span <= 64
        if corridors == 2 and span > 64:  # they run side by side
            continue
        if corridors == 2 and (span <= 34 or random.random() < 0.93):
            opening, is_door = box, False
            if random.random() < 0.35:
                bends.append(
                    _beyond_junction(
                        box, axis, max(floors[first], floors[second], key=lambda f: f[axis + 2] - f[axis]), random
                    )
                )
        elif corridors == 0 and span > 44 and not taken & {first, second} and random.random() < open_plan:
            opening, is_door = box, False
            taken |= {first, second}
        elif is_mouth and broad > max(2 * narrow, 70):
            opening, is_door = box, True
        elif span >= min(narrow, 28) and (
            joined[first] != joined[second] or random.random() < (0.4 if corridors else 0.1)
        ):
            chance = np.random.default_rng(width) if is_regular and corridors else random
            opening, is_door = _doorway(box, axis, corridors < 2 and chance.random() < wide, chance), True
        else:
            continue
        joined.union(first, second)
        fill(solid, opening, 0)
        if is_door:
            doors.append(_jambs(opening, axis))
            reach = int(random.integers(12, 24))
            fill(ways, _spanning(opening, 1 - axis, opening[1 - axis] - reach, opening[3 - axis] + reach), 1)
            if not is_mouth and random.random() < 0.12:
                _hang_leaf(solid, doors[-1], random)
    for bend in bends:
        if not ways[bend[1] : bend[3], bend[0] : bend[2]].any():
            fill(solid, bend, 1)
    style = random.dirichlet([0.6] * 3) * random.uniform(0.3, 2.5)
    for floor, kind in zip(floors, kinds, strict=True):
        if kind != _VOID:
            furnish(solid, ways, floor, kind == _CORRIDOR, style, random)
    return Blueprint(solid, np.reshape(doors, (-1, 2, 2)))


def _divide(
    box: Box, random: np.random.Generator, is_regular: bool, depth: int, room: float = 0
) -> list[tuple[Box, int]]:
    """Cut a box into rooms about `room` across, with corridors between the larger parts."""
    sides = box[2] - box[0], box[3] - box[1]
    if not room or (depth < 3 and random.random() < 0.6):
        room = float(random.choice([42, 50, 60, 75, 90, 110, 150, 220]))
    axis = int(sides[1] * (1 if is_regular else random.uniform(0.7, 1.4)) > sides[0])
    corridor = int(random.triangular(22, 30, 64))
    wants_corridor = min(sides) > 1.5 * room or depth == 0
    if wants_corridor and random.random() < 0.5 and min(sides) > corridor + 3 * _LEAST_SIDE:
        axis = 1 - axis
    if not wants_corridor or sides[axis] < corridor + 3 * _LEAST_SIDE or random.random() < 0.15:
        corridor = 0
    if depth and (max(sides) < room * random.uniform(1.2, 1.9) or sides[axis] < 2.3 * _LEAST_SIDE):
        return _with_passage(box, random) if not is_regular and random.random() < 0.2 else [(box, _ROOM)]
    spare = sides[axis] - corridor - 2 * _LEAST_SIDE
    cut = box[axis] + _LEAST_SIDE + int(spare * (0.5 if is_regular else random.beta(3, 3)))
    halves = _spanning(box, axis, box[axis], cut), _spanning(box, axis, cut + corridor, box[axis + 2])
    cells = [cell for half in halves for cell in _divide(half, random, is_regular, depth + 1, room)]
    return [*cells, (_spanning(box, axis, cut, cut + corridor), _CORRIDOR)] if corridor else cells


def _with_passage(box: Box, random: np.random.Generator) -> list[tuple[Box, int]]:
    """A room that gives up a strip along one of its longer sides, if it can spare that."""
    axis, width = int(box[3] - box[1] < box[2] - box[0]), int(random.integers(24, 46))
    low, high = box[axis], box[axis + 2]
    if high - low < width + _LEAST_SIDE:
        return [(box, _ROOM)]
    cut, kinds = (low + width, (_CORRIDOR, _ROOM)) if random.random() < 0.5 else (high - width, (_ROOM, _CORRIDOR))
    return [(_spanning(box, axis, low, cut), kinds[0]), (_spanning(box, axis, cut, high), kinds[1])]


def _inset(box: Box, wall: int) -> Box:
    return box[0] + wall // 2, box[1] + wall // 2, box[2] - (wall + 1) // 2, box[3] - (wall + 1) // 2


def _spanning(box: Box, axis: int, low: int, high: int) -> Box:
    return (box[0], low, box[2], high) if axis else (low, box[1], high, box[3])


def _wall_between(first: Box, second: Box, wall: int) -> tuple[int, Box] | None:
    """The axis along which two floors' common wall runs, and that wall, if it has room for a door."""
    low, high = ([pick(first[i + at], second[i + at]) for i in (0, 1)] for pick, at in ((max, 0), (min, 2)))
    for axis in (0, 1):
        if low[1 - axis] - high[1 - axis] == wall and high[axis] - low[axis] >= 14:
            return axis, _spanning((low[0], low[1], high[0], high[1]), 1 - axis, high[1 - axis], low[1 - axis])
    return None


def _beyond_junction(mouth: Box, axis: int, corridor: Box, random: np.random.Generator) -> Box:
    """The stretch of a corridor on one side of another's mouth. With that filled, the two make a bend."""
    length = int(random.integers(4, 80))
    if random.random() < 0.5:
        return _spanning(corridor, axis, max(mouth[axis] - length, corridor[axis]), mouth[axis])
    return _spanning(corridor, axis, mouth[axis + 2], min(mouth[axis + 2] + length, corridor[axis + 2]))


def _doorway(wall: Box, axis: int, is_wide: bool, random: np.random.Generator) -> Box:
    span = wall[axis + 2] - wall[axis]
    width = min(int(random.integers(13, 24)), span)
    if is_wide:
        width = max(width, min(int(random.integers(24, 50)), int(0.75 * span)))
    low = wall[axis] + round((span - width) * np.clip(random.uniform(-0.25, 1.25), 0, 1))
    return _spanning(wall, axis, low, low + width)


def _jambs(opening: Box, axis: int) -> np.ndarray:
    ends = np.reshape(opening, (2, 2)) - 0.5
    ends[:, 1 - axis] = ends[:, 1 - axis].mean()
    return ends


def _hang_leaf(solid: np.ndarray, door: np.ndarray, random: np.random.Generator) -> None:
    """Draw a door that stands open."""
    hinge, latch = random.permutation(door) @ (1, 1j)
    swing = np.exp(1j * random.choice([-1, 1]) * random.uniform(1.3, 2.6))
    tip = hinge + (latch - hinge) * swing * min(1, 17 / abs(latch - hinge))
    cv2.line(solid, (round(hinge.real), round(hinge.imag)), (round(tip.real), round(tip.imag)), (1,), 2)
