"""The node that explores, adapts the navigator to what it found, and then opens the gate."""

import threading
import time
from typing import TYPE_CHECKING

from aps_msgs.msg import State
from aps_nav.errors import HaltedError, describe
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import Adapted
from aps_nav.ros import names
from aps_nav.ros.messages import state_now
from aps_nav.ros.node import LATCHED, LATCHED_READER, StackNode
from aps_nav.ros.remote import RemoteRobot

if TYPE_CHECKING:
    from aps_nav.models.checkpoint import Models

_LOG_PERIOD = 5.0  # seconds


class PreExplorer(StackNode):
    """Reports on `preparation`. After a halt or a fault, `start` takes the work up where it was left."""

    def __init__(self) -> None:
        super().__init__("pre_explorer")
        self._weights = self.path_setting("weights")
        self._seed, self._steps = self.setting("seed"), self.setting("adapt_steps")
        self._robot = RemoteRobot(self, self.check_open)
        self._publisher = self.create_publisher(State, names.PREPARATION, LATCHED)
        self._retry = threading.Event()
        self._logged = ("", 0.0)  # the phase last logged, and when
        self.create_subscription(State, names.MOTION_PERMIT, self._on_permit, LATCHED_READER)

    def start(self) -> None:
        """Set to work."""
        self._report(State.WAITING, "starting up")
        self.worker.submit(self._persevere)

    def _on_permit(self, permit: State) -> None:
        if permit.phase == State.READY:
            self._retry.set()

    def _persevere(self) -> None:
        while not self.closing.is_set():
            self._retry.clear()
            try:
                self._prepare()
                return
            except HaltedError as error:
                self._report(State.WAITING, describe(error))
            except Exception as error:  # the node stays up, and the state says why
                self._retry.clear()  # only a start that comes after a fault answers it
                if not self.closing.is_set():
                    self._report(State.FAULT, describe(error))
            self.wait_until(self._retry.is_set, "not started", timeout=float("inf"))

    def _prepare(self) -> None:
        from aps_nav.models.checkpoint import load_models  # torch takes seconds to import

        models = load_models(self._weights)
        site, adapted = self._robot.copy_site()
        for observation in site.observations.values():
            models.config.senses.check(observation)
        # The navigator is the node that hears "stop", so nothing moves before it is there.
        self.wait_until(lambda: self.count_publishers(names.STATE), "the navigator is not running")
        self._explore(site, models)
        self._adapt(site, models, adapted)
        self._report(State.READY, f"{len(site.observations)} viewpoints are mapped", 1)

    def _explore(self, site: Site, models: "Models") -> None:
        for place, driven in explore(self._robot, site):
            models.config.senses.check(site.observations[place.viewpoint])  # before any driving in vain
            seen = len(site.observations)
            detail = f"{seen} of {len(site)} known viewpoints seen, {driven:.0f} m driven"
            self._report(State.EXPLORING, detail, seen / len(site))

    def _adapt(self, site: Site, models: "Models", stored: Adapted) -> None:
        from aps_nav.models.checkpoint import dump_state
        from aps_nav.training.adaptation import adapt, recipe_of
        from aps_nav.training.settings import Adaptation

        def report(share: float) -> None:
            self.check_open()
            self._report(State.ADAPTING, f"{share:.0%} of the practice on {len(site)} viewpoints done", share)

        settings = Adaptation(seed=self._seed, steps=self._steps)
        recipe = recipe_of(site, settings)
        if (stored.base, stored.recipe) != (models.digest, recipe):
            follower = adapt(models, site, settings, report).follower
            self._robot.store(Adapted(models.digest, recipe, dump_state(follower)))

    def _report(self, phase: str, detail: str, progress: float = 0.0) -> None:
        self._publisher.publish(state_now(self, phase, detail, progress))
        if phase == State.FAULT:
            self.get_logger().error(f"fault: {detail}")
        elif phase != State.READY and (phase != self._logged[0] or time.monotonic() > self._logged[1] + _LOG_PERIOD):
            self._logged = phase, time.monotonic()
            self.get_logger().info(f"{phase}: {detail}")
