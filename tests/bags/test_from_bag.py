"""Sites from recordings of the house. Its `map` frame is the house's own, so the truth is at hand."""

import json
import math
from contextlib import closing
from copy import deepcopy
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import shapely
import torchvision
from safetensors.torch import save_file
from scipy.spatial.transform import Rotation

pytest.importorskip("rosbags", reason="needs the extra `bags`")

from aps_nav.bags.building import drafting, map_drive
from aps_nav.bags.recording import open_recording
from aps_nav.bags.rig import find_rig
from aps_nav.bags.topics import TopicChoices
from aps_nav.errors import ApsError
from aps_nav.geometry import VIEW_YAWS, Pose, wrap
from aps_nav.mapping.storage import SiteStore, read_site
from aps_nav.perception.cameras import decode
from aps_nav.perception.panorama import cut_views
from aps_nav.space.track import MARGIN, TRACK
from support.bags import BEGAN, OPTICAL, STEP, Robot, camera_info, header, house_of, raw_image, tf, tour, write_bag
from support.commands import refusal, run_here

RADIUS, IMAGES = 0.22, "/camera/image_raw/compressed"
DRIVEN = shapely.LineString([pose[:2] for pose, _ in tour(0, Robot.rooms)])


@pytest.fixture(scope="module")
def messages():
    return list(Robot().messages())


def without(messages, *topics):
    return [entry for entry in messages if entry[1] not in topics]


def copied(messages, topic, name):
    return [*messages, *((seconds, name, message) for seconds, own, message in messages if own == topic)]


def restamped(messages, change):
    """With the stamps changed by `change(topic, seconds)`."""

    def stamp(topic, part):
        seconds = change(topic, part.header.stamp.sec + part.header.stamp.nanosec / 1e9)
        return replace(part, header=header(seconds, part.header.frame_id))

    for seconds, topic, message in messages:
        if topic == "/tf":
            yield seconds, topic, replace(message, transforms=[stamp(topic, part) for part in message.transforms])
        else:
            yield seconds, topic, message if topic == "/tf_static" else stamp(topic, message)


def mapped(bag, out, **choices):
    """The site, its rig and the warnings."""
    with open_recording(bag) as recording, drafting(out) as store:
        rig = find_rig(recording, TopicChoices(**choices))
        warnings = map_drive(recording, rig, RADIUS, store, lambda stage, share: None)
    return read_site(out)[0], rig, warnings


@pytest.fixture
def site_of(tmp_path):
    return lambda messages, **choices: mapped(write_bag(tmp_path / "bag", messages), tmp_path / "site", **choices)


def assert_fits_the_drive(site, frame=None):
    """`frame` is the site's, in the house."""
    frame, house = frame or Pose(), house_of(0)
    spots = {name: frame.apply(np.array(position[:2])) for name, position in site.positions.items()}
    edges = shapely.MultiLineString([[spots[first], spots[second]] for first, second in site.graph.edges])
    assert DRIVEN.buffer(MARGIN + 0.1).contains(edges) and edges.distance(house.obstacles) > RADIUS
    assert edges.buffer(2).contains(DRIVEN) and nx.is_connected(site.graph)
    assert not site.frontier and site.notes[TRACK]
    walls = frame.apply(site.grid.centres(*np.nonzero(site.grid.cells > 0)))
    assert np.percentile(house.clearance(walls), 99) < 0.15


def test_the_graph_keeps_to_the_floor_that_was_driven(messages, site_of):
    site, rig, warnings = site_of(messages)
    assert_fits_the_drive(site)
    assert (rig.fixed_frame, rig.mount.is_upside_down, warnings) == ("map", True, [])


@pytest.mark.parametrize(("camera", "is_compressed"), [("panoramic", False), ("pinhole", True)])
def test_each_view_looks_the_way_that_it_should(camera, is_compressed, site_of, tmp_path):
    site, _, _ = site_of(Robot(camera=camera, is_compressed=is_compressed, camera_yaw=0.7).messages())
    with closing(SiteStore(tmp_path / "site")) as store:
        for panorama in map(store.read_panorama, site.positions):
            strips = cut_views(decode(panorama.jpeg), panorama.yaw, 129, 97)[:, 48, 62:67] - 127.0
            middles, is_lit = strips[:, 2], (strips[..., :2].max(axis=2) > -100).all(axis=1)  # clear of the black
            errors = wrap(np.arctan2(middles[:, 1], middles[:, 0]) - VIEW_YAWS)[panorama.visible & is_lit]
            assert len(errors) == 36 if camera == "panoramic" else 2 <= len(errors) < 12
            assert abs(errors).max() < 0.06


