"""The time from text to plan, and memory, on one core: in a building, and in many copies of it side by side."""

import time
from statistics import median, quantiles

import psutil
import torch
from navigation_trials import buildings, parser

from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.actions import Start
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator

COPIES = (1, 10)
_GAP = 2.0  # metres between copies


def tiled(site: Site, copies: int) -> Site:
    """Copies in a row. The first keeps its names, and an edge joins each one's east end to the next one's west end."""
    west, *_, east = sorted(site.positions, key=site.positions.__getitem__)
    width, large = site.positions[east][0] - site.positions[west][0] + _GAP, Site()
    for number in range(copies):
        for name, (x, y, z) in site.positions.items():
            large.add_viewpoint(name + "'" * number, (x + number * width, y, z))
            large.add_observation(name + "'" * number, site.observations[name])
        for first, second in site.graph.edges:
            large.add_edge(first + "'" * number, second + "'" * number)
        if number:
            large.add_edge(east + "'" * (number - 1), west + "'" * number)
    return large


def main() -> None:
    """Time the same instructions on each size in turn, so that the machine's load falls on all alike."""
    arguments = parser(__doc__)
    arguments.add_argument("--scan", required=True)
    options = arguments.parse_args()
    torch.set_num_threads(1)
    building = next(each for each in buildings(options) if each.truth.building == options.scan)
    planner, small = Planner(make_navigator("route", load_models(options.weights))), building.explored()[0]
    times: dict[Site, list[float]] = {tiled(small, copies): [] for copies in COPIES}
    for episode in [building.episodes[0], *building.episodes]:
        for site, taken in times.items():
            before, began = psutil.Process().memory_info().rss, time.process_time()
            start = Start(site, lambda *_: 0.0, episode.path[0], [site.positions[episode.path[0]][:2]], [episode.yaw])
            planner.plan(episode.instruction, start)
            taken.append(1000 * (time.process_time() - began))
            if len(taken) == 1:
                grown = (psutil.Process().memory_info().rss - before) / 1e6
                print(f"{len(site)} viewpoints: the first plan takes {taken[0]:.0f} ms, and {grown:.0f} MB")
    for site, (_, *taken) in times.items():
        print(f"{len(site)} viewpoints: median {median(taken):.0f} ms, 95% within {quantiles(taken, n=20)[-1]:.0f} ms")


if __name__ == "__main__":
    main()
