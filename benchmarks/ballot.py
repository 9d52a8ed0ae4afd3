"""Fits the route planner's ballot: how far it trusts LEARCH, what names count for, and its one confidence.

python benchmarks/ballot.py DATA CACHE [--weights DIR]

DATA holds r2r/ and stata/. The texts are R2R's, REVERIE's and RxR's in the buildings that training sets aside, with
captions, camera-grade evidence and none, half of them on other viewpoints; the same texts in other buildings; made-up
offices; and those of Stata's writers that are not kept for testing. CACHE keeps each poll. The result goes into the
weights' config.json.
"""

import argparse
import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import networkx as nx
import numpy as np
import torch
from directions import WRITERS_READ, folds_of
from scipy.optimize import minimize
from scipy.special import log_expit

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode, by_scan, read_episodes
from aps_nav.files import write_json
from aps_nav.geometry import SUCCESS_RADIUS, Pose, bearing
from aps_nav.language.labels import tidied
from aps_nav.language.parser import load_parser
from aps_nav.language.task import Follow
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import CONFIG_NAME, SHIPPED, load_models
from aps_nav.planning.ballot import PRIOR, Ballot, Candidate, weighted_signs
from aps_nav.planning.clues import clues_of
from aps_nav.planning.navigator import Clues, Situation
from aps_nav.planning.route import RouteNavigator
from aps_nav.scene.mentions import name_bounds
from aps_nav.scene.scene import scene_of
from aps_nav.training.corpus import set_aside
from aps_nav.training.offices import make_route
from aps_nav.training.respacing import WalkableFloor
from aps_sim.sources import Sources

HOLD_OUT = 6
LOST = 0.02  # the share of R2R's directions that would have succeeded, and that the threshold may refuse
APART = 1.5  # metres between other viewpoints
PULL = 1.0  # nats for each squared unit by which a weight leaves its prior
MISFIT_WEIGHT = 0.3  # of a text for another building, beside one that was meant


class Poll(msgspec.Struct):
    """The candidates for one text, and which of them are right."""

    group: str
    context: dict[str, float]
    candidates: list[Candidate]
    right: list[bool]

    def winner(self, ballot: Ballot) -> tuple[Candidate, float, bool]:
        """With the trust in LEARCH, and whether it is right."""
        trust = ballot.say(self.context)
        best = int(np.argmax([ballot.score(one, trust) for one in self.candidates]))
        return self.candidates[best], trust, self.right[best]


def poll(
    navigator: RouteNavigator, group: str, site: Site, text: str, start: str, yaw: float, is_right: Callable
) -> Poll:
    scene, clues = scene_of(site), Clues()
    for step in load_parser()(text, name_bounds(tidied(text), scene.names)).steps[:1] if site.tags else ():
        clues = clues_of(scene, step, Pose(*site.positions[start][:2], yaw)) if isinstance(step, Follow) else clues
    context, candidates = navigator.poll(tidied(text), [Situation(site, start, yaw, clues)])
    candidates = [replace(one, route=one.route[-1:], parts=()) for one in candidates]
    context = {name: float(value) for name, value in context.items()}
    return Poll(group, context, candidates, [bool(is_right(one.route[-1])) for one in candidates])


def matterport_polls(
    navigator: RouteNavigator, data: Path, group: str, episodes: Sequence[Episode], source: str
) -> Iterator[Poll]:
    """A group whose name ends in "elsewhere" has the text of an episode in another building.

    Every other episode is on other viewpoints.
    """
    for scan, own in by_scan(episodes).items():
        site, others = read_graph(data, scan), [one for one in episodes if one.scan != scan]
        if eye := source and Sources(data, source).stored(scan):
            for name in site.positions:
                site.add_observation(name, eye(name, 0.0))
        other = WalkableFloor(site).respaced(APART, 2 * APART, np.random.default_rng(0))
        versions = site, other.seen_as(site) if source else other.site
        for number, episode in enumerate(own):
            site, episode = versions[number % 2], other.moved(episode) if number % 2 else episode
            near = nx.single_source_dijkstra_path_length(site.graph, episode.path[-1], SUCCESS_RADIUS)
            is_misfit = group.endswith("elsewhere")
            text = others[(7 * number + len(own)) % len(others)].instruction if is_misfit else episode.instruction
            yield poll(
                navigator, group, site, text, episode.path[0], episode.yaw, (set() if is_misfit else near).__contains__
            )


def office_polls(navigator: RouteNavigator) -> Iterator[Poll]:
    """Half have no tags. One in five has another's text."""
    routes = [make_route(seed) for seed in range(20_000, 20_100)]
    for number, route in enumerate(routes):
        site, is_misfit = route.site, number % 5 == 4 and number % 2
        site.tags = site.tags if number % 2 else []
        goal, first_move = site.positions[route.path[-1]], bearing(*map(site.positions.__getitem__, route.path[:2]))
        yaw = first_move if route.yaw is None else route.yaw
        is_right = partial(
            lambda at, goal, name: math.dist(at[name], goal) <= 5,
            site.positions,
            (math.inf,) * 3 if is_misfit else goal,
        )
        group, text = ("offices elsewhere", routes[number - 1].text) if is_misfit else ("offices", route.text)
        yield poll(navigator, group, site, text, route.path[0], yaw, is_right)


