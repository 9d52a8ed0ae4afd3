"""The site for RViz: markers, paths and the occupancy grid, all in the pose source's frame."""

from array import array
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.landmarks import LIKELY, Landmark
from aps_nav.mapping.site import Site
from aps_nav.ros import names
from aps_nav.ros.messages import pose_message, pose_of
from aps_nav.ros.node import LATCHED, StackNode

_BLUE, _ORANGE, _GREY, _GREEN = (0.1, 0.4, 0.9), (1.0, 0.6, 0.1), (0.4, 0.4, 0.4), (0.1, 0.7, 0.3)
_MOST_LABELS = 300  # each is a marker of its own, which is slow to send and to draw
_LABEL_SQUARE = 1.0  # metres; the words in one square share a label, so that they do not overlap
_LABEL_HEIGHT, _TEXT_SIZE = 0.6, 0.2  # metres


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

    def show_site(self, site: Site, header: Header, site_in_frame: Pose) -> None:
        """Publish the graph and the grid; and the likely landmarks, which are slow to work out, if it is watched."""
        points = {name: Point(x=float(x), y=float(y), z=float(z)) for name, (x, y, z) in site.positions.items()}
        layers = (
            ("observed", Marker.SPHERE_LIST, 0.25, _BLUE, site.observations),
            ("frontier", Marker.SPHERE_LIST, 0.25, _ORANGE, site.frontier),
            ("edges", Marker.LINE_LIST, 0.03, _GREY, [name for edge in site.graph.edges for name in edge]),
        )
        markers = [
            Marker(
                header=header,
                ns=layer,
                type=shape,
                action=Marker.ADD if viewpoints else Marker.DELETE,
                pose=pose_message(site_in_frame),
                scale=Vector3(x=size, y=size, z=size),
                color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
                points=[points[name] for name in viewpoints],
            )
            for layer, shape, size, (red, green, blue), viewpoints in layers
        ]
        if self.is_watched:
            markers += landmark_markers(site.landmarks(), header, site_in_frame)
        # Labels come and go, so each message begins by clearing the last.
        self._markers.publish(MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL), *markers]))
        if site.grid is not None:
            self._grids.publish(_grid_message(site.grid, header, site_in_frame))

    def show_path(self, points: Sequence[Point], header: Header) -> None:
        """Publish the waypoints that the robot is about to drive."""
        poses = [PoseStamped(header=header, pose=pose_message(Pose(point.x, point.y))) for point in points]
        self._paths.publish(Path(header=header, poses=poses))


def landmark_markers(landmarks: Sequence[Landmark], header: Header, site_in_frame: Pose) -> list[Marker]:
    """A cube for each likely landmark, and the words of the first ones."""
    likely = [one for one in landmarks if one.probability >= LIKELY]
    if not likely:
        return []
    squares: dict[tuple[float, float], list[Landmark]] = {}
    for one in likely:
        squares.setdefault((one.x // _LABEL_SQUARE, one.y // _LABEL_SQUARE), []).append(one)
    red, green, blue = _GREEN
    colour, size = ColorRGBA(r=red, g=green, b=blue, a=1.0), Vector3(x=_TEXT_SIZE, y=_TEXT_SIZE, z=_TEXT_SIZE)
    style = {"header": header, "scale": size, "color": colour}
    points = [Point(x=one.x, y=one.y) for one in likely]
    markers = [Marker(ns="landmarks", type=Marker.CUBE_LIST, pose=pose_message(site_in_frame), points=points, **style)]
    for number, group in enumerate(list(squares.values())[:_MOST_LABELS]):
        pose = pose_message(site_in_frame.compose(Pose(group[0].x, group[0].y)))
        pose.position.z = _LABEL_HEIGHT
        text = "\n".join(dict.fromkeys(one.word for one in group))
        markers.append(Marker(ns="words", id=number, type=Marker.TEXT_VIEW_FACING, pose=pose, text=text, **style))
    return markers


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
