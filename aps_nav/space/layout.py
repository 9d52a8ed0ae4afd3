"""Lays a site's viewpoints and edges on an occupancy grid: on all of it, or on the part round a robot."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import cv2
import networkx as nx
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.site import Site
from aps_nav.mapping.tags import shape_of
from aps_nav.space.edges import LONGEST_EDGE, Draft
from aps_nav.space.floor import LAID_FOR, LEAST_SLACK, TIGHT_SLACK, WANTED_SLACK, Floor, Limit
from aps_nav.space.floor_choice import FloorChoice, OutOfReach
from aps_nav.space.ground import without_ground
from aps_nav.space.occupancy import DRAWN, OBSTACLES
from aps_nav.space.placement import SPACING, Placement
from aps_nav.space.speckle import despeckled

AREA_REACH = 7.0  # metres each way from its centre that a partial layout changes
FLOOR_REACH = AREA_REACH + LONGEST_EDGE + 0.5  # and that it must see
SAME_SPOT = 0.6  # metres; a viewpoint that is laid again this near keeps its name
RELAY_CHANGE = 0.15  # the share by which the known floor round a tentative viewpoint must change for that
LOOKOUT = 0.0  # stored in place of that area for a lookout, so that it is laid again every time

NAMED, TENTATIVE = "viewpoints_named", "tentative_viewpoints"  # keys of `site.notes`


@dataclass(frozen=True)
class Job:
    """What a layout must respect besides the floor. The defaults suit a finished map with no robot on it."""

    centre: np.ndarray | None = None  # of the area to work on; None is everywhere
    robot: np.ndarray | None = None
    claim: bool = False  # the robot needs a viewpoint where it stands
    pinned: Collection[str] = ()  # unobserved viewpoints that must stay as they are
    closed: Collection[frozenset[str]] = ()  # edges that must not be laid
    growing: bool = False  # the grid will grow, so new viewpoints are tentative and the unknown needs lookouts
    rooms: bool = True  # the floor has doorways and rooms, which a mere track has not
    floors: Sequence[np.ndarray] = ()  # a spot on each floor that gets a graph, though no robot or viewpoint is there

    def covers(self, points: np.ndarray) -> bool:
        """Whether a point (2,) is in the area."""
        return self.centre is None or bool(np.abs(points - self.centre).max() <= AREA_REACH)


def lay_graph(site: Site, grid: Grid, robot_radius: float, allowed: Limit | None = None) -> OutOfReach:
    """Lay a graph on `grid`, which is tidied and becomes the site's. `allowed` may be `Zones`.

    Observed viewpoints stay, and the graph covers the floor that joins them. With none, it covers each floor that
    has one of the site's tags or is clearly indoors, so it may have several parts.
    """
    check_radius(robot_radius)
    grid = tidied(grid, robot_radius, site)
    floor = Floor(grid, robot_radius, [allowed] if allowed else [])
    choice = FloorChoice(floor, site.tags)
    lay(site, floor, Job(floors=() if site.observations else choice.spots()))
    site.notes[LAID_FOR] = robot_radius
    if grid is not site.grid:
        site.grid = grid
        site.notes.update({DRAWN: False, OBSTACLES: []})
    return choice.out_of_reach(site.positions.values())


def tidied(grid: Grid, robot_radius: float, site: Site, robot: np.ndarray | None = None) -> Grid:
    """A given map without speckle, and without the ground round its building unless the site or robot is out there."""
    tagged = (shape_of(tag).representative_point().coords[0] for tag in site.tags)
    visited = (site.positions[name][:2] for name in site.observations)
    wanted = chain(tagged, visited, () if robot is None else [robot.tolist()])
    return despeckled(without_ground(grid, wanted), robot_radius)


def check_radius(robot_radius: float) -> None:
    """Refuse a radius that no robot has."""
    if not 0 < robot_radius < math.inf:
        raise ApsError(f"the robot's radius must be a positive number of metres, not {robot_radius}")


def lay(site: Site, floor: Floor, job: Job) -> None:
    """Bring the site's graph up to date with the floor. The site is touched only where it must change."""
    tentative: dict[str, float] = dict(site.notes.get(TENTATIVE, {}))
    spots = {name: np.array(position[:2]) for name, position in sorted(site.positions.items())}
    if job.centre is not None:
        spots = {name: spot for name, spot in spots.items() if np.abs(spot - job.centre).max() <= FLOOR_REACH}
    draft = Draft(floor, site.graph.copy(), dict(spots), job.closed)
    loose = {name for name in spots if name in site.frontier and job.covers(spots[name])}
    # A finished map's viewpoints outlast a shut door. Any others must prove that they can be reached.
    unproven = loose if job.robot is None else loose.intersection(tentative).difference(job.pinned)
    reachable = _reachable(floor, [*job.floors, *(spots[name] for name in spots if name not in unproven)], job.robot)
    for name in sorted(loose):
        stranded = name in unproven and floor.nearest(reachable, spots[name], 2 * floor.resolution) is None
        outdated = name in unproven and name in tentative and _is_outdated(floor, spots[name], tentative[name])
        if stranded or outdated or floor.slack_at(spots[name]) < LEAST_SLACK:
            draft.remove(name)
    if job.claim and job.robot is not None:
        _claim(draft, job.robot)
    lookouts = _place(draft, reachable, job, site.observations)
    draft.link(job.covers)
    placed = len(draft.new)
    draft.bridge(reachable)
    if len(draft.new) > placed:
        draft.link(job.covers)
    anchors = {*_robots_own(draft, job.robot), *(_one_of_each_floor(draft, reachable) if job.floors else ())}
    _drop_islands(draft, unproven.union(draft.new) - anchors)

    names = _name(site, draft, {name: spot for name, spot in spots.items() if name not in draft.spots})
    for new, name in names.items():
        tentative.pop(name, None)
        if job.growing:
            tentative[name] = LOOKOUT if new in lookouts else _known_area(floor, draft.spots[new])
    _adopt(site, draft, names)
    site.notes[TENTATIVE] = {name: area for name, area in tentative.items() if name in site.frontier}


