"""The commands find a driver on this machine from a shell whose ROS settings are not the driver's."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.utilities import get_rmw_implementation_identifier
from std_srvs.srv import Trigger

from aps_msgs.msg import State
from aps_nav.cli.stop import halt
from aps_nav.errors import ApsError
from aps_nav.ros.node import LATCHED_READER
from aps_nav.stack.finding import not_found
from aps_nav.stack.sockets import STOP, ask, bound_socket, local_nodes
from support.commands import TIMEOUT, command_line, succeeds
from support.house import node
from support.ros import Probe, new_namespace

WITHOUT_LIBRARIES = """
import sys
sys.modules.update(dict.fromkeys(["rclpy", "typer", "numpy", "pathlib"]))
from aps_nav.cli.main import main
main()
"""


@contextmanager
def driver(namespace):
    with node("driver", namespace, robot="real", pose_topic="odom") as process, Probe(namespace) as probe:
        permits = probe.record(State, "motion_permit", LATCHED_READER)
        probe.until(lambda: permits and local_nodes(f"/{namespace}"))
        yield process, probe, lambda phase: probe.until(lambda: permits[-1].phase == phase)


def test_a_stop_needs_no_ros_and_no_domain_and_halts_a_driver_that_was_frozen():
    namespace = f"{new_namespace()}/{'long' * 30}"
    with driver(namespace) as (process, probe, await_permit):
        line = [sys.executable, "-c", WITHOUT_LIBRARIES, "stop", f"--namespace={namespace}"]
        bare = {name: value for name, value in os.environ.items() if not name.startswith("ROS_")}
        for shell in (os.environ, bare | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}):
            probe.trigger("start")
            await_permit("ready")
            assert "halted" in subprocess.check_output(line, env=shell, text=True, timeout=TIMEOUT)
            await_permit("halted")
        assert f"ROS_DOMAIN_ID={os.environ['ROS_DOMAIN_ID']} --namespace /{namespace[:30]}" in str(not_found("/stop"))

        probe.trigger("start")
        await_permit("ready")
        process.send_signal(signal.SIGSTOP)
        try:
            assert not list(ask(local_nodes(f"/{namespace}"), STOP, 0.1))
        finally:
            process.send_signal(signal.SIGCONT)
        await_permit("halted")
    assert not local_nodes(f"/{namespace}")


def test_a_stop_goes_through_dds_if_no_node_of_its_domain_is_here_and_leaves_other_domains_alone():
    namespace, other = new_namespace(), int(os.environ["ROS_DOMAIN_ID"]) + 1
    with Probe(namespace) as probe, bound_socket(other, f"/{namespace}", hears_stop=True) as neighbour:
        probe.node.create_service(Trigger, "stop", lambda *_: Trigger.Response(success=True, message="halted afar"))
        with subprocess.Popen(command_line("stop", namespace=namespace), stdout=subprocess.PIPE, text=True) as command:
            probe.until(lambda: command.poll() is not None)
            assert (command.returncode, command.stdout.read()) == (0, "halted afar\n")
        with pytest.raises(BlockingIOError):
            neighbour.recv(100, socket.MSG_DONTWAIT)


def test_a_domain_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "lab")
    with pytest.raises(ApsError, match="ROS_DOMAIN_ID must be a whole number, not 'lab'"):
        halt(new_namespace())


@contextmanager
def discovery_server():
    """Yields its address."""
    program = shutil.which("fast-discovery-server", path=f"{sys.prefix}/bin:{os.environ['PATH']}")
    if not program:
        pytest.skip("needs Fast DDS's fast-discovery-server")
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen([program, "-i", "0", "-l", "127.0.0.1", "-p", str(port)]) as server:
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def test_under_a_discovery_server_a_pose_topic_is_found_and_so_is_the_stack_from_a_plain_shell():
    """In a process of its own: one that has been a server's client no longer finds nodes without a server."""
    script = f"import runpy; runpy.run_path({__file__!r})[{meet_under_a_discovery_server.__name__!r}]()"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], check=True)


def meet_under_a_discovery_server():
    namespace, plain = new_namespace(), dict(os.environ, RMW_IMPLEMENTATION=get_rmw_implementation_identifier())
    with discovery_server() as address:
        os.environ["ROS_DISCOVERY_SERVER"] = address
        os.environ["ROS_SUPER_CLIENT"] = "False"  # as a TurtleBot 4 sets it where there is no terminal
        with driver(namespace) as (_, probe, await_permit):
            odometry = probe.node.create_publisher(Odometry, "odom", 10)
            reports = probe.record(DiagnosticArray, "/diagnostics", 10)
            probe.until(odometry.get_subscription_count)
            laser = probe.until(lambda: [each for one in reports for each in one.status if "no laser" in each.message])
            assert "discovery:=subnet" in laser[0].message
            succeeds("start", namespace=namespace, env=plain)
            await_permit("ready")
