"""Exact moves and trips by the shortest way, with a real robot or an imagined one."""

import heapq
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import networkx as nx

from aps_nav.errors import BlockedError, MoveLimitError, NoRouteError
from aps_nav.geometry import Point, Pose, Position, wrap
from aps_nav.language.task import Approach
from aps_nav.mapping.robot import Steerable
from aps_nav.planning.arrival import AT_SPOT, AT_VIEWPOINT, BESIDE, aim_of, is_at, reach_viewpoint, shortfall
from aps_nav.planning.barriers import Barrier
from aps_nav.planning.courses import aimed, allowed_part, over_the_floor, slack
from aps_nav.planning.destinations import Destination
from aps_nav.planning.gliding import can_glide, glide
from aps_nav.planning.navigator import Journey
from aps_nav.planning.roadmap import Waypoint

_LARGEST_TURN = math.radians(170)  # a base takes the shorter way round, so a larger turn is made in parts
_SHORTFALL = 0.05  # metres by which the clear floor may fall short of a distance
_THERE = 0.1  # metres from a spot, within which no drive is begun
_MISS = 0.15  # metres by which a straight drive may miss its end, or half of a shorter drive
_MISS_ANGLE = math.radians(5)  # by which a turn may miss
_TRIES = 2  # at a turn or a straight drive that misses
_APPROACHES = 8  # the nearest viewpoints, from which a straight drive to a place is sought
_ON_THE_SPOT, _SETTLES = 0.025, 3  # metres from a place that has a heading, and the short drives to come so near
_SHORT_CUT, _LAST_STRETCH = 4.5, 8.0  # metres of straight drive to a spot: in place of the graph, and after it
_AHEAD = math.radians(50)  # for a robot that has only the graph: an edge's angle to the heading


