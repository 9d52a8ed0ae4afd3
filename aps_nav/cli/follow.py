"""`aps-nav follow`."""

from typing import Annotated

from typer import Option

from aps_nav.cli import options
from aps_nav.cli.progress import note, progress
from aps_nav.settings import ADAPT_STEPS, EXPLORERS, PLANNERS


def follow(
    data: options.Data,
    episodes: options.Episodes,
    out: options.Results,
    planner: options.Planner = PLANNERS[0],
    explorer: options.Explorer = EXPLORERS[0],
    no_explore: Annotated[bool, Option("--no-explore", help="No map, adaptation or memory between episodes.")] = False,
    refuse: Annotated[bool, Option("--refuse", help="As a robot does; a refused episode stays at its start.")] = False,
    scan: Annotated[str | None, Option(metavar="ID", help="Only this building.")] = None,
    seed: options.Seed = 0,
    weights: options.Weights = None,
    adapt_steps: options.AdaptSteps = ADAPT_STEPS,
    source: options.Source = "auto",
    images: options.Images = None,
    features: options.Features = None,
    backbone: options.Backbone = "",
    landmark_sources: options.LandmarkSources = "auto",
    device: options.Device = "auto",
    precision: options.Precision = "auto",
    jobs: Annotated[int, Option(min=0, metavar="N", help="Buildings at a time; 0 goes by the cores.")] = 0,
) -> None:
    """Pre-explore each building and follow its instructions, in batches and with no ROS."""
    from aps_nav.datasets.episodes import of_scan, read_episodes
    from aps_nav.files import check_writable, write_json

    chosen = read_episodes(episodes) if scan is None else of_scan(read_episodes(episodes), scan)
    check_writable(out)

    from aps_nav.training.settings import Adaptation
    from aps_sim.tour import Tour

    seen = data, source, images, features
    adaptation = None if no_explore else Adaptation(seed=seed, steps=adapt_steps)
    tour = Tour(seen, (backbone, device, landmark_sources, precision), weights, adaptation, planner, explorer, refuse)
    results = {}
    with progress() as update:
        for building in tour.run(chosen, jobs):
            results.update({result.instr_id: result for result in building})
            update(f"{len(results)} of {len(chosen)} instructions", len(results) / len(chosen))
    write_json(out, [results[episode.name] for episode in chosen])
    note(f"wrote {len(results)} results to {out}")
