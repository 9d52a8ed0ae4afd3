"""The calibration and the figures of docs/perception.md: `OMP_NUM_THREADS=1 python benchmarks/perception.py JOB DATA`.

DATA holds r2r/, and images/ with rooms/, panoramas/ and matterport_views/. The jobs share the scores in --cache.
"""

import argparse
import json
from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import torch
from perception_fit import LEAST_POSITIVES, calibrate, caption_counts
from perception_views import LABELLED, ROOMS, SCORED, Remembered, read_half

from aps_nav.geometry import COLUMNS
from aps_nav.perception.backbone import RESNET50, load_backbone
from aps_nav.perception.clarity import clarity
from aps_nav.perception.defaults import (
    CPU_SOURCES,
    CUDA_SOURCES,
    build_extractor,
    load_source,
    parse_sources,
    view_size_for,
)
from aps_nav.perception.fusion import CALIBRATION_FILE, SourceFusion, read_calibration
from aps_nav.perception.images import read_image
from aps_nav.perception.source import VIEW_SIZE, fit_photo
from aps_nav.settings import PRECISIONS
from aps_sim.house.camera import SIZES, Camera
from aps_sim.house.plan import build_house
from aps_sim.house.portraits import bearing_error, panorama_at, portraits

CPU = torch.device("cpu")
RESNET18 = "resnet18.a1_in1k"
CLEAR = 0.5  # evidence above this counts as a sighting
SET_UPS = [("resnet", RESNET50), ("resnet", RESNET18), ("detr", RESNET50), ("siglip", RESNET50)]
SET_UPS += [(CPU_SOURCES, RESNET50), (CPU_SOURCES, RESNET18), (CUDA_SOURCES, RESNET50)]
TWIN = "10_kitchen.jpg"  # the same photo as one of the calibration half
SPOILED: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "unchanged": lambda picture: picture,
    "greyscale": lambda picture: cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None].repeat(3, axis=2),
    "a fifth of the light": lambda picture: picture // 5,
    "a thirtieth of the light": lambda picture: picture // 30,
    "blurred by 1% of the width": lambda picture: cv2.GaussianBlur(picture, (0, 0), picture.shape[1] / 100),
    "blurred by 3% of the width": lambda picture: cv2.GaussianBlur(picture, (0, 0), picture.shape[1] * 3 / 100),
}
SPOILED_STRIDE = 7  # every so many views of the test half
BEARING_SEEDS, BEARING_WORDS = range(4, 20), ("sofa", "bed", "refrigerator", "toilet")


@cache
def remembered(kind: str, backbone: str) -> Remembered:
    """A source with its default model."""
    loaded = load_backbone(backbone, CPU, arguments.precision == "exact")
    size = view_size_for(arguments.precision)
    return Remembered(load_source(kind, parse_sources(kind, CPU)[kind], loaded), loaded, arguments.cache, size)


def evidence_of(pictures: list[np.ndarray], sources: str, backbone: str = RESNET50) -> dict[str, np.ndarray]:
    """Each word's evidence in the pictures, as `aps-nav see` reports it."""
    chosen = {kind: remembered(kind, backbone if kind == "resnet" else RESNET50) for kind in sources.split(",")}
    fusion = SourceFusion({kind: one.source.things for kind, one in chosen.items()}, read_calibration())
    evidence = fusion.evidence({kind: one.scores(pictures) for kind, one in chosen.items()})
    clarities = [clarity(fit_photo(picture, VIEW_SIZE)[0].numpy()) for picture in pictures]
    return dict(zip(fusion.words, evidence.T * clarities, strict=True))


def columns(evidence: dict[str, np.ndarray], words: Iterable[str]) -> np.ndarray:
    """(pictures, words), with 0 for a word that the sources cannot see."""
    nothing = np.zeros_like(next(iter(evidence.values())))
    return np.column_stack([evidence.get(word, nothing) for word in words])


