"""The one type for what is known of a building, wherever the knowledge came from."""

import math
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import networkx as nx

from aps_nav.errors import ApsError
from aps_nav.geometry import Position
from aps_nav.mapping.fusion import MapFusion
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.landmarks import Landmark
from aps_nav.mapping.observation import Observation

if TYPE_CHECKING:
    from aps_nav.mapping.tags import TagSight

LESSONS = "lessons"  # the key of `site.notes` for what a person has taught,
CORRECTIONS = "corrections"  # for what they have put right in the scene,
ROOM_IDS = "room_ids"  # and for the outlines by which rooms keep their ids
SCENE_NOTES = (CORRECTIONS, ROOM_IDS)


@dataclass(frozen=True)
class Tag:
    """Something that a map names: a point, a segment of two points, or a region of three or more."""

    name: str
    outline: tuple[tuple[float, float], ...]
    holes: tuple[tuple[tuple[float, float], ...], ...] = ()
    yaw: float | None = None  # of a point: the heading with which the robot ends on it


@dataclass(frozen=True)
class Place:
    """Where a robot stands, and the viewpoints that it can drive to from there."""

    building: str
    viewpoint: str
    position: Position
    yaw: float
    neighbours: Mapping[str, Position]
    exact: bool = True  # the robot stands near enough to the viewpoint to observe for it


