"""The graph builder's services for displays, which cost nothing until one asks."""

import uuid
from dataclasses import replace

from geometry_msgs.msg import Point

from aps_msgs import msg
from aps_msgs.srv import GetMap, GetView
from aps_nav.errors import ApsError
from aps_nav.mapping.grid import Grid
from aps_nav.ros import messages, names
from aps_nav.ros.graph_builder.scene_keeper import Overview, SceneKeeper
from aps_nav.ros.node import StackNode
from aps_nav.ros.places import grid_message, tag_message

MAX_LANDMARKS = 3000


class DisplayServices:
    """They run on the scene's worker."""

    def __init__(self, node: StackNode, scenes: SceneKeeper) -> None:
        self._node, self._scenes = node, scenes
        self._grid: Grid | None = None  # the last one given out
        self._overview: Overview | None = None
        self._version = self._grid_version = uuid.uuid4().hex
        node.serve(GetMap, names.GET_MAP, self._get_map, scenes.worker)
        node.serve(GetView, names.GET_VIEW, self._get_view, scenes.worker)

    def _get_map(self, request: GetMap.Request, response: GetMap.Response) -> None:
        overview, site = self._scenes.overview(), self._scenes.mirror
        if site.grid is not self._grid:
            self._grid, self._grid_version = site.grid, uuid.uuid4().hex
        if overview is not self._overview:
            self._overview, self._version = overview, uuid.uuid4().hex
        response.version, response.grid_version = self._version, self._grid_version
        if site.grid is not None and response.grid_version != request.grid_version:
            response.grid = grid_message(site.grid)
        if response.version != request.version:
            response.graph = messages.graph_message(site, messages.header_now(self._node))
            response.places = [tag_message(tag) for tag in site.tags]
            response.landmarks = [
                msg.Landmark(word=one.name, x=one.position[0], y=one.position[1], probability=one.probability)
                for one in overview.things[:MAX_LANDMARKS]
            ]
            response.rooms = [
                msg.Room(
                    id=room.area_id,
                    name=room.name,
                    kind=room.kind,
                    probability=room.probability,
                    floor=room.floor,
                    middle=Point(x=room.position[0], y=room.position[1]),
                    outline=[Point(x=x, y=y) for x, y in room.shape.exterior.coords[:-1]],
                )
                for room in overview.rooms
            ]

    def _get_view(self, request: GetView.Request, response: GetView.Response) -> None:
        from aps_nav.scene.pins import pins_of

        viewpoint = request.viewpoint
        seen, panorama = self._scenes.with_store(
            lambda store: (store.site.seen_by_camera(viewpoint), store.read_panorama(viewpoint))
        )
        if not seen:
            raise ApsError("the robot has not looked around at this viewpoint")
        response.observation = messages.observation_message(viewpoint, replace(seen, features=None, embeddings=None))
        response.pins = [msg.Pin(**pin._asdict()) for pin in pins_of(seen)]
        if panorama:
            response.panorama = messages.panorama_message(panorama)
