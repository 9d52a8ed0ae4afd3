"""The figures of docs/results.md that `aps-nav follow` does not give. Only `adaptation` adapts a model."""

import argparse
import copy
import math
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
from navigation_trials import buildings, compare, duplicate, parser

from aps_nav.evaluation.metrics import mean_scores
from aps_nav.geometry import bearing, wrap
from aps_nav.mapping.exploration import Budget
from aps_nav.models.checkpoint import Models, load_models
from aps_nav.planning.actions import Start
from aps_nav.planning.navigator import Situation
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.training.adaptation import adapt
from aps_nav.training.settings import Adaptation
from aps_nav.training.thinning import thinned

BUDGETS = (0, 50, 150, 400, math.inf)  # metres
SUREST = 0.7
BINS = (0, 0.4, 0.6, 0.8, 0.9, 1)
SAME_WAY = math.radians(45)
CHAINS_A_BUILDING = 8


def confidence(models: Models, options: argparse.Namespace) -> None:
    """How well the confidence foretells success, and how many instructions it refuses."""
    navigator, rows = make_navigator("route", models), []
    for building in buildings(options):
        site, _ = building.explored()
        episodes = [episode for episode in building.episodes if episode.path[0] in site.observations]
        for episode in episodes:
            preview = navigator.preview(episode.instruction, [Situation(site, episode.path[0], episode.yaw)])
            rows.append((preview.confidence, building.judge.score(episode, preview.route).sr))
    sure, success = np.array(sorted(rows, reverse=True)).T
    least = navigator.least_confidence
    print(f"SR {success.mean():.1f}; of the surest {SUREST:.0%}, {success[: round(SUREST * len(rows))].mean():.1f}")
    print(f"below {least}: {np.mean(sure < least):.1%} of {len(rows)}, with SR {success[sure < least].mean():.1f}")
    for number in np.unique(bins := np.digitize(sure, BINS)):
        inside = bins == number
        print(
            f"from {BINS[number - 1]}: {inside.sum()}, mean {sure[inside].mean():.2f}, SR {success[inside].mean():.1f}"
        )


def misplaced(models: Models, options: argparse.Namespace) -> None:
    """How many directions are refused when they are sent from a start in the next building."""
    planner, everything, refused, by_luck = Planner(make_navigator("route", models)), list(buildings(options)), [], []
    for building, other in zip(everything, [*everything[1:], everything[0]], strict=True):
        site, _ = building.explored()
        starts = [episode for episode in building.episodes if episode.path[0] in site.observations]
        for text, episode in zip((one.instruction for one in other.episodes), cycle(starts)):
            start = Start(site, lambda *_: 0.0, episode.path[0], [site.positions[episode.path[0]][:2]], [episode.yaw])
            refused.append(bool((plan := planner.plan(text, start)).refusal))
            by_luck.append(0 if plan.refusal else building.judge.score(episode, plan.route).sr)
    print(f"of {len(refused)} texts for another building, {fmean(refused):.1%} are refused; SR {fmean(by_luck):.1f}")


def members(models: Models, options: argparse.Namespace) -> None:
    """The planner with each of its aligners alone."""
    sites = [(building, building.explored()[0]) for building in buildings(options)]
    for number in range(len(models.aligners)):
        single = copy.deepcopy(models)
        single.aligners = single.aligners[number : number + 1]
        navigator = make_navigator("route", single)
        mean = mean_scores([scores for building, site in sites for scores in building.outcomes(navigator, site)])
        print(f"aligner {number + 1}: SR {mean.sr:.1f}, SPL {mean.spl:.1f}", flush=True)


def adaptation(models: Models, options: argparse.Namespace) -> None:
    """A planner's success before and after adapting to each building."""
    before, after, paths = [], [], []
    for building in buildings(options):
        site, _ = building.explored()
        before += building.outcomes(make_navigator(options.planner, models), site)
        after += building.outcomes(make_navigator(options.planner, adapt(models, site, Adaptation())), site)
        paths += [episode.path for episode in building.episodes]
    print(compare(before, after, paths))


def thinning(models: Models, options: argparse.Namespace) -> None:
    """Success on the true graphs, and on thinned and jittered ones."""
    navigator, true, thin, paths = make_navigator("route", models), [], [], []
    for building in buildings(options):
        other = replace(building, graph=thinned(building.truth, Random(building.truth.building)))
        true += building.outcomes(navigator, building.explored()[0])
        thin += other.outcomes(navigator, other.explored()[0])
        paths += [episode.path for episode in building.episodes]
    print(compare(true, thin, paths))


def chains(models: Models, options: argparse.Namespace) -> None:
    """Long directions: several instructions in a row, each beginning where the last ends and facing much that way."""
    navigator, outcomes = make_navigator("route", models), {}
    for building in buildings(options):
        site, random, where = building.explored()[0], Random(0), building.truth.positions
        rows = building.episodes
        for count in range(2, 6):
            rows = [
                replace(row, path=row.path + more.path[1:], instruction=f"{row.instruction} {more.instruction}")
                for row in random.sample(rows, min(len(rows), 1000))
                for more in building.episodes
                if more.path[0] == row.path[-1]
                and abs(wrap(more.yaw - bearing(where[row.path[-2]], where[row.path[-1]]))) < SAME_WAY
            ]
            if chosen := random.sample(rows, min(len(rows), CHAINS_A_BUILDING)):
                scored = zip(chosen, building.outcomes(navigator, site, chosen), strict=True)
                outcomes.setdefault(count, []).extend((len(row.path) - 1, scores) for row, scores in scored)
    for count, rows in sorted(outcomes.items()):
        moves, mean = fmean(row[0] for row in rows), mean_scores([row[1] for row in rows])
        print(f"{len(rows)} chains of {count}, {moves:.0f} moves: SR {mean.sr:.0f}, nDTW {mean.ndtw:.0f}")


def exploring(models: Models, options: argparse.Namespace) -> None:
    """Success against the metres explored first. Each episode begins from that same site, and leaves it unchanged."""
    from matplotlib.figure import Figure

    navigator, everything, points = make_navigator("route", models), list(buildings(options)), []
    for budget in BUDGETS:
        scores, driven = [], []
        for building in everything:
            site, metres = building.explored(Budget(metres=budget))
            driven += [metres] * len(building.episodes)
            if not budget or not site.frontier:
                scores += building.outcomes(navigator, site if budget else None)
            else:
                scores += [building.outcomes(navigator, duplicate(site), [each])[0] for each in building.episodes]
        mean = mean_scores(scores)
        points.append((fmean(driven), mean.sr, mean.spl))
        print(f"budget {budget}: {fmean(driven):.0f} m, SR {mean.sr:.1f}, SPL {mean.spl:.1f}", flush=True)
    metres, success, spl = zip(*points, strict=True)
    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(metres, success, "o-", label="SR")
    axes.plot(metres, spl, "s-", label="SPL")
    axes.set(xlabel="metres explored first, mean over episodes", ylabel="percent", title=f"{len(scores)} instructions")
    axes.legend()
    axes.grid(alpha=0.3)
    figure.savefig(options.plot, dpi=110)


if __name__ == "__main__":
    measures = {
        each.__name__: each for each in (confidence, misplaced, members, adaptation, thinning, chains, exploring)
    }
    arguments = parser(__doc__)
    arguments.add_argument("measure", choices=measures)
    arguments.add_argument("--planner", default="greedy", help="for adaptation")
    arguments.add_argument("--plot", type=Path, default=Path("exploring.png"))
    chosen = arguments.parse_args()
    measures[chosen.measure](load_models(chosen.weights), chosen)
