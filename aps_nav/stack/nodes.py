"""The nodes, and how launch arguments become their command lines."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from aps_nav.errors import ApsError
from aps_nav.stack.argument import Value
from aps_nav.stack.arguments import ARGUMENTS

NODES = {
    "matterport_bridge": "aps_sim.bridge:MatterportBridge",
    "house_sim": "aps_sim.house.node:HouseSim",
    "feature_extractor": "aps_nav.ros.feature_extractor:FeatureExtractor",
    "graph_builder": "aps_nav.ros.graph_builder:GraphBuilder",
    "pre_explorer": "aps_nav.ros.pre_explorer:PreExplorer",
    "navigator": "aps_nav.ros.navigator:NavigatorNode",
    "replayer": "aps_nav.ros.replayer:Replayer",
}
REPLAYER = "replayer"
RESPAWN_DELAY = 2.0  # seconds

# A benchmark has no refusals, and its own namespace keeps its instructions from a real robot.
REPLAY_DEFAULTS = {"robot": "matterport", "namespace": "replay", "refuse_unclear": "false", "repeat_window": "0"}

_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)+|/", re.ASCII)


@dataclass(frozen=True)
class Process:
    """One node to start. `ros_arguments` follow `--ros-args`."""

    node: str
    ros_arguments: list[str]
    respawn: bool


def plan_stack(given: Mapping[str, str], replay: bool = False) -> list[Process]:
    """The processes for the arguments that a user gave. Those override the parameter file."""
    if unknown := sorted(set(given).difference(argument_names(replay))):
        raise ApsError(f"unknown argument {unknown[0]!r}; choose from {', '.join(argument_names(replay))}")
    values = {name: ARGUMENTS[name].parse(text) for name, text in given.items()}
    settings = {name: argument.default for name, argument in ARGUMENTS.items()} | values
    if settings["robot"] != "matterport":
        raise ApsError(f"robot:={settings['robot']} is not available yet; use robot:=matterport data:=DIR scan:=ID")
    shared = ["-r", f"__ns:={absolute_namespace(str(settings['namespace']))}"]
    if params_file := str(settings["params_file"]):
        if not Path(params_file).is_file():
            raise ApsError(f"there is no params_file {params_file}")
        shared += ["--params-file", params_file]
    return [
        Process(
            node,
            [*shared, "--log-level", f"{node}:={settings['log_level']}", *_overrides(node, values)],
            bool(settings["use_respawn"]) and node != REPLAYER,
        )
        for node in NODES
        if (replay or node != REPLAYER) and node != 'house_sim'
    ]


def argument_names(replay: bool) -> list[str]:
    """The arguments of replay.launch.py, or of explore.launch.py."""
    return [name for name, argument in ARGUMENTS.items() if replay or argument.nodes != (REPLAYER,)]


def absolute_namespace(namespace: str) -> str:
    """A namespace with its leading slash."""
    absolute = "/" + namespace.strip("/")
    if not _NAMESPACE.fullmatch(absolute):
        raise ApsError(f"the namespace {namespace!r} must be letters, digits and underscores, beginning with a letter")
    return absolute


def _overrides(node: str, values: Mapping[str, Value]) -> list[str]:
    """JSON is YAML, and its quotes keep a name such as 1e5 a string."""
    names = [name for name in values if node in ARGUMENTS[name].nodes or name == "use_sim_time"]
    return [part for name in names for part in ("-p", f"{name}:={json.dumps(values[name], ensure_ascii=False)}")]
