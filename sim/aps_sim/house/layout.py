"""An empty floor plan: rooms, what each is for, and the doorways between them."""

import itertools
import math
from dataclasses import dataclass
from random import Random

import networkx as nx
import shapely

from aps_sim.house.rectangle import Rectangle

WALL = 0.12  # metres thick
HALLWAY = "hallway"

_AREA_OF_A_ROOM = (10.4, 12.8)  # square metres, as a house's mean
_HALLWAY_WIDTH = (1.4, 1.7)
_LEAST_SIDE, _MOST_ASPECT = 2.4, 2.2
_WING = range(5, 10)  # the numbers of rooms that one hallway may serve, itself included
_HALLWAY_CHANCE, _CORNER_CHANCE, _LOOP_CHANCE, _OPEN_CHANCE = 0.9, 0.35, 0.8, 0.6
_DOOR_WIDTH, _OPEN_WIDTH = (0.9, 1.0), 1.8
_JAMB = 0.2  # the least wall beside a doorway
_TRIES = 20

# The kinds that a home gets as it grows, and their order from the largest room to the smallest.
_FIRST_KINDS = ("living room", "bedroom", "kitchen", "bathroom", "dining room", "office", "bedroom", "laundry room")
_FURTHER_KINDS = ("bedroom", "bathroom", "office", "living room", "bedroom", "dining room")
_BY_SIZE = ("living room", "dining room", "bedroom", "kitchen", "office", "bathroom", "laundry room")
# How unwelcome it is to walk through a room. Doors go where the sum is least.
_PRIVACY = {HALLWAY: 0, "living room": 2, "dining room": 3, "kitchen": 3, "bathroom": 20}
_PRIVATE = 8
_DEAD_ENDS = ("bathroom", "bedroom")  # in a home of usual size


@dataclass(frozen=True)
class Room:
    """A room, out to the middle of its walls, so that the rooms tile the house."""

    kind: str
    bounds: Rectangle

    @property
    def polygon(self) -> shapely.Polygon:
        """The bounds for shapely."""
        return self.bounds.polygon

    @property
    def inside(self) -> Rectangle:
        """The floor between the walls."""
        return self.bounds.grown(-WALL / 2)


@dataclass(frozen=True)
class HouseDoor:
    """A gap in the wall between two rooms, which are given by their indices."""

    rooms: tuple[int, int]
    bounds: Rectangle

    @property
    def across(self) -> int:
        """The axis along which one walks through."""
        return int(self.bounds.size[1] < self.bounds.size[0])


def lay_out(count: int, random: Random) -> tuple[list[Room], list[HouseDoor]]:
    """`count` rooms, each of which can be reached from every other."""
    while True:
        cut_corner = random.random() < _CORNER_CHANCE
        area, aspect = count * random.uniform(*_AREA_OF_A_ROOM), random.uniform(1.0, 1.5)
        area *= (count + cut_corner) / count
        sides = [math.sqrt(area * aspect), math.sqrt(area / aspect)]
        random.shuffle(sides)
        cells = _divide(Rectangle(0.0, 0.0, *sides), count + cut_corner, random, random.random() < _HALLWAY_CHANCE)
        if cells:
            rooms = _name(cells[:count], random)
            doorways = _connect(rooms, random)
            if doorways and (count >= _WING.stop or not _leads_through_private_room(rooms, doorways)):
                return rooms, doorways


