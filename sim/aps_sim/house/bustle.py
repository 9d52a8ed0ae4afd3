"""People who walk about the house, and doors that shut and open. To the base and the laser both are discs."""

import math
from dataclasses import dataclass, field
from random import Random

import numpy as np

from aps_sim.house.base import Base
from aps_sim.house.layout import HouseDoor
from aps_sim.house.walking import Point, lattice_of

WALKER_RADIUS, WALKING_SPEED = 0.18, 0.8  # metres, and metres a second
OPEN_FOR, SHUT_FOR = (60.0, 240.0), (10.0, 40.0)  # seconds

_STANDS_FOR, _YIELDS_FOR = (0.0, 12.0), 3.0  # seconds at a goal, and behind the robot before turning away
_ASIDE, _TRIES = 3.0, 10  # metres within which a person then looks for somewhere else, and how often
_BERTH, _FORESIGHT = 0.2, 0.8  # metres that people keep from the robot, and the seconds of its motion that they add
_WIDEST_DOOR, _LEAF = 1.05, 0.04  # metres: the widest opening that has a leaf, and half of a leaf's thickness


@dataclass
class _Walker:
    spot: Point
    way: list[Point] = field(default_factory=list)
    stride: float = 0.0  # metres saved up towards the next point
    standing: float = 0.0  # seconds left
    yielded: float = 0.0


def leaf_of(door: HouseDoor) -> np.ndarray:
    """(N, 3) the discs that shut a doorway."""
    low, high = np.reshape(door.bounds, (2, 2)).astype(float)
    low[door.across] = high[door.across] = (low[door.across] + high[door.across]) / 2
    centres = np.linspace(low, high, math.ceil(math.dist(low, high) / _LEAF))
    return np.column_stack([centres, np.full(len(centres), _LEAF)])


class Bustle:
    """Nobody walks into the robot, and no door shuts on it. People pass through each other and through shut doors."""

    def __init__(self, base: Base, walkers: int, has_doors: bool, seed: int = 0) -> None:
        self._base, self._random = base, Random(seed)
        self._walkers = [_Walker(self._spot_apart()) for _ in range(walkers)]
        doors = [door for door in base.house.doorways if has_doors and max(door.bounds.size) <= _WIDEST_DOOR]
        self._leaves = [leaf_of(door) for door in doors]
        self._is_shut, self._due = [False] * len(doors), [self._random.uniform(0, OPEN_FOR[1]) for _ in doors]

    def step(self, seconds: float) -> None:
        """Let time pass."""
        for walker in self._walkers:
            self._walk(walker, seconds)
        for number, leaf in enumerate(self._leaves):
            self._due[number] -= seconds
            if self._due[number] <= 0 and (self._is_shut[number] or self._room_to(leaf[:, :2]) > 0):
                self._is_shut[number] ^= True
                self._due[number] = self._random.uniform(*(SHUT_FOR if self._is_shut[number] else OPEN_FOR))
        people = np.reshape([(*walker.spot, WALKER_RADIUS) for walker in self._walkers], (-1, 3))
        self._base.bustle = np.vstack(
            [people, *(leaf for leaf, is_shut in zip(self._leaves, self._is_shut, strict=True) if is_shut)]
        )

    def _walk(self, walker: _Walker, seconds: float) -> None:
        walker.standing -= seconds
        if walker.standing > 0:
            return
        if walker.yielded > _YIELDS_FOR:
            walker.way, walker.yielded = self._way_aside(walker.spot), 0.0
        walker.way = walker.way or self._way(walker.spot, self._spot_apart())
        walker.stride += WALKING_SPEED * seconds
        while walker.way and (metres := math.dist(walker.spot, walker.way[0])) <= walker.stride:
            if self._room_to(np.array(walker.way[:1])) < min(self._room_to(np.array([walker.spot])), 0):
                walker.stride, walker.yielded = metres, walker.yielded + seconds
                return
            walker.spot, walker.stride = walker.way.pop(0), walker.stride - metres
        walker.standing = 0.0 if walker.way else self._random.uniform(*_STANDS_FOR)

    def _way(self, start: Point, goal: Point) -> list[Point]:
        lattice = lattice_of(self._base.house)
        return lattice.stroll(lattice.nearest(start), lattice.nearest(goal))

    def _way_aside(self, start: Point) -> list[Point]:
        """One that comes no nearer to the robot, if a few tries find any."""
        points, room = lattice_of(self._base.house).points, min(self._room_to(np.array([start])), 0)
        near = points[np.hypot(*(points - start).T) < _ASIDE].tolist()
        ways = (self._way(start, self._random.choice(near)) for _ in range(_TRIES))
        return next((way for way in ways if self._room_to(np.array(way)) >= room), [])

    def _room_to(self, points: np.ndarray) -> float:
        """Metres by which a person at the nearest of some points (N, 2) is farther from the robot than is polite."""
        base = self._base
        polite = base.radius + WALKER_RADIUS + _BERTH + _FORESIGHT * abs(base.velocity[0])
        return float(np.hypot(*(points - base.pose[:2]).T).min()) - polite

    def _spot_apart(self) -> Point:
        points = lattice_of(self._base.house).points
        while self._room_to((spot := points[self._random.randrange(len(points))])[None]) < 0:
            pass
        return float(spot[0]), float(spot[1])
