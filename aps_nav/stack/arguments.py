"""Every launch argument."""

import math

from aps_nav.settings import ADAPT_STEPS, EXPLORERS, MAX_MOVES, PATIENCE, PLANNERS, PRECISIONS, ROBOT_RADIUS
from aps_nav.stack.argument import Argument
from aps_nav.stack.discovery import DISCOVERIES, LOCALHOST
from aps_nav.stack.sources import SOURCES

DEMO_EPISODES = 10
CONSOLE_PORT = 8642


_BRIDGE, _HOUSE, _DRIVER = ("matterport_bridge",), ("house_sim",), ("driver",)
_CAMERA = ("feature_extractor", "photographer")
_EXTRACTOR, _BUILDER = ("feature_extractor",), ("graph_builder",)
_EXPLORER, _NAVIGATOR, _CONSOLE = ("pre_explorer",), ("navigator",), ("console",)
_REPLAYER, _REFEREE = ("replayer",), ("referee",)
_SENSING = _DRIVER + _BUILDER
_COMMANDING = _DRIVER + _EXPLORER + _NAVIGATOR  # the last two stop the base if the driver dies

_LEAST_LIMIT = 0.05


def _real(name: str, house: float, real: float, description: str, nodes: tuple[str, ...]) -> Argument:
    """A size or limit that is more cautious on a real robot."""
    return Argument(name, house, description, nodes, least=_LEAST_LIMIT, for_robot={"real": real})


