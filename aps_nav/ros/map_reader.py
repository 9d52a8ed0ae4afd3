"""The grid that a SLAM system or a map server publishes."""

from nav_msgs.msg import OccupancyGrid

from aps_nav.errors import NotYetError
from aps_nav.mapping.grid import Grid
from aps_nav.ros.diagnostics import why_silent
from aps_nav.ros.graph_builder.display import grid_in
from aps_nav.ros.node import LATCHED, StackNode


class MapReader:
    """It has no `topic` if the stack maps from the scans."""

    def __init__(self, node: StackNode) -> None:
        self._node, self.topic = node, node.robot_topic("map_topic", "")
        self._map: OccupancyGrid | None = None  # the newest, until it is taken
        self._has_map = False
        if self.topic:
            node.create_subscription(OccupancyGrid, self.topic, self._on_map, LATCHED)

    def take(self, frame: str) -> Grid | None:
        """The grid, if there is a new one. Raises until there has been one in the pose's frame."""
        if message := self._map:
            if message.header.frame_id != frame:
                raise NotYetError(f"the map is in frame {message.header.frame_id!r}, but the pose is in {frame!r}")
            grid, self._has_map = grid_in(message), True
            if self._map is message:
                self._map = None
            return grid
        if self.topic and not self._has_map:
            cause = why_silent(self._node, self.topic, OccupancyGrid)
            raise NotYetError(f"no map: {cause}; a map must be published reliable and transient-local")
        return None

    def check(self, frame: str) -> str:
        """Raise as `take` does."""
        self.take(frame)
        return f"{self._node.resolve_topic_name(self.topic)} gives a map in frame {frame!r}"

    def _on_map(self, message: OccupancyGrid) -> None:
        self._map = message
