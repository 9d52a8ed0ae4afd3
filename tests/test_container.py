"""The image's scripts, on a made-up root with stand-ins for what would change the machine, and the compose files."""

import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from aps_nav.stack.nodes import plan_stack

TOP = Path(__file__).parents[1]
TIMEOUT = 60
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
PURELIB = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"


class Box:
    """A copy of the scripts, a folder that stands for /, and commands that only note how they were called."""

    def __init__(self, folder):
        self.top, self.root, self.bin, self.log = (folder / name for name in ("top", "root", "bin", "log"))
        shutil.copytree(TOP / "docker", self.top / "docker")
        self.log.touch()
        self.env = {"PATH": f"{self.bin}:{SYSTEM_PATH}", "SYSROOT": str(self.root)}
        self.ubuntu("noble")

    def write(self, path, text=""):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
        return path

    def script(self, path, body):
        self.write(path, f"#!/bin/bash\n{body}").chmod(0o755)

    def stub(self, name, body=""):
        self.script(self.bin / name, f'echo "{name} $*" >>{self.log}\n{body}')

    def calls(self, name):
        return [words[1:] for words in map(str.split, self.log.read_text().splitlines()) if words[0] == name]

    def ubuntu(self, release):
        self.write("etc/os-release", f'NAME="Ubuntu"\nVERSION_CODENAME={release}')

    def run(self, script, *words, **env):
        command = [self.top / script, *words]
        return subprocess.run(command, env=self.env | env, capture_output=True, text=True, timeout=TIMEOUT)

    def succeeds(self, script, *words, **env):
        run = self.run(script, *words, **env)
        assert run.returncode == 0, run.stderr
        return run.stdout

    def refusal(self, script, *words, **env):
        run = self.run(script, *words, **env)
        assert run.returncode == 1, run.stderr
        return run.stderr


@pytest.fixture
def box(tmp_path):
    return Box(tmp_path)


def settings_in(output):
    return dict(line.split("=", 1) for line in output.splitlines())


class TestInstallingRos:
    SCRIPT = "docker/install_ros.sh"

    @pytest.fixture(autouse=True)
    def _apt(self, box):
        box.write("tmp/keep")
        box.stub("apt-get")
        box.stub("curl", 'echo "not the real package" >"$3"')
        box.stub("dpkg-query", '[[ " ${DEBS:-} " == *" $3 "* ]] && printf installed')

    @staticmethod
    def ros_packages(box):
        return [word for call in box.calls("apt-get") for word in call if word.startswith("ros-")]

    @pytest.mark.parametrize(("release", "distro"), [("noble", "jazzy"), ("jammy", "humble")])
    def test_a_base_without_ros_gets_the_one_for_its_ubuntu(self, box, release, distro):
        box.ubuntu(release)
        box.stub("sha256sum")
        box.succeeds(self.SCRIPT, "ros-base", "nav2-msgs")
        [download] = box.calls("curl")
        assert download[-1].endswith(f".{release}_all.deb")
        assert ["install", "-y", download[2]] in box.calls("apt-get")
        assert self.ros_packages(box) == [f"ros-{distro}-ros-base", f"ros-{distro}-nav2-msgs"]

    def test_an_apt_source_with_the_wrong_checksum_is_not_installed(self, box):
        assert "wrong checksum" in box.refusal(self.SCRIPT, "ros-base")
        assert not any(word.endswith(".deb") for call in box.calls("apt-get") for word in call)

    def test_an_official_base_keeps_its_apt_source(self, box):
        box.write("opt/ros/jazzy/setup.bash")
        box.succeeds(self.SCRIPT, "nav2-msgs", ROS_DISTRO="jazzy", DEBS="ros2-apt-source ros-jazzy-rclpy")
        assert (box.calls("curl"), self.ros_packages(box)) == ([], ["ros-jazzy-nav2-msgs"])

    @pytest.mark.parametrize("setup", ["install/setup.bash", "setup.bash"])
    def test_a_ros_built_from_source_gets_nothing_from_apt(self, box, setup):
        box.write(f"opt/ros/humble/{setup}")
        expired = box.write("etc/apt/sources.list.d/ros2.list")
        box.succeeds(self.SCRIPT, "ros-base", ROS_DISTRO="humble")
        assert (box.calls("curl"), self.ros_packages(box), expired.exists()) == ([], [], False)
        assert "python3-venv" in box.calls("apt-get")[-1]

    @pytest.mark.parametrize(("distro", "reason"), [("", "22.04 or 24.04, not focal"), ("foxy", "has ROS foxy")])
    def test_another_base_is_refused(self, box, distro, reason):
        box.ubuntu("focal")
        assert reason in box.refusal(self.SCRIPT, "ros-base", ROS_DISTRO=distro)
        assert box.calls("apt-get") == []


