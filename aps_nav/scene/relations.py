"""Relations and selectors: which of the things that a phrase finds is the one that was meant."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import networkx as nx
import numpy as np
import shapely

from aps_nav.errors import InstructionError
from aps_nav.geometry import Pose
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import seen_as, told_as
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.scene import Scene

Preposition = Literal["in", "near", "between", "opposite", "with", "without"]
Selector = Literal["", "nearest", "farthest", "largest", "smallest", "left", "right"]

_NEAR = 3.0  # metres
_AS_NEAR = 0.5  # metres by which a second thing may be farther than the nearest, and be as good
_ASIDE = 1.5  # metres from the line between two things
_ACROSS = 4.0  # metres between doors that face each other
_ASKEW = 1.5  # metres by which they may be out of line
_LEAST_AHEAD = 0.3  # metres; a door that is level with the robot has been passed
_PARALLEL = math.cos(math.radians(45))


@dataclass(frozen=True)
class Relation:
    """Such as "near the window". Only "between" has two `others`."""

    preposition: Preposition
    others: tuple["Reference", ...]


@dataclass(frozen=True)
class Reference:
    """A phrase with relations and a selector. The selectors "left" and "right" take the `ordinal` door on that side."""

    phrase: str
    relations: tuple[Relation, ...] = ()
    selector: Selector = ""
    ordinal: int = 1  # -1 is the last


def resolve(scene: Scene, reference: Reference, start: Pose | None = None) -> list[Entity]:
    """All that a reference may mean, best first. Some selectors need to know the robot's pose."""
    if reference.selector in ("left", "right"):
        doors = doors_on_side(scene, _needed(start, reference), reference.selector)
        return doors[reference.ordinal - (reference.ordinal > 0) :][:1]
    for source in (told_as, seen_as):
        found = source(scene, reference.phrase)
        for relation in reference.relations if found else ():
            others = [resolve(scene, other, start) for other in relation.others]
            found = _RELATIONS[relation.preposition](scene, found, *others)
        if found:
            return _selected(scene, found, reference, start)
    return []


def inside(scene: Scene, things: Sequence[Entity], rooms: Sequence[Entity]) -> list[Entity]:
    """The things that are in any of the rooms."""
    return [thing for thing in things if any(_holds(scene, room, thing) for room in rooms)]


def holding(scene: Scene, rooms: Sequence[Entity], things: Sequence[Entity]) -> list[Entity]:
    """The rooms that have any of the things in them, or the things that have one beside them."""
    return [room for room in rooms if any(_holds(scene, room, thing) for thing in things)]


def lacking(scene: Scene, rooms: Sequence[Entity], things: Sequence[Entity]) -> list[Entity]:
    """The others."""
    return [room for room in rooms if not holding(scene, [room], things)]


def near(scene: Scene, things: Sequence[Entity], others: Sequence[Entity]) -> list[Entity]:
    """The things that are nearest to any of the others. Two things with a wall between them are not near."""
    gaps = [min((_gap(scene, thing, other) for other in others), default=math.inf) for thing in things]
    return [thing for thing, gap in zip(things, gaps, strict=True) if gap <= min(_NEAR, min(gaps) + _AS_NEAR)]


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

    return [thing for thing in things if any(is_between(thing, a, b) for a in firsts for b in seconds)]


def opposite(scene: Scene, things: Sequence[Entity], others: Sequence[Entity]) -> list[Entity]:
    """The rooms whose doors face those of the others across a third room; or the things across their room from them."""
    return [thing for thing in things if any(_faces(scene, thing, other) for other in others)]


def doors_on_side(scene: Scene, start: Pose, side: str) -> list[Entity]:
    """The doors on one hand of the straight way ahead through the robot's room or corridor, nearest first."""
    floor = scene.floor_at(start[:2])
    doors = scene.plans[floor].doors_of(scene.area_at(start[:2], floor)) if floor in scene.plans else ()
    ahead = {}
    for door in doors:
        first, second = start.inverse().apply(np.array(door.ends))
        x, y = (first + second) / 2
        if x > _LEAST_AHEAD and (y > 0) == (side == "left") and abs(second - first)[0] >= _PARALLEL * door.width:
            ahead[door.centre] = x
    return sorted((door for door in scene.doors if door.position in ahead), key=lambda door: ahead[door.position])


