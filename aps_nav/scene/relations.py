"""Spatial relations: which of the things that a phrase finds stand as a text says."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product

import numpy as np
import shapely

from aps_nav.geometry import Pose
from aps_nav.language.task import Preposition
from aps_nav.scene.entities import Entity
from aps_nav.scene.floor_plan import NO_AREA, FloorPlan
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.scene import Scene

_NEAR = 3.0  # metres
_AS_NEAR = 0.5  # metres by which a second thing may be farther than the nearest, and be as good
_ASIDE = 1.5  # metres from the line between two things
_ACROSS = 4.0  # metres between doors that face each other
_ASKEW = 1.5  # metres by which they may be out of line
_FACES, _SQUARELY = 0.3, 0.8  # shares: of a room's front that faces another's, and of the most that any does
_LEAST_AHEAD = 0.3  # metres; a door that is level with the robot has been passed
_REACH, _FEW = 20.0, 4  # metres from a room's spot to what is in it; the landmarks that are tried for each thing
_OUTSIDE = 0.8  # metres past a door, from where the next are counted
_PARALLEL = math.cos(math.radians(45))


def inside(scene: Scene, things: Sequence[Entity], rooms: Sequence[Entity]) -> list[Entity]:
    """The things that are in any of the rooms."""
    return [thing for thing, own in _beside(things, rooms, _REACH) if any(_holds(scene, room, thing) for room in own)]


def holding(scene: Scene, rooms: Sequence[Entity], things: Sequence[Entity]) -> list[Entity]:
    """The rooms that have any of the things in them, or the things that have one beside them.

    A room with another room is next to it.
    """
    held = [room for room, own in _beside(rooms, things, _REACH) if any(_holds(scene, room, thing) for thing in own)]
    return held or (near(scene, rooms, things) if things and all(map(is_space, things)) else [])


def lacking(scene: Scene, rooms: Sequence[Entity], things: Sequence[Entity]) -> list[Entity]:
    """The others."""
    held = {*map(id, holding(scene, rooms, things))}
    return [room for room in rooms if id(room) not in held]


def near(scene: Scene, things: Sequence[Entity], others: Sequence[Entity]) -> list[Entity]:
    """The things that are nearest to any of the others. Two things with a wall between them are not near."""
    pairs = _beside(things, others, _NEAR)
    gaps = [min((_gap(scene, thing, other) for other in own), default=math.inf) for thing, own in pairs]
    most = min(_NEAR, min(gaps, default=0) + _AS_NEAR)
    return [thing for thing, gap in zip(things, gaps, strict=True) if gap <= most]


def closest(scene: Scene, things: Sequence[Entity], others: Sequence[Entity], sign: int = 1) -> list[Entity]:
    """The things that are least far from any of the others, at any distance; or with a `sign` of -1, farthest."""
    gaps = [min(map(thing.gap, _nearest(thing, others)), default=math.inf) for thing in things]
    best = min((sign * gap for gap in gaps if math.isfinite(gap)), default=math.nan)
    return [thing for thing, gap in zip(things, gaps, strict=True) if abs(sign * gap - best) <= _AS_NEAR]


def between(
    scene: Scene, things: Sequence[Entity], firsts: Sequence[Entity], seconds: Sequence[Entity]
) -> list[Entity]:
    """The things that lie along the line from one of the `firsts` to one of the `seconds`."""

    def is_between(thing: Entity, first: Entity, second: Entity) -> bool:
        line = shapely.LineString([first.position, second.position])
        if (
            not line.length
            or not thing.floor == first.floor == second.floor
            or thing.shape in (first.shape, second.shape)
        ):
            return False
        return bool(
            0 < line.project(shapely.Point(thing.position)) < line.length and line.distance(thing.shape) <= _ASIDE
        )

    return [
        thing
        for thing in things
        if any(is_between(thing, a, b) for a, b in product(_nearest(thing, firsts), _nearest(thing, seconds)))
    ]


def opposite(scene: Scene, things: Sequence[Entity], others: Sequence[Entity]) -> list[Entity]:
    """The rooms that most squarely face the others across a third room; or the things across their room from them."""
    shares = [max((_facing(scene, thing, other) for other in _nearest(thing, others)), default=0.0) for thing in things]
    least = max(_SQUARELY * max(shares), _FACES)
    return [thing for thing, share in zip(things, shares, strict=True) if share >= least]


def doors_on_side(scene: Scene, start: Pose, side: str) -> list[Entity]:
    """The doors on one hand of the straight way ahead through the robot's room or corridor, nearest first.

    Each has the `area_id` of the room that it leads to.
    """
    here = scene.area_at(start[:2], floor := scene.floor_at(start[:2]))
    doors = scene.plans[floor].doors_of(here) if floor in scene.plans else ()
    ahead = {}
    for door in doors:
        first, second = start.inverse().apply(np.array(door.ends))
        x, y = (first + second) / 2
        if x > _LEAST_AHEAD and (y > 0) == (side == "left") and abs(second - first)[0] >= _PARALLEL * door.width:
            ahead[door.centre] = x, sum(door.sides) - here
    found = sorted((door for door in scene.doors if door.position in ahead), key=lambda door: ahead[door.position])
    return [replace(door, area_id=ahead[door.position][1]) for door in found]


def way_out(scene: Scene, start: Pose) -> Pose | None:
    """The pose just outside the robot's room, by its only door into a corridor, or by the one that it faces."""
    here = scene.area_at(start[:2], floor := scene.floor_at(start[:2]))
    plan = scene.plans.get(floor, FloorPlan())
    corridors = {area.id for area in plan.areas if area.is_corridor}
    if not here or here in corridors:
        return None
    doors = plan.doors_of(here)
    exits = []
    for door in [door for door in doors if corridors.intersection(door.sides)] or doors:
        x, y = np.subtract(*door.ends)
        poses = (Pose(*door.centre, math.atan2(sign * x, -sign * y)).compose(Pose(_OUTSIDE)) for sign in (1, -1))
        exits += [pose for pose in poses if scene.area_at(pose[:2], floor) not in (here, NO_AREA)][:1]
    faced = [pose for pose in exits if math.cos(pose.yaw - start.yaw) >= _PARALLEL]
    return exits[0] if len(exits) == 1 else faced[0] if len(faced) == 1 else None


