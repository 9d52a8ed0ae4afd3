"""Where a trip may not go. A barrier cuts the graph before any search, so no score can outvote it."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np
import shapely

from aps_nav.errors import NoRouteError
from aps_nav.geometry import Point
from aps_nav.mapping.site import Site
from aps_nav.scene.entities import Entity
from aps_nav.scene.floors import floors_of
from aps_nav.scene.relations import is_space
from aps_nav.scene.scene import Scene

_BERTH, _LEAST_BERTH = 1.0, 0.3  # metres from a thing
_WALL = 0.08  # metres of a room's outline that may lie in its wall, or beyond it
_DOORWAY = 0.15  # metres on each side of a door


class Barrier:
    """Regions, each on a floor."""

    def __init__(self, regions: Sequence[tuple[int, shapely.Geometry]] = (), words: str = "") -> None:
        self._regions, self.words = list(regions), words  # the words follow "the map has no way"
        self._state: tuple[int, int] | None = None

    def __bool__(self) -> bool:
        return bool(self._regions)

    def is_crossed(self, points: Sequence[Point]) -> bool:
        """Whether a line enters any region, on a site of one floor."""
        return bool(self) and any(shapely.LineString([*points, points[-1]]).intersects(one) for _, one in self._regions)

    def gap_to(self, points: Sequence[Point]) -> float:
        """Metres from a line to the nearest region, on a site of one floor."""
        line = shapely.LineString([*points, points[-1]])
        return min((line.distance(region) for _, region in self._regions), default=math.inf)

    def cut(self, site: Site) -> Site:
        """A site without the edges that enter a region. It is the site itself if there are no regions."""
        if self and self._state != (id(site.graph), site.revision):
            self._state, self._cut = (id(site.graph), site.revision), site.copy()
            edges, floors = list(site.graph.edges), floors_of(site.positions)
            lines = shapely.linestrings(
                np.reshape([site.positions[end][:2] for edge in edges for end in edge], (-1, 2, 2))
            )
            for floor, region in self._regions:
                for edge in compress(edges, shapely.intersects(lines, region)):
                    if floor in (floors[edge[0]], floors[edge[1]]):
                        self._cut.remove_edge(*edge)
        return self._cut if self else site


def barrier_of(scene: Scene, avoided: Sequence[Entity], start: Point, words: str) -> Barrier:
    """A room is kept out of, and a thing is given a berth within its own room."""
    regions = []
    for one in avoided:
        room = scene.room_of(one) if scene.site.grid is not None else None
        if is_space(one):
            region = one.shape.buffer(-_WALL) or one.shape
        elif one.sort == "door":
            region = one.shape.buffer(_DOORWAY)
        else:
            gap = one.shape.distance(shapely.Point(start))
            region = one.shape.buffer(min(_BERTH, max(0.9 * gap, _LEAST_BERTH)))
            region = (region & room.shape or region) if room and one.kind not in ("door", "doorway") else region
        if one.floor == scene.floor_at(start) and region.intersects(shapely.Point(start)):
            raise NoRouteError(
                f"the robot is at {one.name!r}, which it was told to avoid; first send it away from there"
            )
        regions.append((one.floor, region))
    return Barrier(regions, words)
