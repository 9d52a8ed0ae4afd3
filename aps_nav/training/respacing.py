"""Other viewpoints for a building, as a robot that mapped it by itself would have them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from aps_nav.datasets.episodes import Episode
from aps_nav.mapping.site import Site

_GRAIN, _TOUCHING = 0.3, 0.4  # metres between the points of the floor, and within which two are joined
_STRAIGHT = 0.9  # the least ratio of a shortcut to the way over the floor


@dataclass(frozen=True)
class Respaced:
    """A graph that has seen nothing, and how its viewpoints correspond to the original ones."""

    site: Site
    sources: dict[str, str]  # for each new viewpoint, the nearest original one
    nearest: dict[str, str]  # and the other way round

    def seen_as(self, original: Site) -> Site:
        """The graph, once each viewpoint has seen what the nearest original one has."""
        for name, source in self.sources.items():
            self.site.add_observation(name, original.observations[source])
        return self.site

    def moved(self, episode: Episode) -> Episode:
        """An episode along the shortest way between the viewpoints that are nearest to its ends."""
        start, goal = self.nearest[episode.path[0]], self.nearest[episode.path[-1]]
        return replace(episode, path=tuple(self.site.route(start, [goal])))


class WalkableFloor:
    """The floor that a site's edges cover, as a dense graph of points. The site's viewpoints come first."""

    def __init__(self, site: Site) -> None:
        self._building, self._names = site.building, sorted(site.positions)
        lines = [np.array([site.positions[name] for name in self._names])]
        for first, second, length in sorted(site.graph.edges(data="weight")):
            lines.append(np.linspace(site.positions[first], site.positions[second], int(length / _GRAIN) + 2)[1:-1])
        self._points = np.concatenate(lines)
        tree = KDTree(self._points)
        self._floor = csr_array(tree.sparse_distance_matrix(tree, _TOUCHING, output_type="coo_matrix"))
        self._originals = self._owners(np.arange(len(self._names)))

    def respaced(self, apart: float, shortcut: float, random: np.random.Generator) -> Respaced:
        """Viewpoints at least `apart` metres from each other. Neighbours are joined, and so are straight shortcuts."""
        is_free, chosen = np.ones(len(self._points), bool), []
        for point in random.permutation(len(is_free)):
            if is_free[point]:
                chosen.append(point)
                is_free &= dijkstra(self._floor, indices=point, limit=apart) > apart
        kept = np.array(sorted(chosen))
        owners, points = self._owners(kept), self._points[kept]
        ways = dijkstra(self._floor, indices=kept, limit=shortcut)[:, kept]
        joined = np.linalg.norm(points[:, None] - points, axis=2) > _STRAIGHT * ways
        touching = self._floor.tocoo()
        joined[owners[touching.row], owners[touching.col]] = True

        site, names = Site(self._building), [f"{number:06}" for number in range(len(kept))]
        for name, (x, y, z) in zip(names, points.tolist(), strict=True):
            site.add_viewpoint(name, (x, y, z))
        for first, second in zip(*np.triu(joined, 1).nonzero(), strict=True):
            site.add_edge(names[first], names[second])
        sources = {name: self._names[self._originals[point]] for name, point in zip(names, kept, strict=True)}
        return Respaced(site, sources, {name: names[owners[at]] for at, name in enumerate(self._names)})

    def _owners(self, points: np.ndarray) -> np.ndarray:
        """For each point of the floor, which of these sorted `points` is nearest."""
        return np.searchsorted(
            points, dijkstra(self._floor, indices=points, min_only=True, return_predecessors=True)[2]
        )