@pytest.mark.parametrize("source", ["/tf", "/odom"])
def test_with_no_map_frame_the_pose_is_the_odometry(source, messages, site_of):
    kept = [entry for entry in messages if entry[1] != "/tf" or entry[2].transforms[0].header.frame_id == "odom"]
    site, rig, _ = site_of(kept if source == "/tf" else without(messages, "/tf"))
    assert (rig.fixed_frame, rig.pose_topics[0]) == ("odom", source)
    assert_fits_the_drive(site, house_of(0).start)


def test_with_no_tf_the_mount_is_given(messages, site_of):
    site, _, _ = site_of(without(messages, "/tf", "/tf_static"), laser_mount="0.1 0.03 2.5 upside_down")
    assert_fits_the_drive(site, house_of(0).start)


CLOCKS = {
    "simulated": lambda topic, seconds: seconds - BEGAN + 1,
    "zero": lambda topic, seconds: 0,
    "jumps back": lambda topic, seconds: seconds - 100 * (seconds > BEGAN + 6),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_odd_clocks_give_the_same_floor(clock, messages, site_of):
    assert_fits_the_drive(site_of(restamped(messages, CLOCKS[clock]))[0])


def test_a_pause_gets_a_viewpoint_of_its_own(tmp_path):
    messages = list(Robot(rooms=(3,)).messages())
    plain, _, _ = mapped(write_bag(tmp_path / "plain", messages), tmp_path / "plain site")
    gaps = [min(math.dist(pose[:2], spot[:2]) for spot in plain.positions.values()) for pose, _ in tour(0, (3,))]
    step = int(np.argmax(gaps))
    start, pause = BEGAN + (step - 0.1) * STEP, 2.0
    before, after = (
        [entry for entry in messages if entry[0] < start],
        [entry for entry in messages if entry[0] >= start],
    )
    still = [entry for entry in after if entry[0] < start + STEP]
    for delay, part in [*((n * STEP, still) for n in range(round(pause / STEP))), (pause, after)]:
        shifted = restamped(part, lambda topic, seconds, delay=delay: seconds + delay)
        before += [(seconds + delay, topic, message) for seconds, topic, message in shifted]
    site, _, _ = mapped(write_bag(tmp_path / "paused", before), tmp_path / "site")
    here = tour(0, (3,))[step][0][:2]
    assert gaps[step] > 0.9 and min(math.dist(here, spot[:2]) for spot in site.positions.values()) < 0.2


def test_so_does_each_spot_where_the_driver_turns_back(site_of):
    site, _, _ = site_of(Robot(rooms=(1, 4, 3), steps_a_frame=20).messages())
    viewpoints = shapely.MultiPoint(list(site.positions.values()))
    ends = [tour(0, rooms)[-1][0][:2] for rooms in ((1,), (1, 4), (1, 4, 3))]
    assert max(viewpoints.distance(shapely.Point(end)) for end in ends) < 0.95


def test_a_gap_in_the_pose_is_told_and_never_bridged(messages, site_of):
    site, _, warnings = site_of([entry for entry in messages if entry[1] != "/tf" or not 7 < entry[0] - BEGAN < 10])
    unknown = shapely.Point(tour(0, Robot.rooms)[85][0][:2])
    assert "had no pose" in warnings[0] and shapely.MultiPoint(site.notes[TRACK]).distance(unknown) > 0.5
    assert "in parts" in warnings[1] and not site.frontier


def test_a_second_form_of_the_camera_and_its_depth_are_no_rivals(messages, tmp_path):
    extras = [
        (BEGAN, "/camera/image_raw", raw_image(BEGAN, np.zeros((4, 8, 3), np.uint8))),
        (BEGAN, "/depth/image_raw", raw_image(BEGAN, np.zeros((4, 8), np.uint16), "16UC1")),
    ]
    with open_recording(write_bag(tmp_path / "bag", messages + extras)) as recording:
        assert find_rig(recording, TopicChoices()).camera.topic == IMAGES


def swap_camera(messages, picture, encoding="rgb8"):
    return [*without(messages, IMAGES), (BEGAN + 1, "/camera/image_raw", raw_image(BEGAN + 1, picture, encoding))]


def late(topic):
    return lambda messages: restamped(messages, lambda own, seconds: seconds + 500 * (own == topic))


def covered(messages):
    return [
        (seconds, topic, replace(message, ranges=0 * message.ranges.clip(0, 1)) if topic == "/scan" else message)
        for seconds, topic, message in messages
    ]


WIDE_LENS = BEGAN, "/camera/camera_info", camera_info(0, np.array([[8.0, 0, 8], [0, 8, 4], [0, 0, 1]]), 8, 6)
PHOTO, NO_LENS = np.zeros((6, 8, 3), np.uint8), (BEGAN, "/camera/camera_info", camera_info(0, np.zeros((3, 3)), 8, 6))
ROLLED = Rotation.from_euler("x", math.pi / 4) * OPTICAL
FAULTS = {
    "no camera .* and no laser .* it holds /odom, /tf": lambda m: without(m, "/scan", IMAGES),
    "several lasers: /rear, /scan; choose one with --scan-topic": lambda m: copied(m, "/scan", "/rear"),
    f"several cameras: {IMAGES}, /rear; .* --image-topic": lambda m: copied(m, IMAGES, "/rear"),
    "several odometries: /ekf, /odom; .* --pose-topic": lambda m: copied(without(m, "/tf"), "/odom", "/ekf"),
    "several TF topics: /other/tf, /tf; .* --tf-topic": lambda m: copied(m, "/tf", "/other/tf"),
    "has no pose": lambda m: without(m, "/tf", "/odom"),
    "'base_link' to the laser's, 'laser'; .* --laser-mount": lambda m: without(m, "/tf_static"),
    "leans by 45°": lambda m: [*m, (BEGAN + 1, "/tf_static", tf(0, "base_link", "camera", Pose(), ROLLED))],
    "a depth image": lambda m: swap_camera(m, np.zeros((4, 8), np.float32), "32FC1"),
    "ordinary camera .* no CameraInfo": lambda m: swap_camera(m, PHOTO),
    "CameraInfo is all zeros": lambda m: [*swap_camera(m, PHOTO), NO_LENS],
    "CameraInfo says 8×6, but .* 17×9": lambda m: [*swap_camera(m, PHOTO), WIDE_LENS],
    "scans on /scan had no echo, as from a covered or dead laser": covered,
    "the laser and the pose use one clock": late("/scan"),
    "the camera and the pose use one clock": late(IMAGES),
    "not driven far enough": lambda m: m[:30],
}


@pytest.mark.parametrize("cause", FAULTS)
def test_what_a_bag_lacks_is_named_and_no_site_is_left(cause, messages, site_of, tmp_path):
    with pytest.raises(ApsError, match=cause):
        site_of(FAULTS[cause](messages))
    assert not list((tmp_path / "site").iterdir())


def test_a_choice_settles_an_ambiguity(messages, tmp_path):
    with open_recording(write_bag(tmp_path / "bag", copied(messages, "/scan", "/rear"))) as recording:
        rig = find_rig(recording, TopicChoices(scan_topic="rear", pose_topic="odom"))
        assert (rig.scan_topic, rig.pose_topics) == ("/rear", ["/odom"])
        with pytest.raises(ApsError, match="no LaserScan on /odom; it has /rear, /scan"):
            find_rig(recording, TopicChoices(scan_topic="/odom"))


def test_the_command_gives_a_site_that_plans_and_counts_as_explored(tmp_path, capsys):
    save_file(torchvision.models.resnet18().state_dict(), backbone := tmp_path / "resnet.safetensors")
    bag, out = write_bag(tmp_path / "my bag", Robot(camera="pinhole", steps_a_frame=20).messages()), tmp_path / "site"
    models = {"backbone": backbone, "sources": "resnet", "precision": "exact", "adapt_steps": 1}
    run_here("site", "from-bag", bag, out=out, robot_radius=RADIUS, **models)
    site, adapted = read_site(out)
    assert "1 connected part" in capsys.readouterr().out and [path.name for path in out.iterdir()] == ["site.sqlite3"]
    assert adapted.base and all(seen.is_live for seen in site.observations.values())
    start = tour(0, Robot.rooms)[10][0]
    (tmp_path / "asked").write_text(json.dumps({"text": "Walk straight ahead and stop.", **start._asdict()}))
    run_here("plan", site=out, requests=tmp_path / "asked", planner="greedy")
    path = shapely.LineString(json.loads(capsys.readouterr().out)["path"])
    assert path.length > 1 and DRIVEN.buffer(0.4).contains(path)
    assert "already holds a site" in refusal("site", "from-bag", bag, out=out)


def test_a_real_bag_with_no_camera_or_laser_is_told_so(shared_data, tmp_path):
    line = refusal("site", "from-bag", shared_data / "bags", out=tmp_path / "site")
    assert "no camera" in line and "no laser" in line and not (tmp_path / "site").exists()


@pytest.mark.parametrize(("every", "missed"), [(5, 0), (1, 6)], ids=["rare corrections", "in a gap of the scans"])
def test_a_jump_of_the_map_s_frame_adds_no_floor(every, missed, messages, site_of):
    def jumped():
        for seconds, topic, message in messages:
            step = int((seconds - BEGAN) / STEP + 1e-3)
            is_correction = topic == "/tf" and message.transforms[0].header.frame_id == "map"
            if is_correction and step >= 45:
                message = deepcopy(message)
                message.transforms[0].transform.translation.y += 2 if missed else 1
            if not (is_correction and step % every) and not (topic == "/scan" and 45 <= step < 45 + missed):
                yield seconds, topic, message

    assert_fits_the_drive(site_of(list(jumped()))[0])
