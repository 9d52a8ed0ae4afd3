"""Checking a parameter file. ROS silently ignores unknown names, so a misspelled limit would not limit the robot."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from aps_nav.errors import ApsError, why_unreadable
from aps_nav.stack.arguments import ARGUMENTS
from aps_nav.stack.safety import safety_advice

_SECTION = "ros__parameters"
_NEAR_MISS = 0.83  # one wrong letter in six
_SHARED = ("use_sim_time", "namespace", "log_level")  # which ROS or other packages read there
_OF_ROS = ("qos_overrides", "start_type_description_service")


def check_parameters(path: Path, namespace: str, nodes: Sequence[str], warn: Callable[[str], object]) -> None:
    """Refuse a file with a setting that is meant for one of these `nodes`, and that it would not get.

    A section such as `/**:` may serve other packages too, so `warn` hears of its harmless unknown names.
    """
    import yaml  # all of ROS's launch has this, but not the project's other libraries

    if not path.is_file():
        raise ApsError(f"there is no params_file {path}")
    try:
        sections = list(sections_of(yaml.safe_load(path.read_bytes()), ""))
        names_in = [list(_names_in(values)) for _, values in sections]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ApsError(f"the params_file {path} {why_unreadable(error)}") from error
    if not sections:
        raise ApsError(f"the params_file {path} sets nothing: it needs a line `/**:`, and under it `{_SECTION}:`")
    for (pattern, _), names in zip(sections, names_in, strict=True):
        reached = [node for node in nodes if is_for(pattern, f"{namespace.rstrip('/')}/{node}")]
        own = pattern.rpartition("/")[2] in nodes
        readers = {node for name in names if name in ARGUMENTS for node in ARGUMENTS[name].nodes}
        if not own and (guess := _near(pattern.rpartition("/")[2], readers)):
            raise ApsError(f"{path}: there is no node `{pattern}:`; did you mean {guess}?")
        if pattern.endswith("/aps_nav") and not reached and any(name in ARGUMENTS for name in names):
            raise ApsError(f"{path}: aps_nav is the package, so no section is for a node of that name; write `/**:`")
        if own and pattern.count("/") == 1 and not reached:
            raise ApsError(f"{path}: `{pattern[1:]}:` is outside the namespace {namespace}; write `/**{pattern}:`")
        given = [name for name in names if not name.startswith(_OF_ROS)] if reached else []
        for name in given:
            if problem := _problem(name, reached, own):
                raise ApsError(f"{path}: under `{pattern}:`, {problem}")
        if unknown := [name for name in given if name not in ARGUMENTS]:
            warn(f"{path}: under `{pattern}:`, no node of this stack reads {', '.join(unknown)}")
    wanted = {name for _, values in sections for name in values if name in ARGUMENTS and ARGUMENTS[name].nodes}
    if wanted and not any(
        is_for(pattern, f"{namespace.rstrip('/')}/{node}") for pattern, _ in sections for node in nodes
    ):
        raise ApsError(f"{path}: no section is for a node of this stack, in the namespace {namespace}; write `/**:`")


def _problem(name: str, reached: Sequence[str], is_own: bool) -> str:
    """What is wrong with a parameter's name, if anything. A wildcard section may serve other packages too."""
    if name in ARGUMENTS:
        readers = ARGUMENTS[name].nodes
        if not readers and name not in _SHARED:
            return f"{name} is not read; it is only a launch argument, so give {name}:=..."
        is_lost = is_own and readers and not set(readers).intersection(reached)
        return f"{name} is not read; put it under `/**:`, or under `/**/{readers[0]}:`" if is_lost else ""
    if guess := _near(name, ARGUMENTS):
        return f"there is no parameter {name!r}; did you mean {guess}?"
    if advice := safety_advice(name):
        elsewhere = "" if is_own else " (if it is for another package, put it under that node's name)"
        return f"there is no parameter {name!r}{elsewhere}; {advice}"
    return f"there is no parameter {name!r}" if is_own else ""


def _names_in(values: dict[Any, Any]) -> Iterator[str]:
    """As in ROS, the name of a nested value has dots."""
    for name, value in values.items():
        if isinstance(value, dict) and value:
            yield from (f"{name}.{inner}" for inner in _names_in(value))
        else:
            yield str(name)


def _near(typed: str, names: Iterable[str]) -> str:
    return "".join(difflib.get_close_matches(re.sub(r"[\s-]+", "_", typed.lower()), names, n=1, cutoff=_NEAR_MISS))


def sections_of(tree: Any, prefix: str) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Each pattern of node names, with its parameters. Namespaces may be nested."""
    for key, value in tree.items() if isinstance(tree, dict) else ():
        if key == _SECTION and prefix and isinstance(value, dict | None):
            yield prefix, value or {}
        elif not isinstance(value, dict):
            raise ValueError(f"`{key}:` is not under a node's `{_SECTION}:`, as in `/**: {{{_SECTION}: {{...}}}}`")
        else:
            yield from sections_of(value, f"{prefix}/{str(key).strip('/')}")


def is_for(pattern: str, name: str) -> bool:
    """As in rclpy: `*` is one part of a name, and `**` any number."""
    parts = {"*": r"/\w+", "**": r"(/\w+)*"}
    return bool(re.fullmatch("".join(parts.get(part, f"/{re.escape(part)}") for part in pattern.split("/")[1:]), name))
