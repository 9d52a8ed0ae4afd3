"""From a reference to the entities that it may mean: its phrase, then its relations, then its selector."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import networkx as nx
import numpy as np

from aps_nav.errors import InstructionError
from aps_nav.geometry import Pose
from aps_nav.language.task import Go, Reference, Relation, Selector
from aps_nav.scene import relations
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import seen_as, told_as, why_none
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.mentions import name_bounds
from aps_nav.scene.scene import Scene

T = TypeVar("T")

_ANY_ROOM = (("room",), ("rooms",), ("area",), ("space",), ("place",), ("one",))
_SIZES: dict[str, Selector] = {"big": "largest", "large": "largest", "small": "smallest", "little": "smallest", "2": ""}


def look_up(scene: Scene, text: str, start: Pose | None = None) -> list[Entity]:
    """What a phrase may mean, best first. The parser reads any relations and selectors in it."""
    if len(text.lower().removeprefix("the ").split()) < 2 or told_as(scene, text, exactly=True):
        return scene.find(text)
    from aps_nav.language.labels import tidied
    from aps_nav.language.parser import load_parser  # torch is slow to import

    order = tidied(f"Go to {text}")
    match load_parser()(order, name_bounds(order, scene.names)).steps:
        case [Go(goal=goal)] if goal.relations or goal.selector:
            return resolve(scene, goal, start)
    return scene.find(text)


def resolve(
    scene: Scene, reference: Reference, start: Pose | None = None, among: Sequence[Entity] = ()
) -> list[Entity]:
    """All that a reference may mean, best first. Some selectors need the robot's pose. `among` replaces its phrase."""
    if among:
        return _narrowed(scene, list(among), reference, start)
    noun = noun_of(reference.phrase)
    is_any_room = noun.head in _ANY_ROOM and not noun.details and not noun.labels
    has_door = is_any_room or noun.is_room or noun.kind in ("door", "doorway") or noun.head == ("opening",)
    if reference.ordinal and reference.selector in ("left", "right") and has_door and scene.doors:
        return _behind_door(scene, reference, _needed(start, reference), noun.is_room and not is_any_room)
    sources: Sequence[Callable[[Scene, str], list[Entity]]] = told_as, seen_as
    if is_any_room and (reference.relations or reference.selector):
        sources = _told_rooms, _seen_rooms
    for source in sources:
        if found := _narrowed(scene, source(scene, reference.phrase), reference, start):
            return found
    if noun.details and noun.details[0] in _SIZES and not reference.selector:  # "the big lab"; "the two labs"
        rest = " ".join((*noun.details[1:], *noun.head, *noun.labels))
        return resolve(scene, Reference(rest, reference.relations, _SIZES[noun.details[0]]), start)
    return []


def why_unresolved(scene: Scene, reference: Reference) -> str:
    """The words at fault in a reference that means nothing here, and what to do."""
    named = (
        phrase for phrase in reference.phrases() if noun_of(phrase).head not in _ANY_ROOM or noun_of(phrase).details
    )
    unknown = next((phrase for phrase in named if not scene.find(phrase)), None)
    if unknown or not (reference.relations or reference.selector or reference.ordinal):
        return why_none(scene, unknown or reference.phrase)
    return f"the robot knows no {reference}; describe it in another way, or name it with `aps-nav place add`"


def _narrowed(scene: Scene, found: list[Entity], reference: Reference, start: Pose | None) -> list[Entity]:
    ranks_last = sorted(reference.relations, key=lambda one: one.preposition in ("near", "closest", "far"))
    for relation in ranks_last:
        if found:
            found = relations.RELATIONS[relation.preposition](scene, found, *_landmarks(scene, relation, start))
    return _selected(scene, found, reference, start) if found else []


def _landmarks(scene: Scene, relation: Relation, start: Pose | None) -> list[list[Entity]]:
    return [resolve(scene, other, start) for other in relation.others]


def _told_rooms(scene: Scene, _: str) -> list[Entity]:
    return [one for one in scene.places if relations.is_space(one) and one.kind != "hallway"]


def _seen_rooms(scene: Scene, _: str) -> list[Entity]:
    return [one for one in scene.rooms if one.kind != "hallway"]


def _behind_door(scene: Scene, reference: Reference, start: Pose, is_of_a_kind: bool) -> list[Entity]:
    """The nth door on a side, with the id of the room that it leads to; or the nth room of a kind, by its door."""
    doors = relations.doors_on_side(scene, start, reference.selector)
    if not doors and (outside := relations.way_out(scene, start)) and math.cos(outside.yaw - start.yaw) > 0.5:
        doors = relations.doors_on_side(scene, outside, reference.selector)  # the corridor leads straight on
    if is_of_a_kind:
        kin = {room.area_id for one in scene.find(reference.phrase) if (room := scene.room_of(one))}
        doors = [door for door in doors if door.area_id in kin]
    if noun_of(reference.phrase).kind not in ("door", "doorway"):
        doors = list({door.area_id: door for door in reversed(doors)}.values())[::-1]
    is_plain = all(one.preposition == "in" for one in reference.relations)  # "in the corridor" adds nothing
    return _counted(doors, reference.ordinal) if is_plain else []


def _counted(found: list[T], ordinal: int) -> list[T]:
    return found[ordinal - (ordinal > 0) :][:1] if ordinal else found


def _selected(scene: Scene, found: list[Entity], reference: Reference, start: Pose | None) -> list[Entity]:
    selector = reference.selector
    if selector in ("largest", "smallest"):
        sizes = [(round(one.shape.area, 1), round(one.extent, 1)) for one in found]
        best = _counted(sorted(set(sizes), reverse=selector == "largest"), reference.ordinal or 1)
        return [one for one, size in zip(found, sizes, strict=True) if size in best]
    if not selector and not reference.ordinal:
        return found
    start = _needed(start, reference)
    if selector in ("left", "right"):
        sides = start.inverse().apply(np.array([one.position for one in found]))
        found = [
            one for one, (x, y) in zip(found, sides, strict=True) if (y > 0) == (selector == "left") and x > -abs(y)
        ]
    ways = sorted((way, at) for at, way in enumerate(_ways(scene, start, found)))
    nearest_first = [found[at] for way, at in ways if math.isfinite(way)] or found
    if selector == "other":
        others = nearest_first[1:]
        return [one for one in others if scene.room_of(one) is scene.room_of(nearest_first[0])] or others
    return _counted(nearest_first[:: -1 if selector == "farthest" else 1], reference.ordinal or 1)


def _ways(scene: Scene, start: Pose, entities: Sequence[Entity]) -> list[float]:
    """The metres along the graph to each."""
    positions = scene.site.positions

    def beside(point: tuple[float, float], floor: int) -> str:
        room = scene.room_of(replace(entities[0], position=point, floor=floor, area_id=0))
        return min((room and room.viewpoints) or positions, key=lambda name: math.dist(positions[name][:2], point))

    if not entities:
        return []
    metres = nx.single_source_dijkstra_path_length(scene.site.graph, beside(start[:2], scene.floor_at(start[:2])))
    ends = ((beside(one.position, one.floor), one) for one in entities)
    return [metres.get(stop, math.inf) + math.dist(positions[stop][:2], one.position) for stop, one in ends]


def _needed(start: Pose | None, reference: Reference) -> Pose:
    if start is None:
        raise InstructionError(f"{reference} depends on where the robot stands; give its pose")
    return start
