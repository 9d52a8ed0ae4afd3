"""The demo without ROS: explores houses, adapts, and follows the referee's chained directions along the graph.

python benchmarks/house_navigation.py --cache DIR [--seeds 300 310] [--planner greedy] [--weights DIR] [-v]
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from house_sites import LAST_PANORAMA, seen_site

from aps_nav.geometry import SUCCESS_RADIUS, Pose
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.actions import Start
from aps_nav.planning.navigator import Navigator
from aps_nav.planning.planner import Planner
from aps_nav.planning.planners import make_navigator
from aps_nav.settings import ADAPT_STEPS, PLANNERS, ROBOT_RADIUS
from aps_nav.space.runs import saved_clearance
from aps_nav.stack.arguments import DEMO_EPISODES
from aps_nav.training.adaptation import adapt
from aps_nav.training.settings import Adaptation
from aps_sim.house.directions import Directions, walking_distance, write_directions
from aps_sim.house.plan import House, build_house

# What the navigator is given of each observation. One with no backbone is not fused across the map.
EVIDENCE: dict[str, Callable[[Observation], Observation]] = {
    "camera": lambda seen: seen,
    "unfused": lambda seen: replace(seen, features=None, backbone=""),
    "none": lambda seen: Observation(),
}


@dataclass(frozen=True)
class Episode:
    """One of the directions, and what came of it."""

    directions: Directions
    start: Start
    route: list[str]
    error: float  # metres of walking from the goal
    refusal: str

    @property
    def succeeded(self) -> bool:
        """A refusal is a failure."""
        return not self.refusal and self.error < SUCCESS_RADIUS


def follow_chain(house: House, site: Site, navigator: Navigator, seed: int, count: int) -> Iterator[Episode]:
    """Each episode begins where the last one ended, and the first where exploring did."""
    (viewpoint, yaw), clearance = site.notes[LAST_PANORAMA], partial(saved_clearance, site, ROBOT_RADIUS)
    planner, pose = Planner(navigator), Pose(*site.positions[viewpoint][:2], yaw)
    for number in range(count):
        directions = write_directions(house, house.start.compose(pose), seed * count + number)
        plan = planner.plan(directions.text, start := Start(site, clearance, viewpoint, [pose[:2]], [pose.yaw]))
        if not plan.refusal:
            viewpoint, pose = plan.route[-1], Pose(*plan.path[-1], plan.yaw)
        error = walking_distance(house, house.start.compose(pose), directions.goal)
        yield Episode(directions, start, [] if plan.refusal else plan.route, error, str(plan.refusal or ""))


def explain(house: House, episode: Episode) -> str:
    """A failure's text, start, route and goal, in the site's frame."""
    site, directions = episode.start.site, episode.directions

    def stop(viewpoint: str) -> str:
        point = site.positions[viewpoint][:2]
        room = house.room_at(*house.start.apply(np.array(point)))
        return f"{viewpoint} ({point[0]:.1f}, {point[1]:.1f}) {room.kind if room else 'outside'}"

    x, y = house.start.inverse().apply(np.array(directions.goal))
    return (
        f"{directions.text}\n  start: {stop(episode.start.viewpoint)}, yaw {episode.start.yaws[0]:.2f}\n"
        f"  route: {' > '.join(map(stop, episode.route)) or f'refused: {episode.refusal}'}\n"
        f"  goal: ({x:.1f}, {y:.1f}) by {' > '.join(directions.rooms)}, {episode.error:.1f} m from the end"
    )


def main() -> None:
    """Print one row a house: for each kind of evidence, the successes and the refusals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where the houses' sites are kept")
    parser.add_argument("--seeds", type=int, nargs=2, default=(300, 310), metavar=("FIRST", "END"), help="of houses")
    parser.add_argument("--seed", type=int, default=0, help="of the adaptation and the directions")
    parser.add_argument("--count", type=int, default=DEMO_EPISODES, help="directions in each house")
    parser.add_argument("--planner", choices=PLANNERS, default=PLANNERS[0])
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--adapt-steps", type=int, default=ADAPT_STEPS)
    parser.add_argument("--evidence", nargs="+", choices=EVIDENCE, default=("camera", "none"))
    parser.add_argument("-v", "--verbose", action="store_true", help="explain each failure on standard error")
    arguments = parser.parse_args()
    if arguments.count < 1 or arguments.seeds[0] >= arguments.seeds[1]:
        parser.error("--count and --seeds leave no directions to follow")
    torch.set_num_threads(1)
    models, settings = load_models(arguments.weights), Adaptation(seed=arguments.seed, steps=arguments.adapt_steps)
    columns = [f"{kind}: {outcome}" for kind in arguments.evidence for outcome in ("reached", "refused")]
    print("| house |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    totals: Counter[str] = Counter()
    for house in map(build_house, range(*arguments.seeds)):
        counts: Counter[str] = Counter()
        for kind in arguments.evidence:
            site = seen_site(house, arguments.cache)
            for viewpoint, seen in list(site.observations.items()):
                site.add_observation(viewpoint, EVIDENCE[kind](seen))
            navigator = make_navigator(arguments.planner, adapt(models, site, settings))
            for episode in follow_chain(house, site, navigator, arguments.seed, arguments.count):
                counts.update(
                    {f"{kind}: reached": int(episode.succeeded), f"{kind}: refused": int(bool(episode.refusal))}
                )
                if arguments.verbose and not episode.succeeded:
                    print(f"house {house.seed}, {kind}: {explain(house, episode)}", file=sys.stderr)
        totals.update(counts)
        print(f"| {house.seed} |", " | ".join(str(counts[column]) for column in columns), "|", flush=True)
    episodes = arguments.count * len(range(*arguments.seeds))
    print(f"| of {episodes} |", " | ".join(f"{totals[column] / episodes:.0%}" for column in columns), "|")


if __name__ == "__main__":
    main()
