"""The node that explores, adapts the navigator to what it found, opens the gate, and then checks the lessons."""

import math
import re
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec
from std_srvs.srv import Trigger

from aps_msgs.msg import State
from aps_nav.errors import BatteryError, HaltedError, NotYetError, RobotError, describe
from aps_nav.mapping.account import FINISH, Coverage, check_explored, find_ending, give_account
from aps_nav.mapping.exploration import Budget, Strategy, explore
from aps_nav.mapping.robot import survey
from aps_nav.mapping.storage import Adapted
from aps_nav.ros import names
from aps_nav.ros.battery import watch_battery
from aps_nav.ros.messages import state_now
from aps_nav.ros.node import LATCHED, LATCHED_READER, StackNode
from aps_nav.ros.pre_explorer.checker import IdleChecker
from aps_nav.ros.remote import RemoteRobot

if TYPE_CHECKING:
    from aps_nav.models.checkpoint import Models

_LOG_PERIOD = 10.0  # seconds
_DOORWAY_PATIENCE = 35.0  # seconds: longer than an edge stays closed after one failed drive
_POSE_PATIENCE = 20.0  # seconds; SLAM gives no pose while it rebuilds its map
_POSE_STALLED = re.compile("pose is stale|posed laser is stale|no pose is known at|had a TF error")
_ROUNDS = 3
_PAUSE = 0.4  # seconds between looks, when the robot waits for something or a person drives


