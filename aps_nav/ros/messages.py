"""The library's types as messages, and back."""

from array import array
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Quaternion
from geometry_msgs.msg import Pose as PoseMessage
from rclpy.node import Node
from std_msgs.msg import Header

from aps_msgs import msg
from aps_nav.errors import ApsError
from aps_nav.geometry import VIEWS, Pose, Position, quaternion_of_yaw, yaw_of_quaternion
from aps_nav.mapping.embeddings import Embeddings
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.mapping.site import Place, Site
from aps_nav.mapping.storage import Adapted

SITE_FRAME = "site"


def header_now(node: Node, frame: str = SITE_FRAME) -> Header:
    """A header with the node's time."""
    return Header(stamp=node.get_clock().now().to_msg(), frame_id=frame)


def state_now(node: Node, phase: str, detail: str, progress: float = 0.0, **fields: object) -> msg.State:
    """A state with the node's time."""
    stamp = node.get_clock().now().to_msg()
    return msg.State(stamp=stamp, phase=phase, progress=float(progress), detail=detail, **fields)


def seconds_of(stamp: Any) -> float:
    """A stamp in seconds."""
    return float(stamp.sec + stamp.nanosec / 1e9)


def pose_message(pose: Pose, height: float = 0.0) -> PoseMessage:
    """A pose on the floor as a message."""
    x, y, z, w = quaternion_of_yaw(pose.yaw)
    position = Point(x=float(pose.x), y=float(pose.y), z=float(height))
    return PoseMessage(position=position, orientation=Quaternion(x=x, y=y, z=z, w=w))


def pose_of(message: PoseMessage) -> Pose:
    """The pose in a message, seen from above."""
    turn = message.orientation
    return Pose(message.position.x, message.position.y, yaw_of_quaternion(turn.x, turn.y, turn.z, turn.w))


def position_of(point: Point) -> Position:
    """A point as a position."""
    return point.x, point.y, point.z


def viewpoint_message(name: str, position: Position) -> msg.Viewpoint:
    """A named position."""
    x, y, z = map(float, position)
    return msg.Viewpoint(name=name, position=Point(x=x, y=y, z=z))


def place_message(place: Place, header: Header) -> msg.Place:
    """A place as a message."""
    x, y, height = place.position
    return msg.Place(
        header=header,
        building=place.building,
        viewpoint=place.viewpoint,
        pose=pose_message(Pose(x, y, place.yaw), height),
        exact=bool(place.exact),
        neighbours=[viewpoint_message(*neighbour) for neighbour in place.neighbours.items()],
    )


def place_of(message: msg.Place) -> Place:
    """The place in a message."""
    neighbours = {neighbour.name: position_of(neighbour.position) for neighbour in message.neighbours}
    position, yaw = position_of(message.pose.position), pose_of(message.pose).yaw
    return Place(message.building, message.viewpoint, position, yaw, neighbours, message.exact)


def observation_message(viewpoint: str, observation: Observation) -> msg.Observation:
    """An observation as a message."""
    return msg.Observation(
        viewpoint=viewpoint,
        words=observation.words,
        evidence=_floats(observation.evidence),
        open_vocabulary=observation.open_vocabulary,
        features=_floats(observation.features),
        backbone=observation.backbone,
        visible=observation.visible.tolist(),
        embeddings=array("B", observation.embeddings.to_bytes() if observation.embeddings else b""),
    )


def observation_of(message: msg.Observation) -> Observation:
    """The observation in a message."""
    features = _views(message.features) if message.features else None
    words, evidence, visible = tuple(message.words), _views(message.evidence), np.array(message.visible, bool)
    embeddings = Embeddings.from_bytes(bytes(message.embeddings))
    return Observation(words, evidence, message.open_vocabulary, features, message.backbone, visible, embeddings)


def panorama_message(panorama: Panorama) -> msg.Panorama:
    """A panorama as a message."""
    return msg.Panorama(jpeg=array("B", panorama.jpeg), yaw=float(panorama.yaw), visible=panorama.visible.tolist())


def panorama_of(message: msg.Panorama) -> Panorama:
    """The panorama in a message."""
    return Panorama(bytes(message.jpeg), message.yaw, np.array(message.visible, bool))


def graph_message(site: Site, header: Header) -> msg.Graph:
    """A site's viewpoints and edges."""
    numbers = {name: number for number, name in enumerate(site.positions)}
    return msg.Graph(
        header=header,
        building=site.building,
        viewpoints=[viewpoint_message(*viewpoint) for viewpoint in site.positions.items()],
        observed=[name in site.observations for name in numbers],
        edge_starts=array("I", (numbers[first] for first, _ in site.graph.edges)),
        edge_ends=array("I", (numbers[second] for _, second in site.graph.edges)),
    )


def site_of(message: msg.Graph) -> Site:
    """The site in a message, without its observations."""
    site = Site(message.building)
    for viewpoint in message.viewpoints:
        site.add_viewpoint(viewpoint.name, position_of(viewpoint.position))
    for first, second in zip(message.edge_starts, message.edge_ends, strict=True):
        site.add_edge(message.viewpoints[first].name, message.viewpoints[second].name)
    return site


def adaptation_message(adapted: Adapted) -> msg.Adaptation:
    """Adapted weights as a message."""
    return msg.Adaptation(base=adapted.base, recipe=adapted.recipe, weights=array("B", adapted.weights))


def adapted_of(message: msg.Adaptation) -> Adapted:
    """The adapted weights in a message."""
    return Adapted(message.base, message.recipe, bytes(message.weights))


def _floats(values: np.ndarray | None) -> Any:
    """rclpy takes an `array` whole, and checks any other sequence item by item."""
    return array("f", b"" if values is None else values.astype(np.float32).tobytes())


def _views(values: Any) -> np.ndarray:
    if len(values) % VIEWS:
        raise ApsError(f"an observation's {len(values)} numbers do not fill {VIEWS} views")
    return np.frombuffer(values, np.float32).reshape(VIEWS, -1)
