"""From the directions in which viewpoints saw something, to where it is."""

import heapq
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import networkx as nx
import numpy as np
import shapely
from scipy.special import expit

from aps_nav.geometry import wrap
from aps_nav.mapping.site import Site
from aps_nav.mapping.visibility import RAY_DIRECTIONS, RAY_YAWS, RAYS, RAYS_A_COLUMN, Visibility, sight_lines
from aps_nav.scene.floors import floors_of

NOTHING = -8.0  # the log-odds of a direction in which nothing like it was seen

_HOPS = 2  # edges between a viewpoint and its witnesses
_WIDEST = RAYS // 8  # rays to each side of a peak that may be the same thing
_DROP = 1.5  # log-odds below its peak at which a thing ends
_STAND_OFF = 0.2  # metres by which a spot lies before its surface, so that none is in sight from behind a thin wall
_DEPTHS = np.arange(0.75, 6.0, 0.25)  # where a thing may be along a ray, if no grid says where the ray ends
_DEPTH_PRIOR = -0.15 * abs(np.log(_DEPTHS / 2.0))
_FADING = 4.0  # metres over which a witness's word falls by a factor of e
_DOUBT = 0.25  # the probability below which a witness speaks against a spot
_ACROSS = 1.2  # metres from its middle within which a surface is of one thing
_SAME, _SAME_BY_GUESS = 1.0, 2.0  # metres within which two sightings are of one thing, with a grid and without
_SHARES = np.array([0.5, 0.3, 0.2])  # of the three best witnesses in a thing's log-odds
_ABSENT = 0.5  # log-odds by which a witness that is lacking falls short of the last
_SUREST = 6.0  # log-odds; one viewpoint that is surer than this cannot outvote the others

Ring = np.ndarray  # (RAYS,) log-odds that it lies along each ray from a viewpoint


@dataclass(frozen=True)
class Located:
    """Where something is, its log-odds, and the viewpoints that saw it there, best first."""

    shape: shapely.Geometry
    odds: float
    viewpoints: tuple[str, ...]


def ring_of(odds: np.ndarray, yaws: np.ndarray, spreads: np.ndarray) -> Ring:
    """The ring of sightings (S,), each of which covers its spread round its yaw and is likeliest in the middle."""
    offsets = abs(wrap(RAY_YAWS - yaws[:, None])) / (spreads[:, None] + math.pi / RAYS)
    return np.where(offsets <= 1, odds[:, None] - 0.2 * offsets**2, NOTHING).max(axis=0, initial=NOTHING)