class Site:
    """Viewpoints, the edges between them, and what was seen from each.

    A viewpoint that is known but has no observation yet belongs to the frontier. `revision` rises
    with every change to the graph or the observations, so that tensors made from a site can be cached.
    """

    def __init__(self, building: str = "") -> None:
        self.building = building
        self.graph = nx.Graph()
        self.positions: dict[str, Position] = {}
        self.observations: dict[str, Observation] = {}
        self.frontier: set[str] = set()
        self.grid: Grid | None = None
        self.tags: list[Tag] = []
        self.notes: dict[str, Any] = {}  # whatever the site's builder must remember, as JSON
        self.revision = 0
        self._sight: TagSight | None = None
        self._fusion = MapFusion()
        self._fused_at: tuple[int, Grid | None] = 0, None

    def __len__(self) -> int:
        return len(self.positions)

    def add_viewpoint(self, viewpoint: str, position: Position) -> None:
        """Add a viewpoint to the frontier, unless it is known."""
        if viewpoint not in self.positions:
            self.graph.add_node(viewpoint, added=self.revision)
            self.positions[viewpoint] = position
            self.frontier.add(viewpoint)
            self.revision += 1

    def add_edge(self, first: str, second: str) -> None:
        """Join two known viewpoints."""
        if first != second and not self.graph.has_edge(first, second):
            length = math.dist(self.positions[first], self.positions[second])
            self.graph.add_edge(first, second, weight=length)
            self.revision += 1

    def remove_edge(self, first: str, second: str) -> None:
        """Part two viewpoints, if they are joined."""
        if self.graph.has_edge(first, second):
            self.graph.remove_edge(first, second)
            self.revision += 1

    def remove_viewpoint(self, viewpoint: str) -> None:
        """Forget a viewpoint, its edges and what was seen from it."""
        self.graph.remove_node(viewpoint)
        del self.positions[viewpoint]
        self.observations.pop(viewpoint, None)
        self.frontier.discard(viewpoint)
        self.revision += 1

    def move_viewpoint(self, viewpoint: str, position: Position) -> None:
        """Correct a viewpoint's position, and the lengths of its edges."""
        self.positions[viewpoint] = position
        for neighbour, edge in self.graph[viewpoint].items():
            edge["weight"] = math.dist(position, self.positions[neighbour])
        self.revision += 1

    def adopt_graph(self, other: "Site") -> None:
        """Take on another site's viewpoints and edges. What was seen from those that stay is kept."""
        for viewpoint in set(self.positions).difference(other.positions):
            self.remove_viewpoint(viewpoint)
        for viewpoint, position in other.positions.items():
            self.add_viewpoint(viewpoint, position)
            if self.positions[viewpoint] != position:
                self.move_viewpoint(viewpoint, position)
        for edge in [edge for edge in self.graph.edges if not other.graph.has_edge(*edge)]:
            self.remove_edge(*edge)
        for edge in other.graph.edges:
            self.add_edge(*edge)

    def copy(self) -> "Site":
        """A site that later changes to this one do not touch."""
        other = Site(self.building)
        other.adopt(self)
        return other

    def adopt(self, other: "Site") -> None:
        """Become a copy of another site. What is the same already stays, and so do the caches that rest on it."""
        for viewpoint in self.observations.keys() - other.observations.keys():
            self.remove_viewpoint(viewpoint)
        self.adopt_graph(other)
        for viewpoint, observation in other.observations.items():
            if self.observations.get(viewpoint) is not observation:
                self.add_observation(viewpoint, observation)
        self.building, self.grid, self.tags = other.building, other.grid, list(other.tags)
        self.notes = deepcopy(other.notes)

    def add_place(self, place: Place) -> None:
        """Add a place's viewpoint, its neighbours and the edges to them."""
        if self.building not in ("", place.building):
            raise ApsError(f"the site is of building {self.building!r}, but the robot is in {place.building!r}")
        self.building = place.building
        self.add_viewpoint(place.viewpoint, place.position)
        for neighbour, position in place.neighbours.items():
            self.add_viewpoint(neighbour, position)
            self.add_edge(place.viewpoint, neighbour)

    def add_observation(self, viewpoint: str, observation: Observation) -> None:
        """Record what was seen from a known viewpoint, which so leaves the frontier."""
        if viewpoint not in self.positions:
            raise ApsError(f"viewpoint {viewpoint!r} is not in the site")
        self.observations[viewpoint] = observation
        self.frontier.discard(viewpoint)
        self.revision += 1

    def seen_from(self, viewpoint: str) -> Observation | None:
        """All the evidence that the site has at a viewpoint, for the models to read: the camera's and the tags'."""
        seen = self.seen_by_camera(viewpoint)
        return self.tag_sight().add_to(seen, self.positions[viewpoint][:2]) if self.tags else seen

    def seen_by_camera(self, viewpoint: str) -> Observation | None:
        """On a site with a grid, a live camera's evidence is weighed against what others saw at the same spots."""
        seen = self.observations.get(viewpoint)
        if seen and seen.is_live and self.grid is not None:  # with no walls to go by, fusion does harm
            return self._fresh_fusion().seen_from(viewpoint)
        return seen

    def tag_sight(self) -> "TagSight":
        """What tells which tags are in sight, on a site that has some. It is the same until they or the grid change."""
        if self._sight is None or self._sight.grid is not self.grid or self._sight.tags != self.tags:
            from aps_nav.mapping.tags import TagSight  # shapely is slow to import, and most sites have no tags

            self._sight = TagSight(self.tags, self.grid)
        return self._sight

    def landmarks(self) -> list[Landmark]:
        """What a live camera saw, with places on the map. The likeliest is first."""
        return self._fresh_fusion().landmarks()

    def place(self, viewpoint: str, yaw: float) -> Place:
        """What a robot at `viewpoint` would know of the graph."""
        neighbours = {name: self.positions[name] for name in sorted(self.graph[viewpoint])}
        return Place(self.building, viewpoint, self.positions[viewpoint], yaw, neighbours)

    def route(self, start: str, goals: Iterable[str]) -> list[str]:
        """The shortest route from `start` to the nearest goal; empty if none can be reached."""
        try:
            return nx.multi_source_dijkstra(self.graph, sorted(goals), start)[1][::-1]
        except (nx.NetworkXNoPath, ValueError):  # ValueError: there is no goal
            return []

    def _fresh_fusion(self) -> MapFusion:
        if self._fused_at != (self.revision, self.grid):
            self._fusion.update(self.graph, self.positions, self.observations, self.grid)
            self._fused_at = self.revision, self.grid
        return self._fusion
