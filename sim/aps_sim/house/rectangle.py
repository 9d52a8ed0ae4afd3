"""Axis-aligned rectangles, of which every wall, room and footprint is made."""

import math
from typing import NamedTuple

import shapely


class Rectangle(NamedTuple):
    """Bounds in metres. `rectangle[axis]` is the low side along an axis, and `rectangle[axis + 2]` the high one."""

    west: float
    south: float
    east: float
    north: float

    @property
    def size(self) -> tuple[float, float]:
        """The extent along x and along y."""
        return self.east - self.west, self.north - self.south

    @property
    def area(self) -> float:
        """Square metres."""
        return math.prod(self.size)

    @property
    def centre(self) -> tuple[float, float]:
        """The middle."""
        return (self.west + self.east) / 2, (self.south + self.north) / 2

    @property
    def polygon(self) -> shapely.Polygon:
        """The same shape for shapely."""
        return shapely.box(*self)

    def grown(self, margin: float) -> "Rectangle":
        """With each side moved outwards."""
        return Rectangle(self.west - margin, self.south - margin, self.east + margin, self.north + margin)

    def spanning(self, axis: int, low: float, high: float) -> "Rectangle":
        """With other bounds along one axis."""
        return self._replace(south=low, north=high) if axis else self._replace(west=low, east=high)

    def shared(self, other: "Rectangle") -> "Rectangle":
        """What both cover. Where they lie apart along an axis, its size is negative."""
        return Rectangle(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def overlaps(self, other: "Rectangle") -> bool:
        """Whether they do more than touch."""
        return min(self.shared(other).size) > 1e-6

    def gap(self, other: "Rectangle") -> float:
        """The distance between the nearest points."""
        return math.hypot(*(min(side, 0.0) for side in self.shared(other).size))
