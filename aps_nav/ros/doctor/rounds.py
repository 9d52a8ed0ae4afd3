"""All the checks, in order. Each imports what it needs, so that a broken library fails only its own."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import partial

from aps_nav.errors import ApsError, describe
from aps_nav.ros.doctor import install
from aps_nav.ros.doctor.findings import Finding, examine
from aps_nav.ros.doctor.messages import check_messages, check_ros
from aps_nav.ros.doctor.network import check_network
from aps_nav.ros.doctor.settings import StackSettings
from aps_nav.stack.workspace import enter_workspace

_PERCEPTION = ("feature_extractor",)
# Each part, its check, and the nodes that need it.
_CHECKS = (
    ("device", "models:check_device", _PERCEPTION),
    ("backbone", "models:check_backbone", _PERCEPTION),
    ("landmarks", "models:check_sources", _PERCEPTION),
    ("weights", "models:check_weights", ("navigator", "pre_explorer")),
    ("site", "site:check_site", ("graph_builder",)),
)


def make_rounds(given: Mapping[str, str]) -> Iterator[Finding]:
    """The findings for some launch arguments. Entering the ROS workspace may run the program again from the top."""
    ros = examine("ros", _enter_ros)
    yield examine("python", install.check_python)
    yield ros
    if ros.level == "ok":
        yield (ros := examine("aps_msgs", check_messages))
    yield examine("optional", install.check_optional)
    try:
        settings = StackSettings(given)
    except (ApsError, OSError) as error:
        yield Finding("arguments", "error", describe(error))
        return
    yield examine("arguments", settings.check)
    yield examine("network", partial(check_network, settings))
    has_camera = settings["robot"] != "matterport" or settings["images"]
    for part, check, nodes in _CHECKS:
        if set(nodes) & set(settings.nodes) and (has_camera or nodes != _PERCEPTION):
            yield examine(part, partial(_run, check, settings))
    if settings["robot"] == "real" and "driver" in settings.nodes:
        yield from _examine_robot(settings) if ros.level == "ok" else [Finding("robot", "error", "unchecked: no ROS")]


def _enter_ros() -> str:
    enter_workspace()
    return check_ros()


def _run(check: str, settings: StackSettings) -> str:
    return str(pkgutil.resolve_name(f"aps_nav.ros.doctor.{check}")(settings))


def _examine_robot(settings: StackSettings) -> list[Finding]:
    from aps_nav.ros.doctor.node import examine_robot

    try:
        return examine_robot(settings)
    except ApsError as error:
        return [Finding("robot", "error", describe(error))]