class TestChoosingTorch:
    @pytest.fixture(autouse=True)
    def _base(self, box):
        box.write("opt/ros/jazzy/setup.bash", "export SOURCED=yes$UNSET")
        box.script(box.top / "ros2_ws/build.sh", "env")
        box.stub("python3", '[ -n "${HAS_TORCH:-}" ]')
        box.stub("uname", 'echo "${MACHINE:-x86_64}"')

    @pytest.mark.parametrize(
        ("cuda", "base", "index"),
        [
            (False, {}, "https://download.pytorch.org/whl/cpu"),
            (False, {"MACHINE": "aarch64"}, "https://download.pytorch.org/whl/cpu"),
            (True, {}, None),
            (True, {"MACHINE": "aarch64", "HAS_TORCH": "1"}, None),
            (True, {"MACHINE": "aarch64", "TORCH_INDEX": "mine"}, "mine"),
        ],
    )
    def test_the_base_decides(self, box, cuda, base, index):
        if cuda:
            box.write("usr/local/cuda/version.json")
        got = settings_in(box.succeeds("docker/build.sh", **base))
        assert got.get("TORCH_INDEX") == index
        assert [got[name] for name in ("SOURCED", "ROS_DISTRO", "KEEP_TORCH", "EXTRAS")] == ["yes", "jazzy", "1", ""]

    def test_a_jetson_base_without_torch_is_refused(self, box):
        box.write("usr/local/cuda/version.json")
        assert "a BASE that has torch" in box.refusal("docker/build.sh", MACHINE="aarch64")


@pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("g++")), reason="build.sh needs cmake and g++")
class TestBuildingOnASourcedRos:
    """Real interpreters and venvs. The base is a venv, as on newer Jetson images; pip and colcon are stand-ins."""

    SCRIPT = "ros2_ws/build.sh"

    @pytest.fixture(autouse=True)
    def _base(self, box):
        box.script(box.top / self.SCRIPT, (TOP / self.SCRIPT).read_text())
        for module in "__init__.py", "errors.py", "stack/__init__.py", "stack/building.py":
            box.write(box.top / "aps_nav" / module, (TOP / "aps_nav" / module).read_text())
        base, ros = box.root / "base", box.root / "ros"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", base], check=True, timeout=TIMEOUT)
        self.packages = base / PURELIB
        box.write(self.packages / "numpy.py", "__version__ = '1.21.5'")
        box.write(ros / "rclpy.py")
        box.write(ros / "colcon_core.py")
        for tool in "pip", "colcon":
            box.write(ros / f"{tool}.py", f"import sys; print('{tool}', *sys.argv[1:], file=open('{box.log}', 'a'))")
        # Installing the real pip would take seconds.
        box.script(box.bin / "python3", f'[ "$2" != venv ] || set -- "$@" --without-pip\nexec {base}/bin/python "$@"')
        box.env |= {"ROS_DISTRO": "humble", "AMENT_PREFIX_PATH": str(ros), "PYTHONPATH": f"{ros}:{box.top}"}
        box.env["PATH"] += f":{os.environ['PATH']}"

    def test_the_torch_of_the_base_is_seen_and_kept(self, box):
        version = "2.5.0a0+872d972e41.nv24.8"
        box.write(self.packages / "torch-2.5.dist-info/METADATA", f"Name: torch\nVersion: {version}")
        box.succeeds(self.SCRIPT, "--no-workspace", KEEP_TORCH="1", EXTRAS="", TORCH_INDEX="unused")
        assert box.calls("pip")[-1] == ["install", "-e", ".", "numpy==1.*", f"torch=={version}", "transformers[torch]"]
        assert not any("unused" in call for call in box.calls("pip"))
        assert box.calls("colcon") == []

    def test_a_missing_torch_comes_from_the_index(self, box):
        box.succeeds(self.SCRIPT, "--no-workspace", KEEP_TORCH="1", TORCH_INDEX="mine")
        assert box.calls("pip")[-2:] == [
            ["install", "--no-deps", "--index-url", "mine", "torch", "torchvision"],
            ["install", "-e", ".[dev]", "numpy==1.*"],
        ]

    def test_the_python_of_ros2_launch_finds_the_package_after_any_number_of_builds(self, box):
        for _ in range(2):
            box.succeeds(self.SCRIPT)
        assert (box.top / "ros2_ws/install/aps_nav" / PURELIB / "aps_nav").resolve() == box.top / "aps_nav"
        assert [call[0] for call in box.calls("colcon")] == ["build", "build"]

    def test_a_missing_tool_is_named_before_anything_is_installed(self, box):
        for tool in "dirname", "g++", "make":
            (box.bin / tool).symlink_to(shutil.which(tool))
        assert box.refusal(self.SCRIPT, PATH=str(box.bin)).endswith("sudo apt install cmake\n")
        assert box.calls("pip") == []

    def test_the_libraries_layer_of_the_image_needs_no_source(self, box):
        shutil.rmtree(box.top / "aps_nav/stack")
        box.succeeds(self.SCRIPT, "--no-workspace")
        assert ".[dev]" in box.calls("pip")[-1]

    def test_an_unknown_option_is_refused(self, box):
        assert "the only option" in box.refusal(self.SCRIPT, "--workspace")


def test_the_launch_files_need_nothing_from_the_venv():
    """`ros2 launch` runs on the system's Python, which has no more than ROS and yaml."""
    code = (
        "import sys, unittest.mock as mock\n"
        "for name in 'yaml launch launch.actions launch.logging launch_ros.actions'.split():\n"
        "    sys.modules[name] = mock.Mock()\n"
        "from aps_nav.stack.launching import describe_launch, plan_stack\n"
        "describe_launch(); print(len(plan_stack({})))"
    )
    run = subprocess.run([sys.executable, "-S", "-c", code], cwd=TOP, capture_output=True, text=True, timeout=TIMEOUT)
    assert run.stdout == f"{len(plan_stack({}))}\n", run.stderr


class TestAddingTheUser:
    @pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("useradd"), reason="needs root and useradd")
    @pytest.mark.parametrize(("number", "users"), [(1000, ["root", "robot"]), (1234, ["root", "ubuntu", "robot"])])
    def test_it_takes_its_id_and_owns_the_volume(self, box, number, users):
        passwd = box.write("etc/passwd", "root:x:0:0::/root:/bin/sh\nubuntu:x:1000:1000::/home/ubuntu:/bin/sh")
        group = box.write("etc/group", "root:x:0:\nsudo:x:27:ubuntu\nvideo:x:44:\nubuntu:x:1000:")
        box.succeeds("docker/add_user.sh", str(number))
        rows = [line.split(":") for line in passwd.read_text().splitlines()]
        assert [row[0] for row in rows] == users and rows[-1][2] == str(number)
        assert [line for line in group.read_text().splitlines() if line.endswith("robot")] == ["video:x:44:robot"]
        assert (box.root / "data/models").stat().st_uid == (box.root / "data/sites").stat().st_uid == number

    @pytest.mark.parametrize("number", ["0", "", "me"])
    def test_root_and_nonsense_are_refused(self, box, number):
        assert "other than root" in box.refusal("docker/add_user.sh", number)