def stata_polls(data: Path, cache: Path, weights: Path | None) -> Iterator[Poll]:
    """Each floor with a clause reader that was trained on the other. The heading is that of the shortest way."""
    for fold in folds_of(data, cache, [0]):
        models, floor, at = load_models(weights), fold.floor, fold.floor.site.positions
        models.folder = fold.weights
        navigator, read = RouteNavigator(models), sorted({one.writer for one in floor.directions})[:WRITERS_READ]
        for one in [one for one in floor.directions if one.writer in read][::2]:
            way, goal = floor.shortest_path(one), floor.anchors[one.goal]
            is_right = partial(lambda at, goal, name: math.dist(at[name][:2], goal) <= 15, at, goal)
            yield poll(navigator, "stata", floor.site, one.text, way[0], bearing(at[way[0]], at[way[1]]), is_right)


def gathered(data: Path, cache: Path, weights: Path | None) -> list[Poll]:
    """All the polls. A run that is cut short goes on with the group that it was in."""
    navigator, r2r = RouteNavigator(load_models(weights)), data / "r2r"
    directions = set_aside(read_episodes(r2r / "R2R_train.json"), HOLD_OUT)[1]
    goals, long = (
        [one for one in read_episodes(r2r / name) if one.scan in by_scan(directions)]
        for name in ("REVERIE_train.json", "RxR_ends_train.json")
    )
    groups = {
        name: partial(matterport_polls, navigator, r2r, name, *own)
        for name, own in {
            "R2R": (directions[::2], "captions"), "R2R elsewhere": (directions[1::2], "captions"),
            "camera-grade": (directions[1::8], "camera-grade"),
            "camera-grade elsewhere": (directions[2::8], "camera-grade"),
            "bare map": (directions[3::8], ""), "REVERIE": (goals[::4], "captions"), "RxR": (long, "captions"),
        }.items()
    }  # fmt: skip
    groups |= {
        "offices": partial(office_polls, navigator),
        "stata": partial(stata_polls, data / "stata", cache, weights),
    }
    for name, polls in groups.items():
        if not (cache / f"{name}.json").exists():
            write_json(cache / f"{name}.json", msgspec.to_builtins(list(polls()), enc_hook=float))
    return [
        one for name in groups for one in msgspec.json.decode((cache / f"{name}.json").read_bytes(), type=list[Poll])
    ]


def fit_choice(polls: Sequence[Poll]) -> dict[str, float]:
    """The weights under which the right candidates are likeliest. Those that only rules and lessons use stay."""
    names = [
        name for name in PRIOR if name.startswith(("trust", "score")) and not name.endswith(("taught", "out", "passes"))
    ]
    prior, mixed = (
        np.array([PRIOR[name] for name in names]),
        [one for one in polls if any(one.right) and not all(one.right)],
    )

    bounds = [(None if name in ("trust", "trust: given") else 0, None) for name in names]  # no sign lowers the trust

    def loss(values: np.ndarray) -> float:
        ballot, total = Ballot(dict(zip(names, values.tolist(), strict=True))), PULL * np.sum((values - prior) ** 2)
        for one in mixed:
            trust = ballot.trust(one.context)
            scores = np.array([ballot.score(each, trust) for each in one.candidates])
            total += np.logaddexp.reduce(scores) - np.logaddexp.reduce(scores[one.right])
        return float(total)

    return dict(zip(names, minimize(loss, prior, bounds=bounds, tol=1e-5).x.round(3).tolist(), strict=True))


def fit_confidence(polls: Sequence[Poll], ballot: Ballot) -> dict[str, float]:
    """A logistic regression of success on the winners' signs."""
    winners = [one.winner(ballot) for one in polls]
    signs = [weighted_signs(candidate, trust) for candidate, trust, _ in winners]
    names = sorted({name for own in signs for name in own})
    table, prior = (
        np.array([[own.get(name, 0) for name in names] for own in signs]),
        np.array([PRIOR.get(name, 0) for name in names]),
    )
    outcomes = np.array([1 if is_right else -1 for *_, is_right in winners])
    counts = np.array([MISFIT_WEIGHT if one.group.endswith("elsewhere") else 1 for one in polls])
    best = minimize(
        lambda values: PULL * np.sum((values - prior) ** 2) - counts @ log_expit(outcomes * (table @ values)), prior
    )
    return dict(zip(names, best.x.round(3).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--weights", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)
    polls = gathered(options.data, options.cache, options.weights)
    weights = fit_choice(polls)
    weights |= fit_confidence(polls, Ballot(weights))
    ballot, outcomes = Ballot(weights), {}
    for one in polls:
        candidate, trust, is_right = one.winner(ballot)
        outcomes.setdefault(one.group, []).append((ballot.confidence(candidate, trust), is_right, trust, one.right[0]))
    sure, right, *_ = np.array(outcomes["R2R"]).T
    weights["least"] = round(float(np.sort(sure[right > 0])[int(LOST * len(sure))]), 3)
    for group, own in outcomes.items():
        sure, right, trust, alone = np.array(own).T
        print(
            f"{group}: {len(own)} texts; trust {trust.mean():.2f}; "
            f"right {right.mean():.1%} (models alone {alone.mean():.1%}); "
            f"confidence {sure.mean():.2f}; refused {np.mean(sure < weights['least']):.1%}; "
            f"right and not refused {np.mean(right * (sure >= weights['least'])):.1%}"
        )
    manifest = json.loads((path := (options.weights or SHIPPED) / CONFIG_NAME).read_text())
    manifest["calibration"]["ballot"] = weights
    write_json(path, manifest, indent=1)


if __name__ == "__main__":
    main()
