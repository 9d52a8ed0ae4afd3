"""Ways to pre-explore for the route planner, each on the sampler's paths and on as many random ones.

python benchmarks/practice.py --data DIR --episodes FILE

The evidence is camera-grade. The speaker words the paths, the planner follows those words, and its failures mark
places. A quarter of the viewpoints then get a second look, or a new viewpoint beside them. A second look makes
mistakes of its own, unlike the first's, which flatters it. Apart from that, the confidence is fitted to the practice.
"""

import argparse
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from navigation_trials import Building, buildings, compare, parser
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from aps_nav.datasets.camera_grade import CameraGrade
from aps_nav.datasets.episodes import Episode
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models, load_models
from aps_nav.models.graph_batch import NOWHERE, GraphBatch
from aps_nav.planning.choice import log_odds
from aps_nav.planning.navigator import Navigator, Situation
from aps_nav.planning.planners import make_navigator
from aps_nav.training.adversarial import draw_paths, random_paths
from aps_nav.training.layouts import Layout
from aps_nav.training.teachers import ShortestPaths

SHARE = 0.25  # of the viewpoints
TEMPERATURE = 0.8
PULL = 2.0  # nats for each squared unit by which a site's calibration leaves the shipped one


@torch.no_grad()
def practice(models: Models, site: Site, is_adversarial: bool) -> Iterator[Episode]:
    """A path for each viewpoint of the robot's own map, in the speaker's words."""
    torch.manual_seed(0)
    world, vocabulary = GraphBatch.of_sites([site], models.config.senses), Vocabulary(models.config.vocabulary)
    layout = Layout(world, ShortestPaths([site], world))
    start, paths, _ = draw_paths(models.sampler if is_adversarial else random_paths(layout), layout, len(site))
    texts = map(vocabulary.decode, models.speaker.describe(start, paths, TEMPERATURE).tolist())
    for text, path, yaw in zip(texts, paths.tolist(), start.yaw.tolist(), strict=True):
        names = tuple(world.names[node] for node in path if node != NOWHERE)
        yield Episode(name="practice", scan=site.building, instruction=text, path=names, yaw=yaw)


def previewed(
    navigator: Navigator, building: Building, site: Site, episodes: Sequence[Episode]
) -> tuple[np.ndarray, np.ndarray, Counter[str]]:
    """Each episode's log-odds and success, and how often each viewpoint was wrongly passed or missed."""
    rows, faults = [], Counter[str]()
    for episode in episodes:
        preview = navigator.preview(episode.instruction, [Situation(site, episode.path[0], episode.yaw)])
        rows.append((log_odds(preview.confidence), is_right := building.judge.score(episode, preview.route).sr > 0))
        faults.update(() if is_right else {*episode.path} ^ {*preview.route})
    odds, successes = np.array(rows).T
    return odds, successes, faults


def looked_again(building: Building, second: CameraGrade, places: Sequence[str]) -> Building:
    def eye(name: str, yaw: float) -> Observation:
        seen = building.eye(name, yaw)
        return replace(seen, evidence=(seen.evidence + second.observe(name).evidence) / 2) if name in places else seen

    return replace(building, eye=eye)


def with_viewpoints(building: Building, second: CameraGrade, places: Sequence[str]) -> Building:
    """Each halves the longest edge of its place, and sees what that place does."""
    graph, added = building.graph.copy(), {}
    for name in places:
        other = max(graph.graph[name], key=lambda one: math.dist(graph.positions[name], graph.positions[one]))
        added[middle := f"{name}+"] = second.observe(name)
        graph.add_viewpoint(middle, tuple(np.mean([graph.positions[name], graph.positions[other]], axis=0).tolist()))
        graph.remove_edge(name, other)
        graph.add_edge(name, middle)
        graph.add_edge(middle, other)
    return Building(graph, graph, lambda name, yaw: added.get(name) or building.eye(name, yaw), building.episodes)


def recalibrated(odds: np.ndarray, successes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Other log-odds, by the line that fits these."""

    def loss(line: np.ndarray) -> float:
        return PULL * np.sum((line - (1, 0)) ** 2) - log_expit((2 * successes - 1) * np.polyval(line, odds)).sum()

    return np.polyval(minimize(loss, (1, 0)).x, others)


def main(options: argparse.Namespace) -> None:
    models = load_models(options.weights)
    navigator, scores, errors, paths = make_navigator("route", models), defaultdict(list), defaultdict(list), []
    for building in buildings(options):
        site, second = building.explored()[0], CameraGrade(options.data, building.episodes[0].scan, look=1)
        building.episodes = [one for one in building.episodes if one.path[0] in site.positions]
        odds, successes, _ = previewed(navigator, building, site, building.episodes)
        errors["as shipped"] += [*(expit(odds) - successes)]
        trials = {"nothing": building, "a second look everywhere": looked_again(building, second, [*site.positions])}
        for kind in ("aps", "random"):
            *practised, faults = previewed(navigator, building, site, [*practice(models, site, kind == "aps")])
            errors[f"fitted to {kind} paths"] += [*(expit(recalibrated(*practised, odds)) - successes)]
            errors[f"on the {kind} paths themselves"] += [*(expit(practised[0]) - practised[1])]
            shuffled = Random(0).sample(sorted(site.positions), len(site))
            places = sorted(shuffled, key=lambda name: -faults[name])[: round(SHARE * len(site))]
            trials[f"a second look, by {kind} paths"] = looked_again(building, second, places)
            trials[f"new viewpoints, by {kind} paths"] = with_viewpoints(building, second, places)
        for name, trial in trials.items():
            scores[name] += trial.outcomes(navigator, trial.explored()[0])
        paths += [episode.path for episode in building.episodes]
    for name, own in list(scores.items())[1:]:
        print(f"{name}: {compare(scores['nothing'], own, paths)}")
    for name, own in errors.items():
        print(f"confidence, {name}: Brier score {np.mean(np.square(own)):.3f}, too sure by {np.mean(own):+.3f}")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.set_defaults(source="camera-grade")
    main(arguments.parse_args())
