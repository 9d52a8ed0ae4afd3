"""The clause planner on the Stata corpus, trained with one floor and tested on the other, both ways."""

import argparse
import copy
import math
import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from aps_nav.datasets.stata import Direction, StataFloor, read_floors
from aps_nav.directions.costs import Cost
from aps_nav.directions.demonstration import Demonstration
from aps_nav.directions.lessons import Lessons
from aps_nav.directions.parts import route_of
from aps_nav.directions.planner import ClauseTask, SegmentPlanner
from aps_nav.directions.prior import prior, with_doors
from aps_nav.directions.reader import Reader, load_reader
from aps_nav.directions.steps import ClauseStep, steps_of
from aps_nav.directions.terrain import Terrain
from aps_nav.geometry import Point
from aps_nav.language.clauses import FIELDS, Clause
from aps_nav.language.extractor import SHIPPED
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.planners import make_navigator
from aps_nav.planning.plans import plan_all
from aps_nav.planning.requests import Request
from aps_nav.training.learch import Schedule, fit_trees
from aps_nav.training.offices import make_route
from aps_nav.training.reading import STATA_LOSS, Course, train_reader, trip_of, trips_of
from aps_nav.training.searching import wander

RADII = (15, 10)
WRITERS_READ = 8  # of each floor's 12, in the order of their names, whose results guided the design
LANDMARK_FEATURES = {"near", "far", "akin", "ahead", "behind", "on its side", "passes", "length", "waste"}


class Fold:
    """A floor, and a reader that was trained on the others."""

    def __init__(self, floor: StataFloor, others: Sequence[StataFloor], cache: Path, seed: int) -> None:
        self.floor, self.others, self.seed, self.weights = floor, others, seed, cache / f"{floor.name}-{seed}"
        if not (self.weights / SHIPPED.name / "costs.json").exists():
            course = Course(stata=Schedule(seed=seed))
            train_reader(others, [], lambda scan: floor.site, course, self.weights / SHIPPED.name, progress)
        self.reader, self.terrain = load_reader(self.weights), Terrain(floor.site)

    def end(self, direction: Direction, steps: Sequence[ClauseStep] = (), cost: Cost | None = None) -> Point:
        """Where the plan for a direction ends. The heading is unknown."""
        task = ClauseTask("", steps or self.reader.steps(direction.text), self.floor.viewpoints[direction.start], None)
        planner = SegmentPlanner(self.terrain, task, cost or self.reader.cost(self.terrain), Lessons())
        return self.floor.site.positions[route_of(planner.parts(planner.best_end()))[-1]][:2]


Method = Callable[[Fold], Iterator[Point]]


def progress(line: str) -> None:
    print(line, file=sys.stderr)


def linear(fold: Fold) -> Iterator[Point]:
    return map(fold.end, fold.floor.directions)


def denser(fold: Fold) -> Iterator[Point]:
    """With a further viewpoint halfway along each edge of over 1.5 m."""
    dense, site = copy.copy(fold), fold.floor.site.copy()
    for first, second in fold.floor.site.graph.edges:
        if math.dist(*(ends := (site.positions[first], site.positions[second]))) > 1.5:
            site.add_viewpoint(middle := f"{first}+{second}", tuple(map(statistics.fmean, zip(*ends, strict=True))))
            site.remove_edge(first, second)
            site.add_edge(first, middle)
            site.add_edge(middle, second)
    dense.floor, dense.terrain = replace(fold.floor, site=site), Terrain(site)
    return linear(dense)


def boosted(fold: Fold) -> Iterator[Point]:
    shown = [
        Demonstration(terrain, fold.reader.steps(direction.text), floor.shortest_path(direction), None, STATA_LOSS)
        for floor, terrain in ((floor, Terrain(floor.site)) for floor in fold.others)
        for direction in floor.directions
    ]
    start, report = fold.reader.learned.by_tags, lambda value: progress(f"trees: objective {value:.3f}")
    cost = fit_trees(start, [each for each in shown if each.is_feasible(start)], Schedule(seed=fold.seed), report)
    return (fold.end(direction, cost=with_doors(cost)) for direction in fold.floor.directions)


