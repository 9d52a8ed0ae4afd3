"""Turns a moving robot's scans and poses into a site's grid and graph, and says where in that graph it is."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aps_nav.errors import BlockedError, NotYetError, RobotError
from aps_nav.geometry import Point, Pose
from aps_nav.mapping.account import Coverage
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.site import Place, Site
from aps_nav.space.approach import Surroundings
from aps_nav.space.charts import Charts
from aps_nav.space.closures import Closures
from aps_nav.space.courses import pulled_taut
from aps_nav.space.coverage import measure_coverage
from aps_nav.space.edges import LONGEST_EDGE
from aps_nav.space.floor import LEAST_SLACK, WANTED_SLACK, Floor, Limit
from aps_nav.space.layout import AREA_REACH, FLOOR_REACH, Job, check_radius, lay, tidied
from aps_nav.space.paths import length_of
from aps_nav.space.registration import Registration
from aps_nav.space.runs import clear_run, run_window
from aps_nav.space.scan import Scan
from aps_nav.space.shut_ways import SHUT_WAYS, Line, ShutWays
from aps_nav.space.slam import SlamOccupancy
from aps_nav.space.track import TRACK, Track
from aps_nav.space.zones import Zones

AT_VIEWPOINT, AT_VIEWPOINT_GUIDED = 0.4, 0.9  # metres within which a panorama counts for a viewpoint
PAUSE_SCANS = 15  # for which a guided robot must stand, to get a viewpoint of its own
MAX_COORDINATE = 1e7  # metres
BEGAN = "began_at"  # a key of `site.notes`

_STILL = 0.05  # metres
_LOYALTY, _LOYALTY_SHARE = 0.3, 0.5  # hysteresis: metres, or share, by which another viewpoint must be nearer
_NEARBY = LONGEST_EDGE + 1.0  # metres in which to look for the robot's viewpoint
_DETOUR_ROOM = 2.5  # metres of floor round a drive
_AHEAD = 0.3  # metres from the robot's rim to where an unseen obstacle is taken to be
_LONGEST_RUN, _RUN_SHORTFALL = 200.0, 0.1  # metres of a straight drive, and by which the floor may have shrunk
_PLANNING_SCANS = 20  # for which a robot at rest draws nothing, so that a plan can pass what it has just forgotten
_SURE_SCANS = 2  # it takes this many echoes to mark a cell that was free


class Cartographer:
    """The one writer of a site's grid and graph. Use it from one thread. Its clock is the scans, at about 10 Hz."""

    def __init__(self, site: Site, robot_radius: float, zones: Zones, guided: bool = False) -> None:
        check_radius(robot_radius)
        self.site = site
        self.at_viewpoint = False
        self._radius, self._zones = robot_radius, zones
        self._near = AT_VIEWPOINT_GUIDED if guided else AT_VIEWPOINT
        self._occupancy = SlamOccupancy(site.grid, site.notes)
        self._may_draw = self._occupancy.chart is None  # the site was not made from a finished map
        self._registration = Registration(self._occupancy)
        self._charts = Charts(self._occupancy.chart or site.grid)
        self._closures, self._shut = Closures(), ShutWays(site.notes)
        self._track = Track(robot_radius, site.notes.get(TRACK, ())) if guided else None
        self._scan: Scan | None = None
        self._began: list[float] | None = site.notes.get(BEGAN)
        self._laid_all = False  # the radius, the zones or the mode may not be those that the site was saved with
        self._stale = False  # something other than the grid has changed round the robot
        self._due: dict[tuple[int, int], np.ndarray] = {}  # a spot in each square whose graph may be out of date
        self._rest, self._rested = np.zeros(2), 0
        self._undrawn = 0  # scans yet to be left off the grid
        self._viewpoint, self._located_at = "", np.zeros(2)
        self._leg = "", ""  # the viewpoints that the last approach went from and to

    @property
    def localised(self) -> bool:
        """Whether the robot's place in the site is known."""
        return self._registration.localised

    @property
    def is_settled(self) -> bool:
        """Whether the last scan was placed on the grid."""
        return self._registration.settled

    @property
    def has_just_paused(self) -> bool:
        """Whether the last scan made the robot's rest long enough for a viewpoint of its own."""
        return self._rested == PAUSE_SCANS

    @property
    def site_from_source(self) -> Pose:
        """The pose source's frame, within the site's."""
        return self._registration.site_from_source

    @property
    def pose(self) -> Pose:
        """The robot, in the site's frame."""
        return self._registration.pose

    def hint(self, pose: Pose) -> None:
        """Check a rough pose of the robot, in the site's frame, against the next scans."""
        _check_pose(pose, "initial pose")
        self._registration.hint(pose)

    def use_zones(self, zones: Zones) -> None:
        """Keep to other zones from now on. All of the graph is laid again."""
        self._zones, self._laid_all = zones, False

    def use_grid(self, grid: Grid) -> None:
        """Use a grid in the pose source's frame, from the next scan on. The laser draws only what SLAM has not."""
        self._charts.offer(grid)

    def skip(self) -> None:
        """Say, just before an update, that the robot may have driven on since the last one."""
        self._registration.skip()

    def update(self, scan: Scan, pose: Pose) -> None:
        """Take in a scan, and the base's pose at that time in the pose source's frame."""
        _check_pose(pose, "robot's pose")
        occupancy, registration = self._occupancy, self._registration
        is_keyframe = registration.update(scan, pose, self._charts.latest)
        for spot in self._closures.tick():
            self._mark_due(spot)
        self._reopen(self._shut.tick())
        if not self.localised:
            self.at_viewpoint = False
        if not registration.settled:
            return
        if placed := self._charts.place(occupancy.chart or occupancy.grid, self.site_from_source):
            chart, is_unmoved = placed
            if self._charts.is_growing and self._may_draw:
                occupancy.merge(chart, is_unmoved)
            else:
                occupancy.use_chart(tidied(chart, self._radius, self.site, self._here), is_unmoved)
            registration.on_new_chart(scan, self._charts.site_from_grid or Pose())
        self._undrawn = max(self._undrawn - 1, 0) if math.dist(self._rest, self._here) < _STILL else 0
        if is_keyframe and not self._undrawn:
            occupancy.add(scan, self.pose, self._radius)
        self._scan, here = scan, self._here
        self._began = self._began or here.tolist()
        self._rest, self._rested = (self._rest, self._rested + 1) if math.dist(self._rest, here) < _STILL else (here, 0)
        if self._track:
            self._stale |= self._track.extend(*here.tolist()) or self.has_just_paused
        if occupancy.changed or self._stale or not self._rested:
            self._mark_due(here)

    def locate(self) -> Place:
        """Bring the site up to date, and say at which viewpoint the robot is."""
        self.check_ready()
        self.at_viewpoint = False
        self._refresh()
        here, spots = self._here, self._spots_within(_NEARBY)
        surroundings = Surroundings(self._floor(here, _NEARBY + 1), here)
        distances = surroundings.distances(spots)
        if not distances:  # it is hemmed in, or off its track
            seen = self._floor(here, _NEARBY + 1, with_closures=False).in_sight
            distances = {name: math.dist(here, spot) for name, spot in spots.items() if seen(here, spot)}
        if not distances:
            raise NotYetError("the robot has no room to reach a viewpoint: move it, or what stands round it")
        nearest = min(distances, key=distances.__getitem__)
        loyalty = min(_LOYALTY, _LOYALTY_SHARE * distances[nearest] + _STILL)
        if math.dist(here, self._located_at) < _STILL and distances[nearest] > self._near:
            loyalty = math.inf
        if self._viewpoint not in distances or distances[self._viewpoint] > distances[nearest] + loyalty:
            self._viewpoint = nearest
        self._located_at = here
        self.at_viewpoint = distances[self._viewpoint] <= self._near
        return replace(self.site.place(self._viewpoint, self.pose.yaw), exact=self.at_viewpoint)

    def finish(self) -> None:
        """Bring all of the site up to date, and claim the last spot that was mapped. The robot may be lost by now."""
        self._laid_all = False
        self._refresh(here=self._rest)
        self._refresh(force=True, here=self._rest, must_claim=True)

    def coverage(self) -> Coverage:
        """How much of the known floor is in reach of the robot and of where it has looked round."""
        grid, site = self._occupancy.grid, self.site
        assert grid is not None
        limits: list[Limit] = [self.zones, self._track] if self._track else [self.zones]
        limit = "off the track that the robot was driven along" if self._track else self.zones.describe()
        spots = [self._rest, *map(self._spot, site.observations)]
        whole, allowed = Floor(grid, self._radius), Floor(grid, self._radius, limits)
        return measure_coverage(whole, allowed, spots, limit, is_drawn=self._occupancy.chart is None)

    def claim(self, spot: np.ndarray) -> None:
        """Give a spot (2,) where the robot has been a viewpoint, as a pause there would."""
        if all(math.dist(spot, position[:2]) > self._near for position in self.site.positions.values()):
            self._refresh(force=True, here=spot, must_claim=True)

    def approach(self, viewpoint: str) -> list[tuple[float, float]]:
        """Waypoints from the robot to a viewpoint, in the site's frame. Raises `BlockedError` if there is no way."""
        self.check_ready()
        if viewpoint not in self.site.positions:
            raise BlockedError(f"viewpoint {viewpoint!r} is not in the site, or no longer")
        self._leg = self._viewpoint, viewpoint
        waypoints = self._surroundings_to(viewpoint).waypoints(self._spot(viewpoint))
        if waypoints is None:
            self.block(viewpoint)
            raise BlockedError(f"there is no clear way to viewpoint {viewpoint}")
        if self._track:
            self._track.follow(np.vstack([self._here, waypoints]))
        return [(x, y) for x, y in waypoints.tolist()]

    def approach_along(self, course: Sequence[Point], shortcut: float) -> list[Point]:
        """Waypoints that pass each point by at most `shortcut` metres, and end on the last. Raises `BlockedError`."""
        self.check_ready()
        corners = [self._here]
        if not (course and shortcut >= 0 and length_of(np.vstack([corners, course])) <= _LONGEST_RUN):
            raise RobotError(f"a course needs points within {_LONGEST_RUN:g} m, and a shortcut of 0 or more")
        for goal in np.array(course):
            if (leg := self._surroundings(corners[-1], goal).waypoints(goal)) is None:
                raise BlockedError(f"there is no clear way to ({goal[0]:.1f}, {goal[1]:.1f})")
            corners.extend(leg)
        low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        way = pulled_taut(
            self._floor((low + high) / 2, max(high - low) / 2 + _DETOUR_ROOM), np.array(corners), shortcut
        )
        if self._track:
            self._track.follow(way)
        return [(x, y) for x, y in way[1:].tolist()]

    def clearance(self, start: Pose, metres: float) -> float:
        """How many of the metres ahead of a pose in the site's frame the robot may drive."""
        self.check_ready()
        _check_pose(start, "start")
        if not 0 <= metres <= _LONGEST_RUN:
            raise RobotError(f"a straight drive must be of 0 to {_LONGEST_RUN:g} m, not {metres}")
        return clear_run(self._floor(*run_window(start, metres, self._radius)), start, metres)

    def approach_spot(self, spot: Point) -> list[Point]:
        """The one waypoint of a straight drive to a spot, never beyond the clear floor. Raises `BlockedError`."""
        x, y, _ = self.pose
        start, metres = Pose(x, y, math.atan2(spot[1] - y, spot[0] - x)), math.dist((x, y), spot)
        if (clear := self.clearance(start, metres)) < metres - _RUN_SHORTFALL:
            raise BlockedError(f"the map shows only {clear:.1f} m of free and allowed floor that way")
        end = start.compose(Pose(clear))[:2]
        if self._track:
            self._track.follow(np.array([(x, y), end]))
        return [end]

    def block(self, viewpoint: str) -> None:
        """The robot was stopped on its way to a viewpoint: close the edge, or the viewpoint if it was there already."""
        if not self.localised or self._scan is None or viewpoint not in self.site.positions:
            return
        starts = {self._viewpoint, self._leg[0] if self._leg[1] == viewpoint else ""} - {viewpoint, ""}
        self._draw_surely()
        here, goal = self._here, self._spot(viewpoint)
        surroundings = self._surroundings_to(viewpoint)
        is_seen = not surroundings.is_straight(goal)
        self._refresh(force=True)
        edges = {frozenset((start, viewpoint)) for start in starts if self.site.graph.has_edge(start, viewpoint)}
        if edges or not is_seen:
            distance = max(math.dist(here, goal), 1e-6)
            spot, (xs, ys) = here + (goal - here) * min((self._radius + _AHEAD) / distance, 1), self._scan.points.T
            is_ahead = (xs > 0) & (xs < self._radius + _AHEAD) & (np.abs(ys) < self._radius + LEAST_SLACK)
            self._closures.close(edges, spot, not is_seen, is_explained=bool(is_ahead.any()))
            self._refresh(force=True)

    def look_again(self, keep_seen: bool) -> bool:
        """Forget what has come to shut any way; or only what the laser does not see now. Says whether any was shut."""
        self.check_ready()
        lines, spots = self._shut.lines if keep_seen else self._shut.forget(), self._closures.lift_explained()
        self._reopen(lines)
        for spot in spots:
            self._mark_due(spot)
        if lines and keep_seen:
            self._draw_surely()
        elif lines:
            self._undrawn = _PLANNING_SCANS
        self._refresh()
        return bool(lines or spots)

    def _reopen(self, lines: list[Line]) -> None:
        for line in np.array(lines):
            self._occupancy.clear(line, self._radius + WANTED_SLACK)
            self._mark_due(line.mean(axis=0))

    def _draw_surely(self) -> None:
        """Mark all that the last scan saw."""
        for _ in range(_SURE_SCANS if self._registration.settled else 0):
            assert self._scan is not None
            self._occupancy.add(self._scan, self.pose, self._radius)

    @property
    def _here(self) -> np.ndarray:
        return np.array(self.pose[:2])

    def _spot(self, viewpoint: str) -> np.ndarray:
        return np.array(self.site.positions[viewpoint][:2])

    def _spots_within(self, metres: float) -> dict[str, np.ndarray]:
        here, positions = self.pose[:2], self.site.positions
        return {name: self._spot(name) for name in sorted(positions) if math.dist(here, positions[name][:2]) <= metres}

    def check_ready(self) -> None:
        """Raise unless the robot knows where it is, and stands where it is allowed."""
        if not self.localised:
            raise NotYetError("the scan does not match the site's map yet: give an initial pose, or move the robot")
        if self._scan is None:
            raise NotYetError("no laser scan with a pose has come yet")
        self.zones.check(self.pose.x, self.pose.y, self._radius)

    @property
    def zones(self) -> Zones:
        """The zones, centred on where the site began."""
        x, y = self._began or self._zones.centre
        return replace(self._zones, centre=(x, y))

    def _floor(self, centre: np.ndarray | None, reach: float, with_closures: bool = True) -> Floor:
        grid = self._occupancy.grid if centre is None else self._occupancy.around(centre, reach)
        assert grid is not None
        limits: list[Limit] = [self.zones, self._closures] if with_closures else [self.zones]
        return Floor(grid, self._radius, [*limits, self._track] if self._track else limits)

    def _surroundings_to(self, viewpoint: str) -> Surroundings:
        return self._surroundings(self._here, self._spot(viewpoint))

    def _surroundings(self, start: np.ndarray, goal: np.ndarray) -> Surroundings:
        return Surroundings(self._floor((start + goal) / 2, math.dist(start, goal) / 2 + _DETOUR_ROOM), start)

    def _mark_due(self, spot: np.ndarray) -> None:
        column, row = (spot // (AREA_REACH / 2)).astype(int).tolist()
        self._due[column, row] = spot

    def _refresh(self, force: bool = False, here: np.ndarray | None = None, must_claim: bool = False) -> None:
        """Lay the graph round the robot, and wherever else it may be out of date."""
        site, here = self.site, self._here if here is None else here
        if not (force or self._due or not self._laid_all):
            return
        if self._occupancy.changed or site.grid is None:
            site.grid = self._occupancy.snapshot(site.notes)
        site.notes[BEGAN] = self._began
        if self._track:
            site.notes[TRACK] = self._track.points
        centres = [here]
        for spot in self._due.values():
            if all(np.abs(spot - centre).max() > AREA_REACH * 2 / 3 for centre in centres):
                centres.append(spot)
        pinned = self._spots_within(self._near)
        paused = self._track is not None and self._rested >= PAUSE_SCANS and not pinned
        growing = not self._track and (self._occupancy.chart is None or self._charts.latest is not None)
        job = Job(None, here, not site.positions, pinned, self._closures.edges, growing, rooms=not self._track)
        for centre in centres[::-1] if self._laid_all else [None]:
            claim = job.claim or ((paused or must_claim) and (centre is here or centre is None))
            edges, floor = self._edges_round(centre), self._floor(centre, FLOOR_REACH)
            lay(site, floor, replace(job, centre=centre, claim=claim))
            self._shut.note(edges, site, floor)
            job = replace(job, claim=not site.positions)
        for edge in job.closed:  # a viewpoint that was laid again may have been given such an edge's end as its name
            site.remove_edge(*edge)
        site.notes[SHUT_WAYS] = np.array(self._shut.lines).tolist()
        self._laid_all, self._stale = True, False
        self._due.clear()

    def _edges_round(self, centre: np.ndarray | None) -> dict[tuple[str, str], Line]:
        """With no spot, all of them."""
        at = self.site.positions
        near = [name for name in at if centre is None or math.dist(at[name][:2], centre) <= FLOOR_REACH]
        edges = map(sorted, self.site.graph.edges(near))
        return {(first, second): (at[first][:2], at[second][:2]) for first, second in edges}


def _check_pose(pose: Pose, what: str) -> None:
    if not all(abs(part) <= MAX_COORDINATE for part in pose):
        raise RobotError(f"the {what} must be finite and within {MAX_COORDINATE:.0e} m, not {tuple(pose)}")