class TestEntrypoint:
    SCRIPT = "docker/entrypoint.sh"
    RANGE, ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"

    def workspace(self, box, distro="jazzy", more=""):
        """A setup script with the wide defaults of ROS's own."""
        name, default = (self.RANGE, "SUBNET") if distro == "jazzy" else (self.ONLY, "0")
        text = f"echo chatter $UNSET\nexport ROS_DISTRO={distro} {name}=${{{name}:-{default}}}\n{more}"
        box.write(box.top / "ros2_ws/install/setup.bash", text)

    @pytest.mark.parametrize(
        ("distro", "given", "expected"),
        [
            ("jazzy", {}, ("LOCALHOST", None)),
            ("jazzy", {RANGE: ""}, ("LOCALHOST", None)),
            ("jazzy", {RANGE: "SUBNET"}, ("SUBNET", None)),
            ("humble", {}, ("LOCALHOST", "1")),
            ("humble", {RANGE: "OFF"}, ("OFF", "1")),
            ("humble", {RANGE: "SUBNET"}, ("SUBNET", "0")),
            ("humble", {ONLY: "0"}, ("LOCALHOST", "0")),
        ],
    )
    def test_discovery_stays_here_unless_asked(self, box, distro, given, expected):
        self.workspace(box, distro)
        got = settings_in(box.succeeds(self.SCRIPT, "env", **given))
        assert (got[self.RANGE], got.get(self.ONLY)) == expected
        assert got["APS_NAV_DISCOVERY"] == "inherit"  # so that the stack follows them

    def test_a_misspelt_range_and_no_command_are_refused(self, box):
        assert "not 'local'" in box.refusal(self.SCRIPT, "env", **{self.RANGE: "local"})
        assert "name a command" in box.refusal(self.SCRIPT)

    def test_it_works_through_a_link_and_leaves_arguments_output_and_exit_code_alone(self, box):
        self.workspace(box)
        (box.root / "with-ros").symlink_to(box.top / self.SCRIPT)
        run = box.run(box.root / "with-ros", "sh", "-c", 'echo "$1"; exit 7', "sh", "go  *")
        assert (run.returncode, run.stdout) == (7, "go  *\n")

    def test_launch_is_told_to_pass_signals_on(self, box):
        self.workspace(box)
        box.stub("ros2")
        box.succeeds(self.SCRIPT, "ros2", "launch", "aps_nav", "house:=1")
        box.succeeds(self.SCRIPT, "ros2", "topic", "list")
        assert box.calls("ros2") == [["launch", "--noninteractive", "aps_nav", "house:=1"], ["topic", "list"]]

    @pytest.mark.parametrize(("setup", "code"), [("", 5), ("echo up >&3; while :; do sleep 0.05; done", 130)])
    def test_the_stop_signal_reaches_the_command_or_ends_the_start(self, box, setup, code):
        [name] = [line.split()[1] for line in (TOP / "Dockerfile").read_text().splitlines() if "STOPSIGNAL" in line]
        self.workspace(box, more=setup)
        job = "trap 'exit 5' INT; echo up; while :; do sleep 0.05; done"
        command = ["sh", "-c", 'exec "$@" 3>&1', "sh", box.top / self.SCRIPT, "sh", "-c", job]

        def as_docker_starts_it():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background pytest ignores it

        with subprocess.Popen(command, env=box.env, stdout=subprocess.PIPE, preexec_fn=as_docker_starts_it) as process:
            try:
                assert select.select([process.stdout], [], [], TIMEOUT)[0]
                process.send_signal(signal.Signals[name])
                assert process.wait(TIMEOUT) == code
            finally:
                process.kill()


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ("", 0),
        ("def test_b(): assert False", 1),
        ("def test_b(): pytest.skip()", 1),
        ("pytest.importorskip('no_such_launch')", pytest.ExitCode.NO_TESTS_COLLECTED),
    ],
)
def test_the_test_stage_passes_only_if_every_test_ran_and_passed(box, more, code):
    box.script(box.top / ".venv/bin/python", f'exec {sys.executable} "$@"')
    tests = box.write("test_it.py", f"import pytest\ndef test_a(): pass\n{more}")
    assert box.run("docker/test.sh", tests, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").returncode == code


def test_lint_names_each_missing_tool_and_fails_only_if_strict(box):
    box.bin.mkdir()
    for tool in "bash", "dirname":
        (box.bin / tool).symlink_to(shutil.which(tool))
    run = box.run("docker/lint.sh", PATH=str(box.bin))
    assert run.returncode == 0
    assert [line.split()[2] for line in run.stderr.splitlines()] == ["shellcheck,", "hadolint,", "docker-compose,"]
    assert "shellcheck is missing" in box.refusal("docker/lint.sh", "--strict", PATH=str(box.bin))


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
class TestCompose:
    @pytest.fixture(autouse=True)
    def _config(self, tmp_path):
        self.folder = tmp_path
        shutil.copy(TOP / "launch/turtlebot.yaml", tmp_path / "robot.yaml")
        (tmp_path / "env").touch()  # in place of the user's own .env

    def config(self, *overrides, **env):
        files = ["compose.yaml", *(f"docker/{name}.yaml" for name in overrides)]
        command = ["docker-compose", f"--env-file={self.folder}/env", *(f"--file={file}" for file in files), "config"]
        env = {"PATH": os.environ["PATH"], "CONFIG": str(self.folder), "SITE": "lab"} | env
        return subprocess.run(command, cwd=TOP, env=env, capture_output=True, text=True, timeout=TIMEOUT)

    def service(self, *overrides, **env):
        """The service, and the nodes that its command starts."""
        run = self.config(*overrides, **env)
        assert run.returncode == 0, run.stderr
        service = yaml.safe_load(run.stdout)["services"]["stack"]
        words = shlex.split(service["command"]) if isinstance(service["command"], str) else service["command"]
        assert words[:4] == ["ros2", "launch", "aps_nav", "explore.launch.py"]
        given = dict(word.replace("/config", str(self.folder)).split(":=") for word in words[4:])
        return service, {process.node for process in plan_stack(given)}

    def test_the_default_is_the_house_cut_off_from_the_host(self):
        service, nodes = self.service(ARGS="house:=3 seed:=1")
        assert "house_sim" in nodes
        assert not {"network_mode", "ipc", "ports", "devices", "privileged"} & set(service)

    def test_a_robot_shares_network_and_memory_but_not_the_range_of_the_shell(self):
        service, nodes = self.service("robot", ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET")
        assert "driver" in nodes and "house_sim" not in nodes
        assert service["network_mode"] == service["ipc"] == "host"
        assert service["environment"]["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"

    def test_two_computers_share_the_nodes_of_one(self):
        _, robot = self.service("robot", "split", COMPUTER="robot", PEER="127.0.0.1")
        service, server = self.service("robot", "split", "gpu", COMPUTER="server", PEER="127.0.0.1", BASE="cuda")
        assert "driver" in robot - server
        assert robot | server >= self.service("robot")[1]
        assert (service["runtime"], service["build"]["args"]["BASE"]) == ("nvidia", "cuda")

    def test_a_gpu_needs_a_base(self):
        run = self.config("gpu")
        assert run.returncode != 0 and "name a base image with CUDA" in run.stderr
