"""The rooms that no description picks out, for which the robot needs names."""

from collections import Counter, defaultdict

from aps_nav.scene.entities import UNKNOWN_KIND, Entity
from aps_nav.scene.room_names import tagged_names
from aps_nav.scene.scene import Scene

_MOST_LISTED = 4


def look_alikes(scene: Scene) -> dict[str, list[Entity]]:
    """By kind, the rooms that have no name of the owner's, and hold nothing that the others of their kind lack.

    Nobody can ask for a room of unknown kind, so all of those count. Corridors do not.
    """
    named = tagged_names(scene.rooms, scene.places) | scene.room_names
    corridors = {area.id for plan in scene.plans.values() for area in plan.areas if area.is_corridor}
    contents: dict[int, set[str]] = defaultdict(set)
    for thing in (*scene.things, *scene.places):
        if room := scene.room_of(thing):
            contents[room.area_id].add(thing.name)
    kinds = Counter(room.kind for room in scene.rooms)
    holders = Counter((room.kind, thing) for room in scene.rooms for thing in contents[room.area_id])
    groups = defaultdict(list)
    for room in (one for one in scene.rooms if one.area_id not in named and one.area_id not in corridors):
        is_marked = kinds[room.kind] == 1 or any(holders[room.kind, thing] == 1 for thing in contents[room.area_id])
        if room.kind == UNKNOWN_KIND or not is_marked:
            groups[room.kind].append(room)
    return dict(groups)


def request_for_names(scene: Scene) -> str:
    """What the robot says of them when it is ready; nothing if there are none, or if it has no floor plan."""
    groups = {} if scene.site.grid is None else look_alikes(scene)
    names = [room.name for group in groups.values() for room in group]
    more = f" and {len(names) - _MOST_LISTED} more" if names[_MOST_LISTED:] else ""
    return f"please name the rooms that are hard to tell apart: {', '.join(names[:_MOST_LISTED])}{more}" * bool(names)
