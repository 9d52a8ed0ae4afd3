"""The baseline's environment: one Python object for each episode, which observes with numpy on the host."""

from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx
import numpy as np

from aps_nav.geometry import VIEW_ELEVATIONS, VIEW_YAWS, nearest_view
from aps_nav.mapping.site import Site
from aps_nav.models.graph_batch import STOP
from aps_nav.models.walk import MAX_RATIO, TYPICAL_DEGREE, TYPICAL_LENGTH


class Viewpoint:
    """All that can be worked out about a viewpoint before training. Its first move is to stop."""

    def __init__(self, site: Site, name: str) -> None:
        features = site.observations[name].features
        assert features is not None
        self.features, self.summary = features, features.mean(axis=0).astype(np.float16).astype(np.float32)
        self.targets = [name, *sorted(site.graph[name])]
        x, y, self.rises = (np.array([site.positions[each] for each in self.targets]) - site.positions[name]).T
        self.yaws, self.elevations = np.arctan2(y, x), np.arctan2(self.rises, np.hypot(x, y))
        self.lengths = np.sqrt(x**2 + y**2 + self.rises**2)
        self.views = nearest_view(self.yaws, self.elevations)
        self.degrees = np.array([site.graph.degree[each] for each in self.targets])
        # For each goal, the next viewpoint on the shortest way there.
        self.onward = {goal: path[:2][-1] for goal, path in nx.single_source_dijkstra_path(site.graph, name).items()}


class Glance(NamedTuple):
    """One episode's V views and m moves."""

    features: np.ndarray  # (V, F)
    angles: np.ndarray  # (V, ANGLE_SIZE)
    views: np.ndarray  # (m,) the view along each move
    geometry: np.ndarray  # (m, MOVE_SIZE)
    far_ends: np.ndarray  # (m, 2, F) the mean view and the one onward; zero where the walker has not stood


@dataclass
class Attempt:
    """One episode. With no map, it knows only the viewpoints on its `trail`."""

    building: dict[str, Viewpoint]
    trail: list[str]
    yaw: float
    goal: str
    has_stopped: bool = False

    @property
    def here(self) -> Viewpoint:
        """Where the walker stands."""
        return self.building[self.trail[-1]]

    def observe(self) -> Glance:
        """The panorama and the moves, relative to the walker."""
        here = self.here
        angles = _encode(VIEW_YAWS - self.yaw, VIEW_ELEVATIONS)
        moving = np.arange(len(here.targets)) != STOP
        views = np.where(moving, here.views, (angles[:, 1] + angles[:, 3]).argmax())
        known = np.array([target in self.trail for target in here.targets])
        far_ends = np.zeros((len(views), 2, len(here.summary)), np.float32)
        for move in np.flatnonzero(known):
            there = self.building[here.targets[move]]
            far_ends[move, 0], far_ends[move, 1] = there.summary, there.features[views[move]]
        sizes = here.lengths / TYPICAL_LENGTH, here.rises, here.degrees * known / TYPICAL_DEGREE
        ratios = np.array([*sizes, np.ones_like(known), known, known & moving, ~moving], np.float32).T
        turns = _encode((here.yaws - self.yaw) * moving, here.elevations)
        return Glance(here.features, angles, views, np.hstack([turns, ratios.clip(-MAX_RATIO, MAX_RATIO)]), far_ends)

    def best_move(self) -> int:
        """What the teacher would do."""
        return self.here.targets.index(self.here.onward[self.goal])

    def step(self, move: int) -> None:
        """Take a move and face along it, unless the episode is over."""
        self.has_stopped |= move == STOP
        if not self.has_stopped:
            self.yaw = self.here.yaws[move]
            self.trail.append(self.here.targets[move])


def _encode(yaws: np.ndarray, elevations: np.ndarray) -> np.ndarray:
    return np.array([wave(angle) for angle in (yaws, elevations, 2 * yaws) for wave in (np.sin, np.cos)], np.float32).T
