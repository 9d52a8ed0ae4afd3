"""Bags in each form that rosbag2 writes, damaged ones, and TF."""

import math
import sqlite3
from contextlib import closing, suppress
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("rosbags", reason="needs the extra `bags`")

from aps_nav.bags.frames import Frames, flatten, stamp_of
from aps_nav.bags.recording import open_recording
from aps_nav.bags.rig import find_rig
from aps_nav.bags.topics import TopicChoices
from aps_nav.driving.history import are_near
from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from support.bags import Robot, odometry, tf, write_bag

POSES = [(float(second), "/odom", odometry(second, Pose(second))) for second in range(1, 13)]
FORMS = [("mcap", "storage"), *((store, mode) for store in ("mcap", "sqlite3") for mode in ("none", "file", "message"))]


def xs_in(path):
    with open_recording(path) as recording:
        return [entry.message.pose.pose.position.x for entry in recording.read(["/odom"])]


@pytest.mark.parametrize(("storage", "compression"), FORMS)
def test_a_folder_its_file_and_a_folder_with_no_metadata_read_alike(storage, compression, tmp_path):
    bag = write_bag(tmp_path / "my bag", POSES, storage, compression)
    assert xs_in(bag) == xs_in(bag / "metadata.yaml") == list(range(1, 13))
    (bag / "metadata.yaml").unlink()
    [file] = bag.iterdir()
    assert xs_in(bag) == xs_in(file) == list(range(1, 13))


def test_humble_stores_no_definitions(tmp_path):
    [file] = write_bag(tmp_path / "bag", POSES, "sqlite3").glob("*.db3")
    with closing(sqlite3.connect(file)) as database:
        database.executescript(
            "DROP TABLE message_definitions; ALTER TABLE topics DROP COLUMN type_description_hash;"
            "UPDATE schema SET schema_version = 3, ros_distro = 'humble';"
        )
    assert xs_in(file) == list(range(1, 13))


def test_a_split_bag_is_read_in_order_and_not_mixed_with_another(tmp_path):
    for number, entry in enumerate(POSES):
        [file] = write_bag(tmp_path / str(number), [entry]).glob("*.mcap")
        file.rename(tmp_path / f"drive_{number}.mcap")
    assert xs_in(tmp_path) == list(range(1, 13))
    (tmp_path / "drive_0.mcap").rename(tmp_path / "other.mcap")
    with pytest.raises(ApsError, match="several recordings"):
        xs_in(tmp_path)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.bag", "rosbags-convert"), ("a.txt", "no rosbag2"), ("a.mcap", "damaged"), ("a.db3.zstd", "damaged")],
)
def test_another_file_is_refused(name, cause, tmp_path):
    (tmp_path / name).write_text("#ROSBAG V2.0")
    with pytest.raises(ApsError, match=cause):
        xs_in(tmp_path / name)


@pytest.fixture(scope="module", params=["mcap", "sqlite3"])
def sound_file(request, tmp_path_factory):
    bag = write_bag(tmp_path_factory.mktemp("bags") / "bag", islice(Robot().messages(), 12), request.param)
    return next(bag.glob("bag*"))


@given(share=st.floats(0, 0.999), junk=st.binary(max_size=8))
def test_damage_gives_a_message_or_a_rig(sound_file, share, junk):
    """With no junk, the file is cut short there."""
    content, damaged = sound_file.read_bytes(), sound_file.with_stem("damaged")
    at = int(share * len(content))
    damaged.write_bytes(content[:at] + (junk and junk + content[at + len(junk) :]))
    with suppress(ApsError), open_recording(damaged) as recording:
        assert find_rig(recording, TopicChoices()).scan_topic in recording.kinds
        assert junk or sound_file.suffix == ".db3"


poses = st.builds(Pose, st.floats(-50, 50), st.floats(-50, 50), st.floats(-math.pi, math.pi))


@given(base=poses, laser=poses, camera=poses)
def test_frames_compose_up_and_down_the_tree(base, laser, camera):
    frames = Frames()
    frames.add_tf(tf(5, "/odom", "base", base), 0, is_static=False)
    for name, pose in (("laser", laser), ("/camera", camera)):
        frames.add_tf(tf(0, "base", name, pose), 0, is_static=True)
    assert are_near(flatten(frames.look_up("odom", "laser", 5)), base.compose(laser), 1e-6, 1e-6)
    assert are_near(flatten(frames.look_up("camera", "laser", 99)), camera.inverse().compose(laser), 1e-6, 1e-6)
    assert frames.look_up("odom", "laser", 6) is None and frames.look_up("map", "laser") is None


def test_a_turn_is_interpolated_the_short_way_and_a_long_gap_is_not():
    frames = Frames()
    for second, pose in ((1, Pose(0, 0, 3.0)), (1.5, Pose(1, 0, -3.0)), (1.7, Pose(math.nan)), (9, Pose(5))):
        frames.add_tf(tf(second, "odom", "base", pose), 0, is_static=False)
    assert are_near(flatten(frames.look_up("odom", "base", 1.25)), Pose(0.5, 0, math.pi), 1e-6, 1e-6)
    assert frames.look_up("odom", "base", 1.6) is None


def test_a_real_bags_tf_agrees_with_its_amcl(shared_data):
    frames, errors = Frames(), []
    with open_recording(shared_data / "bags") as recording:
        for topic, received, message in recording.read(["/tf", "/tf_static"]):
            frames.add_tf(message, received, topic == "/tf_static")
        for _, received, message in recording.read(["/amcl_pose"]):
            found, spot = frames.look_up("map", "base_link", stamp_of(message.header, received)), message.pose.pose
            if found is not None:
                errors.append(math.dist(flatten(found)[:2], (spot.position.x, spot.position.y)))
    assert len(errors) > 50 and max(errors) < 0.3
