"""A way past a thing as geometry: the gates that a path must cross, in order.

A gate is a line out from the thing across the floor beside it. Gates lie between the bearing from which the robot
comes and the one at which it leaves, so a path that crosses them all winds about the thing as it was told to.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from aps_nav.geometry import Point
from aps_nav.language.task import Passing
from aps_nav.mapping.grid import FREE, UNKNOWN, Grid
from aps_nav.mapping.rays import window_around
from aps_nav.scene.entities import Entity, middle_of
from aps_nav.scene.relations import extent_of, is_space
from aps_nav.scene.scene import Scene
from aps_nav.space.floor import walls_among

BESIDE = 2.5  # metres from a thing within which a path goes round it
IN_VIEW = 6.0  # and within which it has the thing on one hand

_AT = 1.0  # metres from a thing within which a path ends by it, if it can
_LARGEST = 5.0  # metres each way from its middle that a thing which stands free may reach
_TOUCHING = 0.3  # metres from a thing to the obstacle that it is
_DEEPEST = 2.5  # metres from a point in a larger obstacle to its edge
_STEP = 0.04  # metres between the spots of a gate that are looked at
_QUARTER, _HALF = math.pi / 2, math.pi
_EITHER = math.radians(10)  # from a half turn, within which neither side is the far one
_LEAST_SWEEP = {"side": math.radians(20), "near": 0.0}  # with less, the robot must go all the way round
_LEAST_ROUND = math.radians(60)
_OVERLAP = math.radians(15)  # by which a circle goes on, so that it closes
_ENDS = {"round": (170, 120, 80), "far": (170,), "side": (120, 80, 40), "near": (40,)}  # degrees, the best first
_TURNS = {"left": (1,), "right": (-1,), "": (1, -1)}


@dataclass(frozen=True)
class Footprint:
    """The floor that a thing takes up. If it is part of a wall or of other things, `area_id` is its room's."""

    shape: shapely.Geometry
    floor: int
    is_space: bool = False
    area_id: int | None = None

    @property
    def centre(self) -> Point:
        return middle_of(self.shape)

    def bearing_of(self, point: Point) -> float:
        """Radians from its centre."""
        x, y = self.centre
        return math.atan2(point[1] - y, point[0] - x)


