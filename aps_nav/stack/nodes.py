"""The nodes, and how launch arguments become their command lines."""

import difflib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from aps_nav.errors import ApsError
from aps_nav.stack.argument import Value
from aps_nav.stack.arguments import ARGUMENTS
from aps_nav.stack.discovery import default_discovery, discovering
from aps_nav.stack.environment import announcing, releasing
from aps_nav.stack.namespaces import absolute_namespace
from aps_nav.stack.parameters import check_parameters

NODES = {
    "house_sim": "aps_sim.house.node:HouseSim",
    "matterport_bridge": "aps_sim.bridge:MatterportBridge",
    "driver": "aps_nav.ros.driver.node:Driver",
    "feature_extractor": "aps_nav.ros.feature_extractor.node:FeatureExtractor",
    "photographer": "aps_nav.ros.feature_extractor.photographer:PhotographerNode",
    "beacon": "aps_nav.ros.link:Beacon",
    "graph_builder": "aps_nav.ros.graph_builder.node:GraphBuilder",
    "pre_explorer": "aps_nav.ros.pre_explorer.node:PreExplorer",
    "navigator": "aps_nav.ros.navigator.node:NavigatorNode",
    "console": "aps_nav.ros.console.node:Console",
    "replayer": "aps_nav.ros.replayer.node:Replayer",
    "referee": "aps_sim.house.referee:Referee",
}
REPLAYER, REFEREE = BENCHMARKS = "replayer", "referee"  # each ends the stack when its work is done
REPORT_NAME, PICTURE_NAME = "report.json", "map.png"  # what the referee writes
GIVEN = "launch_arguments"  # the parameter that carries them
BAD_INPUT = 2  # the exit code of a node that has said what it cannot work with
RESPAWN_DELAY = 2.0  # seconds

# A benchmark has no refusals, and no episode knows of the last. Its own namespace keeps it from a real robot.
REPLAY_DEFAULTS = {
    "robot": "matterport",
    "namespace": "replay",
    "refuse_unclear": "false",
    "remember_start": "false",
    "repeat_window": "0",
}

_BODIES = {"house": ("house_sim", "driver"), "matterport": ("matterport_bridge",), "real": ("driver",)}
_MINDS = {
    "all": ("feature_extractor", "graph_builder", "pre_explorer", "navigator"),
    "robot": ("photographer", "graph_builder", "navigator"),
    "server": ("feature_extractor", "pre_explorer", "beacon"),
}
_SHAPING = ("robot", "computer")  # every node gets these, so that no parameter file can say otherwise
_BENCHMARK_ROBOTS = {REPLAYER: "matterport", REFEREE: "house"}


@dataclass(frozen=True)
class Process:
    """One node to start. `ros_arguments` follow `--ros-args`."""

    node: str
    ros_arguments: list[str]
    respawn: bool
    environment: dict[str, str]  # beside what it inherits


def plan_stack(
    given: Mapping[str, str], benchmark: str = "", warn: Callable[[str], object] = lambda _: None
) -> list[Process]:
    """The processes for the arguments that a user gave. Those override the parameter file.

    `warn` hears of the file's parameters that no node reads.
    """
    if unknown := sorted(set(given).difference(argument_names(benchmark))):
        guesses = difflib.get_close_matches(unknown[0], argument_names(benchmark), n=1)
        advice = f"did you mean {guesses[0]}?" if guesses else "`aps-nav up --help` lists them"
        raise ApsError(f"unknown argument {unknown[0]!r}; {advice}")
    values = {name: ARGUMENTS[name].parse(text) for name, text in given.items()}
    settings = {name: argument.default for name, argument in ARGUMENTS.items()} | values
    values |= {name: settings[name] for name in _SHAPING}
    robot, computer = str(settings["robot"]), str(settings["computer"])
    if benchmark and computer != "all":
        raise ApsError("a benchmark runs on one computer")
    if settings["peer"] and computer == "all":
        raise ApsError("peer names the other computer of a split stack; add computer:=robot or computer:=server")
    environment = discovering(str(values.get("discovery") or default_discovery()), str(settings["peer"]))
    if benchmark and robot != _BENCHMARK_ROBOTS[benchmark]:
        raise ApsError(f"this benchmark runs only with robot:={_BENCHMARK_ROBOTS[benchmark]}")
    if robot != "matterport" and (values.get("data") or values.get("scan")):
        raise ApsError("data and scan name a Matterport building; add robot:=matterport")
    namespace = absolute_namespace(str(settings["namespace"]))
    shared = ["-r", f"__ns:={namespace}"]
    if "tf_topic" in values:
        shared += ["-r", f"/tf:={values['tf_topic']}", "-r", f"/tf_static:={values['tf_topic']}_static"]
    if params_file := str(settings["params_file"]):
        check_parameters(Path(params_file), namespace, list(NODES), warn)
        shared += ["--params-file", params_file]
    has_console = settings["console"] and not benchmark and computer != "server"
    nodes = (
        *(() if computer == "server" else _BODIES[robot]),
        *_MINDS[computer],
        "console" if has_console else benchmark,
    )
    return [
        Process(
            node,
            [*shared, "--log-level", f"{_logger(namespace, node)}:={settings['log_level']}", *_overrides(node, values)],
            bool(settings["use_respawn"]) and node != benchmark,
            environment | announcing(node) | releasing(node),
        )
        for node in filter(None, nodes)
    ]


def argument_names(benchmark: str = "") -> list[str]:
    """The arguments of the stack, and of one benchmark."""
    others = set(BENCHMARKS) - {benchmark}
    return [name for name, argument in ARGUMENTS.items() if not (argument.nodes and others >= set(argument.nodes))]


def _logger(namespace: str, node: str) -> str:
    """ROS names a node's logger by its namespace too, with dots."""
    return f"{namespace}/{node}".strip("/").replace("/", ".")


def _overrides(node: str, values: Mapping[str, Value]) -> list[str]:
    """One JSON parameter, since ROS lets a node's own section of a file beat any parameter given beside it."""
    own = {name: value for name, value in values.items() if node in ARGUMENTS[name].nodes or name in _SHAPING}
    clock = ["-p", f"use_sim_time:={json.dumps(values['use_sim_time'])}"] if "use_sim_time" in values else []
    return ["-p", f"{GIVEN}:={json.dumps(json.dumps(own))}", *clock]
