"""What confirmed results gain on other routes of the same building, through the default planner.

python benchmarks/feedback.py --data DIR --episodes FILE [--weights DIR] [--source camera-grade]

The robot maps each building, and follows every instruction with no lessons. The building's routes are then dealt into
folds; all that join the same two viewpoints, either way, are one route. For each fold, instructions of the other folds
are drawn at random. Each is marked right if it succeeded, and is otherwise corrected to its true end. The site's own
check decides what is kept, and the fold's instructions are followed again. Refusals are off. A building with too few
instructions is left out.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import networkx as nx
import numpy as np
import torch

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode, by_scan, read_episodes
from aps_nav.datasets.graph_robot import MatterportRobot, first_pose
from aps_nav.directions.lessons import Lessons, keep_check
from aps_nav.directions.reader import Reader, load_reader
from aps_nav.errors import ApsError
from aps_nav.evaluation.follow import follow
from aps_nav.evaluation.intervals import paired
from aps_nav.evaluation.metrics import Judge
from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.site import LESSONS, Site
from aps_nav.models.checkpoint import Models, load_models
from aps_nav.planning import ranking, route
from aps_nav.planning.outcomes import Outcome
from aps_nav.planning.planner import Planner
from aps_nav.training import cross_validation
from aps_nav.training.confirming import confirm
from aps_nav.training.teaching import keep
from aps_sim.sources import Sources


class Trial(NamedTuple):
    """One tested instruction. Its successes are 0 or 100."""

    route: tuple[str, ...]
    before: float
    after: float
    is_new_route: bool  # no confirmed route has both its start and its end within 3 m of this one's
    is_new_end: bool  # none has even its end there


def route_of(episode: Episode) -> tuple[str, ...]:
    return episode.scan, *sorted((episode.path[0], episode.path[-1]))


@contextmanager
def shared_rankings() -> Iterator[None]:
    """The models' ranking does not depend on confirmations, so it is worked out once for both runs and the checks."""
    known: dict[tuple[object, ...], ranking.Ranking] = {}

    def rank(models: Models, text: ranking.Text, site: Site, chart: Any, node: int, yaw: float, brief: bool) -> Any:
        key = text.text, site.revision, node, round(yaw, 3), brief and bool(site.frontier)
        if key not in known:
            known[key] = ranking.rank(models, text, site, chart, node, yaw, brief)
        return known[key]

    with patch.object(route, "rank", rank), patch.object(cross_validation, "rank", rank):
        yield


def confirm_some(
    site: Site, reader: Reader, marks: Sequence[tuple[Episode, list[str], float]], count: int
) -> list[Episode]:
    """Mark results in turn until the site has so many lessons. Returns the episodes that it took."""
    taken: list[Episode] = []
    for episode, visits, success in marks:
        outcome = Outcome(episode.instruction, [site.positions[name][:2] for name in visits], episode.yaw)
        with suppress(ApsError):  # such as a text that the parser takes for an exact turn
            confirm(site, reader, outcome, None if success else site.positions[episode.path[-1]][:2])
            taken += [episode] * (len(site.notes[LESSONS]["shown"]) > len(taken))
        if len(taken) == count:
            break
    return taken


def trials_in(episodes: Sequence[Episode], models: Models, options: argparse.Namespace) -> Iterator[Trial]:
    scan, chance = episodes[0].scan, random.Random(options.seed)
    routes = sorted(set(map(route_of, episodes)))
    chance.shuffle(routes)
    folds = [set(routes[at :: options.folds]) for at in range(options.folds)]
    if min(sum(route_of(one) not in fold for one in episodes) for fold in folds) < options.confirmed:
        print(f"{scan}: left out, with {len(episodes)} instructions")
        return
    building, site = read_graph(options.data, scan), Site()
    spawn = partial(MatterportRobot, building, Sources(options.data, options.source).stored(scan))
    for _ in explore(spawn(*first_pose(building, options.seed)), site):
        pass
    planner, judge = Planner(route.RouteNavigator(models), options.weights, refuse=False), Judge(building)
    validator, reader = cross_validation.CrossValidator(models, site), load_reader(options.weights)

    def run(chosen: Sequence[Episode]) -> dict[Episode, tuple[list[str], float]]:
        driven = ([pose[0] for pose in result.trajectory] for result in follow(planner, chosen, spawn, site))
        return {one: (visits, judge.score(one, visits).sr) for one, visits in zip(chosen, driven, strict=True)}

    before, near = run(episodes), dict(nx.all_pairs_dijkstra_path_length(building.graph, SUCCESS_RADIUS))
    for fold in folds:
        others = [(one, *before[one]) for one in episodes if route_of(one) not in fold]
        chance.shuffle(others)
        taken = confirm_some(
            site, reader, [mark for mark in others if mark[2] or not options.only_right], options.confirmed
        )
        keep_check(site, check := validator.run())
        print(f"{scan}: {len(taken)} marked; {check}", flush=True)
        for one, (_, success) in run([one for one in episodes if route_of(one) in fold]).items():
            alike = [other for other in taken if other.path[-1] in near[one.path[-1]]]
            is_new_route = not any(other.path[0] in near[one.path[0]] for other in alike)
            yield Trial(route_of(one), before[one][1], success, is_new_route, not alike)
        keep(site, [], Lessons())


def report(name: str, trials: Sequence[Trial]) -> None:
    if trials:
        routes, before, after, *_ = zip(*trials, strict=True)
        rates = f"SR {np.mean(before):.1f} before, {np.mean(after):.1f} after"
        print(f"{name}: {len(trials)} instructions; {rates}; gain {paired(before, after, routes):.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="an R2R folder")
    parser.add_argument("--episodes", type=Path, required=True)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--source", default="camera-grade", help="or captions")
    parser.add_argument("--confirmed", type=int, default=100, help="instructions, for each fold")
    parser.add_argument("--only-right", action="store_true", help="nobody corrects a result that was wrong")
    parser.add_argument("--folds", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    models, trials = load_models(options.weights), []
    for scan, episodes in by_scan(read_episodes(options.episodes)).items():
        with shared_rankings():
            report(scan, own := list(trials_in(episodes, models, options)))
        trials += own
    print(f"{options.source}, {options.confirmed} confirmed, seed {options.seed}; 95% intervals, by route")
    report("all", trials)
    report("with no confirmed route within 3 m at both ends", [one for one in trials if one.is_new_route])
    report("with no confirmed end within 3 m", [one for one in trials if one.is_new_end])


if __name__ == "__main__":
    main()
