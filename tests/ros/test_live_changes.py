"""Changing the speed limit and the keep-out zones, and exploring more, while the stack runs."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest
import shapely

from aps_msgs.msg import InstructionResult as Outcome
from aps_nav.mapping.storage import read_site
from aps_nav.ros.messages import pose_of
from aps_sim.house.bustle import leaf_of
from support.buildings import write
from support.commands import refusal, succeeds
from support.errands import FAR, PLACES, ErrandRig, settings_for_errands
from support.house import HOUSE
from support.ros import running

LAB_DOORS = shapely.union_all(
    [shapely.MultiPoint(leaf_of(door)[:, :2]).convex_hull.buffer(0.3) for door in HOUSE.doorways if FAR in door.rooms]
)


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    with running(folder, **settings_for_errands(folder) | {"explore_metres": 4}) as (stack, probe):
        probe.phase("ready")
        rig = ErrandRig(stack, probe)
        rig.site = folder / "site"
        yield rig


@pytest.fixture
def rig(house):
    house.probe.phase("ready")
    house.ask("Go to the dock.")
    house.probe.results.clear()
    yield house
    assert house.truth.collisions == 0


def command(rig, *words, run=succeeds):
    """The probe goes on listening meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        return rig.probe.finish(pool.submit(run, *words, namespace=rig.probe.namespace))


def test_a_new_speed_limit_holds_in_the_move_under_way(rig):
    command(rig, "set", "max_speed:=0.15")
    rig.truth.samples[:-1] = []
    order = rig.set_off("Go to the lab.")
    rig.probe.linger(2)
    assert 0.1 < max(one.twist.twist.linear.x for one in rig.truth.samples) <= 0.151
    command(rig, "set", "max_speed:=1")
    rig.probe.until(lambda: rig.truth.speed > 0.5)
    assert rig.result_of(order).error_code == Outcome.NONE and rig.is_at("lab")


def test_a_new_zone_stops_the_move_into_it_is_stored_and_can_be_lifted(rig, tmp_path):
    zone = write(tmp_path / "zone.geojson", shapely.geometry.mapping(LAB_DOORS))
    command(rig, "set", "max_speed:=0.11")
    rig.truth.samples[:-1] = []
    order = rig.set_off("Go to the lab.")
    command(rig, "set", f"keep_out:={zone}")
    command(rig, "set", "max_speed:=1")
    assert rig.result_of(order).error_code == Outcome.BLOCKED
    track = shapely.MultiPoint([pose_of(one.pose.pose)[:2] for one in rig.truth.samples])
    assert track.distance(LAB_DOORS) > 0.1
    assert shapely.from_wkt(read_site(rig.site)[0].notes["keep_out"]).equals(LAB_DOORS)
    rig.ask("Go to the lab.", Outcome.NO_ROUTE)
    command(rig, "set", f"keep_out:={write(tmp_path / 'none.geojson', {'type': 'FeatureCollection', 'features': []})}")
    rig.ask("Go to the lab.")
    assert rig.is_at("lab")


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("max_speed:=0", "from 0.05"),
        ("max_speed=1", "name:=value"),
        ("robot_radius:=0.1", "only max_speed and keep_out"),
        ("keep_out:=", "needs a file"),
        ("keep_out:=nowhere.geojson", "nowhere.geojson"),
    ],
)
def test_a_bad_change_is_refused_with_its_cause(house, argument, cause):
    assert cause in command(house, "set", argument, run=refusal)


@pytest.mark.thorough
def test_a_ready_robot_explores_more_and_a_busy_one_does_not(rig):
    order = rig.set_off("Go to the mail room and wait until I say continue, then come back.")
    rig.await_hold()
    assert "on an errand" in command(rig, "explore", run=refusal)
    rig.ask("continue")
    assert rig.result_of(order).error_code == Outcome.NONE
    seen, states = sum(rig.probe.graphs[-1].observed), len(rig.probe.states)
    for _ in range(2):
        command(rig, "explore")
        rig.probe.phase("ready")
    assert "exploring" in {state.phase for state in rig.probe.states[states:]}
    assert sum(rig.probe.graphs[-1].observed) > seen
    rig.ask("Go to the lab.")
    assert math.dist(rig.truth.pose[:2], PLACES["lab"][:2]) < 0.3
