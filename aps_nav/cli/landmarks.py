"""`aps-nav site landmarks`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aps_nav.cli import options
from aps_nav.cli.progress import note
from aps_nav.errors import ApsError

_DIGITS = 3


def landmarks(
    folder: Annotated[Path, Argument(metavar="DIR", help="A site that a robot with a camera explored.")],
    as_json: options.Json = False,
    least: Annotated[float | None, Option(metavar="P", help="The least probability to list; else 0.5.")] = None,
) -> None:
    """List what the camera saw in a site, and where. The likeliest is first."""
    from aps_nav.mapping.landmarks import LIKELY
    from aps_nav.mapping.storage import read_site

    least = LIKELY if least is None else least
    if not 0 <= least <= 1:
        raise ApsError(f"--least is {least}; it must be 0 to 1")
    site, _ = read_site(folder)
    found = [landmark for landmark in site.landmarks() if landmark.probability >= least]
    if not any(seen.is_live for seen in site.observations.values()):
        note(f"the site in {folder} has no evidence from a camera; explore it with one")
    elif not found:
        note(f"no landmark has a probability of {least:g} or more")
    for one in found:
        if as_json:
            fields = asdict(one)
            print(json.dumps(fields | {key: round(fields[key], _DIGITS) for key in ("x", "y", "probability")}))
        else:
            print(f"{one.word:14} {one.x:7.2f} {one.y:7.2f}  {one.probability:4.0%}  {' '.join(one.viewpoints)}")
