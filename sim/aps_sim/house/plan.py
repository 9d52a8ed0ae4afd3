"""A furnished one-storey home, and the truth about it."""

import math
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np
import shapely
from shapely.ops import polylabel

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_sim.house.furnishing import Piece, furnish
from aps_sim.house.layout import HouseDoor, Room, lay_out, walls_of
from aps_sim.house.rectangle import Rectangle

LEAST_ROOMS, MOST_ROOMS = 3, 200

_USUAL_ROOMS = (6, 8, 5, 9, 7)  # by seed, in turn
_GRID_MARGIN = 0.25  # metres of unknown round the house


@dataclass(frozen=True, eq=False)
class House:
    """Everything is in the house's frame, whose origin is its south-west corner."""

    seed: int
    rooms: list[Room]
    doorways: list[HouseDoor]
    walls: list[Rectangle]
    furniture: list[Piece]

    @cached_property
    def blocks(self) -> np.ndarray:
        """(N, 4) the bounds of every wall and footprint."""
        return np.array(self.walls + [piece.footprint for piece in self.furniture])

    @cached_property
    def obstacles(self) -> shapely.Geometry:
        """Everything that the base can hit, all of which the laser sees."""
        return shapely.union_all(shapely.box(*self.blocks.T), grid_size=1e-5)

    @cached_property
    def outline(self) -> shapely.Geometry:
        """All the rooms together."""
        return shapely.union_all([room.polygon for room in self.rooms])

    @cached_property
    def floor(self) -> shapely.Geometry:
        """Where nothing stands."""
        return shapely.set_precision(self.outline.difference(self.obstacles), 0)

    @cached_property
    def start(self) -> Pose:
        """Where the robot is put down."""
        return self.clear_spot(0)

    def clear_spot(self, room: int) -> Pose:
        """The most open spot of the room with this index, with a seeded yaw."""
        if not 0 <= room < len(self.rooms):
            raise ApsError(f"house {self.seed} has only {len(self.rooms)} rooms")
        parts = shapely.get_parts(self.floor.intersection(self.rooms[room].inside.polygon))
        spot = polylabel(max(parts, key=shapely.area), tolerance=0.02)
        return Pose(spot.x, spot.y, Random(f"{self.seed} {room}").uniform(-math.pi, math.pi))

    def room_at(self, x: float, y: float) -> Room | None:
        """The room that holds a point, or None outside the house."""
        for room in self.rooms:
            if room.bounds.west <= x <= room.bounds.east and room.bounds.south <= y <= room.bounds.north:
                return room
        return None

    def clearance(self, points: np.ndarray) -> np.ndarray:
        """The distance from points (..., 2) to the nearest wall or piece of furniture; 0 inside one."""
        outside = np.maximum(self.blocks[:, :2] - points[..., None, :], points[..., None, :] - self.blocks[:, 2:])
        return np.sqrt(np.square(np.maximum(outside, 0)).sum(axis=-1).min(axis=-1))

    def reachable_floor(self, radius: float) -> shapely.Geometry:
        """The floor that a disc can sweep from the start."""
        start = shapely.Point(self.start[:2])
        parts = [part for part in shapely.get_parts(self.floor.buffer(-radius)) if part.intersects(start)]
        return shapely.union_all(parts).buffer(radius)

    def grid(self, resolution: float = 0.05) -> Grid:
        """The true map. A cell is what lies at its centre, and outside the house is unknown."""
        bounds = Rectangle(*self.outline.bounds).grown(_GRID_MARGIN)
        columns, rows = (math.ceil(side / resolution) for side in bounds.size)
        grid = Grid(np.full((rows, columns), UNKNOWN, np.int8), resolution, (bounds.west, bounds.south))
        x, y = np.moveaxis(grid.centres(*np.indices((rows, columns))), -1, 0)
        grid.cells[shapely.intersects_xy(self.outline, x, y)] = FREE
        grid.cells[shapely.intersects_xy(self.obstacles, x, y)] = OCCUPIED
        return grid


def build_house(seed: int, rooms: int | None = None) -> House:
    """The home of a seed. It has 5 to 9 rooms, hallways included, unless `rooms` says how many."""
    count = _USUAL_ROOMS[seed % len(_USUAL_ROOMS)] if rooms is None else rooms
    if not LEAST_ROOMS <= count <= MOST_ROOMS:
        raise ApsError(f"a house has {LEAST_ROOMS} to {MOST_ROOMS} rooms, not {count}")
    random = Random(seed)
    plan, doorways = lay_out(count, random)
    furniture = []
    for index, room in enumerate(plan):
        furniture += furnish(room, [doorway for doorway in doorways if index in doorway.rooms], random)
    return House(seed, plan, doorways, walls_of(plan, doorways), furniture)
