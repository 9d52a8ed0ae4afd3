"""Figures 5 to 9. Each function draws on a figure, and yields the same numbers as a table."""

from itertools import product
from statistics import fmean

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from aps_nav.research.study import tables
from aps_nav.research.study.findings import Findings, successes
from aps_nav.research.study.laboratory import SPLITS
from aps_nav.research.study.study import ARMS
from aps_nav.research.study.tables import Rows

_MARGIN = 2.0  # metres of the building that are shown around a route


def augmentation_ratio(found: Findings, figure: Figure) -> Rows:
    """Figure 5: success against the share of the augmented data that is collected."""
    ratios = sorted({*found.study.ratios, 1.0})
    yield "Run", "Split", "Paths", *(f"{ratio:.0%}" for ratio in (0, *ratios))
    panels = list(product(filter(found.study.is_ablated, found.study.runs), SPLITS))
    for number, (run, split) in enumerate(panels, start=1):
        axes, plain = figure.add_subplot(1, len(panels), number), successes(found.scores(run, "none", split)).mean()
        for arm in ARMS[1:]:
            rates = [plain, *(successes(found.scores(run, arm, split, ratio)).mean() for ratio in ratios)]
            axes.plot([0, *ratios], rates, "o-", label=arm)
            yield run, split, arm, *rates
        axes.set(title=f"{run}, {split}", xlabel="share of the augmented data", ylabel="SR")
        axes.legend()


def difficulty(found: Findings, figure: Figure) -> Rows:
    """Figure 6: success on each kind of path, and the sampler's reward against a frozen navigator."""
    bars, curves = figure.subplots(1, 2)
    runs, width = found.study.first_runs, 0.27
    for shift, kind in enumerate(("human", "random", "aps"), start=-1):
        rates = [fmean(found.probes(run)[kind].successes["none"]) for run in runs]
        bars.bar(np.arange(len(runs)) + shift * width, rates, width, label=f"{kind} paths")
    bars.set_xticks(range(len(runs)), list(map(str, runs)))
    bars.set(ylabel="SR without augmentation")
    for run in runs:
        curves.plot(found.rewards(run), label=str(run), linewidth=1)
    curves.set(xlabel="round", ylabel="reward against a frozen navigator")
    bars.legend()
    curves.legend()
    yield from tables.probes(found)


def pre_exploration_steps(found: Findings, figure: Figure) -> Rows:
    """Figure 7: success on val-unseen against the steps of pre-exploration."""
    steps, axes = [0, *sorted({*found.study.curve})], figure.subplots()
    yield "Run", *steps
    for run in filter(found.study.is_ablated, found.study.runs):
        rates = np.array([successes(found.adapted(run, count)).mean() for count in steps])
        axes.plot(steps, rates - rates[0], "o-", label=str(run))
        axes.legend()
        yield run, *rates
    axes.set(xlabel="steps of pre-exploration", ylabel="gain in SR")


def feature_difference(found: Findings, figure: Figure) -> Rows:
    """Figure 8: each unseen building's gain from pre-exploration, against how unlike the training ones it looks."""
    study, axes, gains = found.study, figure.subplots(), {}
    buildings = found.adapting[study.runs[0]]
    differences = [building.difference for building in buildings.values()]
    for navigator in (run.navigator for run in study.first_runs):
        each_seed = [
            [
                successes(building.scores[study.table_steps(run)]).mean() - successes(building.scores[0]).mean()
                for building in found.adapting[run].values()
            ]
            for run in found.runs(navigator)
        ]
        gains[navigator] = np.mean(each_seed, axis=0)
        axes.scatter(differences, gains[navigator], label=navigator)
    axes.set(xlabel="mean distance from the training features", ylabel="gain in SR")
    axes.legend()
    yield "Building", "Episodes", "Difference", *gains
    for scan, difference, *row in zip(buildings, differences, *gains.values(), strict=True):
        yield scan, len(buildings[scan].before), f"{difference:.3f}", *row


def example_route(found: Findings, figure: Figure) -> Rows:
    """Figure 9: the episode that pre-exploration helps most. It is chosen for that, so it is no evidence of a gain."""
    run = found.runs(found.study.submit)[0]
    buildings, scores = found.adapting[run].values(), found.adapted(run, found.study.table_steps(run))
    before, after = ([route for each in buildings for route in getattr(each, when)] for when in ("before", "after"))
    plain = found.adapted(run, 0)
    number = max(range(len(scores)), key=lambda i: scores[i].sdtw - plain[i].ndtw)
    episode = found.episodes("val_unseen")[number]
    building = found.lab.venue("val_unseen", episode.scan).building
    routes = {"before": (before[number], plain[number]), "after": (after[number], scores[number])}

    def points(route: list[str] | tuple[str, ...]) -> np.ndarray:
        return np.array([building.positions[name][:2] for name in route])

    shown = points([*episode.path, *before[number], *after[number]])
    (left, bottom), (right, top) = shown.min(axis=0) - _MARGIN, shown.max(axis=0) + _MARGIN
    figure.suptitle(episode.instruction, wrap=True, fontsize=9, parse_math=False)
    yield "Episode", "Pre-exploration", "Metres driven", "Metres from the goal"
    for axes, (when, (route, outcome)) in zip(figure.subplots(1, 2), routes.items(), strict=True):
        axes.add_collection(LineCollection([points(edge) for edge in building.graph.edges], colors="0.88"))
        axes.plot(*points(episode.path).T, "--*", markevery=[-1], markersize=14, label="meant")
        axes.plot(*points(route).T, "-o", markevery=[0], label="driven")
        axes.set(title=when, xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.legend()
        yield episode.name, when, outcome.length, outcome.ne
