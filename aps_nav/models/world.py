"""Any number of sites as one set of tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from aps_nav.geometry import COLUMNS, ROWS, VIEW_ELEVATIONS, VIEW_YAWS, VIEWS, nearest_view
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.models.config import Senses

NOWHERE = -1
STOP = 0

# Landmarks are read per compass column. The top row mostly shows ceilings, so it counts least.
_ROW_WEIGHTS = np.array([0.4, 0.4, 0.2], np.float32)


@dataclass(frozen=True, eq=False)
class World:
    """N nodes, each with V views of F channels and C move slots.

    Slot `STOP` of a node leads to itself and spare slots lead `NOWHERE`. Nodes and slots are in
    order of name, so the tensors do not depend on the order in which a site was discovered.
    """

    names: list[str]
    nodes: list[dict[str, int]]  # for each site, its viewpoints' node numbers
    site: Tensor  # (N,) which site a node belongs to
    observed: Tensor  # (N,) bool
    coverage: Tensor  # (N,) the share of the channels that the node's source can see
    views: Tensor  # (N, V, F) half precision
    view_angles: Tensor  # (V, 2) yaw and elevation
    neighbours: Tensor  # (N, C)
    moves: Tensor  # (N, C, 4) yaw, elevation, length and rise
    move_views: Tensor  # (N, C) the view that looks along each move

    @classmethod
    def of_sites(cls, sites: Sequence[Site], senses: Senses) -> "World":
        """Tensorise what the sites know, as seen by `senses`."""
        names: list[str] = []
        nodes = []
        for site in sites:
            nodes.append({name: len(names) + i for i, name in enumerate(sorted(site.positions))})
            names.extend(nodes[-1])
        owners = [(sites[number], name) for number, index in enumerate(nodes) for name in index]
        has_tags = senses.kind == "landmarks"  # a map's tags come with no features
        observations = [site.seen_from(name) if has_tags else site.observations.get(name) for site, name in owners]
        views, coverage = _read_views(observations, senses)
        neighbours = _neighbour_table(sites, nodes)
        moves = _move_geometry(np.array([site.positions[name] for site, name in owners]), neighbours)
        move_views = nearest_view(moves[..., 0], moves[..., 1]) % views.shape[1]
        angles = np.stack([VIEW_YAWS, VIEW_ELEVATIONS], axis=1)
        return cls(
            names=names,
            nodes=nodes,
            site=torch.arange(len(sites)).repeat_interleave(torch.tensor([len(site) for site in sites])),
            observed=torch.tensor([observation is not None for observation in observations]),
            coverage=torch.from_numpy(coverage),
            views=torch.from_numpy(views),
            view_angles=torch.tensor(angles if senses.kind == "features" else angles[COLUMNS:-COLUMNS]).float(),
            neighbours=torch.from_numpy(neighbours),
            moves=torch.from_numpy(moves).float(),
            move_views=torch.from_numpy(move_views),
        )

    @cached_property
    def summaries(self) -> Tensor:
        """(N, F) each node's mean view."""
        return self.views.mean(dim=1)

    @cached_property
    def degrees(self) -> Tensor:
        """(N,) each node's number of edges."""
        return (self.neighbours != NOWHERE).sum(dim=1) - 1

    @property
    def device(self) -> torch.device:
        """Where the tensors are."""
        return self.views.device

    def to(self, device: torch.device) -> "World":
        """The same world on another device."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        moved = {name: value.to(device) for name, value in values.items() if isinstance(value, Tensor)}
        return replace(self, **moved)  # type: ignore[arg-type]


def _read_views(observations: Sequence[Observation | None], senses: Senses) -> tuple[np.ndarray, np.ndarray]:
    """Views (N, V, F) and coverage (N,). Both are zero where nothing was observed."""
    count = VIEWS if senses.kind == "features" else COLUMNS
    views = np.zeros((len(observations), count, senses.channels), np.float16)
    coverage = np.zeros(len(observations), np.float32)
    channel_of = {word: channel for channel, word in enumerate(senses.landmarks)}
    for node, observation in enumerate(observations):
        if observation is None:
            continue
        senses.check(observation)
        if senses.kind == "features":
            views[node], coverage[node] = observation.features, 1
            continue
        known = [column for column, word in enumerate(observation.words) if word in channel_of]
        channels = [channel_of[observation.words[column]] for column in known]
        rows = observation.evidence[:, known].reshape(ROWS, COLUMNS, len(known))
        weights = _ROW_WEIGHTS[:, None] * observation.visible.reshape(ROWS, COLUMNS)
        weights /= weights.sum(axis=0).clip(_ROW_WEIGHTS.min())
        views[node][:, channels] = (weights[..., None] * rows).sum(axis=0)
        coverage[node] = 1 if observation.open_vocabulary else len(known) / senses.channels
    return views, coverage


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