@dataclass(frozen=True)
class Crossing:
    """It is crossed between `start` and `end`, anticlockwise about its start if `turn` is 1."""

    start: Point
    end: Point
    turn: int
    floor: int

    def crossings(self, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        """(E,) for lines between points (E, 2): 1 if one crosses the right way, -1 the wrong way, and else 0."""
        along = np.subtract(self.end, self.start)
        before, after = ((points - self.start) @ (-along[1], along[0]) for points in (tails, heads))
        sense = (after >= 0).astype(int) - (before >= 0)
        meeting = tails + (heads - tails) * (before / np.where(sense, before - after, 1))[:, None]
        share = (meeting - self.start) @ along / (along @ along)
        return self.turn * sense * ((share >= 0) & (share <= 1))


def footprint_of(scene: Scene, entity: Entity) -> Footprint:
    """A tag may be a mere point, and a camera sees one face. The map shows the rest of a thing that stands free."""
    entity, grid = extent_of(scene, entity), scene.site.grid
    if is_space(entity) or grid is None:
        shape = entity.shape if entity.tag or is_space(entity) else shapely.Point(entity.position)
        return Footprint(shape, entity.floor, is_space(entity))
    window = window_around(grid, entity.position, _LARGEST)
    _, labels = cv2.connectedComponents((window.cells != FREE).view(np.uint8))
    rows, columns = np.nonzero(labels)
    cells, owners = window.centres(rows, columns), labels[rows, columns]
    touched = set(owners[shapely.contains_xy(entity.shape.buffer(_TOUCHING), *cells.T)].tolist())
    free = touched - {*labels[[0, -1]].ravel(), *labels[:, [0, -1]].ravel()} if labels.size else touched
    hull = shapely.multipoints(cells[np.isin(owners, list(free))]).convex_hull
    if free and hull.buffer(_TOUCHING).contains(shapely.Point(entity.position)) and not _holds_floor(scene, hull):
        return Footprint(hull, entity.floor)
    room = scene.room_of(entity)
    shape = entity.shape if entity.tag else shapely.Point(entity.position)
    return Footprint(shape, entity.floor, area_id=room.area_id if room and touched else None)


def gate_choices(
    scene: Scene, passing: Passing, things: Sequence[Footprint], source: Point, target: Point | None
) -> list[list[list[Crossing]]]:
    """The sequences of gates that would do, in groups. A later group serves only if no earlier one has a way.

    The robot comes from `source` and leaves for `target`. With no target, it stops beyond the last gate.
    """
    thing = things[0]
    if passing.way == "between":
        other = things[1].centre if things[1:] else _nearest_wall(scene, thing)
        is_apart = other and math.dist(thing.centre, other) > _STEP
        return [[[Crossing(thing.centre, other, turn, thing.floor)] for turn in (1, -1)]] if other and is_apart else []
    first, reach = thing.bearing_of(source), IN_VIEW if passing.way == "side" and target else BESIDE

    def gates(turn: int, angles: Sequence[float], metres: float = reach) -> list[list[Crossing]]:
        found = [_gate(scene, thing, first + turn * angle, turn, metres) for angle in angles]
        return [[one for one in found if one]] if all(found) else []

    turns = _TURNS[passing.hand]
    if passing.way == "circle":
        angles = [_OVERLAP + _QUARTER * quarter for quarter in range(4 * passing.laps + 1)]
        return [[one for turn in turns for one in gates(turn, angles)]]
    if target is None:
        ends = ([*[_QUARTER] * (end > 90), math.radians(end)] for end in _ENDS[passing.way])
        return [
            [one for turn in turns for one in gates(turn, angles, metres)] for angles in ends for metres in (_AT, reach)
        ]
    sweeps = {turn: turn * (thing.bearing_of(target) - first) % math.tau for turn in turns}
    if passing.way in ("far", "near") and not passing.hand:
        sign = 1 if passing.way == "far" else -1
        sweeps = {turn: sweep for turn, sweep in sweeps.items() if sign * (sweep - _HALF) > -_EITHER}
    least = _LEAST_SWEEP.get(passing.way, _LEAST_ROUND)
    return [[one for turn, sweep in sweeps.items() for one in gates(turn, _spread(sweep + math.tau * (sweep < least)))]]


def _nearest_wall(scene: Scene, thing: Footprint) -> Point | None:
    """The far side of the narrowest stretch of floor beside a thing. None if the thing stands against a wall."""
    if scene.site.grid is None or thing.area_id:
        return None
    gates = (_gate(scene, thing, bearing, 1, IN_VIEW) for bearing in np.arange(0, math.tau, _OVERLAP))
    ends = [gate.end for gate in gates if gate]
    walls = walls_among(scene.site.grid.cells != FREE, scene.site.grid.resolution)
    beyond = (np.add(end, 2 * _STEP * np.sign(np.subtract(end, thing.centre))) for end in ends)
    ends = [end for end, spot in zip(ends, beyond, strict=True) if scene.site.grid.sample(walls, spot, True)]
    return min(ends, key=lambda end: thing.shape.distance(shapely.Point(end)), default=None)


def _spread(sweep: float) -> list[float]:
    """Angles within a sweep, about a quarter turn apart."""
    parts = max(2, round(sweep / _QUARTER))
    return [sweep * part / parts for part in range(1, parts)]


def _holds_floor(scene: Scene, hull: shapely.Geometry) -> bool:
    """Whether viewpoints lie within an outline, which is then that of some walls."""
    spots = np.reshape([at[:2] for at in scene.site.positions.values()], (-1, 2))
    return bool(shapely.contains_xy(hull.buffer(-_TOUCHING), *spots.T).any())


def _gate(scene: Scene, thing: Footprint, bearing: float, turn: int, reach: float) -> Crossing | None:
    """Over the first free floor at a bearing; None if the thing has none there."""
    centre, direction = np.array(thing.centre), np.array([math.cos(bearing), math.sin(bearing)])
    ray = shapely.LineString([centre, centre + direction * (thing.shape.length + _STEP)])
    edge = float(((shapely.get_coordinates(ray & thing.shape) - centre) @ direction).max(initial=0))
    span = (
        (edge, edge + reach) if scene.site.grid is None else _free_span(scene.site.grid, centre, direction, edge, reach)
    )
    if span is None:
        return None
    x, y = (centre + direction * sum(span) / 2).tolist()
    near_x, near_y = (centre + direction * min(span[0] + _TOUCHING, span[1])).tolist()
    if thing.area_id and thing.area_id not in (scene.area_at(at, thing.floor) for at in ((x, y), (near_x, near_y))):
        return None  # it is beyond the wall that the thing stands against
    x, y = (centre + direction * span[1]).tolist()
    return Crossing(thing.centre, (x, y), turn, thing.floor)


def _free_span(grid: Grid, centre: np.ndarray, direction: np.ndarray, edge: float, reach: float) -> Point | None:
    """The metres from a centre at which the first stretch of floor that is more than a crack begins and ends."""
    metres = edge + np.arange(0, _DEEPEST + reach, _STEP)
    is_free = grid.sample(grid.cells, centre + metres[:, None] * direction, UNKNOWN) == FREE
    changes = np.flatnonzero(np.diff(is_free, prepend=False, append=False)).reshape(-1, 2) * _STEP
    wide = [(start, end) for start, end in changes.tolist() if end - start >= _TOUCHING and start <= _DEEPEST]
    return (edge + wide[0][0], edge + min(wide[0][1], wide[0][0] + reach)) if wide else None
