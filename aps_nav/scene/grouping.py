"""Rooms on a site that has only a graph: viewpoints that see the same kind of room, and are joined, are in one."""

from collections.abc import Callable, Mapping
from itertools import count

import networkx as nx
import numpy as np
import shapely
from scipy.special import log_softmax

from aps_nav.concepts import ROOM_KINDS
from aps_nav.mapping.site import Site
from aps_nav.scene.floor_plan import Area, Door, FloorPlan

_NEIGHBOURS_WEIGHT = 0.5  # of the mean of what a viewpoint's neighbours see, beside what it sees itself
_REACH = 2.0  # metres from its viewpoints that a room extends
_DOOR_WIDTH = 0.9  # metres; a graph does not show the real one


def group_viewpoints(
    site: Site, floors: Mapping[str, int], room_logits: Callable[[str], np.ndarray | None]
) -> dict[int, FloorPlan]:
    """The plan of each floor. A door lies across the shortest edge between two rooms."""
    beliefs = {name: log_softmax(logits) for name in site.positions if (logits := room_logits(name)) is not None}
    kinds = {name: _kind(beliefs, name, site.graph) for name in site.positions}
    plans, ids = {}, count(1)
    for floor in sorted(set(floors.values())):
        graph = site.graph.subgraph(name for name in site.positions if floors[name] == floor)
        alike = nx.subgraph_view(graph, filter_edge=lambda first, second: kinds[first] == kinds[second])
        groups = {next(ids): sorted(group) for group in sorted(nx.connected_components(alike), key=min)}
        cells = _cells({name: site.positions[name][:2] for name in graph})
        areas = (
            Area(number, _outline([cells[name] for name in group]), kinds[group[0]] == "hallway")
            for number, group in groups.items()
        )
        area_of = {name: number for number, group in groups.items() for name in group}
        plans[floor] = FloorPlan(tuple(areas), _doors(site, graph, area_of))
    return plans


def _kind(beliefs: Mapping[str, np.ndarray], name: str, graph: nx.Graph) -> str:
    others = [beliefs[other] for other in graph[name] if other in beliefs]
    belief = beliefs.get(name, 0) + (_NEIGHBOURS_WEIGHT * np.mean(others, axis=0) if others else 0)
    return ROOM_KINDS[int(np.argmax(belief))] if np.ndim(belief) else ""


def _cells(points: Mapping[str, tuple[float, float]]) -> dict[str, shapely.Geometry]:
    """The floor that is nearer to each viewpoint than to any other."""
    spots = shapely.points(list(points.values()))
    discs = shapely.buffer(spots, _REACH, quad_segs=2)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(spots), extend_to=shapely.union_all(discs)))
    if len(cells) > 1:
        discs = shapely.intersection(discs, cells[shapely.STRtree(cells).nearest(spots)])
    return dict(zip(points, discs, strict=True))


def _outline(cells: list[shapely.Geometry]) -> shapely.Polygon:
    pieces = shapely.get_parts(shapely.union_all(cells, grid_size=0.01))
    return shapely.Polygon(max(pieces, key=shapely.area).exterior)


def _doors(site: Site, graph: nx.Graph, area_of: Mapping[str, int]) -> tuple[Door, ...]:
    doors: dict[tuple[int, int], Door] = {}
    for first, second, metres in sorted(graph.edges(data="weight"), key=lambda edge: (edge[2], *sorted(edge[:2]))):
        low, high = sorted((area_of[first], area_of[second]))
        if low != high and metres:
            a, b = (np.array(site.positions[name][:2]) for name in (first, second))
            across = (b - a)[::-1] * (-1, 1) * _DOOR_WIDTH / 2 / metres
            (x0, y0), (x1, y1) = ((a + b) / 2 + np.array([across, -across])).tolist()
            doors.setdefault((low, high), Door((low, high), ((x0, y0), (x1, y1))))
    return tuple(doors.values())