class PreExplorer(StackNode):
    """Reports on `preparation`. After a halt or a fault, `start` takes the work up where it was left."""

    def __init__(self) -> None:
        super().__init__("pre_explorer")
        self._weights = self.path_setting("weights")
        self._seed, self._steps = self.setting("seed"), self.setting("adapt_steps")
        self._explore_more, self._viewpoint = self.setting("explore_more"), ""
        self._renew_budget()
        self._robot = RemoteRobot(self, self.check_open, exploring=True)
        self._more = threading.Event()
        self._checker, self._battery = IdleChecker(self, self._robot, self._more), watch_battery(self)
        self._strategy: Strategy | None = None
        self._models: Models | None = None
        self._ending: str | None = None  # why exploring has ended, once it has; empty if a saved site does not say
        self._coverage = None if self.setting("robot") == "matterport" else self.create_client(Trigger, names.COVERAGE)
        self._publisher = self.create_publisher(State, names.PREPARATION, LATCHED)
        self._retry, self._finish = threading.Event(), threading.Event()
        self._logged = ("", ""), 0.0  # what was last logged, without its numbers, and when
        self.create_subscription(State, names.MOTION_PERMIT, self._on_permit, LATCHED_READER)
        self.create_service(Trigger, names.FINISH, self._on_finish)
        self.create_service(Trigger, names.BEGIN_EXPLORING, self._on_more)

    def start(self) -> None:
        """Set to work."""
        self._report(State.WAITING, "starting up")
        self.worker.submit(self._persevere)

    def _on_permit(self, permit: State) -> None:
        if permit.phase == State.READY:
            self._retry.set()

    def _on_finish(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._finish.set()
        return Trigger.Response(success=True, message="exploring ends at the next viewpoint")

    def _on_more(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._finish.clear()
        self._more.set()
        return Trigger.Response(success=True, message="exploring goes on; `aps-nav finish` ends it")

    def _renew_budget(self) -> None:
        self._seconds, self._metres = (self.setting(f"explore_{unit}") or math.inf for unit in ("seconds", "metres"))
        self._driven = 0.0

    def _persevere(self) -> None:
        while not self.closing.is_set():
            self._retry.clear()
            try:
                self._checker.run(self._prepare())
                self._more.clear()
                self._explore_more, self._ending = True, None
                self._renew_budget()
            except NotYetError as error:
                self._report(State.WAITING, describe(error))
                self.closing.wait(_PAUSE)
            except HaltedError as error:
                self._report(State.WAITING, describe(error))
                self.wait_until(lambda: self._retry.is_set() or self._finish.is_set(), "not started", math.inf)
            except Exception as error:  # the node stays up, and the state says why
                self._retry.clear()  # only a start that comes after a fault answers it
                self.check_open()
                self._report(State.FAULT, describe(error))
                self.wait_until(self._retry.is_set, "not started", math.inf)

    def _prepare(self) -> "Models":
        from aps_nav.models.checkpoint import load_models  # torch takes seconds to import
        from aps_nav.training.wandering import make_explorer

        models = self._models = self._models or load_models(self._weights)
        robot = self._robot
        robot.needs_features = models.config.senses.kind == "features"
        adapted = robot.copy_graph()
        self._strategy = make_explorer(self.setting("explorer"), models, self._seed)
        # The navigator is the node that hears "stop", so nothing moves before it is there.
        self.wait_until(lambda: self.count_publishers(names.STATE), "the navigator is not running")
        if adapted.base and not self._explore_more:  # a site is adapted to only once its exploration has ended
            self._ending = adapted.recipe.partition(" ")[2]
        if self._ending is None and self._finish.is_set():
            self._ending = FINISH
        robot.may_turn = self._ending is None
        if robot.may_turn:
            self._check_battery()
        survey(robot, robot.site)  # on a saved site, this fails until the robot knows where it is
        for viewpoint in list(robot.site.observations)[:1]:  # so that no driving is in vain
            if seen := robot.recall(viewpoint):
                models.config.senses.check(seen)
        if self._ending is None:
            if self._strategy:  # the sampler steers by what the camera saw
                robot.waits_to_see = True
                robot.copy_observations()
            self._ending = self._explore()
        account = give_account(robot.site, self._ending, self._measure_coverage())
        robot.copy_observations(lambda share: self._report(State.ADAPTING, f"{share:.0%} of the observations are in"))
        self._adapt(models, adapted)
        self._report(State.READY, account, 1)
        return models

    def _explore(self) -> str:
        """Returns why it ended. Raises if the robot could not explore at all."""
        robot, site = self._robot, self._robot.site
        advice = "; drive the robot, pause often, and end with `aps-nav finish`" if robot.guided else ""
        try:
            for _ in self._accompany() if robot.guided else self._roam_patiently():
                seen = len(site.observations)
                detail = f"{seen} of {len(site)} known viewpoints seen, {self._driven:.0f} m driven{advice}"
                self._report(State.EXPLORING, detail, seen / max(1, len(site)))
                if self._finish.is_set():
                    return FINISH
        except NotYetError as error:  # a robot that set off again by itself, minutes later, would be a hazard
            if robot.guided:
                raise
            raise RobotError(str(error)) from error
        ending = find_ending(site, self._viewpoint, self._budget_left())
        if len(site.observations) <= 1:
            check_explored(site, ending, self._measure_coverage())
        return ending

    def _measure_coverage(self) -> Coverage | None:
        """None for a robot that has no grid."""
        if self._coverage is None:
            return None
        answer = self.call(self._coverage)
        if not answer.success:
            raise NotYetError(answer.message)
        return msgspec.json.decode(answer.message, type=Coverage)

    def _budget_left(self) -> Budget:
        return Budget(self._seconds, max(0, self._metres - self._driven))

    def _roam_patiently(self) -> Iterator[None]:
        """While the pose stalls the robot stands, and if that is soon over it goes on by itself."""
        stalled_at = math.inf
        while True:
            try:
                for _ in self._roam():
                    stalled_at = math.inf
                    yield
                return
            except RobotError as error:
                stalled_at = min(stalled_at, time.monotonic())
                if not _POSE_STALLED.search(str(error)) or time.monotonic() > stalled_at + _POSE_PATIENCE:
                    raise
                self._report(State.EXPLORING, f"waiting for the pose: {describe(error)}")
                self._pause()

    def _roam(self) -> Iterator[None]:
        """Explore within the budgets. A frontier that is cut off is waited for, since a person may be in a doorway."""
        robot, site = self._robot, self._robot.site
        robot.undock()
        for _ in range(_ROUNDS):
            before, deadline = self._driven, time.monotonic() + self._seconds
            try:
                for _, driven in explore(robot, site, self._budget_left(), strategy=self._strategy):
                    self._driven = before + driven
                    yield
                    self._check_battery()
                patience = min(deadline, time.monotonic() + _DOORWAY_PATIENCE)
                while not site.route(self._locate(), site.frontier):
                    if not site.frontier or time.monotonic() > patience:
                        return
                    self._pause()
                    yield
            finally:
                self._seconds = max(0, deadline - time.monotonic())

    def _check_battery(self) -> None:
        """The robot then waits for a person, as after a halt."""
        try:
            self._battery.check()
        except BatteryError as error:
            self._retry.clear()
            advice = "exploring is paused; then run `aps-nav start`, or end it with `aps-nav finish`"
            raise HaltedError(f"{error}; {advice}") from error

    def _locate(self) -> str:
        self._viewpoint = survey(self._robot, self._robot.site).viewpoint
        return self._viewpoint

    def _accompany(self) -> Iterator[None]:
        """Map along while a person drives."""
        last = None
        while True:
            here = survey(self._robot, self._robot.site).position
            self._driven, last = self._driven + math.dist(last or here, here), here
            yield
            self._pause()

    def _pause(self) -> None:
        self.closing.wait(_PAUSE)
        self.check_open()

    def _adapt(self, models: "Models", stored: Adapted) -> None:
        from aps_nav.models.checkpoint import dump_state
        from aps_nav.training.adaptation import adapt, recipe_of
        from aps_nav.training.settings import Adaptation

        def report(share: float) -> None:
            self.check_open()
            self._report(State.ADAPTING, f"{share:.0%} of the practice on {len(site)} viewpoints done", share)

        site, settings = self._robot.site, Adaptation(seed=self._seed, steps=self._steps)
        digest = recipe_of(site, settings)
        is_current = (stored.base, stored.recipe.partition(" ")[0]) == (models.digest, digest)
        weights = stored.weights if is_current else dump_state(adapt(models, site, settings, report).follower)
        # The ending is stored in the same commit as the navigator, which is what marks the site as finished.
        if (adapted := Adapted(models.digest, f"{digest} {self._ending}".strip(), weights)) != stored:
            self._robot.store(adapted)

    def _report(self, phase: str, detail: str, progress: float = 0.0) -> None:
        self._publisher.publish(state_now(self, phase, detail, progress))
        news = phase, re.sub(r"\d", "", detail)
        is_due = news != self._logged[0] or time.monotonic() > self._logged[1] + _LOG_PERIOD
        if phase == State.FAULT:
            self.get_logger().error(f"fault: {detail}")
        elif phase != State.READY and is_due:
            self._logged = news, time.monotonic()
            self.get_logger().info(f"{phase}: {detail}")
