"""How well `find` does in a real building, from its photographs; and how quick it is.

python benchmarks/finding.py building DATA CACHE [--half tune|test] [-v]
python benchmarks/finding.py fit DATA CACHE
python benchmarks/finding.py speed DATA CACHE

DATA holds r2r/ and images/scans/. CACHE keeps the building's site, which takes about 20 CPU minutes to make.
The phrases in finding_goals.jsonl, and where their things are, are model-labelled from the pictures.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.regions import read_rooms
from aps_nav.geometry import Pose
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import FILE_NAME, SiteStore, read_site, write_site
from aps_nav.scene.meanings import noun_of
from aps_nav.scene.scene import Scene

SCAN = "Uxmj2M2itWa"
GOALS = Path(__file__).with_name("finding_goals.jsonl")
NEAR = 2.5  # metres
# The kinds that count for each line of region_label.txt. Viewpoints of other labels are not scored.
KINDS = {
    0: "bathroom", 1: "bedroom", 2: "closet", 3: "dining room", 4: "entryway/lobby", 5: "living room", 6: "garage",
    7: "hallway", 8: "library", 9: "laundry room", 10: "kitchen", 11: "living room", 12: "meeting room",
    13: "living room", 14: "office", 15: "porch/patio", 16: "game room", 17: "stairwell", 18: "bathroom",
    19: "storeroom/workshop", 20: "living room/theater", 21: "gym", 22: "outdoors/garden/swimming pool", 23: "balcony",
}  # fmt: skip


def building_site(data: Path, cache: Path) -> Site:
    """The building with the embeddings of its photographs. A run that is cut short goes on where it was."""
    if not (cache / FILE_NAME).exists():
        write_site(read_graph(data / "r2r", SCAN), cache)
    if read_site(cache)[0].frontier:
        import torch

        from aps_nav.perception.cameras import pack
        from aps_nav.perception.image_text import ImageText
        from aps_nav.perception.phrases import SIGLIP
        from aps_nav.perception.runtime import Runtime
        from aps_sim.skybox import SkyboxCamera

        camera = SkyboxCamera(data / "r2r", data / "images" / "scans", SCAN)
        model = ImageText(SIGLIP, Runtime(torch.device("cpu"), is_exact=False))
        with closing(SiteStore(cache)) as store:
            for name in sorted(store.site.frontier):
                embeddings = model.embed_panorama(pack(camera.panorama(name, 0.0), 0.0))
                store.write_observation(name, Observation(embeddings=embeddings))
    return read_site(cache)[0]


def goals_of(half: str) -> list[dict[str, Any]]:
    """The labelled phrases of one half."""
    return [goal for goal in map(json.loads, GOALS.read_text().splitlines()) if goal["half"] == half]


def miss(site: Site, goal: dict[str, Any], point: tuple[float, float]) -> float:
    """Metres from a point to the nearest instance of a goal, or to the nearest viewpoint in its room."""
    spots = goal["points"] or [site.positions[name] for name in goal["viewpoints"]]
    return min((math.dist(point, spot[:2]) for spot in spots), default=math.inf)


def score(site: Site, data: Path, cache: Path, half: str, is_verbose: bool) -> None:
    """The best match of `aps-nav site find`, the end of `aps-nav plan`, and a guess that has seen nothing."""
    goals, random = goals_of(half), np.random.default_rng(0)
    command = [str(Path(sys.executable).with_name("aps-nav"))]
    spots = [site.positions[name][:2] for name in sorted(site.positions) if site.graph[name]]
    starts = [spots[at] for at in random.integers(len(spots), size=len(goals))]
    asked = (
        json.dumps({"text": f"Go to {goal['phrase']}.", "x": x, "y": y})
        for goal, (x, y) in zip(goals, starts, strict=True)
    )
    plans = subprocess.check_output(
        [*command, "plan", "--site", cache, "--requests", "-"], input="\n".join(asked), text=True
    )
    tallies: dict[str, Counter[str]] = {}
    for goal, plan in zip(goals, map(json.loads, plans.splitlines()), strict=True):
        lines = subprocess.run(
            [*command, "site", "find", cache, goal["phrase"], "--json"], capture_output=True, check=True
        )
        best = next(map(json.loads, lines.stdout.splitlines()), None)
        ends = {"find": best and (best["x"], best["y"]), "plan": plan["status"] == "ok" and plan["path"][-1]}
        for way, end in ends.items():
            outcome = "refused" if not end else "right" if miss(site, goal, end) <= NEAR else "wrong"
            tallies.setdefault(f"{way}, {goal['group']}", Counter())[outcome] += 1
            if is_verbose and outcome != ("refused" if goal["group"] == "absent" else "right"):
                print(way, outcome, goal["phrase"], end and f"{miss(site, goal, end):.1f} m")
    for name, tally in sorted(tallies.items()):
        print(f"{name}: {dict(tally)}")
    blind = np.mean([[miss(site, goal, spot) <= NEAR for spot in spots] for goal in goals if goal["group"] != "absent"])
    print(f"a random viewpoint is right for {blind:.0%}")
    labels, rooms = read_rooms(data / "r2r")[SCAN], Scene(site).rooms
    cases = [
        (room.kind, KINDS[labels[name]]) for room in rooms for name in room.viewpoints if labels.get(name) in KINDS
    ]
    right, commonest = (
        sum(kind in true.split("/") for kind, true in cases),
        Counter(true for _, true in cases).most_common(1),
    )
    print(
        f"{len(rooms)} rooms; the kind is right at {right} of {len(cases)} viewpoints; the commonest is {commonest[0]}"
    )


def fit(site: Site) -> None:
    """What the tuning phrases make of the log-odds of `vision.WEIGHTS`. A slope of 1 and an offset of 0 are right."""
    from sklearn.linear_model import LogisticRegression

    vision, cases = Scene(site).vision, []
    assert vision
    for goal in goals_of("tune"):
        for one in sorted(vision.search(noun_of(goal["phrase"]).prompts, -4), key=lambda one: -one.odds)[:1]:
            cases.append((one.odds, miss(site, goal, one.shape.centroid.coords[0]) <= NEAR))
    odds, truths = np.array(cases).T
    model = LogisticRegression(C=100).fit(odds[:, None], truths)
    print(f"slope {model.coef_[0, 0]:.2f}, offset {model.intercept_[0]:.2f}")


def speed(site: Site) -> None:
    """On copies of the building side by side, with phrases that are new each time."""
    phrases = [goal["phrase"] for goal in goals_of("tune") if goal["group"] != "plain"]
    for number, copies in enumerate((1, 8, 73)):
        large = Site()
        for copy in range(copies):
            for name, (x, y, z) in site.positions.items():
                large.add_viewpoint(f"{copy} {name}", (*Pose(100.0 * copy).apply(np.array([x, y])).tolist(), z))
                large.add_observation(f"{copy} {name}", site.observations[name])
            for first, second in site.graph.edges:
                large.add_edge(f"{copy} {first}", f"{copy} {second}")
        scene, seconds = Scene(large), []
        for phrase in phrases:
            began = time.process_time()
            scene.find(phrase.replace("the", ("the big", "the new", "the nice")[number], 1))
            seconds.append(time.process_time() - began)
        print(f"{len(large)} viewpoints: first {seconds[0]:.2f} s, median {1000 * np.median(seconds[1:]):.0f} ms")
    embeddings = next(iter(site.observations.values())).embeddings
    assert embeddings
    print(f"{len(embeddings.to_bytes()) / 1000:.0f} kB a viewpoint")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=("building", "fit", "speed"))
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--half", choices=("tune", "test"), default="test")
    parser.add_argument("-v", action="store_true", help="print each failure")
    options = parser.parse_args()
    site = building_site(options.data, options.cache)
    if options.job == "building":
        score(site, options.data, options.cache, options.half, options.v)
    else:
        (fit if options.job == "fit" else speed)(site)


if __name__ == "__main__":
    main()
