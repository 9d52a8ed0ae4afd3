"""A robot that moves only in thought, so that commands can be tried on a site before a wheel turns."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from aps_nav.geometry import Point, Pose, Position, bearing, wrap
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place, Site

Clearance = Callable[[Pose, float], float]  # as `Steerable.clearance`

_TRIED = 6  # the nearest viewpoints, for one that a straight drive reaches
_NEARBY = 6.0  # metres


class ImaginedRobot:
    """A `Steerable` that keeps its `path`. `lead_in` is the way from where it stands to just before `viewpoint`."""

    def __init__(self, site: Site, clearance: Clearance, viewpoint: str, lead_in: Sequence[Point], yaw: float) -> None:
        self._site, self._clearance = site, clearance
        self._viewpoint, self._lead_in, self._yaw = viewpoint, list(lead_in), yaw
        self.path = [lead_in[0]]

    def locate(self) -> Place:
        """Say where the robot would stand. It is never exact, so that nothing is taken for observed."""
        return replace(self._site.place(self._viewpoint, self._yaw), exact=False)

    def observe(self) -> Observation:
        """Recall what was seen here."""
        return self._site.observations.get(self._viewpoint, Observation())

    def pose(self) -> Pose:
        """Where the robot would be."""
        return Pose(*self.path[-1], self._yaw)

    def face(self, yaw: float) -> None:
        """Turn on the spot."""
        self._yaw = wrap(yaw)

    def clearance(self, start: Pose, metres: float) -> float:
        """How many of the metres ahead of a pose may be driven."""
        return self._clearance(start, metres)

    def move_to(self, viewpoint: str, position: Position) -> None:
        """Regain the graph, and go to a neighbour."""
        for point in (*self._lead_in, self._site.positions[self._viewpoint][:2], position[:2]):
            self._pass(point)
        self._viewpoint, self._lead_in = viewpoint, []

    def drive_to(self, spot: Point) -> None:
        """Go straight to a spot. If no viewpoint is in a clear line from it, the way back is the way that it came."""
        self._lead_in = [spot, self.path[-1], *self._lead_in]
        self._pass(spot)
        positions = self._site.positions
        for metres, name in heapq.nsmallest(
            _TRIED, ((math.dist(spot, at[:2]), name) for name, at in positions.items())
        ):
            towards = Pose(*spot, bearing((*spot, 0.0), positions[name]))
            if metres < _NEARBY and self._site.graph[name] and self._clearance(towards, metres) >= metres:
                self._viewpoint, self._lead_in = name, []
                return

    def _pass(self, point: Point) -> None:
        if point != self.path[-1]:
            self._yaw = bearing((*self.path[-1], 0.0), (*point, 0.0))
            self.path.append(point)