def _reachable(floor: Floor, spots: Sequence[np.ndarray], robot: np.ndarray | None) -> np.ndarray:
    """The cells that join one of the spots or the robot; with neither, the largest stretch of floor."""
    passable = floor.slack >= TIGHT_SLACK
    count, labels = cv2.connectedComponents(passable.view(np.uint8), connectivity=4)
    cells = [floor.nearest(passable, spot, 2 * floor.resolution) for spot in spots]
    cells.append(None if robot is None else floor.step_out(robot, TIGHT_SLACK))
    chosen = np.zeros(count, bool)
    chosen[[labels[cell] for cell in cells if cell]] = True
    if robot is None and count > 1 and not chosen.any():
        chosen[np.bincount(labels[passable]).argmax()] = True
    return chosen[labels]


def _claim(draft: Draft, robot: np.ndarray) -> None:
    """Add a viewpoint where the robot stands, or else at the nearest spot with room, unless there is one."""
    floor, spot = draft.floor, robot
    if floor.slack_at(robot) < WANTED_SLACK:
        cell = floor.step_out(robot, WANTED_SLACK + floor.resolution) or floor.step_out(robot, TIGHT_SLACK)
        if cell is None:
            return
        spot = floor.centre(cell)
    if all(math.dist(spot, other) > SAME_SPOT for other in draft.spots.values()):
        draft.add(spot)


def _robots_own(draft: Draft, robot: np.ndarray | None) -> list[str]:
    """The nearest viewpoint that the robot can see, if there is one."""
    if robot is None:
        return []
    near = sorted((math.dist(robot, spot), name) for name, spot in draft.spots.items())
    return [name for gap, name in near if gap <= SPACING and draft.floor.in_sight(robot, draft.spots[name])][:1]


def _place(draft: Draft, reachable: np.ndarray, job: Job, observed: Collection[str]) -> list[str]:
    """Add the viewpoints that the floor lacks. Returns those that are lookouts."""
    floor, area = draft.floor, np.zeros_like(reachable)
    area[np.s_[:] if job.centre is None else floor.disc(job.centre, AREA_REACH - floor.resolution)[0]] = True
    placement = Placement(floor, reachable, area, list(draft.spots.values()))
    if job.rooms:
        placement.in_rooms()
    else:
        placement.mark_all()
    placement.on_open_floor()
    for point in placement.points[len(draft.spots) :]:
        draft.add(point)
    if job.growing:
        visited = {*observed, *job.pinned, *(_robots_own(draft, job.robot) if job.claim else ())}
        placement.at_openings([spot for name, spot in draft.spots.items() if name not in visited])
    return [draft.add(point) for point in placement.points[len(draft.spots) :]]


def _known_area(floor: Floor, spot: np.ndarray) -> float:
    box, distances = floor.disc(spot, SPACING)
    return round(float((floor.free[box] & (distances < SPACING)).sum()) * floor.resolution**2, 2)


def _is_outdated(floor: Floor, spot: np.ndarray, area: float) -> bool:
    return abs(_known_area(floor, spot) - area) > RELAY_CHANGE * area


def _one_of_each_floor(draft: Draft, reachable: np.ndarray) -> list[str]:
    """For each stretch of reachable floor, a viewpoint of the graph's largest part there."""
    labels, found = cv2.connectedComponents(reachable.view(np.uint8), connectivity=4)[1], {}
    for part in sorted(nx.connected_components(draft.graph), key=lambda part: (len(part), min(part))):
        if cell := draft.floor.nearest(reachable, draft.spots[min(part)], 2 * draft.floor.resolution):
            found[labels[cell]] = min(part)
    return list(found.values())


def _drop_islands(draft: Draft, unproven: set[str]) -> None:
    """Remove the parts of the graph that hold only unproven viewpoints, unless that is all of it."""
    parts = sorted(nx.connected_components(draft.graph), key=lambda part: (len(part), min(part)))
    islands = [part for part in parts if part <= unproven]
    for island in islands[:-1] if len(islands) == len(parts) else islands:
        for name in island:
            draft.remove(name)


def _name(site: Site, draft: Draft, gone: dict[str, np.ndarray]) -> dict[str, str]:
    """Give each new viewpoint the name of one that it replaces, or else a name that the site has never used."""
    names, named = {}, site.notes.get(NAMED, 0)
    for new in filter(draft.spots.__contains__, draft.new):
        distance, name = min(((math.dist(draft.spots[new], gone[old]), old) for old in gone), default=(math.inf, ""))
        if distance <= SAME_SPOT and draft.floor.in_sight(draft.spots[new], gone[name]):
            del gone[name]
        else:
            while (name := f"v{named}") in site.positions:
                named += 1
            named += 1
        names[new] = name
    site.notes[NAMED] = named
    return names


def _adopt(site: Site, draft: Draft, names: dict[str, str]) -> None:
    laid = Site()
    for name in draft.graph:
        x, y = draft.spots[name].tolist() if name in names else site.positions[name][:2]
        laid.add_viewpoint(names.get(name, name), (x, y, 0.0))
    for first, second in draft.graph.edges:
        laid.add_edge(names.get(first, first), names.get(second, second))
    site.adopt_graph(laid)
