"""Errands for the house's robot, in simulated time and with no ROS."""

from collections.abc import Iterator

from aps_nav.language.task import Task
from aps_nav.mapping.robot import survey
from aps_nav.planning.actions import Start
from aps_nav.planning.errands import Errand, may_be_shut_out
from aps_nav.planning.executor import Executor
from aps_nav.planning.navigator import Journey
from aps_nav.planning.planner import Planner
from aps_nav.settings import MAX_MOVES, PATIENCE
from aps_sim.house.robot import HouseRobot


class Courier:
    """Keeps the last `errand`, so that "continue" or a correction can go on with one that was cut short."""

    def __init__(self, robot: HouseRobot, planner: Planner, patience: float = PATIENCE) -> None:
        self.robot, self.waiter, self._planner = robot, robot.waiter(patience), planner
        self.errand: Errand | None = None

    def run(self, instruction: str | Task) -> Iterator[None]:
        """Raises a refusal, or what ends the errand. It yields often; close it to pause."""
        robot, left = self.robot, self.errand if self.errand and self.errand.left else None
        plan = self._planner.plan(instruction, self._start(), errand=left)
        if may_be_shut_out(plan) and robot.cartographer.look_again(keep_seen=False):
            plan = self._planner.plan(instruction, self._start(), errand=left)
        if plan.refusal:
            raise plan.refusal
        self._planner.close_question()
        self.errand = Errand(plan, list(plan.actions))
        journey = Journey("", robot, robot.cartographer.site)
        yield from Executor(journey, robot, self._planner.navigator, MAX_MOVES, self.waiter).run(self.errand.left)

    def _start(self) -> Start:
        robot, site = self.robot, self.robot.cartographer.site
        place = survey(robot, site)
        return Start(site, robot.clearance, place.viewpoint, [robot.pose()[:2]], [place.yaw])
