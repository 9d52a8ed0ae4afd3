"""What the navigation benchmarks share: explored buildings, and the outcomes of episodes in them."""

import argparse
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode, by_scan, read_episodes
from aps_nav.datasets.graph_robot import Eye, MatterportRobot, first_pose
from aps_nav.evaluation.follow import follow
from aps_nav.evaluation.intervals import paired
from aps_nav.evaluation.metrics import Judge, Scores
from aps_nav.mapping.exploration import UNLIMITED, Budget, explore
from aps_nav.mapping.site import Site
from aps_nav.planning.navigator import Navigator
from aps_nav.planning.planner import Planner
from aps_nav.training.corpus import set_aside
from aps_sim.sources import Sources


@dataclass
class Building:
    """A building with its episodes. The robot moves on `graph`, and is scored on `truth`."""

    truth: Site
    graph: Site
    eye: Eye
    episodes: list[Episode]

    @cached_property
    def judge(self) -> Judge:
        """Scores routes on the true graph."""
        return Judge(self.truth)

    def explored(self, budget: Budget = UNLIMITED) -> tuple[Site, float]:
        """The robot's own site, and the metres that it drove for it."""
        site = Site()
        *_, (_, metres) = explore(MatterportRobot(self.graph, self.eye, *first_pose(self.graph, 0)), site, budget)
        return site, metres

    def outcomes(self, navigator: Navigator, site: Site | None, episodes: Sequence[Episode] = ()) -> list[Scores]:
        """Follow the episodes, as `aps-nav follow` does."""
        episodes = episodes or self.episodes
        results = follow(
            Planner(navigator, refuse=False), episodes, partial(MatterportRobot, self.graph, self.eye), site
        )
        return [
            self.judge.score(episode, [pose[0] for pose in result.trajectory])
            for episode, result in zip(episodes, results, strict=True)
        ]


def buildings(options: argparse.Namespace) -> Iterator[Building]:
    """The buildings of the episode file; with `hold_out`, only those that training sets aside."""
    episodes = read_episodes(options.episodes)
    if options.hold_out:
        episodes = set_aside(episodes, options.hold_out)[1]
    for scan, group in by_scan(episodes).items():
        truth = read_graph(options.data, scan)
        yield Building(truth, truth, Sources(options.data, options.source).stored(scan), group[:: options.every])


def duplicate(site: Site) -> Site:
    """A site that can grow without changing this one."""
    return copy.deepcopy(site, {id(seen): seen for seen in site.observations.values()})


def compare(first: Sequence[Scores], second: Sequence[Scores], paths: Sequence[tuple[str, ...]]) -> str:
    """SR and SPL for both, and the differences with 95% intervals."""
    parts = []
    for metric in ("sr", "spl"):
        before, after = (np.array([getattr(scores, metric) for scores in each]) for each in (first, second))
        parts.append(f"{metric.upper()} {before.mean():.1f} -> {after.mean():.1f}, {paired(before, after, paths)}")
    return f"{'; '.join(parts)}; over {len(paths)} instructions"


def parser(description: str) -> argparse.ArgumentParser:
    """The options that all the measurements take."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--data", type=Path, required=True)
    options.add_argument("--episodes", type=Path, required=True)
    options.add_argument("--hold-out", type=int, default=0, help="use the buildings that training sets aside")
    options.add_argument("--every", type=int, default=1, help="use one instruction in so many")
    options.add_argument("--source", default="auto")
    options.add_argument("--weights", type=Path)
    return options
