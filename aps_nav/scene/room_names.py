"""Names for rooms: the owner's where there is one, and else ones that tell rooms of a kind apart."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

import shapely

from aps_nav.language.names import name_key
from aps_nav.scene.entities import UNKNOWN_KIND, Entity
from aps_nav.scene.meanings import noun_of

_MOSTLY = 0.5  # of a room, that a tagged region must cover to name it


def tagged_names(rooms: Sequence[Entity], places: Sequence[Entity]) -> dict[int, str]:
    """By area id, the smallest tagged region that covers each room; or else a spot in it that is named for a room."""
    tree, names = shapely.STRtree([place.shape for place in places]), {}
    for room in rooms:
        near = [places[at] for at in sorted(tree.query(room.shape, "intersects")) if places[at].floor == room.floor]
        regions = [one for one in near if (one.shape & room.shape).area >= _MOSTLY * room.shape.area]
        spots = [one for one in near if not one.shape.area and noun_of(one.name).is_room]
        if named := sorted(regions, key=lambda one: one.shape.area) or spots[:1] * (len(spots) == 1):
            names[room.area_id] = named[0].name
    return names


def named_rooms(rooms: Iterable[Entity], given: Mapping[int, str], taken: Iterable[str]) -> list[Entity]:
    """Rooms with their names. A `given` name also settles the kind. No made-up name is one that is `taken`."""
    rooms = [_called(room, given.get(room.area_id)) for room in sorted(rooms, key=lambda room: room.area_id)]
    uses, keys = Counter(name_key(room.name) for room in rooms), {*map(name_key, (*taken, *given.values()))}
    numbers = {key: count(1) for key in uses}
    for at, room in enumerate(rooms):
        key, is_given = name_key(room.name), room.area_id in given
        if uses[key] > 1 or (not is_given and (key in keys or room.kind == UNKNOWN_KIND)):
            names = (f"{room.name} {number}" for number in numbers[key])
            rooms[at] = replace(room, name=next(name for name in names if name_key(name) not in keys))
    return rooms


def _called(room: Entity, name: str | None) -> Entity:
    if name is None:
        return replace(room, name="unnamed room" if room.kind == UNKNOWN_KIND else room.kind)
    concept = noun_of(name).concept
    return (
        replace(room, name=name, kind=concept.name, probability=1.0)
        if concept and concept.is_room
        else replace(room, name=name)
    )
