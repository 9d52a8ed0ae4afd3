"""A site's named places and its grid as messages, and the graph builder's services for them."""

import json
from array import array
from collections.abc import Callable
from concurrent.futures import Future
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from geometry_msgs.msg import Point

from aps_msgs import msg
from aps_msgs.srv import ForgetPlace, GetPlaces, NamePlace
from aps_nav.geometry import Pose
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.naming import checksum_of, forget_place, name_place, set_tags
from aps_nav.mapping.site import LESSONS, SCENE_NOTES, Site, Tag
from aps_nav.mapping.storage import SiteStore
from aps_nav.ros import names
from aps_nav.ros.node import StackNode

T = TypeVar("T")


class PlaceServices:
    """They run on the node's worker. A change is on disk before its caller hears of it."""

    def __init__(self, node: StackNode, store: Future[SiteStore], pose: Callable[[], Pose]) -> None:
        self._store, self._pose = store, pose
        self._checksum: int | None = None
        node.serve(NamePlace, names.NAME_PLACE, self._name)
        node.serve(ForgetPlace, names.FORGET_PLACE, self._forget)
        node.serve(GetPlaces, names.GET_PLACES, self._list)

    @property
    def checksum(self) -> int:
        """It tells a copy of the site that its tags, lessons or corrections are out of date."""
        if self._checksum is None:
            self._checksum = checksum_of(self._store.result().site)
        return self._checksum

    def _name(self, request: NamePlace.Request, response: NamePlace.Response) -> None:
        self._store.result()
        x, y, yaw = (request.x, request.y, None) if request.elsewhere else self._pose()
        response.message = self.change(lambda site: name_place(site, request.name, x, y, next(iter(request.yaw), yaw)))

    def _forget(self, request: ForgetPlace.Request, response: ForgetPlace.Response) -> None:
        response.message = self.change(lambda site: forget_place(site, request.name))

    def change(self, change: Callable[[Site], T]) -> T:
        """Change the site's tags or notes, and save them. Call it on the node's worker."""
        store, self._checksum = self._store.result(), None
        tags = store.site.tags
        notes = dict(store.site.notes)
        outcome = change(store.site)
        try:
            store.commit()
        except Exception:  # what was not saved must not seem to be
            set_tags(store.site, tags)
            store.site.notes.clear()
            store.site.notes.update(notes)
            raise
        return outcome

    def _list(self, request: GetPlaces.Request, response: GetPlaces.Response) -> None:
        site = self._store.result().site
        response.places, response.places_checksum = [tag_message(tag) for tag in site.tags], self.checksum
        response.lessons = json.dumps(site.notes.get(LESSONS, {}))
        response.scene = json.dumps({key: site.notes[key] for key in SCENE_NOTES if key in site.notes})
        if request.with_grid and site.grid is not None:
            response.grid = grid_message(site.grid)


def tag_of(message: msg.Tag) -> Tag:
    """The tag in a message."""
    points = tuple((point.x, point.y) for point in message.points)
    outline, *holes = (points[a:b] for a, b in pairwise(accumulate(message.rings or [len(points)], initial=0)))
    return Tag(message.name, outline, tuple(holes), next(iter(message.yaw), None))


def grid_of(message: msg.Grid) -> Grid | None:
    """The grid in a message, if there is one."""
    if not message.columns:
        return None
    cells = np.frombuffer(message.cells, np.int8).reshape(-1, message.columns)
    return Grid(cells, message.resolution, (message.origin.x, message.origin.y))


def tag_message(tag: Tag) -> msg.Tag:
    rings = tag.outline, *tag.holes
    points = [Point(x=float(x), y=float(y)) for ring in rings for x, y in ring]
    sizes, yaws = [len(ring) for ring in rings] if tag.holes else [], [] if tag.yaw is None else [tag.yaw]
    return msg.Tag(name=tag.name, points=points, rings=sizes, yaw=yaws)


def grid_message(grid: Grid) -> msg.Grid:
    cells, origin = array("b", grid.cells.tobytes()), Point(x=float(grid.origin[0]), y=float(grid.origin[1]))
    return msg.Grid(cells=cells, columns=grid.cells.shape[1], resolution=float(grid.resolution), origin=origin)
