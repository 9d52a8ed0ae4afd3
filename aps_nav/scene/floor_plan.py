"""The rooms, corridors and doors of one floor, in the site's frame."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from aps_nav.geometry import Point

NO_AREA = 0
WALL_REACH = 0.5  # metres from an outline within which a point still belongs to its area


@dataclass(frozen=True)
class Area:
    """A room or a corridor. Its outline takes in its furniture, and has no holes."""

    id: int
    outline: shapely.Polygon
    is_corridor: bool


@dataclass(frozen=True)
class Door:
    """An opening between two areas, from one jamb to the other."""

    sides: tuple[int, int]
    ends: tuple[Point, Point]

    @property
    def centre(self) -> Point:
        """The middle of the opening."""
        (x0, y0), (x1, y1) = self.ends
        return (x0 + x1) / 2, (y0 + y1) / 2

    @property
    def width(self) -> float:
        """Metres between the jambs."""
        return math.dist(*self.ends)


@dataclass(frozen=True)
class FloorPlan:
    """Areas that do not overlap, and the doors between them. Store `last_id` with them."""

    areas: tuple[Area, ...] = ()
    doors: tuple[Door, ...] = ()
    last_id: int = 0  # the highest id that an earlier plan gave out, even to an area that is gone

    def doors_of(self, area_id: int) -> tuple[Door, ...]:
        """An area's doors. Those of a corridor are in order from one of its ends to the other."""
        doors = [door for door in self.doors if area_id in door.sides]
        corridor = next((area for area in self.areas if area.id == area_id and area.is_corridor), None)
        if corridor is None or len(doors) < 2:
            return tuple(doors)
        from aps_nav.scene.centre_line import order_along  # SciPy is slow to import

        return tuple(doors[i] for i in order_along(corridor.outline, np.array([door.centre for door in doors])))

    def area_at(self, points: np.ndarray) -> np.ndarray:
        """The ids (...) of the areas that hold points (..., 2) or are within `WALL_REACH` of them; else `NO_AREA`."""
        points = np.asarray(points, float)
        spots = shapely.points(points.reshape(-1, 2))
        found, nearest = self._outlines.query_nearest(spots, max_distance=WALL_REACH, all_matches=False)
        ids = np.full(len(spots), NO_AREA)
        ids[found] = np.array([area.id for area in self.areas], int)[nearest]
        return ids.reshape(points.shape[:-1])

    @cached_property
    def _outlines(self) -> shapely.STRtree:
        return shapely.STRtree([area.outline for area in self.areas])
