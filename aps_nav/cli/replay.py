"""`aps-nav replay`."""

import os
from typing import Annotated

from typer import Exit, Option

from aps_nav.cli import options
from aps_nav.settings import ADAPT_STEPS, EXPLORERS, PLANNERS
from aps_nav.stack.nodes import REPLAY_DEFAULTS, REPLAYER, plan_stack
from aps_nav.stack.signals import Interruption
from aps_nav.stack.supervisor import supervise
from aps_nav.stack.workspace import enter_workspace


def replay(
    data: options.Data,
    episodes: options.Episodes,
    scan: Annotated[str, Option(metavar="ID", help="The building.")],
    out: options.Results,
    planner: options.Planner = PLANNERS[0],
    explorer: options.Explorer = EXPLORERS[0],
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
    namespace: Annotated[str | None, Option(metavar="NAME", help="Else one that no other stack uses.")] = None,
) -> None:
    """Run the real nodes in a Matterport building: pre-explore, then send each instruction on the topic."""
    given = {name: str(value) for name, value in locals().items() if value is not None}
    processes = plan_stack({**REPLAY_DEFAULTS, "namespace": f"replay_{os.getpid()}", **given}, REPLAYER)
    enter_workspace()
    from aps_nav.datasets.connectivity import read_graph
    from aps_nav.datasets.episodes import of_scan, read_episodes
    from aps_nav.files import check_writable

    building = read_graph(data, scan)  # what can be refused at once is, before any node starts
    for episode in of_scan(read_episodes(episodes), scan):
        episode.check(building)
    check_writable(out)
    interruption = Interruption()
    code = supervise(processes, interruption)
    raise Exit(interruption.exit_code if interruption.signal else code)
