"""The robot and the site, as a node that owns neither sees them."""

import contextlib
import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from aps_msgs.action import MoveTo
from aps_msgs.srv import Approach, Clearance, GetPlaces, GetSite, LookAgain, Recall, StoreAdaptation, Survey
from aps_nav.driving.history import are_near
from aps_nav.errors import ApsError, BlockedError, FrameJumpError, RobotError
from aps_nav.geometry import Point, Pose, Position, wrap
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.naming import set_tags
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import LESSONS, Place, Site
from aps_nav.mapping.storage import Adapted
from aps_nav.ros import messages, names
from aps_nav.ros.mover import Mover
from aps_nav.ros.node import SLOW_TIMEOUT, StackNode
from aps_nav.ros.patience import patiently
from aps_nav.ros.places import grid_of, tag_of

MAX_TURNS = 24  # at one viewpoint
MAX_BLOCKED = 4  # moves in a row; more means that the robot is stuck, and not that the edges are shut
MAX_JUMPS = 5  # on the way to one

_JUMP_PAUSE = 0.5  # seconds for the graph builder to take a jump in
_BRAKING_TIME = 3.0  # seconds, at most
_STILL_FOR, _STILL = 0.15, (0.01, 0.01)  # in so many seconds, a robot at rest moves at most these metres and radians


