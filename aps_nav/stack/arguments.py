"""Every launch argument. One that names nodes is a parameter of those nodes, too."""

from dataclasses import dataclass
from pathlib import Path

from aps_nav.errors import ApsError
from aps_nav.stack.sources import SOURCES

Value = str | bool | int | float

MAX_NUMBER = 2**31 - 1
ADAPT_STEPS = 30
MAX_MOVES = 30

_TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Argument:
    """The default fixes the type. Numbers are never negative."""

    name: str
    default: Value
    description: str
    nodes: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    is_path: bool = False

    @property
    def help(self) -> str:
        """The description, with any choices."""
        return f"{self.description} One of: {', '.join(self.choices)}." if self.choices else self.description

    def parse(self, text: str) -> Value:
        """The value of a text as it was typed."""
        if isinstance(self.default, bool):
            if text.lower() not in _TRUTH:
                raise ApsError(f"{self.name} must be true or false, not {text!r}")
            return _TRUTH[text.lower()]
        if isinstance(self.default, int | float):
            return self._parse_number(text, type(self.default))
        if self.choices and text.lower() not in self.choices:
            raise ApsError(f"{self.name} must be one of {', '.join(self.choices)}, not {text!r}")
        if self.is_path and text:
            return str(Path(text).expanduser())  # no shell expands the ~ in name:=~/folder
        return text.lower() if self.choices else text

    def _parse_number(self, text: str, kind: type[int] | type[float]) -> float:
        try:
            number = kind(text)
        except ValueError:
            number = -1
        if not 0 <= number <= MAX_NUMBER:
            noun = "a whole number" if kind is int else "a number"
            raise ApsError(f"{self.name} must be {noun} from 0 to {MAX_NUMBER}, not {text!r}")
        return number


_BRIDGE, _EXTRACTOR, _BUILDER = ("matterport_bridge",), ("feature_extractor",), ("graph_builder",)
_EXPLORER, _NAVIGATOR, _REPLAYER = ("pre_explorer",), ("navigator",), ("replayer",)

_TABLE = (
    Argument("robot", "house", "The robot. Only matterport is available yet.", choices=("house", "matterport", "real")),
    Argument("namespace", "", "The namespace of all nodes, topics and services."),
    Argument("params_file", "", "A ROS parameter file. Launch arguments override it.", is_path=True),
    Argument("use_sim_time", False, "Take the time from /clock."),
    Argument("use_respawn", False, "Restart a node that dies, instead of ending the stack."),
    Argument("log_level", "info", "The least level to log.", choices=("debug", "info", "warn", "error", "fatal")),
    Argument("data", "", "An R2R folder, with connectivity/.", _BRIDGE, is_path=True),
    Argument("scan", "", "The Matterport building.", _BRIDGE + _REPLAYER),
    Argument("source", "auto", "What the robot sees.", _BRIDGE, SOURCES),
    Argument("images", "", "The folder of <scan>/matterport_skybox_images/.", _BRIDGE, is_path=True),
    Argument("features", "", "The R2R feature TSV, or a feature store.", _BRIDGE, is_path=True),
    Argument("speed", 0.0, "The simulated robot's metres a second; 0 arrives at once.", _BRIDGE),
    Argument("autostart", True, "Let the simulated robot move without a call of start.", _BRIDGE),
    Argument("seed", 0, "Seeds where the robot starts, and its adaptation.", _BRIDGE + _EXPLORER),
    Argument("backbone", "", "A timm ResNet, or local weights; else ResNet-152.", _EXTRACTOR, is_path=True),
    Argument("device", "auto", "Where the backbone runs: auto, cpu, cuda or cuda:N.", _EXTRACTOR),
    Argument("site", "", "The folder that keeps the site; else it is not saved.", _BUILDER, is_path=True),
    Argument("weights", "", "Weights from aps-nav train; else the shipped ones.", _EXPLORER + _NAVIGATOR, is_path=True),
    Argument("adapt_steps", ADAPT_STEPS, "Batches of adaptation; 0 skips it.", _EXPLORER),
    Argument("max_moves", MAX_MOVES, "The most moves for one instruction.", _NAVIGATOR),
    Argument("refuse_unclear", True, "Refuse a text of which the navigator knows no word.", _NAVIGATOR),
    Argument("repeat_window", 1.5, "Seconds in which an accepted text on the topic counts as an echo.", _NAVIGATOR),
    Argument("episodes", "", "An R2R or REVERIE episode file.", _REPLAYER, is_path=True),
    Argument("out", "", "Where to write the results.", _REPLAYER, is_path=True),
)
ARGUMENTS = {argument.name: argument for argument in _TABLE}
