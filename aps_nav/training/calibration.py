"""Fitting how the planner weighs its models, and how sure it is, on buildings that no model was trained on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_expit, logsumexp

from aps_nav.datasets.camera_grade import CameraGrade
from aps_nav.datasets.captions import captions_path
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode, by_scan
from aps_nav.datasets.features import FeatureStore
from aps_nav.geometry import SUCCESS_RADIUS
from aps_nav.language.vocabulary import Vocabulary
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import Models
from aps_nav.models.config import Calibration
from aps_nav.planning.chart import Chart
from aps_nav.planning.choice import options
from aps_nav.planning.ranking import Ranking, Text, rank
from aps_nav.training.corpus import read_building
from aps_nav.training.respacing import WalkableFloor

REFUSED = 0.02  # the share of people's directions that are refused as too unsure, and again as a poor fit

_PULL = 2.0  # nats for each squared unit by which a weight leaves its default, so that few examples do no harm
# Of a building: the least metres between viewpoints, or 0 for its own; and whether its evidence is camera-grade.
_VERSIONS = (0, False), (1.5, False), (0, True), (1.0, False), (0, False), (1.5, True), (2.2, False)
_BLIND_FIT = -0.01  # a robot with no evidence has a fit of 0, give or take rounding
_DIGITS = 4

Trying = tuple[Site, Sequence[Episode]]  # a fully observed building, and episodes in it


@dataclass(frozen=True)
class Trial:
    """The planner's ranking for one human instruction, and the truth."""

    is_goal: bool
    chart: Chart
    ranking: Ranking
    errors: np.ndarray  # (N,) metres from each node to the goal


def read_held(data: Path, episodes: Sequence[Episode], features: FeatureStore | None) -> list[Trying]:
    """The episodes, dealt out among versions of their buildings: with other viewpoints, and camera-grade evidence."""
    held: list[Trying] = []
    for scan, group in by_scan(episodes).items():
        site = poor = read_building(data, scan, features)
        if not features and captions_path(data, scan).exists():
            poor, reports = read_graph(data, scan), CameraGrade(data, scan)
            for viewpoint in poor.positions:
                poor.add_observation(viewpoint, reports.observe(viewpoint))
        footprint, random = WalkableFloor(site), np.random.default_rng(0)
        for number, (apart, is_poor) in enumerate(_VERSIONS):
            seen, own = poor if is_poor else site, group[number :: len(_VERSIONS)]
            graph = footprint.respaced(apart, 2 * apart, random) if apart else None
            held.append((graph.seen_as(seen), [*map(graph.moved, own)]) if graph else (seen, own))
    return held


@torch.no_grad()
def try_episodes(models: Models, site: Site, episodes: Iterable[Episode]) -> list[Trial]:
    """Rank routes for the episodes of one fully observed building."""
    chart, vocabulary, trials = Chart(site, models.config.senses), Vocabulary(models.config.vocabulary), []
    for episode in episodes:
        text = Text(episode.instruction, models, vocabulary)
        ranking = rank(models, text, site, chart, chart.nodes[episode.path[0]], episode.yaw, brief=False)
        trials.append(Trial(text.is_goal, chart, ranking, chart.distances(chart.nodes[episode.path[-1]])))
    return trials


def calibrate(trials: Sequence[Trial]) -> Calibration:
    """The weights under which the right routes are likeliest, and the confidence that best foretells success."""
    default = Calibration()
    directions = _fit_weights([trial for trial in trials if not trial.is_goal], default.directions)
    goals = _fit_weights([trial for trial in trials if trial.is_goal], default.goals)
    legs = [
        options(trial.ranking, goals if trial.is_goal else directions, trial.chart, trial.ranking.routes[0][0], False)[
            0
        ]
        for trial in trials
    ]
    signs = np.array([(1, *leg.signs) for leg in legs])
    errors = np.array([trial.errors[leg.route[-1]] for trial, leg in zip(trials, legs, strict=True)])
    outcomes = np.where(errors < SUCCESS_RADIUS, 1, -1)
    confidence = _fit(lambda weights: -log_expit(outcomes * (signs @ weights)).sum(), default.confidence, None)
    fitted = Calibration(directions, goals, confidence)
    tests = [(leg.confidence(fitted), leg.signs[1]) for t, leg in zip(trials, legs, strict=True) if not t.is_goal]
    least_confidence, least_fit = np.quantile(tests or [(0, 0)], REFUSED, axis=0).round(_DIGITS).tolist()
    return Calibration(directions, goals, confidence, least_confidence, min(least_fit, _BLIND_FIT))


def _fit_weights(trials: Sequence[Trial], default: tuple[float, float, float]) -> tuple[float, float, float]:
    cases = []
    for trial in trials:
        errors = trial.errors[[route[-1] for route in trial.ranking.routes]]
        cases += [(trial.ranking.scores.double().numpy(), right) for right in (errors == 0, errors < SUCCESS_RADIUS)]
    cases = [(scores, right) for scores, right in cases if right.any()]
    if not cases:
        return default
    width = max(len(scores) for scores, _ in cases)
    table = np.stack([np.pad(scores, ((0, width - len(scores)), (0, 0))) for scores, _ in cases])
    offered = np.stack([np.arange(width) < len(scores) for scores, _ in cases])
    wanted = np.stack([np.pad(right, (0, width - len(right))) for _, right in cases])

    def loss(weights: np.ndarray) -> float:
        everything, right = (logsumexp(np.where(mask, table @ weights, -np.inf), axis=1) for mask in (offered, wanted))
        return float((everything - right).sum())

    return _fit(loss, default, 0.0)


def _fit(
    loss: Callable[[np.ndarray], float], default: tuple[float, float, float], least: float | None
) -> tuple[float, float, float]:
    best = minimize(
        lambda each: loss(each) + _PULL * np.sum((each - default) ** 2), default, bounds=[(least, None)] * 3
    )
    first, second, third = best.x.round(_DIGITS).tolist()
    return first, second, third
