"""The stack's messages, in the form in which the console's page reads them."""

import math
import zlib
from collections.abc import Iterable
from typing import Any

from aps_msgs import msg
from aps_msgs.srv import GetMap, GetPose, GetView, PreviewInstruction
from aps_nav.geometry import wrap

Part = dict[str, Any]  # bytes become base64

_DIGITS = 3


def pose_part(answer: GetPose.Response) -> Part:
    """Where the robot is."""
    from aps_nav.ros.messages import pose_of  # it brings networkx, which an unwatched console need not hold

    return {name: round(number, _DIGITS) for name, number in pose_of(answer.pose)._asdict().items()}


def site_part(answer: GetMap.Response) -> Part:
    """The graph, the named places, the rooms and the things."""
    graph = answer.graph
    points = _points(viewpoint.position for viewpoint in graph.viewpoints)
    return {
        "viewpoints": [
            {"name": viewpoint.name, "at": point, "observed": bool(observed)}
            for viewpoint, point, observed in zip(graph.viewpoints, points, graph.observed, strict=True)
        ],
        "edges": list(zip(graph.edge_starts, graph.edge_ends, strict=True)),
        "places": [{"name": tag.name, "outline": _points(_outline(tag))} for tag in answer.places],
        "landmarks": [{"word": one.word, "at": _points([one])[0]} for one in answer.landmarks],
        "rooms": [
            {"id": room.id, "name": room.name, "at": _points([room.middle])[0], "outline": _points(room.outline)}
            for room in answer.rooms
        ],
    }


def grid_part(grid: msg.Grid) -> Part | None:
    """The occupancy grid with its cells deflated, if there is one."""
    if not grid.columns:
        return None
    cells, [origin] = zlib.compress(grid.cells, level=1), _points([grid.origin])
    return {"cells": cells, "columns": grid.columns, "resolution": grid.resolution, "origin": origin}


def view_part(answer: GetView.Response) -> Part:
    """A panorama, and where its things are as shares of the picture's width and height."""
    sightings = [
        {
            "word": pin.word,
            "score": pin.probability,
            "at": [0.5 - wrap(pin.yaw - answer.panorama.yaw) / math.tau, 0.5 - pin.elevation / math.pi],
        }
        for pin in answer.pins
    ]
    jpeg = bytes(answer.panorama.jpeg)
    return {"jpeg": jpeg, "sightings": sightings, "pending": bool(jpeg) and not answer.observation.backbone}


def preview_part(answer: PreviewInstruction.Response) -> Part:
    """A route with its confidence and clauses, and any refusal."""
    clauses = [
        {"text": clause.text, "landmark": clause.landmark, "path": _points(stop.position for stop in clause.route)}
        for clause in answer.clauses
    ]
    return {
        "refusal": answer.error_msg,
        "path": _points(answer.path),
        "confidence": answer.confidence,
        "wording": answer.wording,
        "understood": list(answer.understood),
        "clauses": clauses,
    }


def _outline(tag: msg.Tag) -> list[Any]:
    return list(tag.points[: tag.rings[0] if tag.rings else None])


def _points(points: Iterable[Any]) -> list[tuple[float, float]]:
    return [(round(point.x, _DIGITS), round(point.y, _DIGITS)) for point in points]