_RELATIONS: dict[Preposition, Callable[..., list[Entity]]] = {
    "in": inside, "near": near, "between": between, "opposite": opposite, "with": holding, "without": lacking,
}  # fmt: skip


def _selected(scene: Scene, found: list[Entity], reference: Reference, start: Pose | None) -> list[Entity]:
    if reference.selector in ("largest", "smallest"):
        sizes = [(one.shape.area, one.extent) for one in found]
        return [found[sizes.index((max if reference.selector == "largest" else min)(sizes))]]
    if reference.selector:
        ways = _ways(scene, _needed(start, reference), found)
        reachable = [way for way in ways if math.isfinite(way)] or ways
        return [found[ways.index((min if reference.selector == "nearest" else max)(reachable))]]
    return found


def _ways(scene: Scene, start: Pose, entities: Sequence[Entity]) -> list[float]:
    """The metres along the graph to each."""
    positions = scene.site.positions

    def beside(point: tuple[float, float], names: Sequence[str]) -> str:
        return min(names or list(positions), key=lambda name: math.dist(positions[name][:2], point))

    metres = nx.single_source_dijkstra_path_length(scene.site.graph, beside(start[:2], ()))
    rooms = [scene.room_of(one) for one in entities]
    stops = [beside(one.position, room.viewpoints if room else ()) for one, room in zip(entities, rooms, strict=True)]
    ends = zip(stops, entities, strict=True)
    return [metres.get(stop, math.inf) + math.dist(positions[stop][:2], one.position) for stop, one in ends]


def _needed(start: Pose | None, reference: Reference) -> Pose:
    if start is None:
        raise InstructionError(f"{reference.selector!r} depends on where the robot stands; give its pose")
    return start


def _is_space(entity: Entity) -> bool:
    """Whether it has a room's outline."""
    return bool(entity.area_id) or (entity.sort == "place" and entity.shape.area >= _NEAR)


def _holds(scene: Scene, outer: Entity, inner: Entity) -> bool:
    if outer.floor != inner.floor or outer.shape == inner.shape:
        return False
    if inner.sort == "door" and _is_space(outer):
        return outer.gap(inner) <= _AS_NEAR
    if outer.sort == "place" and _is_space(outer):
        return bool(outer.shape.intersects(shapely.Point(inner.position)))
    is_room = outer.sort == "room" or (outer.sort == "place" and _names_a_room(outer))
    room = scene.room_of(outer)
    if is_room and room and scene.site.grid is not None:
        return room is scene.room_of(inner)
    return (outer.area_id != 0 and room is scene.room_of(inner)) or _gap(scene, outer, inner) <= (
        _NEAR if is_room and not outer.area_id else _ASIDE
    )


def _names_a_room(place: Entity) -> bool:
    return noun_of(place.name).is_room


def _gap(scene: Scene, first: Entity, second: Entity) -> float:
    is_open = scene.site.grid is None or any(_is_space(one) or one.sort == "door" for one in (first, second))
    is_together = is_open or scene.room_of(first) is scene.room_of(second)
    return first.gap(second) if is_together and first.shape != second.shape else math.inf


def _faces(scene: Scene, first: Entity, second: Entity) -> bool:
    rooms = scene.room_of(first), scene.room_of(second)
    if first.floor != second.floor or first.shape == second.shape or not (rooms[0] and rooms[1]):
        return False
    if rooms[0] is rooms[1] and not (_is_space(first) or _is_space(second)):
        a, b = (np.subtract(one.position, rooms[0].position) for one in (first, second))
        return bool(a @ b < -_PARALLEL * np.linalg.norm(a) * np.linalg.norm(b) / 2)
    plan, ids = scene.plans[first.floor], {rooms[0].area_id, rooms[1].area_id}
    for own in plan.doors_of(rooms[0].area_id):
        for other in plan.doors_of(rooms[1].area_id):
            (x, y), offset = np.subtract(*own.ends) / own.width, np.subtract(other.centre, own.centre)
            is_across = _AS_NEAR < abs(offset @ (-y, x)) <= _ACROSS and abs(offset @ (x, y)) <= _ASKEW
            if len(ids) == 2 and is_across and ({*own.sides} & {*other.sides}) - ids:
                return True
    return False
