"""`aps-nav site from-bag`."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from aps_nav.cli import options
from aps_nav.cli.new_site import check_robot_radius, summary
from aps_nav.cli.progress import note, progress
from aps_nav.errors import ApsError
from aps_nav.settings import ADAPT_STEPS
from aps_nav.stack.arguments import ARGUMENTS

_RADIUS = ARGUMENTS["robot_radius"]
_REAL_RADIUS = float(_RADIUS.for_robot["real"])
# For a rough bar: the share of the whole at which each stage begins, and that it takes.
_STAGES = {
    "mapping the drive": (0.0, 0.15),
    "taking the panoramas": (0.15, 0.05),
    "finding landmarks": (0.2, 0.7),
    "adapting the navigator": (0.9, 0.1),
}


def from_bag(
    bag: Annotated[Path, Argument(metavar="BAG", help="A rosbag2 folder, or an .mcap or .db3 file.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder of the new site.")],
    robot_radius: Annotated[float, Option(metavar="METRES", help=_RADIUS.description)] = _REAL_RADIUS,
    scan_topic: Annotated[str, Option(metavar="TOPIC", help="The LaserScan, if there are several.")] = "",
    image_topic: Annotated[str, Option(metavar="TOPIC", help="The camera's images, if there are several.")] = "",
    camera_info_topic: Annotated[str, Option(metavar="TOPIC", help="Else camera_info beside the images.")] = "",
    pose_topic: Annotated[str, Option(metavar="TOPIC", help="Odometry or stamped poses, in place of TF.")] = "",
    tf_topic: Annotated[str, Option(metavar="TOPIC", help="TF's topic, if there are several.")] = "",
    map_frame: Annotated[str, Option(metavar="FRAME", help="TF's fixed frame; else map, or else odom.")] = "",
    base_frame: Annotated[str, Option(metavar="FRAME", help="Else base_link, or else base_footprint.")] = "",
    laser_mount: Annotated[str, Option(metavar="TEXT", help=ARGUMENTS["laser_mount"].description)] = "",
    camera: Annotated[Literal["panoramic", "pinhole"] | None, Option(help="Else by the images' shape.")] = None,
    camera_yaw: Annotated[float | None, Option(metavar="RADIANS", help="To the left; else from TF, or 0.")] = None,
    camera_pitch: Annotated[float | None, Option(metavar="RADIANS", help="Upwards; else from TF, or 0.")] = None,
    backbone: options.Backbone = "",
    sources: options.LandmarkSources = "auto",
    device: options.Device = "auto",
    precision: options.Precision = "auto",
    weights: options.Weights = None,
    adapt_steps: options.AdaptSteps = ADAPT_STEPS,
) -> None:
    """Make a site from a rosbag2 recording of a person driving the robot."""
    if not find_spec("rosbags"):
        raise ApsError('reading a bag needs the extra "bags": pip install rosbags')
    from aps_nav.bags.building import drafting, map_drive
    from aps_nav.bags.recording import open_recording
    from aps_nav.bags.rig import find_rig
    from aps_nav.bags.topics import TopicChoices
    from aps_nav.mapping.storage import check_vacant

    check_robot_radius(robot_radius)
    if not (abs(camera_yaw or 0) <= math.tau and abs(camera_pitch or 0) < math.pi / 2):
        raise ApsError("--camera-yaw and --camera-pitch are in radians, within 2π and π/2 of zero")
    check_vacant(out)
    topics = scan_topic, image_topic, camera_info_topic, pose_topic, tf_topic
    choices = TopicChoices(*topics, map_frame, base_frame, laser_mount, camera or "", camera_yaw, camera_pitch)
    with open_recording(bag) as recording:
        rig = find_rig(recording, choices)
        note(str(rig))

        from aps_nav.bags.learning import learn_site  # torch takes seconds to import
        from aps_nav.models.checkpoint import load_models
        from aps_nav.models.devices import choose_device
        from aps_nav.perception.defaults import build_extractor
        from aps_nav.training.settings import Adaptation

        models = load_models(weights)
        extractor = build_extractor("real", backbone, sources, choose_device(device), precision)
        with drafting(out) as store, progress() as update:
            for warning in map_drive(recording, rig, robot_radius, store, _staged(update)):
                note(warning)
            learn_site(store, extractor, models, Adaptation(steps=adapt_steps), _staged(update))
    print(f"{out}: {summary(store.site)}, in frame {rig.fixed_frame!r}")


def _staged(update: Callable[[str, float], None]) -> Callable[[str, float], None]:
    return lambda stage, share: update(stage, _STAGES[stage][0] + _STAGES[stage][1] * share)
