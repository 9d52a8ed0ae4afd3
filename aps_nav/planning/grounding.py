"""From a task's steps to actions on the scene. Each step is grounded from where the one before leaves the robot."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

import msgspec
import networkx as nx
import shapely

from aps_nav.directions.terrain import is_by_camera
from aps_nav.errors import AmbiguousError, NoRouteError
from aps_nav.geometry import Pose
from aps_nav.language.task import WALL, Approach, Face, Follow, Go, Leave, Pass, Passing, Reference, Return, Step, Trip
from aps_nav.language.tokens import tokenize
from aps_nav.planning.actions import Action, Choice, LookAt, Navigate, Trace, Visit
from aps_nav.planning.barriers import Barrier, barrier_of
from aps_nav.planning.bending import bent, gap_to
from aps_nav.planning.clues import clues_of
from aps_nav.planning.destinations import Destination, destination_of, shortest_chain
from aps_nav.planning.detours import Detour, DetourPlanner
from aps_nav.planning.imagined import Clearance
from aps_nav.planning.roadmap import Waypoint
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import told_as
from aps_nav.scene.meanings import means, noun_of
from aps_nav.scene.relations import extent_of, is_space
from aps_nav.scene.resolving import resolve, why_unresolved
from aps_nav.scene.scene import Scene

MAX_CHOICES = 8

_AS_LIKELY = 0.08  # the probability by which a nearer match may fall short of the best
_AS_NEAR = 0.3  # metres by which a way may be longer than the shortest, and be as good
_TOGETHER = 2.5  # metres within which two things of one room are as good as each other
_WELL_OUT = 0.5  # metres from a room that has been left
_ONWARD = 0.9  # what a metre after a thing that is passed counts for, beside one before it
_PAIRED = 2.0  # and a metre between two things that are passed between
_THEIRS = re.compile("^(her|his|their) ", re.IGNORECASE)

Match = tuple[Entity, Destination]


class WhichOneError(AmbiguousError):
    """Which of some entities a reference means."""

    def __init__(self, scene: Scene, reference: Reference, entities: Sequence[Entity]) -> None:
        self.reference, self.entities = reference, list(entities[:MAX_CHOICES])
        self.choices = [Choice(one.name, _room_name(scene, one), *one.position) for one in self.entities]
        listed = "; ".join(f"{number}: {_described(scene, one)}" for number, one in enumerate(self.entities, 1))
        super().__init__(f'{reference} may be any of {len(entities)} ({listed}); say which, as in "the second one"')


class Grounder:
    """`chosen` settles references that the robot has asked about, and the task's `words` whose "her desk" is.

    `notes` say what the last step's phrases matched, and `goal` is where it leads.
    """

    def __init__(self, scene: Scene, chosen: Mapping[Reference, Entity], clearance: Clearance, words: str = "") -> None:
        self._clearance = clearance
        self._scene, self._chosen, self._said = scene, chosen, set(tokenize(words))
        self.notes: list[str] = []
        self.goal: Entity | None = None

    def actions(self, step: Step, here: str, pose: Pose, origin: Destination | None) -> Iterator[Action]:
        """Raises `NoRouteError`, with the words at fault, if the scene has no such place or no way there."""
        self._here, self._pose, self.notes, self.goal = here, pose, [], None
        if isinstance(step, Face):
            thing = min(self._entities(step.goal), key=lambda one: math.dist(one.position, pose[:2]))
            self.notes.append(f"{step.goal} is {_described(self._scene, thing)}")
            yield LookAt(thing.position)
        elif not isinstance(step, Trip):
            yield step
        elif isinstance(step, Follow):
            clues = clues_of(self._scene, step, pose)
            yield Navigate(step.text, clues, self._barrier(step, clues.ends))
        else:
            yield from self._trip(step, origin)

    def bent(self, step: Follow, route: Sequence[str], barrier: Barrier) -> list[Waypoint]:
        """The course for directions whose route does not go by things as they say. Else it is empty."""
        scene = self._scene
        if scene.site.grid is None:  # with no walls for its rays to meet, a camera places things too roughly
            rough = [one for one in step.passing if not all(told_as(scene, own.phrase) for own in one.things)]
            self.notes += [f"not checked: going {one}, since the map has no floor and no tag for it" for one in rough]
            step = msgspec.structs.replace(step, passing=tuple(one for one in step.passing if one not in rough))

        def beside(passing: Passing, rest: Sequence[str]) -> Detour:
            if is_by_camera(scene.site) and route[-1] in scene.site.frontier:
                raise NoRouteError("the way is not mapped yet")
            return self._detour(passing, lambda thing, _: min(gap_to(scene, thing, name) for name in rest))

        course, notes = bent(scene, DetourPlanner(scene, barrier, self._clearance), step, route, beside)
        self.notes += notes
        return course

    def _detour(self, passing: Passing, remoteness: Callable[[Entity, Destination], float]) -> Detour:
        """With the least remote of the things that it may mean. Two things must be near each other too."""
        named = [one for at, one in enumerate(passing.things) if not at or one.phrase.lower() != WALL]
        choices = [
            (sum(remoteness(*match) for match in own) + _PAIRED * own[0][0].gap(own[-1][0]), number, own)
            for number, own in enumerate(product(*map(self._matches, named)))
            if own and (len(own) == 1 or own[0][0].shape != own[1][0].shape)
        ]
        if not passing.things:
            return Detour(passing)
        if not choices or math.isinf(min(choices)[0]):
            raise NoRouteError(f"the map has no way from here that goes {passing}; leave that out")
        matches = min(choices)[-1]
        for reference, (entity, _) in zip(named, matches, strict=True):
            self.notes.append(f"{reference} is {_described(self._scene, entity)}")
        return Detour(passing, tuple(entity for entity, _ in matches), matches[0][1].viewpoint)

    def _detours(self, step: Trip, graph: nx.Graph, goals: Sequence[str]) -> list[Detour]:
        """Each is about the things that are least out of the way, and of those the first."""
        detours, here = [], self._here
        onward = nx.multi_source_dijkstra_path_length(graph, goals) if goals and step.passing else {}
        for passing in step.passing:
            metres = nx.single_source_dijkstra_path_length(graph, here)
            ways = {name: way + _ONWARD * onward.get(name, 0.0) for name, way in metres.items()}
            detours.append(self._detour(passing, partial(_way_by, ways)))
            here = detours[-1].viewpoint or here
        return detours

    def _trip(self, step: Trip, origin: Destination | None) -> Iterator[Visit | Trace]:
        references = [*step.via, *([step.goal] if isinstance(step, Go | Approach) else [])]
        stops = [self._matches(reference) for reference in references]
        site, ends = self._scene.site, [[one for _, one in matches] for matches in stops]
        if isinstance(step, Return):
            if origin is None:
                raise NoRouteError("the robot has not set off from anywhere yet, so it has nowhere to come back to")
            ends.append([origin])
        elif isinstance(step, Leave):
            ends.append(self._clear_of(step))
        options = [[one.viewpoint for one in own] for own in ends if own[0].viewpoint in site.graph]
        nearest = shortest_chain(site.graph, self._here, options) if step.within else []
        barrier = self._barrier(step, [one for own in ends for one in own if one.viewpoint in nearest])
        graph = barrier.cut(site).graph
        detours = self._detours(step, graph, options[-1] if options else [])
        start = next((one.viewpoint for one in reversed(detours) if one.things and not step.via), self._here)
        if len(chain := shortest_chain(graph, start, options)) < len(options):
            goal = f"to {references[-1]}" if references else "back" if isinstance(step, Return) else "away"
            raise NoRouteError(f"the map has no way from here {goal}{barrier.words}")
        legs = [
            (one, len(step.via) if isinstance(step, Pass) else _leg_of(one, graph, [self._here, *chain]))
            for one in detours
        ]
        for at, own in enumerate(ends):
            there = [one for one in own if chain[at : at + 1] in ([], [one.viewpoint])]
            destination = min(there, key=lambda one: math.dist(one.spot or self._pose[:2], self._pose[:2]))
            if at < len(stops):
                before = [start, *chain][at]
                self._weigh(references[at], stops[at], destination, graph, before, may_ask=at >= len(step.via))
            yield from self._traced([one for one, leg in legs if leg == at], chain[:at], destination, barrier)
            if at < len(step.via):
                yield Visit(
                    replace(destination, spot=None, face=None, tag=None if destination.face else destination.tag),
                    barrier,
                )
            else:
                yield Visit(destination, barrier, step if isinstance(step, Approach) else None)
        yield from self._traced([one for one, leg in legs if leg == len(ends)], chain, None, barrier)

    def _traced(
        self, detours: Sequence[Detour], passed: Sequence[str], goal: Destination | None, barrier: Barrier
    ) -> Iterator[Trace]:
        """The course of one leg of a trip, after the viewpoints that it has `passed`, if the leg has detours."""
        if detours:
            site, planner = self._scene.site, DetourPlanner(self._scene, barrier, self._clearance)
            start, spot = (passed[-1], site.positions[passed[-1]][:2]) if passed else (self._here, self._pose[:2])
            if goal and goal.viewpoint not in site.graph:
                raise NoRouteError("the map no longer has a viewpoint where the robot set off")
            yield Trace([*planner.along(passed[-1:]), *planner.course(detours, start, spot, goal)], barrier)

    def _entities(self, reference: Reference) -> list[Entity]:
        if reference in self._chosen:
            return [self._chosen[reference]]
        plain = msgspec.structs.replace(reference, phrase=_THEIRS.sub("", reference.phrase))
        if not (found := resolve(self._scene, plain, self._pose)):
            raise NoRouteError(why_unresolved(self._scene, plain))
        if plain == reference:
            return found
        owned = (one for one in self._scene.places if self._said.intersection(noun_of(one.name).owner[-1:]))
        theirs = [one for one in owned if means(noun_of(plain.phrase), noun_of(one.name))]
        if not (found := theirs or [one for one in found if not noun_of(one.name).owner]):
            raise NoRouteError(f"the robot knows whose each {plain} is, and none is {reference}; name the place")
        return found

    def _matches(self, reference: Reference) -> list[Match]:
        found = self._entities(reference)
        is_particular = found[0].sort == "thing" and noun_of(reference.phrase).details  # "the teal chair" is just one
        least = max(one.probability for one in found) - (0 if is_particular else _AS_LIKELY)
        likeliest = [one for one in found if one.probability >= least]
        if not (matches := [(one, end) for one in likeliest if (end := destination_of(self._scene, one))]):
            raise NoRouteError(f"the map has no way from here to {reference}")
        return matches

    def _weigh(
        self, reference: Reference, matches: list[Match], taken: Destination, graph: nx.Graph, start: str, may_ask: bool
    ) -> None:
        """Note what was taken. Ask instead if another fits the same description, or is just as near."""
        scene, entity = self._scene, next(one for one, end in matches if end is taken)
        rivals = [
            (one, end)
            for one, end in matches
            if one is not entity and (entity.gap(one) > _TOGETHER or scene.room_of(one) is not scene.room_of(entity))
        ]
        if rivals and may_ask and entity.kind != "hallway":
            metres = nx.single_source_dijkstra_path_length(graph, start)
            ways = sorted((metres.get(end.viewpoint, math.inf), at) for at, (_, end) in enumerate(rivals))
            is_as_near = entity.tag is not None and ways[0][0] <= metres[taken.viewpoint] + _AS_NEAR
            if is_as_near or reference.relations or reference.selector or _THEIRS.match(reference.phrase):
                raise WhichOneError(scene, reference, [entity, *(rivals[at][0] for _, at in ways)])
        others = (
            "" if not rivals else " (there is another)" if len(rivals) == 1 else f" (there are {len(rivals)} others)"
        )
        self.notes.append(f"{reference} is {_described(scene, entity)}{others}")
        self.goal = entity

    def _barrier(self, step: Trip, stops: Sequence[Destination]) -> Barrier:
        """To keep to some rooms is to avoid all the others, but those that the trip begins in or is sent to."""
        scene, avoided = self._scene, list[Entity]()
        for reference in step.avoid:
            found = self._entities(self._widened(reference))
            avoided += (extent_of(scene, one) for one in found)
            self.notes.append(f"{reference} is {' and '.join(_described(scene, one) for one in found[:MAX_CHOICES])}")
        if step.within:
            kept = [one for reference in step.within for one in self._entities(reference)]
            spots = [
                self._pose[:2],
                *(spot for one in stops for spot in (one.spot, one.position(scene.site)[:2]) if spot),
            ]
            needed = {scene.area_at(spot, scene.floor_at(spot)) for spot in spots}
            avoided += [
                room
                for room in scene.rooms
                if room.area_id not in needed
                and not any(room is scene.room_of(one) or _covers(one, room) for one in kept)
            ]
        words = "".join(
            f" that {verb} {' and '.join(map(str, own))}"
            for verb, own in (("avoids", step.avoid), ("keeps to", step.within))
            if own
        )
        return barrier_of(scene, avoided, self._pose[:2], words)

    def _widened(self, reference: Reference) -> Reference:
        """To avoid "the lounge floor", which is no place, is to avoid the lounge."""
        room = Reference(reference.phrase.rpartition(" ")[0], reference.relations, reference.selector)
        return (
            room
            if room.phrase and noun_of(room.phrase).is_room and not self._scene.find(reference.phrase)
            else reference
        )

    def _clear_of(self, step: Leave) -> list[Destination]:
        """The viewpoints that are out of the nearest such room, or so much farther from the nearest such thing."""
        scene, spot = self._scene, shapely.Point(self._pose[:2])
        entities = (extent_of(scene, one) for one in self._entities(step.goal))
        entity = min(entities, key=lambda one: one.shape.distance(spot))
        self.notes.append(f"{step.goal} is {_described(scene, entity)}")
        is_inside = is_space(entity) and entity.shape.intersects(spot)
        least = _WELL_OUT if is_inside else entity.shape.distance(spot) + step.metres
        gaps = {name: entity.shape.distance(shapely.Point(at[:2])) for name, at in scene.site.positions.items()}
        onward = scene.site.graph.subgraph(name for name in gaps if gaps[name] >= gaps[self._here] - _WELL_OUT)
        clear = [name for name in nx.node_connected_component(onward, self._here) if gaps[name] >= least]
        if not clear:
            raise NoRouteError(f"the map has no way that leads {step.metres:.3g} m farther from {step.goal}")
        return [Destination(name) for name in sorted(clear)]


def _way_by(ways: Mapping[str, float], _: Entity, destination: Destination) -> float:
    return ways.get(destination.viewpoint, math.inf)


def _leg_of(detour: Detour, graph: nx.Graph, stops: Sequence[str]) -> int:
    """The leg between some stops to which a detour adds least. The long way is the last leg's."""
    if not detour.things or len(stops) < 3:
        return max(len(stops) - 2, 0)
    metres = nx.single_source_dijkstra_path_length(graph, detour.viewpoint)
    added = [metres[a] + metres[b] - nx.dijkstra_path_length(graph, a, b) for a, b in pairwise(stops)]
    return added.index(min(added))


def _covers(entity: Entity, room: Entity) -> bool:
    return is_space(entity) and entity.shape.intersects(shapely.Point(room.position))


def _room_name(scene: Scene, entity: Entity) -> str:
    room = scene.room_of(entity)
    return room.name if room and not is_space(entity) and entity.sort != "room" else ""


def _described(scene: Scene, entity: Entity) -> str:
    room, (x, y) = _room_name(scene, entity), entity.position
    where = f" {'into' if entity.sort == 'door' else 'in'} {room!r}" if room else ""
    return f"{entity.name!r}{where} at ({x:.1f}, {y:.1f})"
