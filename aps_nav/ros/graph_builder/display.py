"""The site for RViz: markers, paths and the occupancy grid, all in the pose source's frame."""

from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.site import Site
from aps_nav.ros import names
from aps_nav.ros.graph_builder.scene_keeper import Overview
from aps_nav.ros.messages import pose_message, pose_of
from aps_nav.ros.node import LATCHED, StackNode

if TYPE_CHECKING:
    from aps_nav.scene.entities import Entity

_BLUE, _ORANGE, _GREY, _GREEN = (0.1, 0.4, 0.9), (1.0, 0.6, 0.1), (0.4, 0.4, 0.4), (0.1, 0.7, 0.3)
_PURPLE = (0.5, 0.25, 0.9)
_MOST_LABELS = 300  # each is a marker of its own, which is slow to send and to draw
_LABEL_SQUARE = 1.0  # metres; the words in one square share a label, so that they do not overlap
_LABEL_HEIGHT, _TEXT_SIZE, _LINE_WIDTH = 0.6, 0.2, 0.05  # metres


class Display:
    """Latched, so that RViz may start at any time."""

    def __init__(self, node: StackNode) -> None:
        self._markers = node.create_publisher(MarkerArray, names.MARKERS, LATCHED)
        self._grids = node.create_publisher(OccupancyGrid, names.SITE_MAP, LATCHED)
        self._paths = node.create_publisher(Path, names.PATH, LATCHED)

    @property
    def is_watched(self) -> bool:
        """Whether anyone subscribes to the markers."""
        return bool(self._markers.get_subscription_count())

    def show_site(self, site: Site, overview: Overview, header: Header, site_in_frame: Pose) -> None:
        """Publish the graph, the grid, the rooms and the things."""
        points = {name: Point(x=float(x), y=float(y), z=float(z)) for name, (x, y, z) in site.positions.items()}
        layers = (
            ("observed", Marker.SPHERE_LIST, 0.25, _BLUE, site.observations),
            ("frontier", Marker.SPHERE_LIST, 0.25, _ORANGE, site.frontier),
            ("edges", Marker.LINE_LIST, 0.03, _GREY, [name for edge in site.graph.edges for name in edge]),
        )
        markers = [
            Marker(
                ns=layer,
                type=shape,
                action=Marker.ADD if viewpoints else Marker.DELETE,
                pose=pose_message(site_in_frame),
                points=[points[name] for name in viewpoints],
                **_style(header, size, colour),
            )
            for layer, shape, size, colour, viewpoints in layers
        ]
        markers += room_markers(overview.rooms, header, site_in_frame)
        markers += thing_markers(overview.things, header, site_in_frame)
        # Labels come and go, so each message begins by clearing the last.
        self._markers.publish(MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL), *markers]))
        if site.grid is not None:
            self._grids.publish(_grid_message(site.grid, header, site_in_frame))

    def show_path(self, points: Sequence[Point], header: Header) -> None:
        """Publish the waypoints that the robot is about to drive."""
        poses = [PoseStamped(header=header, pose=pose_message(Pose(point.x, point.y))) for point in points]
        self._paths.publish(Path(header=header, poses=poses))


def thing_markers(things: "Sequence[Entity]", header: Header, site_in_frame: Pose) -> list[Marker]:
    """A cube for each thing, and the names of the first ones."""
    if not things:
        return []
    squares: dict[tuple[float, ...], list[Entity]] = {}
    for one in things:
        squares.setdefault(tuple(metres // _LABEL_SQUARE for metres in one.position), []).append(one)
    style = _style(header, _TEXT_SIZE, _GREEN)
    points = [Point(x=x, y=y) for x, y in (one.position for one in things)]
    markers = [Marker(ns="landmarks", type=Marker.CUBE_LIST, pose=pose_message(site_in_frame), points=points, **style)]
    for number, group in enumerate(list(squares.values())[:_MOST_LABELS]):
        pose = pose_message(site_in_frame.compose(Pose(*group[0].position)), _LABEL_HEIGHT)
        text = "\n".join(dict.fromkeys(one.name for one in group))
        markers.append(Marker(ns="words", id=number, type=Marker.TEXT_VIEW_FACING, pose=pose, text=text, **style))
    return markers


def room_markers(rooms: "Sequence[Entity]", header: Header, site_in_frame: Pose) -> list[Marker]:
    """The outlines of the rooms, and the names of the first ones."""
    if not rooms:
        return []
    points = [Point(x=x, y=y) for room in rooms for side in pairwise(room.shape.exterior.coords) for x, y in side]
    pose, style = pose_message(site_in_frame), _style(header, _LINE_WIDTH, _PURPLE)
    markers = [Marker(ns="rooms", type=Marker.LINE_LIST, pose=pose, points=points, **style)]
    for room in rooms[:_MOST_LABELS]:
        pose = pose_message(site_in_frame.compose(Pose(*room.position)), 2 * _LABEL_HEIGHT)
        style = _style(header, 2 * _TEXT_SIZE, _PURPLE) | {"id": room.area_id, "text": room.name}
        markers.append(Marker(ns="room names", type=Marker.TEXT_VIEW_FACING, pose=pose, **style))
    return markers


def _style(header: Header, size: float, colour: tuple[float, float, float]) -> dict[str, object]:
    red, green, blue = colour
    return {
        "header": header,
        "scale": Vector3(x=size, y=size, z=size),
        "color": ColorRGBA(r=red, g=green, b=blue, a=1.0),
    }


def grid_in(message: OccupancyGrid) -> Grid:
    """The grid in a message, on the axes of the message's frame."""
    from aps_nav.datasets.nav2_map import grid_of  # it brings OpenCV, which a Matterport run need not load

    info = message.info
    if len(message.data) != info.width * info.height:
        raise ApsError(f"a {info.width}×{info.height} occupancy grid has {len(message.data)} cells")
    cells = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
    return grid_of(cells, info.resolution, pose_of(info.origin))


def _grid_message(grid: Grid, header: Header, site_in_frame: Pose) -> OccupancyGrid:
    message = OccupancyGrid(header=header, data=array("b", grid.cells.tobytes()))
    message.info.height, message.info.width = grid.cells.shape
    message.info.resolution = float(grid.resolution)
    message.info.origin = pose_message(site_in_frame.compose(Pose(*grid.origin)))
    return message
