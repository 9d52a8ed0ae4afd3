"""`aps-nav plan`."""

import json
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from aps_nav.cli import options
from aps_nav.cli.progress import note
from aps_nav.errors import ApsError
from aps_nav.settings import PLANNERS


def plan(
    site: Annotated[Path, Option(metavar="DIR", help="A site that was explored or imported.")],
    requests: Annotated[Path, Option(metavar="FILE", help="JSON lines of text, x, y and any yaw; - reads stdin.")],
    planner: options.Planner = PLANNERS[0],
    weights: options.Weights = None,
) -> None:
    """Plan a path for each request, without moving. Prints one JSON line a request."""
    from aps_nav.files import reading
    from aps_nav.mapping.storage import read_site
    from aps_nav.planning.requests import read_requests

    with ExitStack() as files:
        with reading(requests, "requests file"):
            source = sys.stdin.buffer if str(requests) == "-" else files.enter_context(requests.open("rb"))
        known, adapted = read_site(site)
        if not len(known):
            raise ApsError(f"the site in {site} has no viewpoints yet")

        from aps_nav.models.checkpoint import load_models, load_state
        from aps_nav.planning.planners import make_navigator
        from aps_nav.planning.plans import plan_all
        from aps_nav.scene.refreshing import stale_viewpoints

        if stale_viewpoints(known):
            note(f"only common things can be found until the panoramas are read again: aps-nav site rooms {site}")

        models = load_models(weights)
        if adapted.weights and adapted.base == models.digest:
            load_state(models.follower, adapted.weights, "the site's adapted navigator")
        elif adapted.weights:
            note("the site's navigator was adapted from other weights, so it is not used")
        navigator = make_navigator(planner, models)
        for answer in plan_all(navigator, known, read_requests(source), weights):
            print(json.dumps(asdict(answer)), flush=True)
