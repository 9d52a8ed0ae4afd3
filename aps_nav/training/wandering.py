"""Exploration in which the frozen APS steers the robot, with no shortest-path planner."""

import math
from collections.abc import Collection
from itertools import accumulate, pairwise

import networkx as nx
import torch

from aps_nav.errors import ApsError
from aps_nav.mapping.exploration import Move, Strategy
from aps_nav.mapping.site import Place, Site
from aps_nav.models.checkpoint import Models
from aps_nav.models.graph_batch import NOWHERE
from aps_nav.planning.chart import Chart
from aps_nav.settings import EXPLORERS
from aps_nav.training.learner import seed_step

_DRAWS = 32
_PATIENCE = 20  # paths in a row that show nothing new, after which it gives up


def make_explorer(name: str, models: Models, seed: int) -> Strategy | None:
    """The strategy of that name, as `explore` takes it."""
    if name not in EXPLORERS:
        raise ApsError(f"the explorer must be {' or '.join(EXPLORERS)}, not {name!r}")
    return Wanderer(models, seed) if name == "aps" else None


class Wanderer:
    """A `Strategy`. The sampler draws paths from the robot's pose, on the robot's own map.

    The robot takes the one that comes soonest to a viewpoint that it has not seen, or else the first.
    """

    def __init__(self, models: Models, seed: int) -> None:
        self._models, self._seed, self._plans = models, seed, 0
        self._chart: Chart | None = None
        self._last_sight = 0, 0  # the viewpoints observed, and the plans made by then

    @torch.no_grad()
    def __call__(self, site: Site, place: Place, barred: Collection[Move], metres: float) -> list[str]:
        """A route of at most `metres`; empty once nothing new is in reach, or has been for long."""
        if self._last_sight[0] != len(site.observations):
            self._last_sight = len(site.observations), self._plans
        in_reach = nx.node_connected_component(nx.restricted_view(site.graph, (), barred), place.viewpoint)
        frontier = site.frontier & in_reach - {place.viewpoint}
        if not frontier or self._plans >= self._last_sight[1] + _PATIENCE:
            return []
        if not (self._chart and self._chart.is_of(site)):
            self._chart = Chart(site, self._models.config.senses)
        chart, self._plans = self._chart, self._plans + 1
        with torch.random.fork_rng([]):
            seed_step(self._seed, "wandering", self._plans)
            paths, _ = self._models.sampler(chart.walkers(chart.nodes[place.viewpoint], place.yaw, _DRAWS))
        drawn = ([chart.world.names[node] for node in path if node != NOWHERE] for path in paths.tolist())
        routes = [route for each in drawn if len(route := _drivable(site, each, frontier, barred, metres)) > 1]
        return min(routes, key=lambda route: len(route) if route[-1] in frontier else math.inf, default=[])


def _drivable(site: Site, path: list[str], frontier: set[str], barred: Collection[Move], metres: float) -> list[str]:
    """The path as far as the frontier, a barred move or the end of the budget."""
    moves = list(pairwise(path))
    for count, driven in enumerate(accumulate(site.graph.edges[move]["weight"] for move in moves)):
        if driven > metres or moves[count] in barred or path[count] in frontier:
            return path[: count + 1]
    return path
