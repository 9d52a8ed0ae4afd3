"""Judges fusion across the map against the true furniture of simulated houses, or times it.

python benchmarks/landmarks.py --cache DIR [--seeds 300 310]
python benchmarks/landmarks.py --cache DIR --speed
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Collection
from itertools import cycle, product
from pathlib import Path

import numpy as np
import shapely
from house_sites import seen_site
from house_truth import ROOM_WORDS, WORD_OF_PIECE, in_sight

from aps_nav.geometry import COLUMNS, ROWS
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.landmarks import LIKELY
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.space.layout import lay_graph
from aps_sim.house.plan import House, build_house

THRESHOLD = 0.5  # of evidence, for precision and recall
NEAR = 1.0  # metres from a piece's footprint within which a landmark of its word is right
ROOM_COUNTS = (20, 200)  # of the houses that are timed

Pairs = list[tuple[House, Site]]
Reader = Callable[[Site, str], Observation | None]


def without_grid(site: Site) -> Site:
    """The same graph and observations."""
    bare = Site()
    bare.adopt_graph(site)
    for viewpoint, seen in site.observations.items():
        bare.add_observation(viewpoint, seen)
    return bare


def average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    """The mean, over the positives, of the precision among all that score at least as much."""
    return float(((scores[truth, None] <= scores[truth]).sum(1) / (scores[truth, None] <= scores).sum(1)).mean())


def judge_evidence(pairs: Pairs, read: Reader, words: Collection[str]) -> list[float]:
    """Precision and recall over all the words, and their mean average precision. A case is a direction and a word."""
    cases: dict[str, list[np.ndarray]] = {}
    for house, site in pairs:
        for viewpoint in site.observations:
            seen, truth = read(site, viewpoint), in_sight(house, site.positions[viewpoint][:2])
            assert seen is not None
            columns = seen.evidence.reshape(ROWS, COLUMNS, -1).max(axis=0)
            for word in set(words).intersection(seen.words):
                both = np.stack([columns[:, seen.words.index(word)], truth[word]])
                cases.setdefault(word, []).append(both[:, ~np.isnan(truth[word])])
    by_word = [np.hstack(parts) for parts in cases.values()]
    scores, truths = np.hstack(by_word)
    said = scores > THRESHOLD
    precisions = [average_precision(score, truth > 0) for score, truth in by_word if truth.any()]
    return [truths[said].mean(), said[truths > 0].mean(), float(np.mean(precisions))]


def judge_landmarks(pairs: Pairs) -> list[float]:
    """Of likely landmarks of furniture: their number, precision and recall, and the right ones' median errors."""
    count, found, errors = 0, [], []
    for house, site in pairs:
        words = {word for seen in site.observations.values() for word in seen.words} & {*WORD_OF_PIECE.values()}
        pieces = [piece for piece in house.furniture if WORD_OF_PIECE[piece.kind] in words]
        met = set()
        for landmark in site.landmarks():
            if landmark.probability >= LIKELY and landmark.word in words:
                count += 1
                point = shapely.Point(house.start.apply(np.array([landmark.x, landmark.y])))
                gaps = {
                    piece: piece.footprint.polygon.distance(point)
                    for piece in pieces
                    if WORD_OF_PIECE[piece.kind] == landmark.word and piece not in met  # a second one is wrong
                }
                if gaps and min(gaps.values()) <= NEAR:
                    met.add(piece := min(gaps, key=gaps.__getitem__))
                    errors.append((gaps[piece], piece.footprint.polygon.centroid.distance(point)))
        found += [piece in met for piece in pieces]
    return [count, len(errors) / count, float(np.mean(found)), *np.median(errors, axis=0)]


def report_quality(pairs: Pairs) -> None:
    """Print the tables of evidence and of landmarks."""
    bare = [(house, without_grid(site)) for house, site in pairs]
    print("| words | evidence | precision | recall | mean AP |\n|---|---|---|---|---|")
    for (kind, words), (label, read) in product(
        {"furniture": WORD_OF_PIECE.values(), "rooms": ROOM_WORDS}.items(),
        {"camera alone": lambda site, viewpoint: site.observations[viewpoint], "fused": Site.seen_from}.items(),
    ):
        print(f"| {kind} | {label} |", " | ".join(f"{x:.2f}" for x in judge_evidence(pairs, read, words)), "|")
    print("\n| site | landmarks | precision | recall | m to the footprint | m to its centre |\n" + "|---" * 6 + "|")
    for label, sites in (("with its grid", pairs), ("no grid", bare)):
        count, *figures = judge_landmarks(sites)
        print(f"| {label} | {count} |", " | ".join(f"{x:.2f}" for x in figures), "|")


def report_speed(observations: list[Observation]) -> None:
    """Print the costs on large floor plans, over which one house's observations are repeated."""
    print("| viewpoints | first, ms | after an observation, ms | after a new grid, ms | MB |")
    print("|---" * 5 + "|")
    for rooms in ROOM_COUNTS:
        site = Site()
        lay_graph(site, grid := build_house(0, rooms).grid(), robot_radius=0.18)
        for viewpoint, seen in zip(site.positions, cycle(observations)):
            site.add_observation(viewpoint, seen)
        middle, times = list(site.positions)[len(site) // 2], [_milliseconds(site)]
        site.add_observation(middle, Observation(seen.words, seen.evidence / 2, backbone=seen.backbone))
        times.append(_milliseconds(site))
        site.grid = Grid(grid.cells.copy(), grid.resolution, grid.origin)
        times.append(_milliseconds(site))
        fresh = without_grid(site)
        fresh.grid = grid
        tracemalloc.start()
        fresh.landmarks()
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"| {len(site)} |", " | ".join(f"{x:.0f}" for x in (*times, megabytes)), "|")


def _milliseconds(site: Site) -> float:
    """The time to read every viewpoint's evidence, and all the landmarks."""
    began = time.process_time()
    for viewpoint in site.positions:
        site.seen_from(viewpoint)
    site.landmarks()
    return 1000 * (time.process_time() - began)


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where the houses' sites are kept")
    parser.add_argument("--seeds", type=int, nargs=2, default=(300, 310), metavar=("FIRST", "END"))
    parser.add_argument("--speed", action="store_true", help="time fusion, with the first house's observations")
    arguments = parser.parse_args()
    houses = list(map(build_house, range(*arguments.seeds)))
    if arguments.speed:
        report_speed(list(seen_site(houses[0], arguments.cache).observations.values()))
    else:
        report_quality([(house, seen_site(house, arguments.cache)) for house in houses])


if __name__ == "__main__":
    main()