class RemoteRobot:
    """A `Steerable` that looks through the graph builder, so that all it sees is kept in the one site.

    `site` is this node's copy: the graph, the grid, the tags and what the camera saw, so that its `seen_from`
    works out the same evidence. `check` is called during each move and recall, and raises to call it off.
    An `exploring` robot turns to look around, and does not wait to learn what it saw, unless it `waits_to_see`.
    """

    def __init__(self, node: StackNode, check: Callable[[], None], exploring: bool) -> None:
        self._node, self._check, self._exploring = node, check, exploring
        self._mover = Mover(node, check)
        self._survey = node.create_client(Survey, names.SURVEY)
        self._approach = node.create_client(Approach, names.APPROACH)
        self._recall = node.create_client(Recall, names.RECALL)
        self._get_site = node.create_client(GetSite, names.GET_SITE)
        self._store = node.create_client(StoreAdaptation, names.STORE_ADAPTATION)
        self._get_places = node.create_client(GetPlaces, names.GET_PLACES)
        self._clearance = node.create_client(Clearance, names.CLEARANCE)
        self._look_again = node.create_client(LookAgain, names.LOOK_AGAIN)
        self._viewpoint, self._blocked_moves, self._places_checksum = "", 0, 0
        self._graph_version = ""
        self._grid_extent = _extent(Site())  # the site's, when its grid was copied
        self.last_pose = Pose()
        self.site = Site()
        self.needs_features = True
        self.is_under_way = False  # on an instruction, so that a pose which stalls between two moves is waited for
        self.may_turn, self.waits_to_see, self.guided = exploring, not exploring, False

    def locate(self) -> Place:
        """Say where the robot stands, once the graph builder has taken that place in."""
        for turns in range(MAX_TURNS + 1):
            may_turn = self.may_turn and turns < MAX_TURNS
            request = Survey.Request(may_turn=may_turn, has_turned=turns > 0, graph_version=self._graph_version)
            ask = partial(self._node.call, self._survey, request, SLOW_TIMEOUT)
            answer = patiently(ask, self._check) if self.is_under_way else ask()
            if not answer.turn:
                break
            if self._has_docking_server():
                self._watch_zones(messages.pose_of(answer.pose))
            with contextlib.suppress(FrameJumpError):
                self._mover.move(MoveTo.Goal(turn=answer.turn))
        self.last_pose = messages.pose_of(answer.pose)
        if answer.graph.viewpoints:
            self._graph_version = ""  # until all of it is taken in
            self._adopt(answer.graph, self._learn)
            self._graph_version = answer.graph_version
        has_grown = self.site.grid is not None and not self._exploring and _extent(self.site) != self._grid_extent
        if has_grown or answer.places_checksum != self._places_checksum:
            self._copy_places()
        self._viewpoint, self.guided = answer.place.viewpoint, answer.guided
        return messages.place_of(answer.place)

    def observe(self) -> Observation:
        """What the graph builder saw from the place last located."""
        return self._learn(self._viewpoint)

    def move_to(self, viewpoint: str, position: Position) -> None:
        """Drive to a neighbouring viewpoint. If the way is blocked, the site hears of it."""
        target = messages.viewpoint_message(viewpoint, position)

        def attempt() -> None:
            way = self._node.call(self._approach, Approach.Request(viewpoint=viewpoint))
            try:
                self._mover.move(MoveTo.Goal(target=target, waypoints=way.waypoints, leeway=way.leeway))
            except BlockedError as error:
                self._blocked_moves += 1
                if self._blocked_moves % MAX_BLOCKED == 0:
                    raise RobotError(f"{MAX_BLOCKED} moves in a row have failed; the last: {error}") from error
                self._node.call(self._approach, Approach.Request(viewpoint=viewpoint, was_blocked=True))
                raise

        _despite_jumps(attempt)
        self._blocked_moves = 0

    def glide(self, course: Sequence[Point], shortcut: float, on_progress: Callable[[float, float], None]) -> None:
        """As `Glider.glide`. A jump of the pose's frame counts as a blockage, so that the rest is planned again."""
        points = [messages.pose_message(Pose(*point)).position for point in course]
        way = self._node.call(self._approach, Approach.Request(course=points, shortcut=float(shortcut)))
        whole = 0.0

        def on_remaining(metres: float) -> None:
            nonlocal whole
            whole = max(whole, metres)
            on_progress(whole - metres, whole)

        target = messages.viewpoint_message("course", (*course[-1], 0.0))
        try:
            self._mover.move(MoveTo.Goal(target=target, waypoints=way.waypoints, leeway=way.leeway), on_remaining)
        except FrameJumpError as error:
            time.sleep(_JUMP_PAUSE)
            raise BlockedError(str(error)) from error
        self._blocked_moves = 0
        on_progress(whole, whole)

    def pose(self) -> Pose:
        """Where the robot itself is."""
        self.locate()
        return self.last_pose

    def await_rest(self) -> None:
        """Bring `last_pose` up to where the robot comes to rest, or as near to that as the graph builder can say."""
        request, deadline = Survey.Request(graph_version=self._graph_version), time.monotonic() + _BRAKING_TIME
        last = None
        with contextlib.suppress(ApsError):  # the caller is already reporting why the move ended
            while self._survey.service_is_ready() and time.monotonic() < deadline:
                self.last_pose = messages.pose_of(self._node.call(self._survey, request, _BRAKING_TIME).pose)
                if last and are_near(last, self.last_pose, *_STILL):
                    return
                last = self.last_pose
                time.sleep(_STILL_FOR)

    def face(self, yaw: float) -> None:
        """Turn on the spot, the shorter way round."""
        _despite_jumps(lambda: self._mover.move(MoveTo.Goal(turn=wrap(yaw - self.pose().yaw))))

    def clearance(self, start: Pose, metres: float) -> float:
        """How many of the metres ahead of a pose the graph builder's newest map lets the robot drive."""
        request = Clearance.Request(start=messages.pose_message(start), metres=float(metres))
        return float(self._node.call(self._clearance, request).metres)

    def drive_to(self, spot: Point) -> None:
        """Drive straight to a spot, which the graph builder checks again."""
        request = Approach.Request(spot=messages.pose_message(Pose(*spot)).position)
        _despite_jumps(
            lambda: self._mover.move(MoveTo.Goal(waypoints=self._node.call(self._approach, request).waypoints))
        )

    def dock(self, name: str) -> None:
        """Get on a dock, if Nav2 knows it."""
        if self._has_docking_server():
            self._watch_zones(self.pose())
            self._mover.move(MoveTo.Goal(dock=name))

    def undock(self) -> None:
        """Leave any dock. Any move would, but from a dock the map may have no way to plan it."""

        def stay() -> None:
            self._watch_zones(self.pose())
            self._mover.move(MoveTo.Goal())

        if self._has_docking_server():
            _despite_jumps(stay)

    def _has_docking_server(self) -> bool:
        return bool(self._node.count_publishers(f"{names.DOCK}/_action/status"))

    def _watch_zones(self, pose: Pose) -> None:
        """The graph builder voids a move that leaves the zones, once it has been asked for the way."""
        self._node.call(self._approach, Approach.Request(spot=messages.pose_message(pose).position))

    def look_again(self, keep_seen: bool) -> bool:
        """As `Cartographer.look_again`."""
        ask = partial(self._node.call, self._look_again, LookAgain.Request(keep_seen=keep_seen))
        is_found = bool(patiently(ask, self._check).found)
        self._blocked_moves *= not is_found  # it is not stuck, if the laser shows what is in its way
        return is_found

    def recall(self, viewpoint: str) -> Observation | None:
        """What the camera saw from a viewpoint. This waits for its panorama to be processed."""
        request = Recall.Request(
            viewpoint=viewpoint, camera_only=True, brief=not self.needs_features, without_embeddings=self._exploring
        )
        answer = self._node.call(self._recall, request, SLOW_TIMEOUT, check=self._check)
        return messages.observation_of(answer.observation) if answer.found else None

    def copy_graph(self) -> Adapted:
        """Begin a new copy of the site, with empty observations. Returns the navigator that was adapted to it."""
        answer = self._node.call(self._get_site)
        self.site, self._places_checksum, self._graph_version = Site(answer.graph.building), 0, ""
        self._adopt(answer.graph, lambda viewpoint: Observation())
        return messages.adapted_of(answer.adaptation)

    def copy_observations(self, report: Callable[[float], None] = lambda share: None) -> None:
        """Fill in the copy's observations, its tags and its grid."""
        for number, viewpoint in enumerate(observed := list(self.site.observations)):
            report(number / len(observed))
            if observation := self.recall(viewpoint):
                self.site.add_observation(viewpoint, observation)
        self._copy_places()

    def catch_up(self, pause: Callable[[], None]) -> None:
        """Bring the copy up to date with no look round. `pause` is called before each new observation is fetched."""

        def learn(viewpoint: str) -> Observation:
            pause()
            return self.recall(viewpoint) or Observation()

        self._adopt(self._node.call(self._get_site).graph, learn)
        self._copy_places()

    def store(self, adapted: Adapted) -> None:
        """Have the graph builder keep an adapted navigator."""
        self._node.call(self._store, StoreAdaptation.Request(adaptation=messages.adaptation_message(adapted)))

    def _copy_places(self) -> None:
        answer = self._node.call(self._get_places, GetPlaces.Request(with_grid=True))
        site, grid, scene = self.site, grid_of(answer.grid), json.loads(answer.scene)
        tags = [tag_of(place) for place in answer.places]
        self._places_checksum, self._grid_extent = answer.places_checksum, _extent(site)
        site.notes[LESSONS] = json.loads(answer.lessons)
        # Where only the lessons have changed, the planner need not read the site again.
        if tags != site.tags or site.notes | scene != site.notes or not _are_alike(grid, site.grid):
            site.grid = grid
            site.notes.update(scene)
            set_tags(site, tags)

    def _learn(self, viewpoint: str) -> Observation:
        return (self.recall(viewpoint) if self.waits_to_see else None) or Observation()

    def _adopt(self, graph: Any, learn: Callable[[str], Observation]) -> None:
        self.site.adopt_graph(messages.site_of(graph))
        for viewpoint, observed in zip(graph.viewpoints, graph.observed, strict=True):
            if observed and viewpoint.name in self.site.frontier:
                self.site.add_observation(viewpoint.name, learn(viewpoint.name))


def _extent(site: Site) -> tuple[set[str], set[str]]:
    """The viewpoints, and those observed. When either changes, the laser has seen new floor."""
    return set(site.positions), set(site.observations)


def _are_alike(first: Grid | None, second: Grid | None) -> bool:
    if first is None or second is None:
        return first is second
    is_same_frame = (first.resolution, first.origin) == (second.resolution, second.origin)
    return is_same_frame and np.array_equal(first.cells, second.cells)


def _despite_jumps(move: Callable[[], None]) -> None:
    """Make a move, and plan it again if the pose's frame jumps on the way."""
    for _ in range(MAX_JUMPS):
        with contextlib.suppress(FrameJumpError):
            return move()
        time.sleep(_JUMP_PAUSE)
    return move()
