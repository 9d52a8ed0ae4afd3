"""The scene: all that words can refer to on a site, and `find`, the one query for it."""

import logging
import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

import numpy as np
import shapely
from scipy.special import expit

from aps_nav.errors import ApsError, describe
from aps_nav.geometry import Point
from aps_nav.mapping.site import CORRECTIONS, Site, Tag
from aps_nav.mapping.tags import shape_of
from aps_nav.scene import corrections, kinds
from aps_nav.scene.entities import LIKELY, Entity, middle_of
from aps_nav.scene.finding import seen_as, told_as
from aps_nav.scene.floor_plan import FloorPlan
from aps_nav.scene.grouping import group_viewpoints
from aps_nav.scene.locating import Located, Locator
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.places import Places
from aps_nav.scene.room_ids import plan_of_grid
from aps_nav.scene.room_names import named_rooms, tagged_names
from aps_nav.scene.vision import Vision
from aps_nav.scene.word_evidence import WordEvidence

_ONE_THING = 0.5  # metres within which two things that the model confuses are one
_REMEMBERED = 50_000  # points whose room is known
_CONFUSED = 0.8  # the cosine from which it does

_log = logging.getLogger(__name__)


class Scene:
    """One revision of a site. Each part is worked out when it is first asked for."""

    def __init__(self, site: Site, earlier: "Scene | None" = None) -> None:
        self.site, self.state = site, _state(site)
        self.corrections = corrections.corrections_of(site)
        self._grid = site.grid
        self._areas: dict[tuple[float, float, int], int] = {}
        self._plan: FloorPlan | None = earlier._plan if earlier and earlier._grid is site.grid else None
        self._names: Places | None = earlier._names if earlier else None

    @cached_property
    def locator(self) -> Locator:
        """The viewpoints' floors and lines of sight."""
        return Locator(self.site)

    @cached_property
    def vision(self) -> Vision | None:
        """The camera's embeddings, if most observations have some of one model, and its text tower can be had."""
        seen = {name: one for name, one in sorted(self.site.observations.items()) if one.words or one.embeddings}
        digests = Counter(one.embeddings and one.embeddings.digest for one in seen.values())
        if not digests or not (digest := digests.most_common(1)[0][0]):
            return None
        fitting = {name: own for name, one in seen.items() if (own := one.embeddings) and own.digest == digest}
        try:
            return Vision(fitting, self.locator)
        except ApsError as error:
            _log.warning("only common things can be found: %s", describe(error))
            return None

    @cached_property
    def words(self) -> WordEvidence:
        """What stands in for the embeddings where there are none."""
        return WordEvidence(self.site, self.locator)

    @cached_property
    def names(self) -> Places:
        """The index of all that the owner has named: tags, taught places, rooms and things."""
        tags = [*self.site.tags, *self._renamed]
        self._names = self._names if self._names and self._names.tags == tags else Places(tags)
        return self._names

    @cached_property
    def places(self) -> list[Entity]:
        """The site's tags."""
        return [self._place(tag) for tag in self.site.tags]

    @cached_property
    def things(self) -> list[Entity]:
        """The common things that the camera saw, each once, as the owner has corrected them. The likeliest is first."""
        seen = [self.thing(name, name, one) for name, one in (self.vision or self.words).things()]
        seen = sorted((one for one in seen if one.probability >= LIKELY), key=lambda one: -one.probability)
        lesser, greater = shapely.STRtree([one.shape for one in seen]).query(
            np.array([shapely.Point(one.position) for one in seen], object), "dwithin", _ONE_THING
        )
        twins = {
            at for at, other in zip(lesser, greater, strict=True) if other < at and self._is_twin(seen[at], seen[other])
        }
        kept = (one for at, one in enumerate(seen) if at not in twins)
        return [
            *corrections.renamed_things(self.corrections),
            *(one for one in kept if not corrections.is_overruled(one, self.corrections)),
        ]

    @property
    def uncorrected_plan(self) -> FloorPlan:
        """What the grid shows, on a site that has one."""
        self._plan = self._plan or plan_of_grid(self.site)
        return self._plan

    @cached_property
    def plans(self) -> dict[int, FloorPlan]:
        """Each floor's rooms and doors, with the owner's merges and splits."""
        if self.site.grid is None:
            plans = group_viewpoints(self.site, self.locator.floors, self._room_logits)
        else:
            plans = {0: self.uncorrected_plan}
        return {floor: corrections.corrected_plan(plan, floor, self.corrections) for floor, plan in plans.items()}

    @cached_property
    def rooms(self) -> list[Entity]:
        """The rooms and corridors, in the order of their ids."""
        rooms = [room for floor, plan in self.plans.items() for room in self._rooms_of(floor, plan)]
        given = tagged_names(rooms, self.places) | self.room_names
        return named_rooms(rooms, given, {tag.name for tag in self.site.tags})

    @cached_property
    def room_names(self) -> dict[int, str]:
        """The names that the owner gave to rooms, by area id."""
        named = (one for one in self.corrections if isinstance(one, corrections.RoomName))
        return {self.area_at(one.at, one.floor): one.name for one in named}

    @cached_property
    def doors(self) -> list[Entity]:
        """The openings between rooms. `plans` has their sides."""
        return [
            Entity("door", "door", door.centre, shapely.LineString(door.ends), kind="door", floor=floor)
            for floor, plan in self.plans.items()
            for door in plan.doors
        ]

    def find(self, phrase: str) -> list[Entity]:
        """What a phrase such as "the teal armchairs" may mean, best first. It is empty if the building has none."""
        return told_as(self, phrase) or seen_as(self, phrase)

    def entity_of(self, tag: Tag) -> Entity:
        """What a tag of `names` stands for."""
        return self._renamed.get(tag) or self._place(tag)

    def room_of(self, entity: Entity) -> Entity | None:
        """The room that holds something."""
        return self._by_area.get(entity.area_id or self.area_at(entity.position, entity.floor))

    def area_at(self, point: Point, floor: int) -> int:
        """The id of the room round a point; 0 if there is none."""
        if (key := (*point, floor)) not in self._areas:
            self._areas = self._areas if len(self._areas) < _REMEMBERED else {}
            self._areas[key] = int(self.plans.get(floor, FloorPlan()).area_at(np.array(point)))
        return self._areas[key]

    def floor_at(self, point: Point) -> int:
        """The floor of a point that has no height: that of the nearest viewpoint, as seen from above."""
        positions = self.site.positions
        if self.site.grid is not None or not positions:
            return 0
        return self.locator.floors[min(positions, key=lambda name: math.dist(positions[name][:2], point))]

    def thing(self, name: str, kind: str, located: Located) -> Entity:
        """What was located, as an entity."""
        floor, probability = self.locator.floors[located.viewpoints[0]], float(expit(located.odds))
        return Entity(
            "thing", name, middle_of(located.shape), located.shape, probability, kind, floor, located.viewpoints
        )

    @cached_property
    def _renamed(self) -> dict[Tag, Entity]:
        given, entities = self.room_names, corrections.renamed_things(self.corrections)
        if given:
            entities += [replace(room, name=given[room.area_id]) for room in self.rooms if room.area_id in given]
        return {one.as_tag(): one for one in entities}

    @cached_property
    def _by_area(self) -> dict[int, Entity]:
        return {room.area_id: room for room in self.rooms}

    def _place(self, tag: Tag) -> Entity:
        shape = shape_of(tag)
        middle = middle_of(shape)
        return Entity("place", tag.name, middle, shape, 1.0, noun_of(tag.name).kind, self.floor_at(middle), tag=tag)

    def _is_twin(self, first: Entity, second: Entity) -> bool:
        is_together = first.floor == second.floor and not set(first.viewpoints).isdisjoint(second.viewpoints)
        return is_together and bool(self.vision and self.vision.likeness(first.kind, second.kind) >= _CONFUSED)

    def _room_logits(self, viewpoint: str) -> np.ndarray | None:
        if not self.vision:
            return self.words.room_logits(viewpoint)
        return kinds.view_beliefs(self.vision, viewpoint).mean(axis=0) if viewpoint in self.vision.embeddings else None

    def _rooms_of(self, floor: int, plan: FloorPlan) -> list[Entity]:
        """A floor's rooms, with kinds and with no names."""
        positions = {
            name: at[:2] for name, at in sorted(self.site.positions.items()) if self.locator.floors[name] == floor
        }
        things = [thing for thing in (*self.things, *self.places) if thing.floor == floor]
        inside, furniture = defaultdict(list), defaultdict(list)
        for name, area_id in zip(positions, plan.area_at(np.reshape([*positions.values()], (-1, 2))), strict=True):
            inside[area_id].append(name)
        for thing, area_id in zip(
            things, plan.area_at(np.reshape([one.position for one in things], (-1, 2))), strict=True
        ):
            furniture[area_id].append(thing)
        if self.vision and self.site.grid is not None:
            views = kinds.views_by_area(self.vision, self.locator, plan)
        else:  # with no walls to go by, a part may show the next room
            has_walls = self.site.grid is not None
            views = {area: kinds.views_from([*map(self._room_logits, own)], has_walls) for area, own in inside.items()}
        rooms = []
        for area in plan.areas:
            kind, probability = kinds.kind_of_room(
                views.get(area.id, kinds.RoomViews()), furniture[area.id], area.is_corridor
            )
            middle = middle_of(area.outline)
            viewpoints = tuple(sorted(inside[area.id], key=lambda name: math.dist(positions[name], middle)))
            rooms.append(Entity("room", "", middle, area.outline, probability, kind, floor, viewpoints, area.id))
        return rooms


_SCENES: WeakKeyDictionary[Site, Scene] = WeakKeyDictionary()


def scene_of(site: Site) -> Scene:
    """The scene of a site as it now is. It serves for as long as the site lives and does not change."""
    if site not in _SCENES or _SCENES[site].state != _state(site):
        _SCENES[site] = Scene(proxy(site), _SCENES.get(site))
    return _SCENES[site]


def _state(site: Site) -> tuple[object, ...]:
    return site.revision, site.grid, list(site.tags), site.notes.get(CORRECTIONS)
