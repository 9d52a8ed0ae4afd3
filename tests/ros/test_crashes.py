"""kill -9 of each node in each phase. It takes minutes, so it runs only with `pytest -m thorough`."""

import time

import pytest

from aps_nav.mapping.storage import read_site
from support.house import AS_REAL, Truth, boundary, node, untrained_backbone
from support.ros import PATIENCE, new_namespace, running

pytestmark = pytest.mark.thorough

NODES = ("driver", "feature_extractor", "graph_builder", "pre_explorer", "navigator")
TEXT = "Turn around and walk straight down the hallway, past the table, and wait at the far end."
SLOW = {"max_speed": 0.4, "max_turn_rate": 2.5, "max_turn_acceleration": 8.0}


def test_no_viewpoint_is_lost_and_nothing_moves_until_a_person_says_so(tmp_path):
    namespace, site = new_namespace(), tmp_path / "site"
    settings = {"site": site, "boundary": boundary(tmp_path), "backbone": untrained_backbone(tmp_path, 0)}
    stack_run = running(tmp_path, **AS_REAL, **SLOW, **settings, adapt_steps=120, use_respawn=True, namespace=namespace)
    with node("house_sim", namespace), stack_run as (stack, probe):
        truth = Truth(probe)

        def kill(name):
            saved, victim = set(read_site(site)[0].observations), stack.nodes()[name]
            victim.kill()
            probe.until(lambda: stack.nodes().get(name, victim).pid != victim.pid)
            probe.linger(3)
            probe.until(lambda: truth.speed == 0 and probe.states[-1].phase in ("waiting", "fault"))
            probe.linger(1)  # to brake
            truth.assert_still()
            assert saved <= set(read_site(site)[0].observations), name

        def start_until(holds):
            deadline = time.monotonic() + PATIENCE
            while not holds():
                assert time.monotonic() < deadline, probe.states[-1]
                probe.trigger("start")
                probe.linger(0.3)

        probe.until(lambda: probe.observations)
        for name in NODES:  # waiting
            kill(name)
        assert not truth.commands or all(command.linear.x == 0 for command in truth.commands)
        for name in NODES:  # exploring
            start_until(lambda: truth.speed > 0.1)
            kill(name)
        for name in NODES:  # adapting
            probe.trigger("finish_exploring")
            start_until(lambda: probe.states[-1].phase == "adapting")
            kill(name)
        for name in NODES:  # ready
            probe.trigger("finish_exploring")
            start_until(lambda: probe.states[-1].phase == "ready")
            kill(name)
        for name in NODES:  # navigating
            start_until(lambda: probe.states[-1].phase == "ready")
            truth.assert_still()
            probe.publish(TEXT)
            truth.await_driving()
            kill(name)
        start_until(lambda: probe.states[-1].phase == "ready")
        truth.assert_still(3)
