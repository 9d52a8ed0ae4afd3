"""The robot that made a recording: its sensors, their mounts, and what gives its pose."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from aps_nav.bags import topics
from aps_nav.bags.frames import Frames, flatten, frame_of
from aps_nav.bags.recording import Recording
from aps_nav.bags.topics import TopicChoices, named, only
from aps_nav.errors import ApsError
from aps_nav.perception.calibrations import lens_of
from aps_nav.perception.cameras import Lens
from aps_nav.perception.encodings import picture_of
from aps_nav.perception.panorama import is_panorama
from aps_nav.space.lasers import Mount, mount_of, parse_mount

_BASES, _FIXED = ("base_link", "base_footprint"), ("map", "odom")  # REP-105's names, the better first
_MOST_LEAN = math.radians(15)  # by which a camera may be rolled, or a 360° one tilted
_MOST_PITCH = math.radians(60)


@dataclass(frozen=True)
class BagCamera:
    """A camera's topic and mount. `lens` is None for a 360° camera."""

    topic: str
    lens: Lens | None
    yaw: float
    pitch: float


@dataclass(frozen=True)
class Rig:
    """The pose is that of `base_frame` in `fixed_frame`, from `pose_topics`: TF's, or one of poses."""

    scan_topic: str
    mount: Mount
    camera: BagCamera
    pose_topics: list[str]
    fixed_frame: str
    base_frame: str

    def __str__(self) -> str:
        camera, (x, y, yaw) = self.camera, self.mount.pose
        return (
            f"laser: {self.scan_topic}, at ({x:.2f}, {y:.2f}) with yaw {yaw:.2f}"
            f"{', upside down' * self.mount.is_upside_down}\n"
            f"camera: {camera.topic}, {'pinhole' if camera.lens else 'panoramic'}, "
            f"with yaw {camera.yaw:.2f} and pitch {camera.pitch:.2f}\n"
            f"pose: {self.base_frame} in {self.fixed_frame}, from {' and '.join(self.pose_topics)}"
        )


def find_rig(recording: Recording, choices: TopicChoices) -> Rig:
    """Look through a recording. All of TF is read, since a map's frame may come late."""
    mount = parse_mount(choices.laser_mount)
    scan_topic, image_topic = topics.sensor_topics(recording, choices)
    frames, pose_topics = Frames(), topics.tf_topics(recording, choices)
    for topic, received, message in recording.read(pose_topics):
        frames.add_tf(message, received, topic.endswith(topics.STATIC))
    base = choices.base_frame.lstrip("/") or _frame_called(_BASES, frames.names, "--base-frame")
    if choices.pose_topic or not (fixed := _fixed_frame(frames, base, choices.map_frame.lstrip("/"))):
        pose_topics = [_pose_topic(recording, choices, frames)]
        first = recording.first(pose_topics[0])
        fixed, child = frame_of(first.header), getattr(first, "child_frame_id", "").lstrip("/")
        if child and not choices.base_frame and (child in frames.names or not base):
            base = child
    base, laser = base or _BASES[0], frame_of(recording.first(scan_topic).header)
    camera = _camera(recording, choices, image_topic, frames, base)
    return Rig(scan_topic, mount or _mount(frames, base, laser), camera, pose_topics, fixed, base)


def _frame_called(names: tuple[str, ...], frames: Iterable[str], option: str) -> str:
    """The frame with the first of these names that any has, after a robot's prefix."""
    matches = ([frame for frame in sorted(frames) if frame.rpartition("/")[2] == name] for name in names)
    return only(next(filter(None, matches), []), "such frames", option)


def _fixed_frame(frames: Frames, base: str, chosen: str) -> str:
    above = frames.moves_in(base)
    if chosen and chosen not in above:
        raise ApsError(f"TF has no moving way from frame {chosen!r} to the base {base!r}; {_listing(frames)}")
    return chosen or _frame_called(_FIXED, above, "--map-frame")


def _pose_topic(recording: Recording, choices: TopicChoices, frames: Frames) -> str:
    candidates = named(recording, choices.pose_topic, topics.POSES) or recording.topics_of(*topics.ODOMETRY)
    if not candidates:
        raise ApsError(
            f"the bag has no pose: no Odometry, and no TF from map or odom to the base; {_listing(frames)}; "
            "name others with --map-frame and --base-frame, or give --pose-topic"
        )
    return only(candidates, "odometries", "--pose-topic")


def _mount(frames: Frames, base: str, laser: str) -> Mount:
    """The laser's mount from TF. It is never guessed, since a wrong one would mirror or rotate the map."""
    if (transform := frames.look_up(base, laser)) is None:
        advice = 'record /tf_static too, or give --laser-mount "X Y YAW"'
        raise ApsError(f"the bag's TF has no way from frame {base!r} to the laser's, {laser!r}; {advice}")
    return mount_of(flatten(transform), math.acos(np.clip(transform[2, 2], -1, 1)), laser)


def _camera(recording: Recording, choices: TopicChoices, topic: str, frames: Frames, base: str) -> BagCamera:
    image = recording.first(topic)
    lens, frame = _lens(recording, choices, topic, picture_of(image)), frame_of(image.header)
    transform = frames.look_up(base, frame)
    x, y, z = (np.eye(4) if transform is None else transform)[:3, :3].T
    # Images should be in an optical frame, with z forward and y down. Many drivers name the body's, with x forward.
    is_optical = transform is not None and ("optical" in frame or abs(y[2]) > abs(z[2]))
    forward, left, up = (z, -x, -y) if is_optical else (x, y, z)
    yaw, pitch = math.atan2(forward[1], forward[0]), math.atan2(forward[2], math.hypot(*forward[:2]))
    lean = max(abs(math.atan2(left[2], up[2])), 0 if lens and abs(pitch) < _MOST_PITCH else abs(pitch))
    if choices.camera_yaw is not None:
        yaw = choices.camera_yaw
    elif lean > _MOST_LEAN:
        raise ApsError(
            f"by TF, the camera's frame {frame!r} leans by {math.degrees(lean):.0f}°; "
            "if its pictures are upright, give --camera-yaw and --camera-pitch"
        )
    return BagCamera(topic, lens, yaw, pitch if choices.camera_pitch is None else choices.camera_pitch)


def _lens(recording: Recording, choices: TopicChoices, topic: str, picture: np.ndarray) -> Lens | None:
    info_topic, size = topics.info_topic(recording, choices, topic), f"{picture.shape[1]}×{picture.shape[0]}"
    info = recording.first(info_topic) if info_topic else None
    if is_panorama(picture) and choices.camera != "pinhole":
        if info and info.k.any() and not choices.camera:
            raise ApsError(f"{topic} has a 360° camera's shape, but a calibration; give --camera panoramic or pinhole")
        return None
    if choices.camera == "panoramic":
        raise ApsError(f"a 360° image is twice as wide as it is high, but those of {topic} are {size}")
    if info is None:
        others = ", ".join(recording.topics_of(*topics.CAMERA_INFOS))
        advice = f"choose among {others} with --camera-info-topic" if others else "record it too"
        raise ApsError(f"{topic} is an ordinary camera ({size}) with no CameraInfo beside it; {advice}")
    lens = lens_of(info)
    lens.rectify(picture)  # so that a misfit shows before the long work
    return lens


def _listing(frames: Frames) -> str:
    return f"TF's frames are {', '.join(sorted(frames.names))}" if frames.names else "no TF was recorded"
