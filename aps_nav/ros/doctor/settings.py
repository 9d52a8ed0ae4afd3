"""The values that the nodes would get from launch arguments and a parameter file."""

from collections.abc import Mapping
from pathlib import Path

from aps_nav.ros.doctor.findings import CautionError
from aps_nav.stack.argument import Value
from aps_nav.stack.arguments import ARGUMENTS
from aps_nav.stack.namespaces import absolute_namespace
from aps_nav.stack.nodes import plan_stack
from aps_nav.stack.parameters import is_for, sections_of

_CLOCK = "use_sim_time"  # which every node reads


class StackSettings:
    """Refuses what `aps-nav up` and its nodes would refuse."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._cautions: list[str] = []
        self.processes = plan_stack(given, warn=self._cautions.append)
        self.nodes = [process.node for process in self.processes]
        self.values = {name: ARGUMENTS[name].parse(text) for name, text in given.items()}
        self._by_node = self._read_file()
        self.values |= {name: next(iter(values.values())) for name, values in self._by_node.items()}

    def __getitem__(self, name: str) -> Value:
        argument = ARGUMENTS[name]
        return self.values.get(name, argument.for_robot.get(str(self.values.get("robot")), argument.default))

    def path(self, name: str) -> Path | None:
        """A path, which is None if it is empty."""
        return Path(str(self[name])) if self[name] else None

    def check(self) -> str:
        """Raise if the file has unknown names, or tells nodes different things, of which the checks follow one."""
        cautions = list(self._cautions)
        for name, values in self._by_node.items():
            if len(set(values.values())) > 1:
                each = ", ".join(f"{value!r} for {node}" for node, value in values.items())
                cautions.append(f"{name} is {each}; set it once, under `/**:` in the params_file")
        if cautions:
            raise CautionError("; ".join(cautions))
        return f"robot:={self['robot']}, with the nodes {', '.join(self.nodes)}"

    def _read_file(self) -> dict[str, dict[str, Value]]:
        """For each parameter that only the file sets, its value in each node that reads it."""
        import yaml

        path, namespace = self.path("params_file"), absolute_namespace(str(self["namespace"])).rstrip("/")
        found: dict[str, dict[str, Value]] = {}
        for pattern, values in sections_of(yaml.safe_load(path.read_bytes()), "") if path else ():
            for name in sorted(ARGUMENTS.keys() & values.keys() - self.values.keys()):
                readers = [node for node in self.nodes if name == _CLOCK or node in ARGUMENTS[name].nodes]
                for node in readers:
                    if is_for(pattern, f"{namespace}/{node}"):
                        by_node = found.setdefault(name, dict.fromkeys(readers, self[name]))
                        by_node[node] = ARGUMENTS[name].parse(str(values[name]))
        return found
