"""The owner's commands for putting a scene right. Each checks what it is told, and says what it did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import shapely
import shapely.ops

from aps_nav.errors import ApsError
from aps_nav.geometry import Point
from aps_nav.language.names import check_name, name_key
from aps_nav.mapping.site import ROOM_IDS, Site
from aps_nav.scene.corrections import Correction, Merge, RoomName, Split, ThingName, corrected_plan, set_corrections
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import seen_as
from aps_nav.scene.room_ids import memory_of
from aps_nav.scene.scene import Scene, scene_of

MAX_CORRECTIONS = 2000

_REACH = 2.0  # metres from a spot to the thing that it picks out
_LISTED = 8


@dataclass(frozen=True)
class Edit:
    """An `action` on the room or thing called `target`, with any new `name` or second room, and any `points`."""

    action: str
    target: str = ""
    name: str = ""
    points: Sequence[Point] = ()


def apply_edit(site: Site, edit: Edit) -> str:
    """Add a correction to a site, or undo its last. Says what was done."""
    scene = scene_of(site)
    if edit.action == "undo":
        if not scene.corrections:
            raise ApsError("the site has no correction to undo")
        set_corrections(site, scene.corrections[:-1])
        return f"the last correction is undone; {len(scene.corrections) - 1} remain"
    if edit.action not in _ACTIONS:
        raise ApsError(f"the action {edit.action[:30]!r} is none of {', '.join(_ACTIONS)} and undo")
    if len(scene.corrections) >= MAX_CORRECTIONS:
        raise ApsError(f"the site has {MAX_CORRECTIONS} corrections, which is the limit")
    if not all(math.isfinite(number) for point in edit.points for number in point):
        raise ApsError("a correction needs finite coordinates")
    correction, message = _ACTIONS[edit.action](scene, edit)
    if site.grid is not None:
        site.notes[ROOM_IDS] = memory_of(scene.uncorrected_plan)
    set_corrections(site, [*scene.corrections, correction])
    return message


def _rename_room(scene: Scene, edit: Edit) -> tuple[Correction, str]:
    room, name = _room(scene, edit.target), check_name(edit.name)
    if any(name_key(other.name) == name_key(name) for other in scene.rooms if other is not room):
        raise ApsError(f"another room is called {name!r}; rename that one first, or merge the two")
    return RoomName(room.floor, _heart(room), name), f"{room.name!r} is now {name!r}"


def _merge_rooms(scene: Scene, edit: Edit) -> tuple[Correction, str]:
    first, second = _room(scene, edit.target), _room(scene, edit.name)
    merge = Merge(first.floor, _heart(first), _heart(second))
    if first.floor != second.floor or not _changes_plan(scene, merge):
        raise ApsError(f"{first.name!r} and {second.name!r} are not two rooms that adjoin")
    return merge, f"{first.name!r} and {second.name!r} are one room"


def _split_room(scene: Scene, edit: Edit) -> tuple[Correction, str]:
    room = _room(scene, edit.target)
    if len(edit.points) != 2:
        raise ApsError("a split needs the two ends of a line across the room")
    split, middle = Split(room.floor, *edit.points), shapely.LineString(edit.points).centroid
    if not room.shape.contains(middle) or not _changes_plan(scene, split):
        raise ApsError(f"the line does not cut {room.name!r} in two; give two points with their middle inside it")
    return split, f"{room.name!r} is split in two; `aps-nav site rooms` lists their names"


def _rename_thing(scene: Scene, edit: Edit) -> tuple[Correction, str]:
    thing, name = _thing(scene, edit), check_name(edit.name)
    return ThingName(thing.floor, thing.position, thing.kind, name), f"{_described(thing)} is now {name!r}"


def _remove_thing(scene: Scene, edit: Edit) -> tuple[Correction, str]:
    thing = _thing(scene, edit)
    return ThingName(thing.floor, thing.position, thing.kind, ""), f"{_described(thing)} is removed"


_ACTIONS = {
    "rename_room": _rename_room, "merge_rooms": _merge_rooms, "split_room": _split_room,
    "rename_thing": _rename_thing, "remove_thing": _remove_thing,
}  # fmt: skip


def _room(scene: Scene, name: str) -> Entity:
    if room := next((room for room in scene.rooms if name_key(room.name) == name_key(name)), None):
        return room
    names = ", ".join(repr(room.name) for room in scene.rooms[:_LISTED]) or "none"
    raise ApsError(f"no room is called {name[:60]!r}; the site has {names}{' and more' * (len(scene.rooms) > _LISTED)}")


def _thing(scene: Scene, edit: Edit) -> Entity:
    """The one thing that a phrase, and any point, picks out."""
    listed = [one for one in scene.things if name_key(one.name) == name_key(edit.target)]
    found = listed or [one for one in seen_as(scene, edit.target) if one.sort == "thing"]
    for point in edit.points[:1]:
        gaps = [one.shape.distance(shapely.Point(point)) for one in found]
        found = [one for one, gap in zip(found, gaps, strict=True) if gap == min(gaps) <= _REACH][:1]
    if not found:
        where = " there" if edit.points else ""
        raise ApsError(f"the camera has seen no {edit.target!r}{where}; `aps-nav place forget` removes a named place")
    if found[1:]:
        choices = "; ".join(map(_described, found[:_LISTED]))
        raise ApsError(f"{edit.target!r} is {len(found)} things; choose one with --at X Y: {choices}")
    return found[0]


def _changes_plan(scene: Scene, correction: Correction) -> bool:
    plan = scene.plans[correction.floor]
    return len(corrected_plan(plan, correction.floor, [correction]).areas) != len(plan.areas)


def _heart(room: Entity) -> Point:
    """The spot that is most surely in a room, even once its outline has shifted."""
    x, y = shapely.ops.polylabel(room.shape, tolerance=0.1).coords[0]
    return x, y


def _described(thing: Entity) -> str:
    return f"{thing.name!r} at ({thing.position[0]:.1f}, {thing.position[1]:.1f})"
