"""GeoJSON whose coordinates are metres in the map's frame."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from aps_nav.errors import ApsError
from aps_nav.files import read_json
from aps_nav.mapping.site import Tag

MAX_SHAPES = 20_000
MAX_COORDINATE = 1e7  # metres, which admits UTM

_Yaw = Annotated[float, msgspec.Meta(ge=-math.tau, le=math.tau)]
_NAME_KEYS = ("name", "label", "title")
_MALFORMED = (ShapelyError, msgspec.MsgspecError, ValueError, TypeError, LookupError, AttributeError, OverflowError)


@dataclass(frozen=True)
class Shape:
    """One feature. `name` is empty if it has none, and `geometry` is flat and valid."""

    name: str
    properties: dict[str, Any]
    geometry: shapely.Geometry

    def tags(self) -> list[Tag]:
        """The shape as a site's tags: one for each point, line segment and polygon."""
        tags, yaw = list(_tags(self.name, self.geometry)), self.properties.get("yaw")
        if yaw is None or any(tag.outline[1:] for tag in tags):
            return tags
        try:
            return [replace(tag, yaw=msgspec.convert(yaw, _Yaw, strict=False)) for tag in tags]
        except msgspec.ValidationError as error:
            raise ApsError(f"the yaw of {self.name!r} must be in radians, from -2π to 2π, not {yaw!r:.40}") from error


class _Feature(msgspec.Struct):
    geometry: dict[str, Any] | None
    properties: dict[str, Any] | None = None


def read_shapes(path: Path) -> list[Shape]:
    """Read a FeatureCollection, a Feature or a bare geometry. Features with no geometry are left out."""
    document = read_json(path, dict[str, Any], "GeoJSON file")
    kind = document.get("type")
    if kind is None:
        raise ApsError(f'{path} is not GeoJSON: it has no "type"')
    if kind == "FeatureCollection":
        features = document.get("features")
    else:
        features = [document if kind == "Feature" else {"geometry": document}]
    if not isinstance(features, list):
        raise ApsError(f'the FeatureCollection in {path} has no list of "features"')
    if len(features) > MAX_SHAPES:
        raise ApsError(f"{path} has {len(features)} features; the limit is {MAX_SHAPES}")
    shapes = []
    for number, raw in enumerate(features, 1):
        try:
            feature = msgspec.convert(raw, _Feature)
            if feature.geometry is not None and not (geometry := _geometry(feature.geometry)).is_empty:
                shapes.append(Shape(_name(feature.properties or {}), feature.properties or {}, geometry))
        except _MALFORMED as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())[:200]
            raise ApsError(f"feature {number} of {path} is malformed: {cause}") from error
    return shapes


def _geometry(mapping: dict[str, Any]) -> shapely.Geometry:
    if not isinstance(mapping["type"], str) or not {"coordinates", "geometries"} & mapping.keys():
        raise ValueError('a geometry needs a "type" and "coordinates"')
    with np.errstate(invalid="ignore"):
        geometry = shapely.force_2d(shape(mapping))
    if not (np.abs(shapely.get_coordinates(geometry)) <= MAX_COORDINATE).all():
        raise ValueError(f"coordinates must be numbers within {MAX_COORDINATE:.0f} m of the origin")
    return shapely.make_valid(geometry)


def _name(properties: dict[str, Any]) -> str:
    folded = {key.strip().lower(): value for key, value in properties.items()}
    names = (_plain(str(folded[key])) for key in _NAME_KEYS if isinstance(folded.get(key), str | int | float))
    return next(filter(None, names), "")


def _plain(name: str) -> str:
    """A name as it would be typed: with composed accents, and one space for any blank or control character."""
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return " ".join("".join(" " if unicodedata.category(char) == "Cc" else char for char in name).split())


def _tags(name: str, geometry: shapely.Geometry) -> Iterator[Tag]:
    if geometry.is_empty:
        return
    if isinstance(geometry, shapely.Polygon):
        yield Tag(name, tuple(geometry.exterior.coords), tuple(tuple(hole.coords) for hole in geometry.interiors))
    elif isinstance(geometry, shapely.LineString):
        yield from (Tag(name, segment) for segment in pairwise(geometry.coords))
    elif isinstance(geometry, shapely.Point):
        yield Tag(name, tuple(geometry.coords))
    else:
        for part in geometry.geoms:
            yield from _tags(name, part)
