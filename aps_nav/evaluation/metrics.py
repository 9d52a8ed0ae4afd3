"""The R2R metrics. All distances run along the building's graph."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import groupby, pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.sparse.csgraph import dijkstra

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode, by_scan
from aps_nav.errors import ApsError
from aps_nav.evaluation.results import Result
from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.graphs import adjacency_matrix
from aps_nav.mapping.site import Site


@dataclass(frozen=True)
class Scores:
    """`length` and `ne` are in metres, and the rest in percent."""

    length: float
    ne: float
    sr: float
    osr: float
    spl: float
    ndtw: float
    sdtw: float
    cls: float


def mean_scores(scores: Sequence[Scores]) -> Scores:
    """Each metric's mean."""
    return Scores(*map(fmean, zip(*map(astuple, scores), strict=True)))


class Judge:
    """Scores routes through one building."""

    def __init__(self, building: Site) -> None:
        self._building = building
        self._numbers = {name: number for number, name in enumerate(building.graph)}
        self._graph = adjacency_matrix(building.graph)
        self._rows: dict[str, np.ndarray] = {}

    def score(self, episode: Episode, visits: Sequence[str]) -> Scores:
        """Score the viewpoints visited. Turning in place is no move."""
        route = [name for name, _ in groupby(visits)]
        self._check(episode, route)
        reference = episode.path
        distances = self._distances(reference, route)
        length = sum(self._building.graph.edges[edge]["weight"] for edge in pairwise(route))
        reference_length = float(self._distances(reference, reference).diagonal(1).sum())
        if not math.isfinite(reference_length):
            raise ApsError(f"the path of episode {episode.name} is not connected in scan {episode.scan}")
        shortest, error = float(distances[-1, 0]), float(distances[-1, -1])
        success = 100.0 * (error < SUCCESS_RADIUS)
        ndtw = math.exp(-_warp(distances) / (SUCCESS_RADIUS * len(reference)))
        coverage = float(np.exp(-distances.min(axis=1) / SUCCESS_RADIUS).mean())
        expected = coverage * reference_length
        return Scores(
            length=length,
            ne=error,
            sr=success,
            osr=100.0 * bool(distances[-1].min() < SUCCESS_RADIUS),
            spl=success * _ratio(shortest, max(shortest, length)),
            ndtw=100 * ndtw,
            sdtw=success * ndtw,
            cls=100 * coverage * _ratio(expected, expected + abs(expected - length)),
        )

    def _distances(self, sources: Sequence[str], targets: Sequence[str]) -> np.ndarray:
        """(len(sources), len(targets))."""
        if new := sorted(set(sources).difference(self._rows)):
            self._rows.update(zip(new, dijkstra(self._graph, indices=[self._numbers[n] for n in new]), strict=True))
        columns = [self._numbers[name] for name in targets]
        return np.array([self._rows[name][columns] for name in sources])

    def _check(self, episode: Episode, route: Sequence[str]) -> None:
        episode.check(self._building)
        if route[0] != episode.path[0]:
            raise ApsError(f"the result for {episode.name} begins at {route[0]}, not at its start {episode.path[0]}")
        for first, second in pairwise(route):
            if not self._building.graph.has_edge(first, second):
                raise ApsError(f"the result for {episode.name} moves from {first} to {second}, where there is no edge")


def score_results(
    data: Path, episodes: Sequence[Episode], results: Sequence[Result], partial: bool = False
) -> dict[str, Scores]:
    """Each answered episode's scores. Unless `partial`, every episode must have a result.

    Results for other episodes are left out, as the leaderboard's own evaluator does.
    """
    if all(len(episode.path) == 1 for episode in episodes):
        raise ApsError("the episodes have no goals, as in the test split; only the leaderboard can score them")
    visits = {result.instr_id: [pose[0] for pose in result.trajectory] for result in results}
    missing = [episode.name for episode in episodes if episode.name not in visits]
    if len(missing) == len(episodes):
        raise ApsError("none of the results belongs to these episodes")
    if missing and not partial:
        raise ApsError(
            f"{len(missing)} of {len(episodes)} episodes have no result, such as {missing[0]}; "
            "pass --partial to score the rest"
        )
    scores = {}
    for scan, group in by_scan(episode for episode in episodes if episode.name in visits).items():
        judge = Judge(read_graph(data, scan))
        scores.update({episode.name: judge.score(episode, visits[episode.name]) for episode in group})
    return scores


def _warp(distances: np.ndarray) -> float:
    """The cost of the best dynamic time warping, from the distances between two sequences."""
    costs = [0.0] + [math.inf] * distances.shape[1]
    for row in distances.tolist():
        above, costs = costs, [math.inf]
        for column, distance in enumerate(row):
            costs.append(distance + min(costs[-1], above[column], above[column + 1]))
    return costs[-1]


def _ratio(part: float, whole: float) -> float:
    """A route of no length is a perfect match for a path of no length."""
    return part / whole if whole else 1.0