_TABLE = (
    Argument("robot", "house", "The robot.", choices=("house", "matterport", "real")),
    Argument("namespace", "", "The namespace of all nodes, topics and services."),
    Argument("params_file", "", "A ROS parameter file. Launch arguments override it.", is_path=True),
    Argument("use_sim_time", False, "Take the time from /clock."),
    Argument("use_respawn", False, "Restart a node that dies, instead of ending the stack."),
    Argument("log_level", "info", "The least level to log.", choices=("debug", "info", "warn", "error", "fatal")),
    Argument("autostart", True, "Let a simulated robot move without a start. A real one never does.", _BRIDGE + _DRIVER),
    Argument("site", "", "The folder that keeps the site; else it is not saved.", _BUILDER + _NAVIGATOR, is_path=True),
    Argument("instruction_log", "", "A file that gets a JSON line for each instruction; else instructions.jsonl in any site's folder.", _NAVIGATOR, is_path=True),
    Argument("seed", 0, "Seeds the adaptation, and where a Matterport robot starts.", _BRIDGE + _EXPLORER + _REFEREE),
    Argument("console", True, "Serve the console for a browser on this machine. A benchmark and a server have none."),
    Argument("console_port", CONSOLE_PORT, "The console's port, or the first free one after it; 0 is any.", _CONSOLE),
    Argument("discovery", LOCALHOST, "Where to look for other nodes: on this machine, on the subnet, or as the shell's ROS variables say.", choices=DISCOVERIES),
    # Two computers.
    Argument("computer", "all", "Which nodes to run here: all, the robot's, or those of a server for perception and adaptation.", choices=("all", "robot", "server")),
    Argument("peer", "", "The other computer's name or IPv4 address; without it, give discovery:=subnet."),
    Argument("link_timeout", 1.0, "Seconds without the server after which the robot halts.", _BRIDGE + _DRIVER, least=0.3),
    # Exploring.
    Argument("boundary", "", "GeoJSON polygons to stay inside. The site remembers them. With none, a person drives a real robot.", _BUILDER, is_path=True),
    Argument("keep_out", "", "GeoJSON polygons to stay out of. The site remembers them.", _BUILDER, is_path=True),
    Argument("explorer", EXPLORERS[0], "What steers the exploring robot: the frontier strategy, or the path sampler.", _EXPLORER, EXPLORERS),
    Argument("explore_radius", 0.0, "Metres from where the site was begun to stay within; 0 is no limit.", _BUILDER),
    Argument("explore_seconds", 0.0, "The most time to explore for; 0 is no limit.", _EXPLORER),
    Argument("explore_metres", 0.0, "The most distance to explore for; 0 is no limit.", _EXPLORER),
    Argument("explore_more", False, "Go on exploring a saved site that was finished.", _EXPLORER),
    # Models.
    Argument("backbone", "", "A timm ResNet, or local weights; else ResNet-152, or 50 for the house on a CPU.", _EXTRACTOR, is_path=True),
    Argument("landmark_sources", "auto", "The models that find landmarks, separated by commas; auto chooses by the device.", _EXTRACTOR),
    Argument("device", "auto", "Where the backbone runs: auto, cpu, cuda or cuda:N.", _EXTRACTOR),
    Argument("precision", PRECISIONS[0], "int8 on a CPU and half on CUDA; the same on smaller views; or single precision.", _EXTRACTOR, PRECISIONS),
    Argument("weights", "", "Weights from aps-nav train; else the shipped ones.", _BUILDER + _EXPLORER + _NAVIGATOR, is_path=True),
    Argument("adapt_steps", ADAPT_STEPS, "Batches of adaptation; 0 skips it.", _EXPLORER),
    Argument("planner", PLANNERS[0], "The best for each instruction, one move at a time, or clause by clause.", _NAVIGATOR, PLANNERS),
    Argument("max_moves", MAX_MOVES, "The most moves for directions; a command has so many beyond its planned route.", _NAVIGATOR),
    Argument("patience", PATIENCE, "Seconds to wait for a blocked way to clear; 0 gives up at once.", _NAVIGATOR),
    Argument("refuse_unclear", True, "Refuse a text that is no instruction or fits no route; else drive the best route.", _NAVIGATOR),
    Argument("remember_start", True, "Remember where the robot last set off, so that it can come back.", _NAVIGATOR),
    Argument("repeat_window", 1.5, "Seconds in which an accepted text on the topic counts as an echo.", _NAVIGATOR),
    # The base.
    _real("robot_radius", ROBOT_RADIUS, 0.22, "Metres from the turning centre to the body's farthest point.", _SENSING + _HOUSE),
    _real("max_speed", 1.0, 0.25, "Metres a second.", _DRIVER),
    _real("max_turn_rate", 2.5, 1.0, "Radians a second.", _DRIVER),
    _real("max_acceleration", 2.0, 0.5, "Metres a second squared.", _DRIVER),
    _real("max_turn_acceleration", 8.0, 2.0, "Radians a second squared.", _DRIVER),
    Argument("sensor_timeout", 0.5, "Seconds after which a scan or pose is stale.", _DRIVER, least=_LEAST_LIMIT),
    Argument("controller", "auto", "What drives a real robot; auto is Nav2 if it runs.", _DRIVER, ("auto", "nav2", "direct")),
    Argument("stamped_cmd_vel", False, "Send TwistStamped instead of Twist.", _COMMANDING + _HOUSE),
    Argument("camera", "panoramic", "A 360° camera, or an ordinary one.", _CAMERA + _HOUSE, ("panoramic", "pinhole"), for_robot={"real": "pinhole"}),
    Argument("compressed_images", False, "Use the image topic's /compressed form.", _CAMERA + _HOUSE),
    # The battery.
    Argument("battery_low", 0.2, "The share of a full charge under which no work begins; 0 is no limit.", _COMMANDING, most=0.8),
    Argument("battery_timeout", 60.0, "Seconds without a level after which no work begins.", _COMMANDING, least=1),
    Argument("charger", "dock", "The named place at which the robot charges, and its id among Nav2's docks.", _NAVIGATOR),
    Argument("auto_charge", False, "Let an idle robot with a low battery go to the charger by itself.", _NAVIGATOR),
    # A real robot's topics and frames. The simulators keep to their own, under sim/.
    Argument("cmd_vel_topic", "cmd_vel", "The base's velocity command.", _COMMANDING),
    Argument("scan_topic", "scan", "The LaserScan.", _SENSING),
    Argument("pose_topic", "", "Odometry, PoseStamped or PoseWithCovarianceStamped; else TF.", _SENSING),
    Argument("map_topic", "", "An OccupancyGrid to use; else the stack maps from the scans.", _BUILDER),
    Argument("image_topic", "camera/image_raw", "The camera's images.", _CAMERA),
    Argument("camera_info_topic", "", "The CameraInfo; else camera_info beside the images.", _CAMERA),
    Argument("battery_topic", "battery_state", "The BatteryState, if the robot has one.", _COMMANDING),
    Argument("map_frame", "map", "TF's fixed frame.", _SENSING),
    Argument("base_frame", "base_link", "The base's frame, at its turning centre.", _SENSING + _EXPLORER + _NAVIGATOR),
    Argument("tf_topic", "/tf", "TF's topic, with its _static beside it; tf for a robot that keeps it in its namespace."),
    Argument("laser_mount", "", "X Y YAW of the laser on the base, in metres and radians, then upside_down if it hangs so; else from TF.", _SENSING),
    Argument("camera_yaw", 0.0, "Radians by which the camera is turned left.", _CAMERA, least=-math.tau),
    Argument("camera_pitch", 0.0, "Radians by which an ordinary camera is tilted up.", _CAMERA, least=-math.pi / 2),
    # The house.
    Argument("house", 0, "The house's seed.", _HOUSE + _REFEREE),
    Argument("start_room", 0, "The room to start in, from 1; 0 is the house's own start.", _HOUSE),
    Argument("drift", 0.0, "How much the house's odometry drifts.", _HOUSE),
    Argument("walkers", 0, "How many people walk about the house.", _HOUSE),
    Argument("doors", False, "Give the house's doorways doors, which shut now and then.", _HOUSE),
    Argument("battery_metres", 0.0, "How far the house's robot drives on a full battery; with 0 it has none.", _HOUSE),
    Argument("laser", "default", "The house's laser: an ideal one, or one with a TurtleBot's habits.", _HOUSE, ("default", "turtlebot3", "turtlebot4")),
    # Matterport.
    Argument("data", "", "An R2R folder, with connectivity/.", _BRIDGE, is_path=True),
    Argument("scan", "", "The Matterport building.", _BRIDGE + _REPLAYER),
    Argument("source", "auto", "What the robot sees there.", _BRIDGE, SOURCES),
    Argument("images", "", "The folder of <scan>/matterport_skybox_images/.", _BRIDGE, is_path=True),
    Argument("features", "", "The R2R feature TSV, or a feature store.", _BRIDGE, is_path=True),
    Argument("speed", 0.0, "Metres a second between viewpoints; 0 arrives at once.", _BRIDGE),
    # Benchmarks.
    Argument("episodes", "", "An R2R or REVERIE episode file.", _REPLAYER, is_path=True),
    Argument("out", "", "Where to write the results.", _REPLAYER + _REFEREE, is_path=True),
    Argument("count", DEMO_EPISODES, "The number of the demo's instructions.", _REFEREE),
)  # fmt: skip
ARGUMENTS = {argument.name: argument for argument in _TABLE}
LIVE = {"max_speed": "driver", "keep_out": "graph_builder"}  # those that may change while their node runs
