"""Imports run one way, and light commands stay light."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import aps_nav

PACKAGE = Path(aps_nav.__file__).parent
TRUE_GRAPH = ("aps_sim", "aps_nav.datasets.connectivity", "aps_nav.training.corpus")


def importers(*prefixes):
    """The package's files that import any of the modules."""
    found = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if any(name.startswith(prefixes) for name in [*names, getattr(node, "module", "") or ""]):
                found.add(path.relative_to(PACKAGE))
    return found


def test_only_the_ros_folder_imports_ros():
    assert {path.parts[0] for path in importers("rclpy", "aps_msgs")} == {"ros"}


def test_nothing_that_runs_on_a_robot_can_read_a_true_graph():
    assert {path.parts[0] for path in importers(*TRUE_GRAPH)} == {
        "cli",
        "evaluation",
        "research",
        "training",
    }
    assert Path("training/adaptation.py") not in importers(*TRUE_GRAPH)


def test_a_class_s_name_has_one_meaning():
    paths = [*PACKAGE.rglob("*.py"), *(PACKAGE.parent / "sim").rglob("*.py")]
    classes = (node for path in paths for node in ast.parse(path.read_text()).body if isinstance(node, ast.ClassDef))
    counts = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []


def test_the_command_line_loads_no_heavy_library_until_it_must():
    code = "import sys, aps_nav.cli.main; print(*sorted({'torch', 'numpy', 'rclpy', 'cv2'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
