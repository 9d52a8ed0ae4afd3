"""Everyday orders with their right answers, in buildings that are drawn from a few rectangles."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import cv2
import msgspec
import numpy as np
import shapely

from aps_nav.files import Finite, read_bytes, reading, write_json
from aps_nav.geometry import Point

Outcome = Literal["right", "refused", "wrong", "trespass"]

_CELL, _MARGIN, _DOOR = 0.05, 0.5, 1.0  # metres
_AT, _PASSING, _STILL = 1.5, 2.0, 0.05  # metres from a thing, and from the start
_WALL = 0.1  # metres within a room's outline that do not count as inside


class Order(msgspec.Struct, frozen=True):
    """A text, a pose, and the ids of where to `end`, `visit` in order, and `avoid`. With no end, the robot stays."""

    kind: str
    text: str
    x: Finite
    y: Finite
    yaw: Finite
    end: str = ""
    visit: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()


class _Room(msgspec.Struct):
    name: str
    box: tuple[Finite, Finite, Finite, Finite]


class _Thing(msgspec.Struct):
    name: str
    at: Point


class Sketch(msgspec.Struct):
    """Rooms that share walls, the middles of their doors, and things that take no space."""

    rooms: dict[str, _Room]
    doors: list[Point]
    things: dict[str, _Thing]

    def shapes(self) -> dict[str, shapely.Geometry]:
        """By id."""
        rooms = {key: shapely.box(*room.box) for key, room in self.rooms.items()}
        return rooms | {key: shapely.Point(thing.at) for key, thing in self.things.items()}

    def draw(self, folder: Path) -> None:
        """Write map.yaml and its image, and tags.geojson, which has every name and no id."""
        boxes = [shapely.box(*room.box) for room in self.rooms.values()]
        west, south, east, north = shapely.total_bounds(boxes) + _MARGIN * np.array([-1, -1, 1, 1])
        xs, ys = np.meshgrid(np.arange(west, east, _CELL) + _CELL / 2, np.arange(south, north, _CELL) + _CELL / 2)
        walls = shapely.union_all(shapely.boundary(boxes)) - shapely.multipoints(self.doors).buffer(_DOOR / 2)
        pixels = np.where(shapely.contains_xy(shapely.union_all(boxes), xs, ys), 254, 205).astype(np.uint8)
        pixels[shapely.contains_xy(walls.buffer(_CELL, cap_style="flat", join_style="mitre"), xs, ys)] = 0
        cv2.imwrite(str(folder / "map.png"), pixels[::-1])
        about = {"image": "map.png", "resolution": _CELL, "origin": [float(west), float(south), 0]}
        write_json(folder / "map.yaml", about | {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196})
        names = {key: one.name for key, one in self.rooms.items()} | {key: one.name for key, one in self.things.items()}
        features = [
            {"type": "Feature", "properties": {"name": names[key]}, "geometry": shape.__geo_interface__}
            for key, shape in self.shapes().items()
        ]
        write_json(folder / "tags.geojson", {"type": "FeatureCollection", "features": features})


def read_orders(path: Path) -> list[Order]:
    """From JSON lines."""
    with reading(path, "file of orders"):
        return msgspec.json.Decoder(Order).decode_lines(read_bytes(path))


def outcome_of(
    order: Order, path: Sequence[Point] | None, shapes: Mapping[str, shapely.Geometry], rooms: Sequence[str]
) -> Outcome:
    """For the path of a plan, or None for a refusal. A room is reached inside it, and a thing within 1.5 m."""

    def region(key: str, reach: float) -> shapely.Geometry:
        return shapes[key].buffer(-_WALL if key in rooms else reach)

    if not path:
        return "refused" if order.end else "right"
    line = shapely.LineString([*path, path[-1]])
    if not order.end:
        return "right" if line.length < _STILL else "wrong"
    if any(line.intersects(region(key, _STILL)) for key in order.avoid):
        return "trespass"
    points = iter(shapely.points(shapely.get_coordinates(line.segmentize(_WALL) if line.length else line)))
    has_visited = all(any(map(region(key, _PASSING).contains, points)) for key in order.visit)
    return "right" if has_visited and region(order.end, _AT).contains(shapely.Point(path[-1])) else "wrong"