def untrained(fold: Fold) -> Iterator[Point]:
    return (fold.end(direction, cost=prior()) for direction in fold.floor.directions)


def annotated(fold: Fold) -> Iterator[Point]:
    return (fold.end(each, steps_of(each.text, each.clauses)) for each in fold.floor.directions)


def landmarks_only(fold: Fold) -> Iterator[Point]:
    """Only the clauses' landmarks, in order, and a cost for distance."""
    weights = fold.reader.learned.by_tags.weights
    cost = Cost({group: {name: own[name] for name in LANDMARK_FEATURES & {*own}} for group, own in weights.items()})
    for direction in fold.floor.directions:
        steps = [
            ClauseStep(0, "", frozenset({"move"}), landmark=step.landmark) for step in fold.reader.steps(direction.text)
        ]
        yield fold.end(direction, steps, cost)


def last_landmark(fold: Fold) -> Iterator[Point]:
    """The viewpoint that best shows the last landmark that the map has a name for."""
    for direction in fold.floor.directions:
        seen = [fold.terrain.sights.of(step.landmark) for step in fold.reader.steps(direction.text)]
        named = [each.near.max(axis=1).argmax() for each in seen if each and each.near.any()]
        yield tuple(fold.terrain.segments.positions[named[-1], :2]) if named else fold.floor.anchors[direction.start]


def shuffled(fold: Fold) -> Iterator[Point]:
    """Each start with the text of another route."""
    chance, directions = random.Random(fold.seed), fold.floor.directions
    for own in directions:
        others = [other for other in directions if (other.start, other.goal) != (own.start, own.goal)]
        yield fold.end(replace(own, text=chance.choice(others).text))


def random_region(fold: Fold) -> Iterator[Point]:
    return iter(random.Random(fold.seed).choices(list(fold.floor.anchors.values()), k=len(fold.floor.directions)))


def no_map(fold: Fold) -> Iterator[Point]:
    trips = trips_of((fold.floor, direction) for direction in fold.floor.directions)
    journeys, site = [wander(fold.reader, trip) for trip in trips], fold.floor.site
    paths = [[site.positions[name] for name in fold.floor.shortest_path(each)] for each in fold.floor.directions]
    shortest = statistics.mean(sum(map(math.dist, path, path[1:])) for path in paths)
    driven = statistics.mean(journey.distance for journey in journeys)
    print(f"  {fold.floor.name}: drove {driven:.0f} m on average; the shortest way is {shortest:.0f} m")
    return (site.positions[journey.route[-1]][:2] for journey in journeys)


def planned(fold: Fold, planner: str) -> list[Point]:
    """As `aps-nav plan` does it. A refused plan stays at its start."""
    models, floor = load_models(), fold.floor
    models.folder = fold.weights
    navigator = make_navigator(planner, models)
    requests = [Request(each.text, *floor.anchors[each.start]) for each in floor.directions]
    plans = list(plan_all(navigator, floor.site, requests))
    ends = [plan.path[-1] if not plan.reason else (each.x, each.y) for plan, each in zip(plans, requests, strict=True)]
    goals = [floor.anchors[each.goal] for each in floor.directions]
    kept = [
        math.dist(end, goal) <= RADII[0] for plan, end, goal in zip(plans, ends, goals, strict=True) if not plan.reason
    ]
    print(f"  {floor.name}: {len(plans) - len(kept)} refused; {sum(kept)} of the other {len(kept)} end within 15 m")
    return ends


METHODS: dict[str, Method] = {
    **{method.__name__: method for method in (linear, boosted, untrained, annotated, landmarks_only, last_landmark)},
    **{method.__name__: method for method in (denser, shuffled, random_region, no_map)},
    "plan_learch": lambda fold: iter(planned(fold, "learch")),
    "plan_default": lambda fold: iter(planned(fold, "route")),
}


