"""A site's camera evidence, fused across viewpoints. After a change, only what is near it is worked out again."""

from collections.abc import Iterable, Mapping
from operator import attrgetter

import networkx as nx
import numpy as np

from aps_nav.geometry import Position
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.landmarks import Landmark, landmarks_led_by
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.rays import window_around
from aps_nav.mapping.view_votes import Sighting, ViewVotes
from aps_nav.mapping.visibility import REACH, Visibility

_HOPS = 3  # the most edges between a viewpoint and the others that vote on its evidence
_OPEN_HOPS = 2  # the same with no grid, where only the graph says what walls hide
_STOREY = 1.5  # metres of height between viewpoints that are on different floors


class MapFusion:
    """Its answers depend only on the site that `update` was last given, and never on how that site grew."""

    def __init__(self) -> None:
        self._grid: Grid | None = None
        self._neighbours: dict[str, frozenset[str]] = {}
        self._sources: dict[str, tuple[Position, Observation]] = {}
        self._visibilities: dict[str, Visibility] = {}
        self._fused: dict[str, Observation] = {}
        self._sighted: dict[str, list[Sighting]] = {}  # no planner needs these
        self._landmarks: dict[str, list[Landmark]] = {}  # by the viewpoint that had the best sighting

    def update(
        self,
        graph: nx.Graph,
        positions: Mapping[str, Position],
        observations: Mapping[str, Observation],
        grid: Grid | None,
    ) -> None:
        """Take in the site as it is now, and forget whatever a change may have touched."""
        sources = {name: (positions[name], seen) for name, seen in observations.items() if seen.is_live}
        neighbours = {name: frozenset(others) for name, others in graph.adjacency()}
        changed = _differing(self._sources, sources)
        if grid is not self._grid:
            changed.update(
                name for name, visibility in self._visibilities.items() if self._has_shifted(visibility, grid)
            )
        for name in changed:
            self._visibilities.pop(name, None)
        changed |= _differing(self._neighbours, neighbours)
        self._grid, self._neighbours, self._sources = grid, neighbours, sources
        for name in (touched := self._around(changed)):
            self._fused.pop(name, None)
            self._sighted.pop(name, None)
        for name in self._around(touched):
            self._landmarks.pop(name, None)

    def seen_from(self, viewpoint: str) -> Observation:
        """A viewpoint's live observation, raised where others saw the same and lowered where they did not."""
        if viewpoint not in self._fused:
            self._fused[viewpoint] = self._votes(viewpoint).fused()
        return self._fused[viewpoint]

    def landmarks(self) -> list[Landmark]:
        """All the landmarks that could be located, likeliest first."""
        for viewpoint in self._sources.keys() - self._landmarks.keys():
            nearby = (one for visibility in self._near(viewpoint) for one in self._sightings(visibility.name))
            self._landmarks[viewpoint] = landmarks_led_by(self._sightings(viewpoint), nearby)
        found = (one for viewpoint in sorted(self._landmarks) for one in self._landmarks[viewpoint])
        return sorted(found, key=attrgetter("probability"), reverse=True)

    def _sightings(self, viewpoint: str) -> list[Sighting]:
        if viewpoint not in self._sighted:
            self._sighted[viewpoint] = self._votes(viewpoint).sightings()
        return self._sighted[viewpoint]

    def _votes(self, viewpoint: str) -> ViewVotes:
        own = self._visibility(viewpoint)
        return ViewVotes(own, [one for one in self._near(viewpoint) if one is not own])

    def _near(self, viewpoint: str) -> list[Visibility]:
        """The `Visibility` of each viewpoint within a few edges on the same floor, this one's included."""
        height = self._visibility(viewpoint).position[2]
        visibilities = (self._visibility(name) for name in sorted(self._around([viewpoint])) if name in self._sources)
        return [one for one in visibilities if abs(one.position[2] - height) < _STOREY]

    def _visibility(self, viewpoint: str) -> Visibility:
        if viewpoint not in self._visibilities:
            position, seen = self._sources[viewpoint]
            self._visibilities[viewpoint] = Visibility.of(viewpoint, position, seen, _window(self._grid, position))
        return self._visibilities[viewpoint]

    def _around(self, viewpoints: Iterable[str]) -> set[str]:
        reached = rim = set(viewpoints)
        for _ in range(_OPEN_HOPS if self._grid is None else _HOPS):
            rim = {other for name in rim for other in self._neighbours.get(name, ())} - reached
            reached |= rim
        return reached

    def _has_shifted(self, visibility: Visibility, grid: Grid | None) -> bool:
        old, new = _window(self._grid, visibility.position), _window(grid, visibility.position)
        if old is None or new is None or (old.origin, old.resolution) != (new.origin, new.resolution):
            return True
        return not np.array_equal(old.cells, new.cells)


def _window(grid: Grid | None, position: Position) -> Grid | None:
    return None if grid is None else window_around(grid, position[:2], REACH)


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
