"""A robot and its server, each with a network and a shared memory of its own. `test_computers.py` runs this."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from std_srvs.srv import Trigger

from aps_msgs.msg import InstructionResult as Outcome
from aps_nav.mapping.storage import read_site
from support.commands import command_line
from support.house import Truth, untrained_backbone
from support.ros import PATIENCE, Stack, running

ROBOT, SERVER = "10.77.0.1", "10.77.0.2"
OWN_MEMORY = "mount -t tmpfs tmpfs /dev/shm && ip link set lo up"


def shell(script, *prefix):
    subprocess.run([*prefix, "sh", "-ec", script], check=True, timeout=PATIENCE)


@contextmanager
def second_computer():
    """Yields the words that run a command on it."""
    line = ["unshare", "--net", "--mount", "sh", "-ec", f"{OWN_MEMORY} && echo && cat"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        there = ["nsenter", f"--target={holder.pid}", "--net", "--mount", f"--wd={Path.cwd()}"]
        shell(f"ip link add wifi type veth peer name wifi netns {holder.pid}")
        for address, prefix in ((ROBOT, []), (SERVER, there)):
            shell(f"ip address add {address}/24 dev wifi; ip link set wifi up", *prefix)
        yield there


def drop_link(probe, truth, there, seconds):
    shell("ip link set wifi down", *there)
    assert "link to the server dropped" in probe.phase("halted").detail
    truth.assert_stopped()
    refusal = probe.call(Trigger, "start")
    assert not refusal.success and "server is not heard" in refusal.message
    probe.linger(seconds)
    shell("ip link set wifi up", *there)
    truth.assert_still(2.0)
    probe.until(lambda: probe.call(Trigger, "start").success)


def main(folder, outage):
    shell(OWN_MEMORY)
    both = {"robot": "house", "site": folder / "site", "backbone": untrained_backbone(folder, 0), "max_speed": 0.5}
    with second_computer() as there, running(folder, **both, computer="robot", peer=SERVER) as (robot, probe):
        truth = Truth(probe)
        truth.assert_still()
        settings = both | {"computer": "server", "peer": ROBOT, "namespace": robot.namespace}
        server = Stack(folder / "server.log", settings, there)
        try:
            truth.await_driving()
            assert set(robot.nodes()) == {"house_sim", "driver", "photographer", "graph_builder", "navigator"}
            assert set(server.nodes()) == {"feature_extractor", "pre_explorer", "beacon"}
            drop_link(probe, truth, there, outage)

            probe.until(lambda: truth.speed > 0.1 or not probe.call(Trigger, "start").success or time.sleep(0.5))
            probe.trigger("finish_exploring")
            probe.phase("ready")
            line = command_line("say", "Turn left.", namespace=robot.namespace)
            assert b"arrived" in subprocess.check_output([*there, *line], timeout=PATIENCE)

            probe.publish("Turn left 360 degrees, then turn right 360 degrees, then turn left 360 degrees.")
            probe.phase("navigating")
            drop_link(probe, truth, there, 0)
            assert probe.results[-1].error_code == Outcome.HALTED
            probe.phase("ready")
            assert probe.say("Turn right.").error_code == Outcome.NONE and truth.collisions == 0
        finally:
            server.end()
            print(server.log)
    site, adapted = read_site(folder / "site")
    assert adapted.weights and all(seen.features.any() for seen in site.observations.values())
    assert "Traceback" not in server.log


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
