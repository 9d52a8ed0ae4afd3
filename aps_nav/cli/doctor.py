"""`aps-nav doctor`."""

import json
from dataclasses import asdict

from typer import Exit

from aps_nav.cli.options import Json, LaunchArguments
from aps_nav.cli.stack import given_in


def doctor(arguments: LaunchArguments = None, as_json: Json = False) -> None:
    """Check the install, the models, the site and a real robot, for the arguments of `up`. Nothing moves."""
    from aps_nav.ros.doctor.rounds import make_rounds

    findings = []
    for finding in make_rounds(given_in(arguments)):
        findings.append(finding)
        if not as_json:
            print(f"{finding.level:8}{finding.part:13}{finding.message}", flush=True)
    is_well = all(finding.level != "error" for finding in findings)
    if as_json:
        print(json.dumps({"ok": is_well, "findings": [asdict(finding) for finding in findings]}))
    raise Exit(0 if is_well else 1)
