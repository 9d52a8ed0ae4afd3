"""The robot and the site, as a node that owns neither sees them."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

from aps_msgs.action import MoveTo
from aps_msgs.srv import Approach, GetSite, Recall, StoreAdaptation, Survey
from aps_nav.errors import BlockedError, FrameJumpError, RobotError
from aps_nav.geometry import Position
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place, Site
from aps_nav.mapping.storage import Adapted
from aps_nav.models.config import Senses
from aps_nav.ros import messages, names
from aps_nav.ros.mover import Mover
from aps_nav.ros.node import SLOW_TIMEOUT, StackNode

MAX_TURNS = 24  # at one viewpoint
MAX_BLOCKED = 4  # moves in a row; more means that the robot is stuck, and not that the edges are shut
MAX_JUMPS = 5  # on the way to one

_JUMP_PAUSE = 0.5  # seconds for the graph builder to take a jump in


class RemoteRobot:
    """A `Robot` that looks through the graph builder, so that all it sees is kept in the one site.

    `site` is this node's copy. `check` is called before and during each move, and raises to call
    it off. An `exploring` robot turns to look around, and does not wait to learn what it saw.
    """

    def __init__(self, node: StackNode, check: Callable[[], None], exploring: bool) -> None:
        self._node, self._exploring = node, exploring
        self._mover = Mover(node, check)
        self._survey = node.create_client(Survey, names.SURVEY)
        self._approach = node.create_client(Approach, names.APPROACH)
        self._recall = node.create_client(Recall, names.RECALL)
        self._get_site = node.create_client(GetSite, names.GET_SITE)
        self._store = node.create_client(StoreAdaptation, names.STORE_ADAPTATION)
        self._viewpoint, self._blocked_moves = "", 0
        self.site = Site()
        self.may_turn, self.guided = exploring, False

    def locate(self) -> Place:
        """Say where the robot stands, once the graph builder has taken that place in."""
        for turns in range(MAX_TURNS + 1):
            request = Survey.Request(may_turn=self.may_turn and turns < MAX_TURNS, has_turned=turns > 0)
            answer = self._node.call(self._survey, request, SLOW_TIMEOUT)
            if not answer.turn:
                break
            with contextlib.suppress(FrameJumpError):
                self._mover.move(MoveTo.Goal(turn=answer.turn))
        if answer.graph.viewpoints:
            self._adopt(answer.graph, self._learn)
        self._viewpoint, self.guided = answer.place.viewpoint, answer.guided
        return messages.place_of(answer.place)

    def observe(self) -> Observation:
        """What the graph builder saw from the place last located."""
        return self._learn(self._viewpoint)

    def move_to(self, viewpoint: str, position: Position) -> None:
        """Drive to a neighbouring viewpoint. If the way is blocked, the site hears of it."""
        target = messages.viewpoint_message(viewpoint, position)
        for jumps in range(MAX_JUMPS + 1):
            way = self._node.call(self._approach, Approach.Request(viewpoint=viewpoint))
            try:
                self._mover.move(MoveTo.Goal(target=target, waypoints=way.waypoints, leeway=way.leeway))
                self._blocked_moves = 0
                return
            except BlockedError as error:
                self._blocked_moves += 1
                if self._blocked_moves % MAX_BLOCKED == 0:
                    raise RobotError(f"{MAX_BLOCKED} moves in a row have failed; the last: {error}") from error
                self._node.call(self._approach, Approach.Request(viewpoint=viewpoint, was_blocked=True))
                raise
            except FrameJumpError:
                if jumps == MAX_JUMPS:
                    raise
                time.sleep(_JUMP_PAUSE)

    def recall(self, viewpoint: str) -> Observation | None:
        """The site's evidence at a viewpoint. This waits for its panorama to be processed."""
        answer = self._node.call(self._recall, Recall.Request(viewpoint=viewpoint), SLOW_TIMEOUT)
        return messages.observation_of(answer.observation) if answer.found else None

    def copy_graph(self) -> Adapted:
        """Begin a new copy of the site, with empty observations. Returns the navigator that was adapted to it."""
        answer = self._node.call(self._get_site)
        self.site = Site(answer.graph.building)
        self._adopt(answer.graph, lambda viewpoint: Observation())
        return messages.adapted_of(answer.adaptation)

    def copy_observations(self, senses: Senses, report: Callable[[float], None] = lambda share: None) -> None:
        """Fill in the copy's observations. Tags give landmarks even on the frontier, but no features."""
        for number, viewpoint in enumerate(self.site.positions):
            report(number / len(self.site))
            is_of_use = senses.kind == "landmarks" or viewpoint in self.site.observations
            if is_of_use and (observation := self.recall(viewpoint)):
                self.site.add_observation(viewpoint, observation)

    def store(self, adapted: Adapted) -> None:
        """Have the graph builder keep an adapted navigator."""
        self._node.call(self._store, StoreAdaptation.Request(adaptation=messages.adaptation_message(adapted)))

    def _learn(self, viewpoint: str) -> Observation:
        return (None if self._exploring else self.recall(viewpoint)) or Observation()

    def _adopt(self, graph: Any, learn: Callable[[str], Observation]) -> None:
        self.site.adopt_graph(messages.site_of(graph))
        for viewpoint, observed in zip(graph.viewpoints, graph.observed, strict=True):
            if observed and viewpoint.name in self.site.frontier:
                self.site.add_observation(viewpoint.name, learn(viewpoint.name))
