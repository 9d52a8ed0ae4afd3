"""Routes that are not the shortest: round a thing, between two, or the long way."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, product

import networkx as nx
import numpy as np
import shapely

from aps_nav.errors import NoRouteError
from aps_nav.geometry import Point
from aps_nav.language.task import Passing
from aps_nav.mapping.grid import FREE
from aps_nav.mapping.site import Site
from aps_nav.planning.barriers import Barrier
from aps_nav.planning.destinations import Destination
from aps_nav.planning.gates import IN_VIEW, Crossing, Footprint, footprint_of, gate_choices
from aps_nav.planning.imagined import Clearance
from aps_nav.planning.roadmap import Roadmap, Waypoint
from aps_nav.scene.entities import Entity
from aps_nav.scene.scene import Scene
from aps_nav.space.floor import crop

_LONGER, _FARTHER = 1.15, 2.0  # the least ratio, and the least metres, by which a way is a long one
_APART = 0.25  # the least share of it that keeps away from the short way
_AWAY = 1.5  # metres


@dataclass(frozen=True)
class Detour:
    """A way to pass, the things that it is about, and a viewpoint beside the first of them."""

    passing: Passing
    things: tuple[Entity, ...] = ()
    viewpoint: str = ""


class DetourPlanner:
    """On a scene, less what a barrier cuts from it."""

    def __init__(self, scene: Scene, barrier: Barrier, clearance: Clearance) -> None:
        self._scene, self._barrier, self._clearance = scene, barrier, clearance
        self._site = barrier.cut(scene.site)

    def course(self, detours: Sequence[Detour], start: str, spot: Point, goal: Destination | None) -> list[Waypoint]:
        """From a spot by a viewpoint to the goal's viewpoint, or else to just beyond the last thing."""
        words = " and ".join(str(one.passing) for one in detours)
        refusal = NoRouteError(f"the map has no way from here that goes {words}{self._barrier.words}; leave that out")
        if goal and not any(one.things for one in detours):
            if not (route := long_way(self._scene, self._site, start, goal.viewpoint)):
                raise refusal
            return self.along(route)
        if not all(one.things for one in detours):
            raise NoRouteError(f"the robot cannot go {words} at once; leave one of them out")
        stops = [(start, spot), *((one.viewpoint, one.things[0].position) for one in detours)]
        stops += [(goal.viewpoint, goal.spot or goal.position(self._site)[:2])] if goal else []
        things, groups = list[Footprint](), list[list[list[list[Crossing]]]]()
        for at, one in enumerate(detours):
            things += (own := [footprint_of(self._scene, thing) for thing in one.things])
            source, *target = (self._seen_from(own[0], one.viewpoint, *stop) for stop in stops[at : at + 3 : 2])
            groups.append(gate_choices(self._scene, one.passing, own, source, next(iter(target), None)))
        roadmap = Roadmap(self._scene, self._barrier, things, start, spot, self._clearance)
        for group in product(*groups):
            if path := roadmap.path([[*chain(*one)] for one in product(*group)], goal.viewpoint if goal else None):
                return path
        raise refusal

    def heeds(self, detour: Detour, route: Sequence[str], is_open: bool) -> bool:
        """Whether a route beside a thing already goes by it as it should. One that `is_open` may end anywhere."""
        points = np.array([self._site.positions[name][:2] for name in route])
        things = [footprint_of(self._scene, thing) for thing in detour.things]
        target = None if is_open else tuple(points[-1])
        groups = gate_choices(self._scene, detour.passing, things, tuple(points[0]), target)
        return any(
            all(gate.crossings(points[:-1], points[1:]).sum() >= gates.count(gate) for gate in gates)
            for gates in chain(*groups)
        )

    def along(self, route: Sequence[str]) -> list[Waypoint]:
        """A route of the graph."""
        return [Waypoint(self._site.positions[name], name) for name in route]

    def _seen_from(self, thing: Footprint, beside: str, viewpoint: str, spot: Point) -> Point:
        """The first point in the thing's room, and near it, on the way to it from a spot by a viewpoint."""
        scene, route = self._scene, self._site.route(viewpoint, [beside])
        points = [spot, *(self._site.positions[name][:2] for name in route)]
        has_walls = scene.site.grid is not None and not thing.is_space
        room = scene.area_at(points[-1], thing.floor) if has_walls else 0
        for point, before in pairwise(reversed(points)):
            is_outside = has_walls and scene.area_at(before, thing.floor) != room
            if is_outside or thing.shape.distance(shapely.Point(before)) > IN_VIEW:
                return before if point is points[-1] else point
        return spot


def long_way(scene: Scene, site: Site, start: str, goal: str) -> list[str]:
    """Another way that a person would call one, by the plateau method. It is empty if there is none.

    A plateau is a stretch on which the shortest routes from the start and those to the goal agree. The route by one
    has no needless bend, and the longest makes the most natural other way. One by other rooms comes first.
    """
    (out, outward), (back, homeward) = (nx.single_source_dijkstra(site.graph, end) for end in (start, goal))
    if goal not in out:
        return []
    least, plateaus = max(_LONGER * out[goal], out[goal] + _FARTHER), dict[str, float]()
    for name in sorted(out, key=out.__getitem__)[1:]:
        before = outward[name][-2]
        if homeward[before][-2:-1] == [name] and out[name] + back[name] > out[goal]:
            plateaus[name] = plateaus.get(before, 0.0) + out[name] - out[before]
    ends = sorted(plateaus.keys() - {outward[name][-2] for name in plateaus}, key=lambda name: (-plateaus[name], name))

    def rooms_of(route: Sequence[str]) -> set[int]:
        return {scene.area_at(site.positions[name][:2], 0) for name in route} if site.grid is not None else set()

    usual, by_end = rooms_of(outward[goal]), {name: outward[name] + homeward[name][-2::-1] for name in ends}
    routes = [route for route in by_end.values() if not rooms_of(route) <= usual]
    routes += [route for name, route in by_end.items() if out[name] + back[name] >= least]
    return next((one for one in routes if len(set(one)) == len(one) and _are_apart(site, one, outward[goal])), [])


def _are_apart(site: Site, route: Sequence[str], other: Sequence[str]) -> bool:
    """Whether something lies between two routes. With no grid, distance must stand for that."""
    first, second = (np.array([site.positions[name] for name in own]) for own in (route, other))
    if (np.linalg.norm(first[:, None] - second, axis=2).min(axis=1) > _AWAY).mean() < _APART:
        return False
    if site.grid is None:
        return True
    between = shapely.make_valid(shapely.Polygon([*first[:, :2], *second[::-1, :2]]))
    grid = crop(site.grid, *np.reshape(between.bounds, (2, 2)))
    return bool(shapely.contains_xy(between, *grid.centres(*np.nonzero(grid.cells != FREE)).T).any())
