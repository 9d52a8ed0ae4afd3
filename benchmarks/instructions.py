"""How often "go to the kitchen" ends in one, where the robot has only words for what it saw.

python benchmarks/instructions.py DATA

DATA is an R2R folder with captions and regions/. Only training buildings are read.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from aps_nav.datasets.camera_grade import CameraGrade
from aps_nav.datasets.captions import Captions, captions_path
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import read_episodes
from aps_nav.errors import NoRouteError
from aps_nav.geometry import Pose
from aps_nav.language.task import Go, Reference
from aps_nav.mapping.site import Site
from aps_nav.planning.grounding import Grounder
from aps_nav.scene.scene import scene_of

# The lines of region_label.txt that count for each phrase.
REGIONS = {
    "bathroom": (0, 18), "bedroom": (1,), "kitchen": (10,), "living room": (5, 11, 13), "dining room": (3,),
    "office": (14,), "closet": (2,), "stairs": (17,),
}  # fmt: skip
THINGS = ("sofa", "fridge", "bed", "toilet", "fireplace", "piano", "tv", "sink")
THING_WORDS = {"sofa": {"sofa", "couch"}, "fridge": {"refrigerator"}, "tv": {"tv", "television"}}
STARTS = 3


def look_up(site: Site, phrase: str, right: set[str], starts: list[str]) -> Counter[str]:
    """How lookups from each start end, given the viewpoints that would be right."""
    tally: Counter[str] = Counter()
    for start in starts:
        try:
            pose = Pose(*site.positions[start][:2])
            [visit] = Grounder(scene_of(site), {}, lambda *run: 0.0).actions(Go(Reference(phrase)), start, pose, None)
            outcome = "right" if visit.destination.viewpoint in right else "wrong"
        except NoRouteError:
            outcome = "refused"
        tally[outcome if right else f"absent {outcome}"] += 1
    return tally


def main(data: Path) -> None:
    """Print the figures."""
    labels, random = json.loads((data / "regions" / "house_pano_info.json").read_text()), np.random.default_rng(0)
    scans = sorted({episode.scan for episode in read_episodes(data / "R2R_train.json")})
    tallies: dict[tuple[str, str], Counter[str]] = {}
    for scan in [scan for scan in scans if captions_path(data, scan).exists()][1::2]:  # the others set the constants
        site, source = read_graph(data, scan), Captions(data, scan)
        captions = {name: source.observe(name) for name in sorted(site.positions)}
        starts = random.choice([name for name in captions if site.graph[name]], STARTS).tolist()
        rooms = {room: {name for name in captions if labels[scan].get(name) in REGIONS[room]} for room in REGIONS}
        things = {
            thing: {name for name, seen in captions.items() if THING_WORDS.get(thing, {thing}) & {*seen.words}}
            for thing in THINGS
        }
        camera = CameraGrade(data, scan)
        reports = {name: camera.observe(name) for name in captions}
        for grade, observations in (("captions", captions), ("camera-grade", reports)):
            for name, seen in observations.items():
                site.add_observation(name, seen)
            for kind, answers in (("rooms", rooms), ("things", things)):
                for phrase, right in answers.items():
                    tallies.setdefault((kind, grade), Counter()).update(look_up(site, phrase, right, starts))
    for (kind, grade), tally in sorted(tallies.items()):
        present = tally["right"] + tally["wrong"] + tally["refused"]
        absent = tally.total() - present
        shares = ", ".join(f"{tally[outcome] / present:.0%} {outcome}" for outcome in ("right", "wrong", "refused"))
        refused = tally["absent refused"] / absent
        print(f"{kind}, {grade}: of {present} there, {shares}; of {absent} not there, {refused:.0%} refused")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
