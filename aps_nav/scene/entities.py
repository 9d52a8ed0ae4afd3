"""What words can refer to."""

import math
from dataclasses import dataclass
from typing import Literal

import shapely

from aps_nav.geometry import Point
from aps_nav.mapping.site import Tag
from aps_nav.scene.floor_plan import NO_AREA

UNKNOWN_KIND = "unknown"
LIKELY = 0.5  # the least probability of a thing, or of a match


@dataclass(frozen=True)
class Entity:
    """A room or corridor, a door, a thing that the camera saw, or a place that the owner tagged."""

    sort: Literal["room", "door", "thing", "place"]
    name: str
    position: Point
    shape: shapely.Geometry
    probability: float = 1.0  # that it is of its kind; in a match, that it is what the phrase means
    kind: str = UNKNOWN_KIND  # a concept's name
    floor: int = 0
    viewpoints: tuple[str, ...] = ()  # that are in a room, or that saw a thing; the best is first
    area_id: int = NO_AREA  # of a room in the floor plan, or of the one that a door leads to
    tag: Tag | None = None  # of a place

    @property
    def extent(self) -> float:
        """Metres across."""
        west, south, east, north = self.shape.bounds
        return math.hypot(east - west, north - south)

    def as_tag(self) -> Tag:
        """A place's own tag; a room's outline; or the position of anything else."""
        is_room = self.sort == "room" and self.area_id
        return self.tag or Tag(self.name, tuple(self.shape.exterior.coords[:-1]) if is_room else (self.position,))

    def gap(self, other: "Entity") -> float:
        """Metres between the two shapes. It is infinite between floors."""
        return float(self.shape.distance(other.shape)) if self.floor == other.floor else math.inf


def middle_of(shape: shapely.Geometry) -> Point:
    """A shape's centroid, unless that lies outside it."""
    point = shape.centroid if not shape.area or shape.contains(shape.centroid) else shape.representative_point()
    return point.x, point.y