def report(name: str, folds: Sequence[Fold]) -> None:
    """The percent within each radius: of all, of each floor, and of the writers who guided no choice."""
    misses = defaultdict(list)
    for fold in folds:
        unread = sorted({direction.writer for direction in fold.floor.directions})[WRITERS_READ:]
        for direction, end in zip(fold.floor.directions, METHODS[name](fold), strict=True):
            for group in ("all", fold.floor.name, *["unread writers"] * (direction.writer in unread)):
                misses[group].append(math.dist(end, fold.floor.anchors[direction.goal]))
    shares = {
        group: " / ".join(f"{100 * statistics.mean(miss <= radius for miss in own):.1f}" for radius in RADII)
        for group, own in sorted(misses.items())
    }
    print(f"{name}: {'; '.join(f'{group} {share}' for group, share in shares.items())}", flush=True)


def offices(reader: Reader) -> None:
    """Made-up offices that no training has seen, with a map and without."""
    mapped, unmapped, driven = [], [], []
    for errand in map(make_route, range(10_000, 10_200)):
        terrain, at = Terrain(errand.site), errand.site.positions
        task = ClauseTask(errand.text, reader.steps(errand.text), errand.path[0], errand.yaw)
        end = terrain.segments.names[SegmentPlanner(terrain, task, reader.cost(terrain)).best_end()]
        journey = wander(reader, trip_of(errand))
        mapped.append(math.dist(at[end], at[errand.path[-1]]) <= 5)
        unmapped.append(math.dist(at[journey.route[-1]], at[errand.path[-1]]) <= 5)
        driven.append((journey.distance, 2 * (len(errand.path) - 1)))
    shares, metres = (
        (f"{100 * statistics.mean(own):.1f}" for own in (mapped, unmapped)),
        map(statistics.mean, zip(*driven, strict=True)),
    )
    print("within 5 m: {} with a map, {} without; drove {:.0f} m for {:.0f}".format(*shares, *metres))


def span_f1(first: Sequence[Sequence[Clause]], second: Sequence[Sequence[Clause]]) -> str:
    """Of exact spans, each counted once in a text: over all fields, and for each."""
    ours, theirs = (
        {(text, name, span) for text, clauses in enumerate(side) for c in clauses for name, span in c.spans().items()}
        for side in (first, second)
    )
    scores = {}
    for label, names in {"all": FIELDS, **{name: (name,) for name in FIELDS}}.items():
        a, b = ({item for item in side if item[1] in names} for side in (ours, theirs))
        scores[label] = 200 * len(a & b) / (len(a) + len(b))
    return ", ".join(f"{label} {score:.1f}" for label, score in scores.items())


def spans(floor: StataFloor, reader: Reader) -> None:
    found = [reader.extractor(direction.text) for direction in floor.directions]
    print(f"{floor.name}, extractor: {span_f1(found, [direction.clauses for direction in floor.directions])}")
    twice = [direction for direction in floor.directions if direction.second_clauses]
    agreement = span_f1([each.second_clauses for each in twice], [each.clauses for each in twice])
    print(f"{floor.name}, second annotator, {len(twice)} texts: {agreement}")


def folds_of(data: Path, cache: Path, seeds: Sequence[int]) -> list[Fold]:
    floors = read_floors(data)
    return [Fold(own, [other for other in floors if other is not own], cache, seed) for seed in seeds for own in floors]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="+", choices=["spans", "offices", *METHODS])
    parser.add_argument("--stata", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="where the trained readers are kept")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    folds = folds_of(options.stata, options.cache, options.seeds)
    for name in options.methods:
        if name == "offices":
            offices(load_reader())
        elif name == "spans":
            for fold in folds[:2]:
                spans(fold.floor, fold.reader)
        else:
            report(name, folds)


if __name__ == "__main__":
    main()
