"""The whole stack on the house's base. An untrained local ResNet-18 keeps the pictures quick."""

import json
import math
import shutil
import subprocess
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest
import shapely
from nav_msgs.msg import OccupancyGrid, Path
from visualization_msgs.msg import MarkerArray

from aps_msgs.msg import InstructionResult as Outcome
from aps_msgs.srv import GetMap, GetSite
from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.storage import SiteStore, read_site
from aps_nav.ros.node import LATCHED
from aps_nav.scene.scene import Scene
from aps_sim.house.plan import build_house
from support.commands import command_line, succeeds
from support.house import AS_REAL, Truth, boundary, node, open_run, untrained_backbone
from support.ros import new_namespace, running

LONG = "Turn around and walk straight down the hallway, past the table and the sofa, and wait at the far end."
BRISK = {"max_speed": 0.8, "max_turn_rate": 2.5, "max_acceleration": 2.0, "max_turn_acceleration": 8.0}


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return untrained_backbone(tmp_path_factory.mktemp("backbone"), 0)


@pytest.fixture(scope="module")
def demo(tmp_path_factory, backbone):
    out = tmp_path_factory.mktemp("demo")
    return out, succeeds(
        "demo", "--json", count=2, adapt_steps=1, backbone=backbone, landmark_sources="resnet", out=out
    )


@pytest.fixture
def explored(demo):
    """A site of house 0, explored to the end."""
    return demo[0] / "demo_site"


@pytest.fixture
def site(explored, tmp_path):
    return shutil.copytree(explored, tmp_path / "site")


@contextmanager
def real_robot(folder, house=(), **arguments):
    """The house runs on its own, as hardware does, and the stack takes it for a real robot."""
    namespace = new_namespace()
    with (
        node("house_sim", namespace, **dict(house)),
        running(folder, **AS_REAL | BRISK | arguments, namespace=namespace) as (stack, probe),
    ):
        yield stack, probe, Truth(probe)


def test_the_site_covers_the_house_with_panoramas(explored):
    site, adapted = read_site(explored)
    house = build_house(0)
    rooms = {house.room_at(*house.start.compose(Pose(*site.positions[name][:2]))[:2]) for name in site.observations}
    assert rooms >= set(house.rooms) and adapted.weights
    assert all(seen.features.shape == (36, 512) for seen in site.observations.values())


@pytest.fixture
def furnished(site):
    """The same site, with the evidence that a trained camera would have had of the kitchen."""
    house = build_house(0)
    with closing(SiteStore(site)) as store:
        for name, seen in list(store.site.observations.items()):
            x, y, _ = house.start.compose(Pose(*store.site.positions[name][:2]))
            is_inside = getattr(house.room_at(x, y), "kind", "") == "kitchen"
            evidence = np.tile(np.float32([word == "kitchen" and is_inside for word in seen.words]), (36, 1))
            store.site.add_observation(name, replace(seen, evidence=evidence))
        store.commit()
    return site


def test_what_a_new_user_types_does_what_it_says(furnished, backbone, tmp_path):
    with running(tmp_path, robot="house", site=furnished, backbone=backbone, repeat_window=0) as (stack, probe):
        truth = Truth(probe)

        def after(text, code=Outcome.NONE):
            before, result = truth.pose, probe.say(text)
            assert result.error_code == code, result.error_msg
            probe.linger(0.2)
            return before.inverse().compose(truth.pose)

        probe.phase("ready")
        start = truth.pose
        after("go forward 50 metres", Outcome.NO_ROUTE)
        assert "wording: Go to 'kitchen'" in succeeds("say", "--preview", "kitchen", namespace=probe.namespace).stdout
        assert truth.pose == start and not truth.commands

        x, y = open_run()
        turn = math.atan2(y, x)
        angle = f"{'left' if turn > 0 else 'right'} {abs(math.degrees(turn)):.1f} degrees"
        moved = after(f"turn {angle} and go forward one and a half metres")
        assert moved[:2] == pytest.approx((1.5 * math.cos(turn), 1.5 * math.sin(turn)), abs=0.12)
        assert abs(wrap(moved.yaw - turn)) < 0.08
        succeeds("place", "add", "the mail room", namespace=probe.namespace)
        mail_room = truth.pose
        after("come back")
        assert math.dist(truth.pose[:2], start[:2]) < 0.15
        after("go to the kitchen")
        assert build_house(0).room_at(*truth.pose[:2]).kind == "kitchen"
        after("Go to the mailroom.")
        assert math.dist(truth.pose[:2], mail_room[:2]) < 0.15 and truth.collisions == 0

        renamed = succeeds("correct", "rename-room", "kitchen", "galley", namespace=probe.namespace)
        assert "is now 'galley'" in renamed.stdout
        assert "galley" in [room.name for room in probe.call(GetMap, "get_map").rooms]
        assert (
            "wording: Go to 'galley'"
            in succeeds("say", "--preview", "go to the galley", namespace=probe.namespace).stdout
        )
        markers = probe.record(MarkerArray, "site_markers", LATCHED)
        probe.until(lambda: markers and "galley" in [marker.text for marker in markers[-1].markers])
        stack.nodes()["graph_builder"].kill()
    assert [room.name for room in Scene(read_site(furnished)[0]).find("galley")] == ["galley"]
    assert [tag.name for tag in read_site(furnished)[0].tags] == ["the mail room"]


