"""What the wheel holds, what it says without ROS, and what colcon and rosdep find in a clone."""

import ast
import shutil
import sys
import zipfile
from importlib.metadata import PathDistribution, packages_distributions
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.installs import TOP, attempt, build, copy_tracked, run, unsourced

PLACES = {"aps_nav/": "aps_nav/", "sim/aps_sim/": "aps_sim/", "aps_msgs/": "aps_nav/stack/definitions/"}
ROSDEP_KEYS = {"tf2_ros": "tf2_ros_py"}  # the package tf2_ros has only C++
NOT_FROM_PIP = {"MatterSim", "tensorrt"}  # the manual says where to get each
ZSTD = {"compression", "backports"}  # which of them there is depends on the Python


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A clone in a colcon workspace's src/."""
    return tmp_path_factory.mktemp("my workspace") / "src" / "aps_nav"


@pytest.fixture(scope="module")
def tracked(clone):
    return copy_tracked(clone)


@pytest.fixture(scope="module")
def wheel(clone, tracked, tmp_path_factory):
    """Built from the sdist of a clone that has been used, and unpacked in it, as pip leaves its copy in build/."""
    out = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "compileall", "-q", clone / "aps_nav/stack")
    shutil.unpack_archive(build("sdist", clone, out), out / "source")
    [source] = (out / "source").iterdir()
    with zipfile.ZipFile(build("wheel", source, out)) as archive:
        archive.extractall(clone / "build/lib")
    return clone / "build/lib"


def test_the_wheel_holds_every_tracked_file_of_the_packages_and_nothing_else(clone, tracked, wheel):
    expected = {
        place + name.removeprefix(folder): (clone / name).read_bytes()
        for folder, place in PLACES.items()
        for name in tracked
        if name.startswith(folder) and (clone / name).is_file()
    }
    held = {str(path.relative_to(wheel)): path for path in wheel.rglob("*") if path.is_file()}
    assert {name for name in held if ".dist-info/" not in name} == set(expected)
    assert [name for name, content in expected.items() if held[name].read_bytes() != content] == []


def test_each_import_is_declared_to_pip_or_to_rosdep(wheel):
    imported = {
        name.partition(".")[0]
        for path in wheel.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module])
    }
    to_ros = {tag.text for tag in ElementTree.parse(TOP / "ros2_ws/src/aps_nav/package.xml").iter("exec_depend")}
    to_ros = to_ros - set(ROSDEP_KEYS) | {module for module, key in ROSDEP_KEYS.items() if key in to_ros}
    [metadata] = wheel.glob("*.dist-info")
    requirements = [Requirement(line) for line in PathDistribution(metadata).requires if '"dev"' not in line]
    to_pip, sources = {canonicalize_name(each.name) for each in requirements}, packages_distributions()
    sources.setdefault("sklearn", ["scikit-learn"])  # Python 3.10 knows only what a wheel's top_level.txt names
    outside = imported - sys.stdlib_module_names - to_ros - NOT_FROM_PIP - ZSTD - {"aps_nav", "aps_sim"}
    assert "torch" in outside
    assert [name for name in outside if to_pip.isdisjoint(map(canonicalize_name, sources.get(name, [name])))] == []


@pytest.mark.parametrize("command", ["demo", "up", "stop"])
def test_without_ros_a_command_says_what_to_install(wheel, tmp_path, command):
    code = "import sys; sys.modules['rclpy'] = None; from aps_nav.cli.main import main; main()"
    done = attempt(sys.executable, "-B", "-c", code, command, cwd=tmp_path, env=unsourced(PYTHONPATH=wheel))
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and "needs ROS 2" in line and "aps-nav[demo]" in line
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("workspace", ["../..", "ros2_ws"])
def test_colcon_finds_the_two_packages(clone, wheel, workspace):
    pytest.importorskip("colcon_defaults")
    pytest.importorskip("colcon_package_information")
    listed = run(sys.executable, "-m", "colcon", "--log-base", "/dev/null", "list", cwd=clone / workspace).stdout
    paths = [(clone / workspace / line.split("\t")[1]).resolve() for line in listed.splitlines()]
    assert paths == [clone / "aps_msgs", clone / "ros2_ws/src/aps_nav"]


def test_rosdep_finds_each_package_once(clone, wheel):
    """It finds them with this function, which follows links, and fails on a name that it meets twice."""
    found = pytest.importorskip("catkin_pkg.packages").find_packages(str(clone.parent))
    assert sorted(Path(path).name for path in found) == ["aps_msgs", "aps_nav"]
    assert {package.version for package in found.values()} == {next(wheel.glob("*.dist-info")).stem.split("-")[1]}
