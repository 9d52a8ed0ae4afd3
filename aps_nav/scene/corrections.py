"""What the owner has put right. Each correction holds a spot of the site, so it outlasts any new map or model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import msgspec
import numpy as np
import shapely
import shapely.ops

from aps_nav.geometry import Point
from aps_nav.mapping.site import CORRECTIONS, Site
from aps_nav.scene.entities import Entity
from aps_nav.scene.floor_plan import NO_AREA, Area, Door, FloorPlan
from aps_nav.scene.meanings import noun_of

_FIRST_SPLIT_ID = 1_000_000  # above all that a segmentation gives out
_WALL = 0.3  # metres of wall between two rooms that a merge takes in
_LEAST_PIECE = 0.5  # square metres
_SAME_THING = 1.0  # metres by which another model may place a thing elsewhere


class _Correction(msgspec.Struct, frozen=True, tag=True):
    floor: int
    at: Point


class RoomName(_Correction, frozen=True):
    """The room round a spot has this name."""

    name: str


class Merge(_Correction, frozen=True):
    """The rooms round two spots are one."""

    other: Point


class Split(_Correction, frozen=True):
    """The line between two spots parts a room."""

    other: Point


class ThingName(_Correction, frozen=True):
    """What was taken for a `kind` of thing at a spot has this name; or with no name, is not there."""

    kind: str
    name: str


Correction = RoomName | Merge | Split | ThingName


def corrections_of(site: Site) -> list[Correction]:
    """A site's corrections, oldest first."""
    return msgspec.convert(site.notes.get(CORRECTIONS, []), list[Correction])


def set_corrections(site: Site, corrections: Sequence[Correction]) -> None:
    """Replace a site's corrections."""
    site.notes[CORRECTIONS] = msgspec.json.decode(msgspec.json.encode(corrections))
    site.revision += 1


def corrected_plan(plan: FloorPlan, floor: int, corrections: Iterable[Correction]) -> FloorPlan:
    """A floor's plan with its merges and splits, in order. One that the map no longer allows is passed over."""
    for number, one in enumerate(corrections):
        if one.floor == floor and isinstance(one, Merge):
            plan = _merged(plan, *plan.area_at(np.array([one.at, one.other])).tolist())
        elif one.floor == floor and isinstance(one, Split):
            plan = _split(plan, np.array(one.at), np.array(one.other), _FIRST_SPLIT_ID + number)
    return plan


def renamed_things(corrections: Iterable[Correction]) -> list[Entity]:
    """The things that the owner has named, which are there whatever the camera makes of them."""
    things: list[Entity] = []
    for one in (one for one in corrections if isinstance(one, ThingName)):
        things = [thing for thing in things if (thing.floor, thing.position) != (one.floor, one.at)]
        if one.name:
            kind = noun_of(one.name).kind
            things.append(Entity("thing", one.name, one.at, shapely.Point(one.at), kind=kind, floor=one.floor))
    return things


def is_overruled(thing: Entity, corrections: Iterable[Correction]) -> bool:
    """Whether the owner has removed or renamed what the camera shows as a thing, by whatever words it is sought."""
    return any(
        isinstance(one, ThingName)
        and (one.floor, one.kind) == (thing.floor, thing.kind)
        and thing.shape.distance(shapely.Point(one.at)) <= _SAME_THING
        for one in corrections
    )


def _merged(plan: FloorPlan, first: int, second: int) -> FloorPlan:
    kept, gone = sorted((first, second))
    both = [area for area in plan.areas if area.id in (kept, gone)]
    if kept in (gone, NO_AREA):
        return plan
    grown = shapely.union_all([area.outline.buffer(_WALL, join_style="mitre") for area in both])
    outline = grown.buffer(-_WALL, join_style="mitre")
    if not isinstance(outline, shapely.Polygon):
        return plan
    whole = Area(kept, shapely.Polygon(outline.exterior), all(area.is_corridor for area in both))
    doors = (_moved(door, gone, kept) for door in plan.doors if {*door.sides} != {kept, gone})
    areas = (whole if area.id == kept else area for area in plan.areas if area.id != gone)
    return replace(plan, areas=tuple(areas), doors=tuple(doors))


def _split(plan: FloorPlan, first: np.ndarray, second: np.ndarray, new_id: int) -> FloorPlan:
    """The line runs on to the room's walls. The larger piece keeps the id."""
    middle, area_id = (first + second) / 2, int(plan.area_at((first + second) / 2))
    if area_id == NO_AREA or (first == second).all():
        return plan
    area = next(area for area in plan.areas if area.id == area_id)
    along = (second - first) / math.dist(first, second)
    chords = shapely.get_parts(
        shapely.LineString(middle + np.outer((-1, 1), along) * area.outline.length) & area.outline
    )
    ends = shapely.get_coordinates(min(chords, key=shapely.Point(middle).distance, default=None))
    if len(ends) < 2:
        return plan
    cut = shapely.LineString([ends[0] - 0.01 * along, ends[-1] + 0.01 * along])
    pieces = sorted(shapely.ops.split(area.outline, cut).geoms, key=shapely.area)
    if len(pieces) != 2 or pieces[0].area < _LEAST_PIECE:
        return plan
    small, large = pieces
    is_nearer = [small.distance(spot := shapely.Point(door.centre)) < large.distance(spot) for door in plan.doors]
    doors = [
        _moved(door, area_id, new_id) if moves else door for door, moves in zip(plan.doors, is_nearer, strict=True)
    ]
    opening = Door((area_id, new_id), (tuple(ends[0].tolist()), tuple(ends[-1].tolist())))
    areas = [replace(one, outline=large) if one is area else one for one in plan.areas]
    return replace(plan, areas=(*areas, Area(new_id, small, area.is_corridor)), doors=(*doors, opening))


def _moved(door: Door, old: int, new: int) -> Door:
    first, second = (new if side == old else side for side in door.sides)
    return replace(door, sides=(first, second))