def test_turning_right_lowers_yaw_and_an_obstacle_is_kept_clear_of(site, backbone, tmp_path):
    settings = {"site": site, "backbone": backbone, "repeat_window": 0, "refuse_unclear": False}
    with running(tmp_path, robot="house", **settings) as (stack, probe):
        truth = Truth(probe)
        probe.phase("ready")
        assert "exploring" not in stack.log
        before = truth.pose
        probe.publish("Turn right and walk forward. Stop there.")
        truth.await_driving()
        assert wrap(truth.pose.yaw - before.yaw) < -0.3
        probe.until(lambda: probe.results)
        assert probe.results[0].error_code == Outcome.NONE

        topics = {"site_map": OccupancyGrid, "site_markers": MarkerArray, "path": Path}
        shown = [probe.record(kind, topic, LATCHED) for topic, kind in topics.items()]
        probe.until(lambda: all(shown))
        assert shown[0][-1].header.frame_id == "sim_odom" and 100 in shown[0][-1].data
        probe.publish(LONG)
        truth.await_driving()
        obstacle = truth.pose.compose(Pose(0.9))
        truth.place_obstacles((obstacle.x, obstacle.y, 0.15))
        assert probe.until(lambda: probe.results[1:])[0].error_code in (Outcome.NONE, Outcome.BLOCKED)
        assert math.dist(truth.pose[:2], obstacle[:2]) > 0.3
        assert truth.collisions == 0


@pytest.mark.parametrize("victim", ["driver", "navigator"])
def test_a_killed_node_stops_the_base_and_the_instruction_never_resumes(victim, site, backbone, tmp_path):
    settings = {"site": site, "backbone": backbone, "boundary": boundary(tmp_path), "max_speed": 0.2}
    with real_robot(tmp_path, use_respawn=True, **settings) as (stack, probe, truth):
        probe.until(lambda: probe.states and "viewpoints are mapped" in probe.states[-1].detail)
        probe.trigger("start")
        probe.phase("ready")
        probe.publish(LONG)
        truth.await_driving()
        stack.nodes()[victim].kill()
        truth.assert_stopped()
        probe.phase("waiting")
        probe.trigger("start")
        probe.phase("ready")
        truth.assert_still(2)


@pytest.mark.thorough
def test_in_another_room_with_a_new_backbone_it_finds_itself_and_does_not_explore(site, tmp_path):
    before, _ = read_site(site)
    settings = {"site": site, "backbone": untrained_backbone(tmp_path, 1), "start_room": 4}
    with running(tmp_path, robot="house", **settings) as (_, probe):
        truth = Truth(probe)
        start = truth.pose
        probe.phase("ready")
        assert truth.pose == start
        end = probe.say(LONG).route[-1].position
        assert math.dist(build_house(0).start.compose(Pose(end.x, end.y))[:2], truth.pose[:2]) < 0.3
    after, _ = read_site(site)
    assert all(
        after.observations[name].backbone not in ("", seen.backbone) for name, seen in before.observations.items()
    )


def test_in_another_house_it_stays_not_ready(site, backbone, tmp_path):
    with running(tmp_path, robot="house", house=3, site=site, backbone=backbone) as (_, probe):
        truth = Truth(probe)
        probe.until(lambda: probe.states and "does not match" in probe.states[-1].detail)
        assert probe.say(LONG).error_code == Outcome.NOT_READY
        truth.assert_still(3)


def test_an_ordinary_camera_is_turned_round_only_after_a_start(backbone, tmp_path):
    camera = {"camera": "pinhole", "compressed_images": True}
    settings = {"backbone": backbone, "boundary": boundary(tmp_path), "explore_metres": 0.1, "autostart": True}
    with real_robot(tmp_path, camera, **camera, **settings) as (stack, probe, truth):
        probe.until(lambda: "not been started" in stack.log)
        truth.assert_still()
        probe.trigger("start")
        probe.phase("ready")
        [seen] = probe.observations
        assert list(seen.visible) == [False] * 12 + [True] * 12 + [False] * 12
        assert math.dist(truth.pose[:2], build_house(0).start[:2]) < 0.05


def test_without_a_boundary_a_person_drives(backbone, tmp_path):
    with real_robot(tmp_path, backbone=backbone) as (_, probe, truth):
        probe.until(lambda: probe.observations)
        probe.trigger("start")
        assert "aps-nav finish" in probe.phase("exploring").detail
        truth.assert_still(2)
        assert not truth.commands
        truth.drive_by_hand(open_run())
        probe.until(lambda: len(probe.observations) == 2)
        succeeds("finish", namespace=probe.namespace)
        probe.phase("ready")
        track = shapely.LineString([(0, 0), open_run()]).buffer(0.3)
        viewpoints = probe.call(GetSite, "get_site").graph.viewpoints
        assert all(track.contains(shapely.Point(found.position.x, found.position.y)) for found in viewpoints)


def test_a_missing_camera_is_named(backbone, tmp_path):
    with real_robot(tmp_path, backbone=backbone, image_topic="webcam", boundary=boundary(tmp_path)) as (_, probe, _):
        assert probe.until(lambda: probe.states and f"/{probe.namespace}/webcam has no pub" in probe.states[-1].detail)


@pytest.mark.thorough
def test_the_demo_reaches_its_goals_with_the_default_perception(tmp_path):
    """The other tests' backbone is untrained, and a robot that is blind reaches about 6 goals in 10."""
    run = subprocess.run(command_line("demo", "--json", out=tmp_path), capture_output=True, check=True)
    assert (report := json.loads(run.stdout))["successes"] >= 9 and not report["collisions"]


def test_the_demo_reports_and_draws(demo):
    out, run = demo
    report = json.loads(run.stdout)
    assert (report["episodes"], report["collisions"]) == (2, 0) and report["seconds_to_ready"] > 0
    assert (out / "map.png").read_bytes().startswith(b"\x89PNG") and "aps-nav say" in run.stderr