def measure(evidence: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    """Precision, recall and average precision. Equal scores, such as all the zeros, share one rank."""
    hits, ranks = (evidence > CLEAR) & truth, evidence >= evidence[truth, None]
    average = ((ranks & truth).sum(axis=1) / ranks.sum(axis=1)).mean()
    return hits.sum() / max((evidence > CLEAR).sum(), 1), hits.sum() / truth.sum(), average


def write_calibration() -> None:
    """Fit on the calibration half, with ResNet-50."""
    half = read_half(arguments.data / "images", "calibration")
    sources = {kind: remembered(kind, RESNET50) for kind in CUDA_SOURCES.split(",")}
    things = {kind: one.source.things for kind, one in sources.items()}
    scores = {kind: one.scores(half.pictures) for kind, one in sources.items()}
    calibration = calibrate(half, things, scores, caption_counts(arguments.data / "r2r"))
    CALIBRATION_FILE.write_text(json.dumps(calibration).replace("], ", "],\n  ").replace("}, ", "},\n ") + "\n")


def report_words() -> None:
    """Precision / recall / average precision on the test half: pooled over the words, then word by word."""
    half = read_half(arguments.data / "images", "test")
    found = [evidence_of(half.pictures, *set_up) for set_up in SET_UPS]
    for title, rows in (("all", np.ones_like(half.is_listing)), ("not listings", ~half.is_listing)):
        truth = half.truth[rows, : len(SCORED)]
        kept = np.flatnonzero(truth.sum(axis=0) >= LEAST_POSITIVES)
        print(f"\n{title}: {rows.sum()} views, {len(kept)} words")
        cells = []
        for (sources, backbone), evidence in zip(SET_UPS, found, strict=True):
            scores = columns(evidence, SCORED)[rows]
            figures = np.array([measure(scores[:, at], truth[:, at]) for at in kept])
            seen = np.array([SCORED[at] in evidence for at in kept])
            precision, recall, _ = measure(scores.ravel(), truth.ravel())
            print(
                f"{sources} on {backbone}: P {precision:.2f}, R {recall:.2f}, mAP {figures[:, 2].mean():.2f}, "
                f"{figures[seen, 2].mean():.2f} on its {seen.sum()} words; false a view: "
                f"{((scores > CLEAR) & ~truth).sum(axis=1).mean():.2f} clear, "
                f"{((scores > 0) & ~truth).sum(axis=1).mean():.2f} any"
            )
            cells.append(
                [" / ".join(f"{x:.2f}" for x in row) if can else "" for row, can in zip(figures, seen, strict=True)]
            )
        for at, row in zip(kept, zip(*cells, strict=True), strict=True):
            print(f"| {SCORED[at]} | {truth[:, at].sum()} | {' | '.join(row)} |")


def report_rooms() -> None:
    """The photos of the even-numbered houses, by the data set's own labels. Only odd ones are calibrated on."""
    paths = sorted(path for room in ROOMS for path in arguments.data.glob(f"images/rooms/*[02468]_{room}.jpg"))
    paths = [path for path in paths if path.name != TWIN]
    truth = np.array([ROOMS.index(path.stem.partition("_")[2]) for path in paths])
    for sources in ("resnet", CPU_SOURCES):
        scores = columns(evidence_of([read_image(path) for path in paths], sources), ROOMS)
        right = scores[np.arange(len(paths)), truth]
        first = (scores >= right[:, None]).sum(axis=1) == 1
        clear = first & (right > CLEAR)
        print(f"{sources}: {first.sum()} of {len(paths)} strongest, {clear.sum()} clear; median {np.median(right):.2f}")
    print("missed:", *(path.name for path, is_clear in zip(paths, clear, strict=True) if not is_clear))


def report_spoiled() -> None:
    """Clear sightings of the labelled words in spoiled views, with the CPU's sources."""
    half = read_half(arguments.data / "images", "test")
    pictures, truth = half.pictures[::SPOILED_STRIDE], half.truth[::SPOILED_STRIDE]
    for title, spoil in SPOILED.items():
        clear = columns(evidence_of(list(map(spoil, pictures)), CPU_SOURCES), LABELLED) > CLEAR
        print(f"{title}: {(clear & truth).sum()} true of {truth.sum()}, {(clear & ~truth).sum()} false")


def sightings(evidence: np.ndarray) -> list[np.ndarray]:
    """A word's clear evidence (36,), split into runs of neighbouring headings, each (12,)."""
    headings = evidence.reshape(-1, COLUMNS).max(axis=0)
    clear = headings > CLEAR
    starts = clear & ~np.roll(clear, 1)
    runs = starts.cumsum() % max(starts.sum(), 1)
    return [headings * clear * (runs == run) for run in set(runs[clear])]


def report_bearings() -> None:
    """With the house's extractor: the bearing error in views of each piece's nearest sighting, and of them all."""
    extractor = build_extractor("house", "", CPU_SOURCES, CPU, arguments.precision)
    pieces = {word: (house, pose) for house in map(build_house, BEARING_SEEDS) for word, pose in portraits(house)}
    for kind, height in product(SIZES, (0.3, 1.5)):
        errors = []
        for word in BEARING_WORDS:
            house, facing = pieces[word]
            seen = extractor.observe_packed(
                panorama_at(Camera(house, kind, height), facing._replace(yaw=facing.yaw + 2))
            )
            evidence = seen.evidence[:, seen.words.index(word)]
            nearest = min((bearing_error(one, facing.yaw) for one in sightings(evidence)), default=np.inf)
            errors.append(f"{word} {nearest:.1f} / {bearing_error(evidence, facing.yaw):.1f}")
        print(f"{kind} at {height} m:", ", ".join(errors))


if __name__ == "__main__":
    jobs = {
        "calibrate": write_calibration,
        "words": report_words,
        "rooms": report_rooms,
        "spoiled": report_spoiled,
        "bearings": report_bearings,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("runs/perception"))
    parser.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0])
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    jobs[arguments.job]()
