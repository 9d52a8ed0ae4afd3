"""Any number of sites as one set of tensors."""

import math
import zlib
from collections.abc import Container, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from aps_nav.geometry import COLUMNS, ROWS, VIEW_ELEVATIONS, VIEW_YAWS, VIEWS, nearest_view
from aps_nav.graphs import adjacency_matrix
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.models.config import ObservationSpec
from aps_nav.models.reach import reach_of

NOWHERE = -1
STOP = 0
UNSEEN = 0  # the column of `mentions` for a word that was seen nowhere

# Landmarks are read per compass column. The top row mostly shows ceilings, so it counts least.
_ROW_WEIGHTS = np.array([0.4, 0.4, 0.2], np.float32)
_EVIDENCE = "views", "mentions", "coverage"
_IN_CACHE = 16  # nodes at a time: a mean in half precision is ten times slower on a CPU
_MAPPED = 0.95  # the share of the nodes that are off the frontier
_EXIT_SHARPNESS = 12  # an edge counts by half in a view that is 20° off


@dataclass(frozen=True, eq=False)
class GraphBatch:
    """N nodes, each with V views of F channels and C move slots.

    Slot `STOP` of a node leads to itself and spare slots lead `NOWHERE`. Nodes and slots are in
    order of name, so the tensors do not depend on the order in which a site was discovered.
    """

    names: list[str]
    nodes: list[dict[str, int]]  # for each site, its viewpoints' node numbers
    site: Tensor  # (N,) which site a node belongs to
    positions: Tensor  # (N, 3) from the first node
    observed: Tensor  # (N,) bool: there is evidence, from a camera or from a map's tags
    visited: Tensor  # (N,) bool: the robot has looked around there
    coverage: Tensor  # (N,) the share of the channels that the node's source can see
    views: Tensor  # (N, V, F) half precision
    columns: dict[str, int]  # of `mentions`: `UNSEEN`, then the landmarks, then any other words seen
    mentions: Tensor  # (N, W, V) half precision: the evidence for each word, whether or not the models know it
    view_angles: Tensor  # (V, 2) yaw and elevation
    neighbours: Tensor  # (N, C)
    moves: Tensor  # (N, C, 4) yaw, elevation, length and rise
    move_views: Tensor  # (N, C) the view that looks along each move
    reach: Tensor  # (N, V, FACTS) the shape of the floor in each view's direction

    @classmethod
    def of_sites(
        cls, sites: Sequence[Site], senses: ObservationSpec, words: Container[str] | None = None
    ) -> "GraphBatch":
        """Tensorise what the sites know, to the given spec. Beside the landmarks, only `words` are kept, if given."""
        names, nodes = _numbered(sites)
        owners = [(sites[number], name) for number, index in enumerate(nodes) for name in index]
        has_tags = senses.kind == "landmarks"  # a map's tags come with no features
        observations = [site.seen_from(name) if has_tags else site.observations.get(name) for site, name in owners]
        seen = {word for observation in observations if observation and has_tags for word in observation.words}
        others = sorted(word for word in seen.difference(senses.landmarks) if words is None or word in words)
        columns = {word: column for column, word in enumerate([*senses.landmarks, *others], start=UNSEEN + 1)}
        views, mentions, coverage = _read_views(observations, senses, columns)
        angles = np.stack([VIEW_YAWS, VIEW_ELEVATIONS], axis=1)
        return cls(
            names=names,
            nodes=nodes,
            site=torch.arange(len(sites)).repeat_interleave(torch.tensor([len(site) for site in sites])),
            observed=torch.tensor([observation is not None for observation in observations]),
            visited=torch.tensor([name in site.observations for site, name in owners]),
            coverage=torch.from_numpy(coverage),
            views=torch.from_numpy(views),
            columns=columns,
            mentions=torch.from_numpy(mentions),
            view_angles=torch.tensor(angles if senses.kind == "features" else angles[COLUMNS:-COLUMNS]).float(),
            **_read_graphs(sites, nodes, views.shape[1]),
        )

    def rewired(self, sites: Sequence[Site]) -> "GraphBatch":
        """The same viewpoints and evidence, with the positions and edges of `sites`."""
        graphs = _read_graphs(sites, self.nodes, self.views.shape[1])
        return replace(self, **{name: value.to(self.device) for name, value in graphs.items()})

    def regraphed(self, sites: Sequence[Site], sources: Tensor) -> "GraphBatch":
        """Other graphs of the same buildings. Each node is like its node among `sources` (N',), but has no evidence."""
        names, nodes = _numbered(sites)
        graphs = {
            name: value.to(self.device) for name, value in _read_graphs(sites, nodes, self.views.shape[1]).items()
        }
        facts = {name: getattr(self, name)[sources] for name in ("site", "observed", "visited")}
        facts |= {name: (own := getattr(self.blind, name))[0].expand(len(names), *own.shape[1:]) for name in _EVIDENCE}
        return replace(self, names=names, nodes=nodes, **graphs, **facts)

    def seen_as(self, other: "GraphBatch", sources: Tensor | None = None) -> "GraphBatch":
        """The same graphs, with the evidence of another batch: at its nodes `sources` (N,), or at the same ones."""
        tables = {name: getattr(other, name) for name in _EVIDENCE}
        return replace(self, **{name: own if sources is None else own[sources] for name, own in tables.items()})

    def yaw_between(self, first: int, second: int) -> float:
        """The direction from one node to another."""
        x, y, _ = (self.positions[second] - self.positions[first]).tolist()
        return math.atan2(y, x)

    def views_at(self, nodes: Tensor, views: Tensor) -> Tensor:
        """(n, F) one of the `views` (n,) at each of the `nodes` (n,). Copying whole rows is quicker than indexing."""
        return self.views.flatten(0, 1).index_select(0, nodes * self.views.shape[1] + views)

    def columns_of(self, words: Sequence[str]) -> Tensor:
        """(len(words),) each word's column of `mentions`. An unseen word takes that of its plural or singular."""
        forms = ((word, word.removesuffix("s"), word.removesuffix("es"), f"{word}s") for word in words)
        found = [next((self.columns[form] for form in each if form in self.columns), UNSEEN) for each in forms]
        return torch.tensor(found, device=self.device)

    @cached_property
    def keys(self) -> Tensor:
        """(N,) a number below 2**31 for each node's name, which stays the same as the site grows."""
        return torch.tensor([zlib.crc32(name.encode()) >> 1 for name in self.names], device=self.device)

    @cached_property
    def blind(self) -> "GraphBatch":
        """The same graphs, as a robot with no camera would know them."""
        nothing = {name: getattr(self, name) for name in _EVIDENCE}
        return replace(self, **{name: value.new_zeros(()).expand_as(value) for name, value in nothing.items()})

    @cached_property
    def summaries(self) -> Tensor:
        """(N, F) each node's mean view."""
        return self.views.mean(dim=1)

    @cached_property
    def degrees(self) -> Tensor:
        """(N,) each node's number of edges."""
        return (self.neighbours != NOWHERE).sum(dim=1) - 1

    @cached_property
    def surroundings(self) -> Tensor:
        """(N, F) the mean view of each node and its neighbours."""
        return self._spread(self.summaries)

    @cached_property
    def nearby(self) -> Tensor:
        """(N, W) the mean evidence for each word at each node and its neighbours."""
        shares = torch.full(self.mentions.shape[2:], 1 / self.mentions.shape[2], device=self.device)
        return self._spread(torch.cat([part.float() @ shares for part in self.mentions.split(_IN_CACHE)]))

    @cached_property
    def surrounded(self) -> Tensor:
        """(N,) whether a node's site is mapped well enough to tell its surroundings and its storey.

        It holds for a whole site or not at all, as in training: else it would tell well-known places from new ones.
        """
        return (self.site.bincount(self.charted.float()) >= _MAPPED * self.site.bincount())[self.site]

    @cached_property
    def charted(self) -> Tensor:
        """(N,) whether a node's edges are known: it was visited, or a map joins it to another that was not."""
        return self.visited | (~self.visited[self.neighbours[:, 1:]] & (self.neighbours[:, 1:] != NOWHERE)).any(dim=1)

    @cached_property
    def storeys(self) -> Tensor:
        """(N, 2) each node's metres above its site's lowest node, and below its highest."""
        heights = torch.stack([self.positions[:, 2], -self.positions[:, 2]], dim=1)
        site = self.site[:, None].expand_as(heights)
        lowest = heights.new_zeros(len(self.nodes), 2).scatter_reduce(0, site, heights, "amin", include_self=False)
        return heights - lowest[self.site]

    @cached_property
    def exits(self) -> Tensor:
        """(N, V, 4) for each view: whether an edge leaves that way, its length, and how it climbs or falls."""
        yaw, _, length, rise = self.moves.unbind(dim=2)
        along = (yaw[:, :, None] - self.view_angles[:, 0]).cos().clamp_min(0) ** _EXIT_SHARPNESS
        along = along * ((self.neighbours != NOWHERE) & (length > 0))[:, :, None]
        facts = torch.stack([torch.ones_like(rise), length.sqrt() / 2, rise.tanh(), -rise.tanh()], dim=2)
        return (along[..., None] * facts[:, :, None]).amax(dim=1)

    def _spread(self, table: Tensor) -> Tensor:
        joined = self.neighbours != NOWHERE
        counts = joined.sum(dim=1)
        return functional.embedding_bag(self.neighbours[joined], table.float(), counts.cumsum(0) - counts, mode="mean")

    @property
    def device(self) -> torch.device:
        """Where the tensors are."""
        return self.views.device

    def to(self, device: torch.device) -> "GraphBatch":
        """The same batch on another device."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        moved = {name: value.to(device) for name, value in values.items() if isinstance(value, Tensor)}
        return replace(self, **moved)  # type: ignore[arg-type]


def _numbered(sites: Sequence[Site]) -> tuple[list[str], list[dict[str, int]]]:
    names: list[str] = []
    nodes = []
    for site in sites:
        nodes.append({name: len(names) + i for i, name in enumerate(sorted(site.positions))})
        names.extend(nodes[-1])
    return names, nodes


def _read_views(
    observations: Sequence[Observation | None], senses: ObservationSpec, columns: dict[str, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Views (N, V, F), mentions (N, W, V) and coverage (N,). All are zero where nothing was observed."""
    count = VIEWS if senses.kind == "features" else COLUMNS
    views = np.zeros((len(observations), count, senses.channels), np.float16)
    mentions = np.zeros((len(observations), len(columns) + 1, count), np.float16)
    coverage = np.zeros(len(observations), np.float32)
    for node, observation in enumerate(observations):
        if observation is None:
            continue
        senses.check(observation)
        if senses.kind == "features":
            views[node], coverage[node] = observation.features, 1
            continue
        places = np.array([columns.get(word, UNSEEN) for word in observation.words], int)
        weights = _ROW_WEIGHTS[:, None] * observation.visible.reshape(ROWS, COLUMNS)
        weights /= weights.sum(axis=0).clip(_ROW_WEIGHTS.min())
        mentions[node, places] = (weights[..., None] * observation.evidence.reshape(ROWS, COLUMNS, -1)).sum(axis=0).T
        mentions[node, UNSEEN] = 0
        views[node] = mentions[node, 1 : senses.channels + 1].T
        visible = np.count_nonzero((places != UNSEEN) & (places <= senses.channels))
        coverage[node] = 1 if observation.open_vocabulary else visible / senses.channels
    return views, mentions, coverage


