"""Where the robot's owner lets it go."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely

from aps_nav.errors import ApsError, RobotError
from aps_nav.mapping.geojson import read_shapes
from aps_nav.mapping.grid import Grid
from aps_nav.space.floor import SUBPIXEL_BITS, pixels, subpixels


@dataclass(frozen=True)
class Zones:
    """The robot's whole disc stays inside `boundary`, outside `keep_out`, and within `radius` metres of `centre`.

    All are in the site's frame, and a radius of 0 is no limit. A cartographer sets `centre` to where the site began.
    """

    boundary: shapely.Geometry | None = None
    keep_out: shapely.Geometry | None = None
    radius: float = 0.0
    centre: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        if not self.radius >= 0:
            raise ApsError(f"the radius to explore must be a number of metres, or 0 for no limit, not {self.radius}")

    def forbidden(self, grid: Grid) -> np.ndarray:
        """True at the cells that are forbidden, even in part."""
        mask: np.ndarray = np.zeros(grid.cells.shape, np.uint8)
        window = shapely.box(*grid.centres(np.array([-2, len(mask) + 1]), np.array([-2, mask.shape[1] + 1])).flat)
        outside = None if self.boundary is None else window.difference(self.boundary)
        inside = None if self.keep_out is None else window.intersection(self.keep_out)
        for polygon in shapely.get_parts(shapely.buffer([outside, inside], grid.resolution / 2, quad_segs=2)):
            rings = [subpixels(grid, shapely.get_coordinates(ring)) for ring in shapely.get_rings(polygon)]
            if rings:
                cv2.fillPoly(mask, rings, 1, shift=SUBPIXEL_BITS)
        if self.radius:
            (column, row), (height, width) = pixels(grid, np.array(self.centre)), mask.shape
            reach = self.radius / grid.resolution - 0.5
            mask |= np.hypot(np.arange(height)[:, None] - row, np.arange(width) - column) > reach
        return mask.view(bool)

    def check(self, x: float, y: float, robot_radius: float) -> None:
        """Raise `RobotError` if a robot that stands here is not wholly on allowed floor."""
        disc = shapely.Point(x, y).buffer(robot_radius)
        if self.boundary is not None and not self.boundary.covers(disc):
            where = "outside its boundary"
        elif self.keep_out is not None and self.keep_out.intersects(disc):
            where = "in a keep-out zone"
        elif self.radius and math.dist((x, y), self.centre) + robot_radius > self.radius:
            where = f"beyond {self.radius:g} m from where the site began"
        else:
            return
        raise RobotError(f"the robot, at x={x:.2f} y={y:.2f}, stands {where}: move it by hand, or change the zones")

    def describe(self) -> str:
        """Where the forbidden floor lies, in words."""
        places = {
            "outside the boundary": self.boundary is not None,
            "in a keep-out zone": self.keep_out is not None,
            "beyond explore_radius": self.radius > 0,
        }
        return " or ".join(place for place, is_set in places.items() if is_set)

    def leeway(self, corners: Sequence[tuple[float, float]], robot_radius: float) -> float:
        """How far a robot may stray from a route, and still be on allowed floor."""
        route = shapely.LineString([corners[0], *corners])
        gaps = [route.distance(zone.boundary) for zone in (self.boundary, self.keep_out) if zone is not None]
        if self.radius:
            gaps.append(self.radius - max(math.dist(corner, self.centre) for corner in corners))
        return max(0.0, min(gaps, default=math.inf) - robot_radius)


def zones_of_site(notes: dict[str, Any], boundary: Path | None, keep_out: Path | None, radius: float) -> Zones:
    """The zones in the files. A site's `notes` remember each, so one that is left out later still holds."""
    given = read_zones(boundary, keep_out, radius)
    areas = {}
    for name, path in (("boundary", boundary), ("keep_out", keep_out)):
        if path:
            remember_zone(notes, given, name)
        areas[name] = shapely.from_wkt(notes.get(name))
    return Zones(areas["boundary"], areas["keep_out"], radius)


def remember_zone(notes: dict[str, Any], zones: Zones, name: str) -> None:
    """Put the `boundary` or the `keep_out` zones in a site's notes."""
    notes[name] = shapely.to_wkt(getattr(zones, name), rounding_precision=-1)


def with_keep_out(zones: Zones, path: Path) -> Zones:
    """The same, but with the keep-out zones of a file."""
    keep_out = _read_area(path)
    if keep_out is not None and zones.boundary is not None and keep_out.covers(zones.boundary):
        raise ApsError(f"the keep-out zones of {path} cover all of the boundary")
    return replace(zones, keep_out=keep_out)


def read_zones(boundary: Path | None, keep_out: Path | None, radius: float) -> Zones:
    """Read zones from files of GeoJSON polygons, in metres."""
    inside = _read_area(boundary) if boundary else None
    if boundary and inside is None:
        raise ApsError(f"the boundary {boundary} holds no polygon")
    zones = Zones(inside, None, radius)
    return with_keep_out(zones, keep_out) if keep_out else zones


def _read_area(path: Path) -> shapely.Geometry | None:
    shapes = read_shapes(path)
    for number, shape in enumerate(shapes, 1):
        if not shape.geometry.area:
            raise ApsError(f"{path}: zone {shape.name or number} has no area; a zone must be a polygon")
    return shapely.union_all([shape.geometry for shape in shapes]) if shapes else None
