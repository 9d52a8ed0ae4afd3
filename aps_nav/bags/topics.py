"""Which of a recording's topics are the laser's, the camera's and TF's."""

from dataclasses import dataclass

from aps_nav.bags.recording import Recording
from aps_nav.errors import ApsError
from aps_nav.perception.encodings import picture_of

SCANS, IMAGES, CAMERA_INFOS, TRANSFORMS = ("LaserScan",), ("Image", "CompressedImage"), ("CameraInfo",), ("TFMessage",)
ODOMETRY = ("Odometry",)
POSES = (*ODOMETRY, "PoseStamped", "PoseWithCovarianceStamped")
STATIC = "_static"  # ends the name of a topic of fixed transforms

_COMPRESSED = "/compressed"


@dataclass(frozen=True)
class TopicChoices:
    """What the user has settled, by the launch arguments' names. What is empty is found in the recording."""

    scan_topic: str = ""
    image_topic: str = ""
    camera_info_topic: str = ""
    pose_topic: str = ""
    tf_topic: str = ""
    map_frame: str = ""
    base_frame: str = ""
    laser_mount: str = ""
    camera: str = ""
    camera_yaw: float | None = None
    camera_pitch: float | None = None


def only(candidates: list[str], what: str, option: str) -> str:
    """The one candidate; empty if there is none."""
    if len(candidates) > 1:
        raise ApsError(f"the bag has several {what}: {', '.join(candidates)}; choose one with {option}")
    return "".join(candidates)


def named(recording: Recording, topic: str, kinds: tuple[str, ...]) -> list[str]:
    """A list of the topic that the user named, once it is checked; empty if none was named."""
    found, topic = recording.topics_of(*kinds), topic and f"/{topic.lstrip('/')}"
    if topic and topic not in found:
        raise ApsError(f"the bag has no {' or '.join(kinds)} on {topic}; it has {', '.join(found) or 'none at all'}")
    return [topic] if topic else []


def sensor_topics(recording: Recording, choices: TopicChoices) -> tuple[str, str]:
    """The laser's and the camera's."""
    scans, images = recording.topics_of(*SCANS), recording.topics_of(*IMAGES)
    needs = {"camera (Image or CompressedImage)": images, "laser (LaserScan)": scans}
    if lacking := [sensor for sensor, topics in needs.items() if not topics]:
        held = ", ".join(sorted(recording.kinds)) or "no messages"
        raise ApsError(f"{recording.path} has no {' and no '.join(lacking)}, which a site needs; it holds {held}")
    scan = only(named(recording, choices.scan_topic, SCANS) or scans, "lasers", "--scan-topic")
    cameras = _cameras(recording, named(recording, choices.image_topic, IMAGES) or images)
    return scan, only(cameras, "cameras", "--image-topic")


def info_topic(recording: Recording, choices: TopicChoices, image_topic: str) -> str:
    """The CameraInfo that was named, or else the one beside the images; empty if there is none."""
    beside = f"{image_topic.removesuffix(_COMPRESSED).rpartition('/')[0]}/camera_info"
    found = named(recording, choices.camera_info_topic, CAMERA_INFOS)
    return "".join(found or {beside}.intersection(recording.topics_of(*CAMERA_INFOS)))


def tf_topics(recording: Recording, choices: TopicChoices) -> list[str]:
    """TF's topic and its static one, as far as they were recorded."""
    recorded = recording.topics_of(*TRANSFORMS)
    trees = sorted({topic.removesuffix(STATIC) for topic in named(recording, choices.tf_topic, TRANSFORMS) or recorded})
    tree = only(trees, "TF topics", "--tf-topic")
    return [topic for topic in (tree, tree + STATIC) if topic in recorded]


def _cameras(recording: Recording, topics: list[str]) -> list[str]:
    """Those whose pictures can be read, which leaves out depth. Of a camera's raw and compressed form, the fuller."""
    usable, faults = {}, []
    for topic in sorted(topics, key=recording.counts.__getitem__):
        image = recording.first(topic)
        try:
            picture_of(image)
            usable[topic.removesuffix(_COMPRESSED)] = topic
        except ApsError as error:
            faults.append(f"{topic}: {error}")
    if not usable:
        raise ApsError(f"the bag has no camera that can be used. {'. '.join(faults)}")
    return sorted(usable.values())
