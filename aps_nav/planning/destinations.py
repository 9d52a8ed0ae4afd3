"""Where the robot goes for "the mail room" or "the teal armchairs": to the nearest that the scene finds."""

import math
from dataclasses import dataclass

import networkx as nx

from aps_nav.errors import NoRouteError
from aps_nav.geometry import Point, Pose, Position
from aps_nav.language.references import look_up
from aps_nav.mapping.site import Site, Tag
from aps_nav.scene.entities import Entity
from aps_nav.scene.finding import why_none
from aps_nav.scene.mentions import places_of
from aps_nav.scene.scene import scene_of

_AS_LIKELY = 0.08  # the probability by which a nearer match may fall short of the best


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

    def position(self, site: Site) -> Position:
        """Where the viewpoint is. A destination that was remembered may have lost it, and then has its spot."""
        x, y = self.spot or (0.0, 0.0)
        return site.positions.get(self.viewpoint, (x, y, 0.0))


def find_destination(site: Site, phrase: str, start: str, pose: Pose | None = None) -> Destination:
    """Of the likeliest matches, the nearest to a viewpoint by the graph. Raises `NoRouteError`."""
    scene = scene_of(site)
    if not (matches := look_up(scene, phrase, pose or Pose(*site.positions[start][:2]))):
        raise NoRouteError(why_none(scene, phrase))
    metres = nx.single_source_dijkstra_path_length(site.graph, start)
    likeliest = (one for one in matches if one.probability >= matches[0].probability - _AS_LIKELY)
    if not (
        reachable := [found for one in likeliest if (found := _leading_to(site, one)) and found.viewpoint in metres]
    ):
        raise NoRouteError(f"the map has no way from here to {phrase!r}")
    return min(reachable, key=lambda destination: round(metres[destination.viewpoint], 6))


def _leading_to(site: Site, entity: Entity) -> Destination | None:
    """None if no viewpoint has it in sight."""
    confidence, point = entity.probability, entity.position
    if entity.tag is None and entity.viewpoints and (site.grid is None or entity.sort == "room"):
        if entity.sort == "room":
            return Destination(entity.viewpoints[0], confidence)
        return Destination(_beside(site, entity), confidence, face=point)
    tag = entity.as_tag()
    if not (viewpoints := places_of(site).viewpoints_at(tag, site) or entity.viewpoints):
        return None
    if site.grid is None and entity.tag is None:
        return Destination(viewpoints[0], confidence)
    spot = point if len(tag.outline) == 1 else None
    return Destination(viewpoints[0], confidence, spot, point if entity.sort == "thing" else None, tag)


def _beside(site: Site, thing: Entity) -> str:
    """With no grid, the nearest of the viewpoints that saw a thing."""
    return min(thing.viewpoints, key=lambda name: math.dist(site.positions[name][:2], thing.position))
