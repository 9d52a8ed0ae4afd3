"""`aps-nav demo`."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from aps_nav.cli import options
from aps_nav.cli.progress import note
from aps_nav.settings import ADAPT_STEPS
from aps_nav.stack.arguments import DEMO_EPISODES
from aps_nav.stack.nodes import PICTURE_NAME, REFEREE, REPORT_NAME, plan_stack
from aps_nav.stack.signals import Interruption
from aps_nav.stack.supervisor import supervise
from aps_nav.stack.workspace import enter_workspace

_YOUR_OWN = """To send your own directions, start the stack, and use a second terminal once it is ready:
  {command} up house:={house} site:={site}
  {command} say "Leave the room, go down the hallway and stop by the sofa.\""""


def demo(
    as_json: options.Json = False,
    house: Annotated[int, Option(min=0, max=options.MAX_SEED, help="The house's seed.")] = 0,
    seed: Annotated[int, Option(min=0, max=options.MAX_SEED, help="Seeds the adaptation and the directions.")] = 0,
    count: Annotated[int, Option(min=0, help="The number of instructions.")] = DEMO_EPISODES,
    camera: Annotated[str, Option(help="panoramic or pinhole.")] = "panoramic",
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report, the picture and the site.")] = Path(
        "runs/demo"
    ),
    adapt_steps: options.AdaptSteps = ADAPT_STEPS,
    weights: options.Weights = None,
    backbone: options.Backbone = "",
    landmark_sources: options.LandmarkSources = "auto",
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """In the built-in house: explore, adapt, follow sample directions, and write a report."""
    given = {name: str(value) for name, value in locals().items() if value is not None and name != "as_json"}
    site = out / "demo_site"
    processes = plan_stack(
        {"namespace": f"demo_{os.getpid()}", "repeat_window": "0", "site": str(site), **given}, REFEREE
    )
    enter_workspace()
    from aps_nav.files import check_writable, exclusive
    from aps_nav.mapping.storage import FILE_NAME

    check_writable(out / REPORT_NAME)
    with exclusive(site, "site"):  # the demo begins from nothing
        for path in site.glob(f"{FILE_NAME}*"):
            path.unlink()
    interruption = Interruption()
    code = supervise(processes, interruption)
    if interruption.signal or code:
        raise Exit(interruption.exit_code if interruption.signal else code)
    report = json.loads((out / REPORT_NAME).read_bytes())
    results = report.pop("results")
    if as_json:
        print(json.dumps(report))
    else:
        for result in results:
            print(f"{'reached' if result['success'] else 'missed ':8} {result['text']}")
        print(
            f"{report['successes']} of {report['episodes']} goals reached, {report['collisions']} collisions, "
            f"ready after {report['seconds_to_ready']:.0f} s"
        )
    note(f"The map and the routes are drawn in {out / PICTURE_NAME}")
    note(_YOUR_OWN.format(command=_as_typed(sys.argv[0]), house=house, site=_as_typed(site)))


def _as_typed(path: Path | str) -> str:
    """The shortest way to name a file or a command in the shell."""
    name = Path(path).name
    return shlex.quote(name if shutil.which(name) == path else min(os.path.relpath(path), str(path), key=len))