class Locator:
    """The lines of sight of a site's observed viewpoints, which are worked out as they are needed."""

    def __init__(self, site: Site) -> None:
        self._graph, self._observed = site.graph.copy(), set(site.observations)
        self.floors = floors_of(site.positions)
        positions, observations, grid = dict(site.positions), dict(site.observations), site.grid
        self._same = _SAME_BY_GUESS if grid is None else _SAME
        self.visibility = cache(lambda name: Visibility.of(name, positions[name], observations[name], grid))

    def locate(
        self, ring: Callable[[str], Ring], leads: Iterable[str], least: float, most: float = math.inf
    ) -> list[Located]:
        """What the `leads` saw, likeliest first, from their `most` best sightings with log-odds of at least `least`.

        A ray that leads to one thing is spent on it, so rays that cross leave no ghost.
        """
        ring = cache(ring)
        left = {name: ring(name).copy() for name in leads}
        queue = sorted((-odds.max(), name) for name, odds in left.items())
        found: list[Located] = []
        while queue and -queue[0][0] >= least and len(found) < most:
            peak, lead = heapq.heappop(queue)
            if left[lead].max() == -peak:  # else it has been spent since
                rays = _run(left[lead], int(left[lead].argmax()))
                left[lead][rays] = NOTHING
                if located := self.place(ring, lead, rays):
                    found.append(located)
                    for name in left.keys() & located.viewpoints[1:]:
                        left[name][_run(ring(name), self._ray_to(name, located.shape.centroid))] = NOTHING
            heapq.heappush(queue, (-left[lead].max(), lead))
        return self._distinct(sorted(found, key=lambda one: -one.odds))

    def _distinct(self, found: list[Located]) -> list[Located]:
        """Each thing once. Like things on the two sides of a wall have no witness in common."""
        shapes = np.array([one.shape for one in found], object)
        twins = shapely.STRtree(shapes).query(shapely.centroid(shapes), "dwithin", self._same)
        dropped: set[int] = set()
        for lesser, greater in sorted(zip(*twins, strict=True)):
            first, second = found[lesser].viewpoints, found[greater].viewpoints
            if greater < lesser and greater not in dropped and not set(first).isdisjoint(second):
                dropped.add(lesser)
        return [one for at, one in enumerate(found) if at not in dropped]

    def place(self, ring: Callable[[str], Ring], lead: str, rays: np.ndarray) -> Located | None:
        """The spot along some rays from a viewpoint that its witnesses bear out best. None if they meet nothing."""
        own, weights = self.visibility(lead), expit(ring(lead)[rays])
        if own.ends is None:
            aim = weights @ RAY_DIRECTIONS[rays]
            spots = probes = own.position[:2] + aim / np.linalg.norm(aim) * _DEPTHS[:, None]
            support = _DEPTH_PRIOR
        else:
            ends = own.ends[rays]
            spots, probes = (self._ends(own, rays[ends], back) for back in (0.0, _STAND_OFF))
            support = weights[ends] * (1 + np.exp(-own.depths[rays[ends]] / _FADING))
            if weights[ends].sum() <= weights.sum() / 2:  # it lies beyond the rays' reach, and some graze a door
                return None

        witnesses = [own, *map(self.visibility, self._witnesses(lead))]
        directions, distances, clear = sight_lines(witnesses, probes)
        towards = np.rint(directions * RAYS_A_COLUMN).astype(int) % RAYS
        odds = np.take_along_axis(np.stack([ring(one.name) for one in witnesses]), towards, axis=1)  # (U, S)
        clear[0] = False  # nobody is their own witness
        votes = (expit(odds - max(0.0, ring(lead)[rays].max() - 2)) - _DOUBT) * np.exp(-distances / _FADING) * clear
        best = int((support + votes.sum(axis=0)).argmax())

        peak, others = float(ring(lead)[rays].max()), np.where(clear[:, best], odds[:, best], -np.inf)
        agreeing = [at for at in np.argsort(-others, kind="stable") if others[at] > min(peak - _DROP, -1)]
        surface = [spots[best : best + 1]]
        if own.ends is not None:
            for one, ray in ((witnesses[at], towards[at, best]) for at in [0, *agreeing]):
                run = _run(ring(one.name), ray)
                surface.append(self._ends(one, run[one.ends[run]], 0.0))  # type: ignore[index]
        points = np.concatenate(surface)
        hull = shapely.multipoints(points[np.hypot(*(points - spots[best]).T) <= _ACROSS]).convex_hull
        return Located(hull, _pooled([peak, *others[clear[:, best]]]), (lead, *(witnesses[at].name for at in agreeing)))

    def _witnesses(self, lead: str) -> list[str]:
        near = self._observed.intersection(nx.single_source_shortest_path_length(self._graph, lead, _HOPS)) - {lead}
        return sorted(name for name in near if self.floors[name] == self.floors[lead])

    def _ray_to(self, name: str, point: shapely.Point) -> int:
        x, y, _ = self.visibility(name).position
        return int((RAY_DIRECTIONS @ (point.x - x, point.y - y)).argmax())

    @staticmethod
    def _ends(visibility: Visibility, rays: np.ndarray, back: float) -> np.ndarray:
        return visibility.position[:2] + RAY_DIRECTIONS[rays] * (visibility.depths[rays, None] - back).clip(0)


def _run(ring: Ring, ray: int) -> np.ndarray:
    """The rays round one, for as long as they are nearly as likely."""
    sides = (ray + np.array([[-1], [1]]) * np.arange(1, _WIDEST + 1)) % RAYS
    return np.append(sides[np.logical_and.accumulate(ring[sides] >= ring[ray] - _DROP, axis=1)], ray)


def _pooled(odds: list[float]) -> float:
    """From the log-odds of each viewpoint that has a spot in sight."""
    best = np.sort(odds)[::-1][: len(_SHARES)]
    best = np.append(best, best[-1] - _ABSENT * np.arange(1, len(_SHARES) - len(best) + 1))
    return float(_SHARES @ (best if best[-1] > NOTHING else best.clip(max=_SUREST)))
