"""A scene as GeoJSON, in the form that `aps-nav site import --landmarks` reads."""

from typing import Any

import numpy as np
import shapely

from aps_nav.scene.entities import Entity
from aps_nav.scene.scene import Scene

_DECIMALS = 3


def scene_features(scene: Scene) -> dict[str, Any]:
    """The rooms as polygons, the doors as lines and the things as points, in the site's metres."""
    entities = (*scene.rooms, *scene.doors, *scene.things)
    return {"type": "FeatureCollection", "scene": True, "features": [_feature(scene, one) for one in entities]}


def _feature(scene: Scene, entity: Entity) -> dict[str, Any]:
    properties = {"name": entity.name, "sort": entity.sort, "kind": entity.kind, "floor": entity.floor}
    properties["probability"], shape = round(entity.probability, _DECIMALS), entity.shape
    if entity.sort == "thing":
        room, shape = scene.room_of(entity), shapely.Point(entity.position)
        properties |= {"room": room.name if room else "", "extent": round(entity.extent, _DECIMALS)}
    geometry = shapely.geometry.mapping(shapely.transform(shape, lambda points: np.round(points, _DECIMALS)))
    return {"type": "Feature", "properties": properties, "geometry": geometry}