class Steering:
    """One journey's turns, straight drives and trips by the shortest way. Each is checked against the pose."""

    def __init__(self, journey: Journey, robot: Steerable, spare_moves: int) -> None:
        self._journey, self._robot, self._site = journey, robot, journey.site
        self._allowed, self._barrier = journey.moves + spare_moves, Barrier()
        self._yaw = robot.pose().yaw  # as intended, so that errors do not add up
        self.traced = 0  # the waypoints of the last course that were reached

    def resume(self, moves: int) -> None:
        """Go on after some moves that a navigator has made."""
        self._allowed, self._yaw = self._allowed + moves, self._robot.pose().yaw

    def advance(self, metres: float) -> None:
        """Drive straight ahead."""
        (self._hop if self._site.grid is None else self._advance)(metres)

    @property
    def _here(self) -> str:
        return self._journey.situation.viewpoint

    @property
    def _graph(self) -> nx.Graph:
        return self._barrier.cut(self._site).graph

    def turn(self, radians: float) -> None:
        """Turn on the spot, to the left if positive."""
        parts = math.ceil(abs(radians) / _LARGEST_TURN)
        for _ in range(parts):
            self.face(wrap(self._yaw + radians / parts))

    def face(self, yaw: float) -> None:
        """Turn the shorter way round."""
        self._yaw = yaw
        for _ in range(_TRIES):
            self._robot.face(yaw)
            if (miss := abs(wrap(self._robot.pose().yaw - yaw))) <= _MISS_ANGLE:
                return
        raise BlockedError(f"the turn ended {math.degrees(miss):.0f} degrees off: the base did not turn as it was told")

    def _advance(self, metres: float) -> None:
        start = self._robot.pose()._replace(yaw=self._yaw)
        clear = self._robot.clearance(start, metres)
        if clear < metres - _SHORTFALL or not clear:
            shown = math.floor(clear * 10) / 10
            raise NoRouteError(f"the map shows only {shown:g} m of free and allowed floor that way, not {metres:.3g} m")
        if self._drive(start, clear) > 1:  # a second try may have turned the robot
            self.face(self._yaw)

    def _drive(self, start: Pose, metres: float) -> int:
        """Drive straight until the pose shows that the robot is there. Returns the number of tries."""
        end, here = start.compose(Pose(metres))[:2], start[:2]
        cause: BlockedError | str = ""
        for tries in range(1, _TRIES + 1):
            try:
                self._robot.drive_to(end)
            except BlockedError as error:
                cause = error
            before, here = here, self._robot.pose()[:2]
            self._journey.look_around(math.dist(before, here))
            if math.dist(here, end) <= min(_MISS, max(metres / 2, _SHORTFALL)):
                return tries
            if cause:
                break
        cause = cause or f"the base ended {math.dist(here, end):.2f} m from where it was sent"
        raise BlockedError(f"stopped after {math.dist(start[:2], here):.1f} of {metres:.1f} m: {cause}")

    def _hop(self, metres: float) -> None:
        """With no grid, the nearest that edges which lead ahead come to the distance."""
        frame = self._robot.pose()._replace(yaw=self._yaw).inverse()
        route, miss = [self._here], math.inf
        while True:
            spots = {name: frame.compose(Pose(*self._site.positions[name][:2])) for name in self._site.graph[route[-1]]}
            last = frame.compose(Pose(*self._site.positions[route[-1]][:2]))
            misses = [
                (round(math.dist(spot[:2], (metres, 0)), 6), name)
                for name, spot in spots.items()
                if abs(math.atan2(spot.y - last.y, spot.x - last.x)) < _AHEAD
            ]
            if not misses or min(misses)[0] >= miss:
                break
            miss, name = min(misses)
            route.append(name)
        if miss > slack(metres):
            raise NoRouteError(
                f"the robot moves only along the graph, and no viewpoint is about {metres:.3g} m that way"
            )
        self._allowed += len(route) - 1
        for name in route[1:]:
            self._journey.go_to(name, self._allowed)
        if self._here != route[-1]:
            raise MoveLimitError(f"gave up after {self._journey.moves} moves")
        self.face(self._yaw)

    def head_for(self, order: Approach, destination: Destination, barrier: Barrier) -> None:
        """It takes no way round an obstacle, since that could be longer than the order allows."""
        self._barrier, site, start = barrier, self._site, self._robot.pose()[:2]
        way = (
            [] if destination.viewpoint == self._here else _shortest_way(self._graph, self._here, destination.viewpoint)
        )
        stops = [site.positions[name][:2] for name in (self._here, *way)]
        if site.grid is None:
            part = allowed_part([start, *stops], order, self._yaw, whole_legs=True)
            hops = way[: len(part[2:])]
            self._allowed += len(hops)
            for name in hops:
                if blocked := self._journey.try_move(name):
                    raise blocked
        else:
            course = over_the_floor(start, stops, destination.spot, self._robot.clearance)
            for spot in allowed_part(course, order, self._yaw, whole_legs=False)[1:]:
                here = self._robot.pose()[:2]
                self._yaw = aimed(here, spot).yaw
                self._advance(math.dist(here, spot))
        self._yaw = self._robot.pose().yaw

    def trace(self, waypoints: Sequence[Waypoint], barrier: Barrier) -> None:
        """It takes no way round an obstacle, since that could lead by the wrong side of a thing."""
        self._barrier, journey = barrier, self._journey
        for number, (position, viewpoint) in enumerate(waypoints):
            self.traced = number
            here = self._robot.pose()[:2]
            if self._graph.has_edge(self._here, viewpoint):
                self._allowed += 1
                if blocked := journey.try_move(viewpoint):
                    raise BlockedError(f"the way that was asked for is blocked: {blocked}") from blocked
            elif viewpoint == self._here:
                reach_viewpoint(journey, self._robot)
            elif self._site.grid is None:
                raise BlockedError("the way that was asked for is no longer on the map")
            elif (metres := math.dist(here, position[:2])) > _THERE:
                self._yaw = aimed(here, position[:2]).yaw
                self._advance(metres)
        if waypoints and waypoints[-1].viewpoint:
            reach_viewpoint(journey, self._robot)
        self._yaw = self._robot.pose().yaw

    def visit(self, destination: Destination, barrier: Barrier) -> None:
        """Go to a destination, and face it if it is a thing."""
        self._barrier, site, position = barrier, self._site, destination.position(self._site)
        remembered = replace(destination, spot=destination.spot or position[:2])  # viewpoints may be laid anew
        try:
            if destination.spot or destination.tag:
                self._reach(destination, position)
            else:
                self._follow_graph(position)
                if math.dist(self._robot.pose()[:2], position[:2]) > BESIDE:
                    raise NoRouteError("the map no longer has a viewpoint there")
        except (BlockedError, MoveLimitError) as error:
            raise type(error)(f"{error}; it is {shortfall(site, remembered, self._robot.pose()[:2])}") from error
        except NoRouteError as error:
            missed = shortfall(site, remembered, self._robot.pose()[:2])
            raise NoRouteError(f"the robot gets no nearer than {missed}: {error}") from error
        here, thing = self._robot.pose()[:2], destination.face or (destination.tag and destination.spot)
        if destination.tag and destination.spot and destination.tag.yaw is not None:
            self._settle(destination.spot)
            self.face(destination.tag.yaw)
        elif thing and math.dist(here, thing) > AT_SPOT:  # it is beside a thing, and not on a spot
            self.face(aimed(here, thing).yaw)
        self._yaw = self._robot.pose().yaw

    def _settle(self, spot: Point) -> None:
        """Close the last centimetres to a spot, as far as the floor allows."""
        for _ in range(_SETTLES):
            here = self._robot.pose()[:2]
            towards, metres = aimed(here, spot), math.dist(here, spot)
            if not _ON_THE_SPOT < metres <= AT_SPOT or (clear := self._robot.clearance(towards, metres)) < _ON_THE_SPOT:
                return
            with suppress(BlockedError):  # the laser may keep it farther off than the map does
                self._robot.drive_to(towards.compose(Pose(clear))[:2])
            self._journey.look_around(math.dist(here, self._robot.pose()[:2]))

    def _reach(self, destination: Destination, position: Position) -> None:
        """Follow the graph until a straight drive arrives at a named place or a spot."""
        site = self._site

        is_there = self._cut_across(destination) or self._follow_graph(
            self._last_viewpoint(destination, position), destination
        )
        if not is_there and (destination.spot or not is_at(site, destination, self._robot.pose()[:2])):
            self._slip_to(self._last_stretch(destination, self._robot.pose()[:2], _LAST_STRETCH))
        if not is_at(site, destination, self._robot.pose()[:2]):
            raise NoRouteError("the rest of the way is too narrow, shut, unmapped or out of bounds")

    def _last_viewpoint(self, destination: Destination, position: Position) -> Position:
        """The destination's own viewpoint, unless the last stretch is clear only from another."""
        site = self._site
        if site.grid is None or self._last_stretch(destination, position[:2], _LAST_STRETCH) is not None:
            return position
        aim = aim_of(site, destination, position[:2])
        reachable = [site.positions[name] for name in nx.node_connected_component(self._graph, self._here)]
        nearest = heapq.nsmallest(_APPROACHES, reachable, key=lambda other: (math.dist(other[:2], aim), other))
        clear = (other for other in nearest if self._last_stretch(destination, other[:2], _LAST_STRETCH) is not None)
        return next(clear, position)

    def _last_stretch(self, destination: Destination, start: Point, reach: float) -> Point | None:
        """The end of a straight drive that is within reach and arrives at a destination, if there is one."""
        aim = aim_of(self._site, destination, start)
        towards, metres = aimed(start, aim), math.dist(start, aim)
        if self._site.grid is None or metres > reach:
            return None
        clear = self._robot.clearance(towards, metres) if metres >= _THERE else 0.0
        end = towards.compose(Pose(clear))[:2] if clear > _THERE else start
        return end if is_at(self._site, destination, end) and not self._barrier.is_crossed([start, end]) else None

    def _short_cut(self, destination: Destination | None, start: Point) -> Point | None:
        """The end of a straight drive from a start to the very spot of a destination, if it is near and clear."""
        end = destination and destination.spot and self._last_stretch(destination, start, _SHORT_CUT)
        return end if end and destination and math.dist(end, destination.spot or end) <= AT_SPOT else None

    def _cut_across(self, destination: Destination | None) -> bool:
        return bool(destination and destination.spot) and self._slip_to(
            self._short_cut(destination, self._robot.pose()[:2])
        )

    def _slip_to(self, end: Point | None) -> bool:
        """Drive a last stretch, if there is one. Says whether it did."""
        if end is None:
            return False
        here = self._robot.pose()[:2]
        try:
            if end != here:
                self._drive(aimed(here, end), math.dist(here, end))
        except BlockedError:
            if math.dist(self._robot.pose()[:2], end) > AT_SPOT:  # the laser may keep it farther off than the map does
                raise
        return True

    def _follow_graph(self, position: Position, destination: Destination | None = None) -> bool:
        """The shortest route, which is planned again when an edge closes, or viewpoints are laid anew.

        The robot leaves it once it can cut across to the destination's spot. Says whether it did.
        """
        site, journey = self._site, self._journey
        way, may_glide = self._way_to(position), can_glide(journey)
        self._allowed += len(way)
        while way:
            if journey.moves >= self._allowed:
                raise MoveLimitError(f"gave up after {journey.moves} moves")
            if may_glide:
                may_glide, way = self._glide(way, destination), self._way_to(position)
            else:
                revision, target = site.revision, way.pop(0)
                blocked = journey.try_move(target)
                may_glide = can_glide(journey) and not blocked
                if blocked or (site.revision, self._here) != (revision, target):
                    way = self._way_to(position)
                elif not way:
                    reach_viewpoint(journey, self._robot)
            if way and self._cut_across(destination):
                return True
        return False

    def _glide(self, way: list[str], destination: Destination | None) -> bool:
        """Says whether the robot got so far that it may glide on."""
        ends = ((at + 1, self._short_cut(destination, self._site.positions[name][:2])) for at, name in enumerate(way))
        count, end = next(((count, end) for count, end in ends if end), (len(way), None))
        return glide(self._journey, self._robot.pose()[:2], way[:count], self._barrier, end) > 1

    def _way_to(self, position: Position) -> list[str]:
        positions = self._site.positions
        goal = min(positions, key=lambda name: (math.dist(positions[name], position), name))
        is_near = math.dist(self._robot.pose()[:2], positions[goal][:2]) <= AT_VIEWPOINT
        if is_near and (self._here == goal or self._site.grid is not None):  # with no grid, floors may be stacked
            return []
        return _shortest_way(self._graph, self._here, goal)


def _shortest_way(graph: nx.Graph, start: str, goal: str) -> list[str]:
    """The viewpoints after the start, or else the goal alone. Ties go by name, not by the order of discovery."""
    metres = nx.single_source_dijkstra_path_length(graph, goal)
    if start not in metres:
        raise NoRouteError("the map has no open way there")
    way = [start]
    while way[-1] != goal:
        edges = graph[way[-1]]
        way.append(min((round(metres[name] + edges[name]["weight"], 6), metres[name], name) for name in edges)[-1])
    return way[1:] or [goal]
