"""A launch argument: its type, its defaults and its checks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from aps_nav.errors import ApsError

Value = str | bool | int | float

MAX_NUMBER = 2**31 - 1

_TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Argument:
    """The default fixes the type. An argument that names nodes is a parameter of those nodes, too."""

    name: str
    default: Value
    description: str
    nodes: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    is_path: bool = False
    least: float = 0
    most: float = MAX_NUMBER
    for_robot: Mapping[str, Value] = field(default_factory=dict)  # defaults that differ

    @property
    def help(self) -> str:
        """The description, with any choices and other defaults."""
        choices = f" One of: {', '.join(self.choices)}." if self.choices else ""
        others = (f" With robot:={robot}: {value}." for robot, value in self.for_robot.items())
        return self.description + choices + "".join(others)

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
            number = self.least - 1
        if not self.least <= number <= self.most:
            noun = "a whole number" if kind is int else "a number"
            raise ApsError(f"{self.name} must be {noun} from {self.least:g} to {self.most}, not {text!r}")
        return number
