"""Writes an R2R folder whose buildings have other viewpoints, for `aps-nav follow` and `aps-nav score`.

python benchmarks/respace.py DATA EPISODES OUT [--apart METRES] [--seed N]

Viewpoints fall anywhere on the floor that the original edges cover, and each has the captions of the nearest original
one. OUT/episodes.json has each route's first instruction, on the shortest way between the viewpoints nearest its ends.
"""

import argparse
from pathlib import Path

import numpy as np

from aps_nav.datasets.captions import captions_path
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import by_scan, read_episodes
from aps_nav.files import read_json, write_json
from aps_nav.mapping.site import Site
from aps_nav.training.respacing import WalkableFloor

SHORTCUT = 3.0  # metres


def connectivity_of(site: Site) -> list[dict[str, object]]:
    return [
        {
            "image_id": name,
            "pose": [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1],
            "included": True,
            "unobstructed": [site.graph.has_edge(name, other) for other in site.positions],
        }
        for name, (x, y, z) in site.positions.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "episodes", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--apart", type=float, default=1.5, help="the least metres between viewpoints")
    parser.add_argument("--seed", type=int, default=0)
    options, records, count = parser.parse_args(), [], 0
    for scan, episodes in by_scan(one for one in read_episodes(options.episodes) if one.name.endswith("_0")).items():
        footprint = WalkableFloor(read_graph(options.data, scan))
        other = footprint.respaced(options.apart, SHORTCUT, np.random.default_rng(options.seed))
        captions = read_json(captions_path(options.data, scan), dict[str, list[str]], "caption file")
        write_json(options.out / "connectivity" / f"{scan}_connectivity.json", connectivity_of(other.site))
        write_json(captions_path(options.out, scan), {name: captions[own] for name, own in other.sources.items()})
        records, count = records + [other.moved(one).record() for one in episodes], count + len(other.site)
    write_json(options.out / "episodes.json", records)
    print(f"{count} viewpoints, {len(records)} instructions")


if __name__ == "__main__":
    main()