def _read_graphs(sites: Sequence[Site], nodes: Sequence[dict[str, int]], views: int) -> dict[str, Any]:
    """The fields of a `GraphBatch` that depend on its sites' positions and edges."""
    positions = np.array([site.positions[name] for site, index in zip(sites, nodes, strict=True) for name in index])
    neighbours = _neighbour_table(sites, nodes)
    moves = _move_geometry(positions, neighbours)
    reaches = [
        reach_of(adjacency_matrix(site.graph, list(index)), positions[list(index.values())])
        for site, index in zip(sites, nodes, strict=True)
    ]
    return {
        "positions": torch.from_numpy(positions - positions[0]).float(),  # a map's origin may be far away
        "neighbours": torch.from_numpy(neighbours),
        "moves": torch.from_numpy(moves).float(),
        "move_views": torch.from_numpy(nearest_view(moves[..., 0], moves[..., 1]) % views),
        "reach": torch.from_numpy(np.concatenate(reaches)).repeat(1, views // COLUMNS, 1),
    }


def _neighbour_table(sites: Sequence[Site], nodes: Sequence[dict[str, int]]) -> np.ndarray:
    rows = [
        [node, *sorted(index[other] for other in site.graph[name])]
        for site, index in zip(sites, nodes, strict=True)
        for name, node in index.items()
    ]
    table = np.full((len(rows), max(map(len, rows))), NOWHERE)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


def _move_geometry(positions: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    x, y, rise = np.moveaxis(positions[neighbours] - positions[:, None], -1, 0)
    flat = np.hypot(x, y)
    return np.stack([np.arctan2(y, x), np.arctan2(rise, flat), np.hypot(flat, rise), rise], axis=-1)
