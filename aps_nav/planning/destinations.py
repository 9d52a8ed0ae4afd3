"""Where the robot goes for an entity of the scene."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import shapely

from aps_nav.geometry import Point, Position
from aps_nav.mapping.site import Site, Tag
from aps_nav.scene.entities import Entity
from aps_nav.scene.scene import Scene

_PAST_THE_DOOR = 0.7  # metres
_BEAM = 6  # the ways that are kept at each stop of a chain


@dataclass(frozen=True)
class Destination:
    """A viewpoint; and beyond it any exact `spot` to go to, the `tag` of a place, or any point to `face`.

    With a point to face, the tag is a thing that the camera saw, and the robot stands off from it.
    """

    viewpoint: str
    confidence: float = 1.0
    spot: Point | None = None
    face: Point | None = None
    tag: Tag | None = None
    last_known: Position | None = None  # of the viewpoint, which may be laid anew or lost under an obstacle

    def pinned(self, site: Site) -> "Destination":
        """The same, so that it outlasts its viewpoint."""
        return replace(self, last_known=self.position(site))

    def position(self, site: Site) -> Position:
        """Where the viewpoint is. A destination that was remembered may have lost it, and then has its spot."""
        x, y = self.spot or (0.0, 0.0)
        return site.positions.get(self.viewpoint, self.last_known or (x, y, 0.0))


def destination_of(scene: Scene, entity: Entity) -> Destination | None:
    """None if no viewpoint has it in sight."""
    site, confidence, point = scene.site, entity.probability, entity.position
    if entity.tag is None and entity.viewpoints and (site.grid is None or entity.sort == "room"):
        if entity.sort == "room":
            return Destination(entity.viewpoints[0], confidence)
        beside = min(entity.viewpoints, key=lambda name: math.dist(site.positions[name][:2], point))
        return Destination(beside, confidence, face=point)
    tag = entity.as_tag()
    if entity.sort == "door" and (room := entity.area_id and scene.room_of(entity)):
        point = _just_inside(entity, room)
        tag = Tag(entity.name, (point,))
    if not (viewpoints := scene.names.viewpoints_at(tag, site) or entity.viewpoints):
        return None
    if site.grid is None and entity.tag is None:
        return Destination(viewpoints[0], confidence)
    spot = point if len(tag.outline) == 1 else None
    return Destination(viewpoints[0], confidence, spot, point if entity.sort == "thing" else None, tag)


def shortest_chain(graph: nx.Graph, start: str, stops: Sequence[Sequence[str]]) -> list[str]:
    """One of each stop's viewpoints, for the shortest way through them all in order. It is empty if there is none."""
    chains: list[tuple[float, list[str]]] = [(0.0, [start])]
    for options in stops:
        best: dict[str, tuple[float, list[str]]] = {}
        for length, chain in chains:
            metres = nx.single_source_dijkstra_path_length(graph, chain[-1])
            for name in metres.keys() & options:
                longer = round(length + metres[name], 6), [*chain, name]
                best[name] = min(longer, best.get(name, longer))
        chains = sorted(best.values())[:_BEAM]
    return chains[0][1][1:] if chains else []


def _just_inside(door: Entity, room: Entity) -> Point:
    x, y = np.subtract(*shapely.get_coordinates(door.shape)) * _PAST_THE_DOOR / door.shape.length
    sides = [(door.position[0] - sign * float(y), door.position[1] + sign * float(x)) for sign in (1, -1)]
    return min(sides, key=lambda point: room.shape.distance(shapely.Point(point)))