def _divide(bounds: Rectangle, count: int, random: Random, hallways: bool) -> list[Room]:
    """Cut a rectangle into well-shaped rooms, of which only hallways have a kind yet. Empty if that fails."""
    short, long = sorted(bounds.size)
    if short < _LEAST_SIDE:
        return []
    if count == 1:
        return [Room("", bounds)] if long < _MOST_ASPECT * short else []
    for _ in range(_TRIES if count >= _WING.start else 2):
        if hallways and count in _WING:
            rooms = _wing(bounds, count, random)
        else:
            share = random.choice((count // 2, count - count // 2))
            first, second = _cut(bounds, bounds.size.index(long), share / count + random.uniform(-0.25, 0.25) / count)
            rooms = _divide(first, share, random, hallways) + _divide(second, count - share, random, hallways)
        if len(rooms) == count:
            return rooms
    return []


def _wing(bounds: Rectangle, count: int, random: Random) -> list[Room]:
    """A hallway with rooms on both sides, and up to two at its end."""
    along, at_end = random.randrange(2), random.randrange(min(3, count - 3))
    rooms = []
    if at_end:
        share = (at_end + 0.5) / count
        end, bounds = _cut(bounds, along, share) if random.random() < 0.5 else _cut(bounds, along, 1 - share)[::-1]
        rooms = _divide(end, at_end, random, hallways=False)
    beside, across = count - at_end - 1, 1 - along
    middle = bounds[across] + bounds.size[across] * random.uniform(0.42, 0.58)
    half, share = random.uniform(*_HALLWAY_WIDTH) / 2, random.choice((beside // 2, beside - beside // 2))
    rooms.append(Room(HALLWAY, bounds.spanning(across, middle - half, middle + half)))
    rooms += _divide(bounds.spanning(across, bounds[across], middle - half), share, random, hallways=False)
    return rooms + _divide(bounds.spanning(across, middle + half, bounds[across + 2]), beside - share, random, False)


def _cut(bounds: Rectangle, axis: int, share: float) -> tuple[Rectangle, Rectangle]:
    line = bounds[axis] + share * bounds.size[axis]
    return bounds.spanning(axis, bounds[axis], line), bounds.spanning(axis, line, bounds[axis + 2])


def _name(cells: list[Room], random: Random) -> list[Room]:
    """Give the larger cells the kinds that need more space."""
    unnamed = sorted((cell for cell in cells if not cell.kind), key=lambda cell: -cell.bounds.area)
    kinds = itertools.islice(itertools.chain(_FIRST_KINDS, itertools.cycle(_FURTHER_KINDS)), len(unnamed))
    ordered = sorted(kinds, key=lambda kind: _BY_SIZE.index(kind) + random.uniform(0, 1.5))
    named = [Room(kind, cell.bounds) for kind, cell in zip(ordered, unnamed, strict=True)]
    return named + [cell for cell in cells if cell.kind]


def _connect(rooms: list[Room], random: Random) -> list[HouseDoor]:
    """A tree of doorways, and some loops among the shared rooms. Empty if a room cannot be reached."""
    privacy = [_PRIVACY.get(room.kind, _PRIVATE) for room in rooms]
    graph = nx.empty_graph(len(rooms))
    for (first, one), (second, other) in itertools.combinations(enumerate(rooms), 2):
        wall = one.bounds.shared(other.bounds)
        if min(wall.size) > -1e-6 and max(wall.size) >= _DOOR_WIDTH[1] + 2 * _JAMB - 1e-6:
            graph.add_edge(first, second, wall=wall, weight=privacy[first] + privacy[second] + random.random())
    if not nx.is_connected(graph):
        return []
    tree, doorways = nx.minimum_spanning_tree(graph), []
    for first, second, wall in graph.edges(data="wall"):
        shared = max(privacy[first], privacy[second]) < _PRIVATE
        if tree.has_edge(first, second) or (shared and random.random() < _LOOP_CHANCE):
            is_open = shared and HALLWAY not in (rooms[first].kind, rooms[second].kind)
            doorways.append(HouseDoor((first, second), _opening(wall, is_open, random)))
    return doorways


def _leads_through_private_room(rooms: list[Room], doorways: list[HouseDoor]) -> bool:
    entered = [index for doorway in doorways for index in doorway.rooms if rooms[index].kind in _DEAD_ENDS]
    return len(entered) > len(set(entered))


def _opening(wall: Rectangle, may_be_wide: bool, random: Random) -> Rectangle:
    """A gap in a wall's middle line. It tends to lie near an end, which leaves room for furniture."""
    along = int(wall.size[1] > wall.size[0])
    span = wall.size[along] - 2 * _JAMB
    width = min(span, _OPEN_WIDTH if may_be_wide and random.random() < _OPEN_CHANCE else random.uniform(*_DOOR_WIDTH))
    low = wall[along] + _JAMB + (span - width) * random.betavariate(0.4, 0.4)
    return wall.grown(WALL / 2).spanning(along, low, low + width)


def walls_of(rooms: list[Room], doorways: list[HouseDoor]) -> list[Rectangle]:
    """The stretches of wall between the doorways."""
    lines = shapely.union_all([room.polygon.exterior for room in rooms], grid_size=1e-6)
    gaps = shapely.union_all([doorway.bounds.grown(WALL / 2).polygon for doorway in doorways])
    pieces = shapely.get_parts(lines.difference(gaps))
    stretches = (shapely.LineString(ends) for piece in pieces for ends in itertools.pairwise(piece.coords))
    return [Rectangle(*stretch.bounds).grown(WALL / 2) for stretch in stretches]