RELATIONS: dict[Preposition, Callable[..., list[Entity]]] = {
    "in": inside, "near": near, "between": between, "opposite": opposite, "with": holding, "without": lacking,
    "closest": closest, "far": partial(closest, sign=-1),
}  # fmt: skip


def is_space(entity: Entity) -> bool:
    """Whether it has a room's outline."""
    return (entity.sort == "room" and bool(entity.area_id)) or (entity.sort == "place" and entity.shape.area >= _NEAR)


def extent_of(scene: Scene, entity: Entity) -> Entity:
    """For a room that is known only by a spot in it, the same with the outline of the room round that spot."""
    is_room = entity.sort == "room" or (entity.sort == "place" and _names_a_room(entity))
    room = scene.room_of(entity) if is_room and not is_space(entity) else None
    return replace(room, name=entity.name) if room else entity


def _beside(things: Sequence[Entity], others: Sequence[Entity], metres: float) -> Iterator[tuple[Entity, list[Entity]]]:
    """Each thing, with the others that may be within so many metres of it."""
    tree = shapely.STRtree([other.shape for other in others])
    return ((thing, [others[at] for at in tree.query(thing.shape, "dwithin", metres)]) for thing in things)


def _holds(scene: Scene, outer: Entity, inner: Entity) -> bool:
    if outer.floor != inner.floor or outer.shape == inner.shape:
        return False
    if inner.sort == "door" and is_space(outer):
        return outer.gap(inner) <= _AS_NEAR
    if outer.sort == "place" and is_space(outer):
        return bool(outer.shape.intersects(shapely.Point(inner.position)))
    is_room = outer.sort == "room" or (outer.sort == "place" and _names_a_room(outer))
    room = scene.room_of(outer)
    if is_room and room and scene.site.grid is not None:
        return room is scene.room_of(inner)
    return (outer.area_id != 0 and room is scene.room_of(inner)) or _gap(scene, outer, inner) <= (
        _NEAR if is_room and not outer.area_id else _ASIDE
    )


def _nearest(thing: Entity, others: Sequence[Entity]) -> list[Entity]:
    """The few of the others that are nearest to a thing, on its floor."""
    gaps = shapely.distance(thing.shape, [other.shape for other in others]) if others else []
    nearest = (others[at] for at in np.argsort(gaps, kind="stable"))
    return list(islice((one for one in nearest if one.floor == thing.floor and one.shape != thing.shape), _FEW))


def _names_a_room(place: Entity) -> bool:
    return noun_of(place.name).is_room


def _gap(scene: Scene, first: Entity, second: Entity) -> float:
    is_open = scene.site.grid is None or any(is_space(one) or one.sort == "door" for one in (first, second))
    is_together = is_open or scene.room_of(first) is scene.room_of(second)
    return first.gap(second) if is_together and first.shape != second.shape else math.inf


def _facing(scene: Scene, first: Entity, second: Entity) -> float:
    """The share of the narrower front that two rooms have in common, and 1 more if their doors are in line."""
    own_room, other_room = scene.room_of(first), scene.room_of(second)
    if first.floor != second.floor or first.shape == second.shape or not (own_room and other_room):
        return 0.0
    if own_room is other_room:
        a, b = (np.subtract(one.position, own_room.position) for one in (first, second))
        is_across = a @ b < -_PARALLEL * np.linalg.norm(a) * np.linalg.norm(b) / 2
        return float(is_across and not (is_space(first) or is_space(second)))
    plan, ids, shares = scene.plans[first.floor], {own_room.area_id, other_room.area_id}, [0.0]
    for own, other in product(plan.doors_of(own_room.area_id), plan.doors_of(other_room.area_id)):
        along, offset = np.subtract(*own.ends) / own.width, np.subtract(other.centre, own.centre)
        if _AS_NEAR < abs(offset @ (-along[1], along[0])) <= _ACROSS and ({*own.sides} & {*other.sides}) - ids:
            fronts = [shapely.get_coordinates(room.shape) @ along for room in (own_room, other_room)]
            common = min(map(max, fronts)) - max(map(min, fronts))
            shares.append(common / min(map(np.ptp, fronts)) + (abs(offset @ along) <= _ASKEW))
    return float(max(shares))
