"""The house's base, the cartographer and the controller, joined without ROS and run on simulated time."""

from collections.abc import Callable

from aps_nav.driving.controller import PERIOD, Controller, Limits
from aps_nav.errors import BlockedError
from aps_nav.geometry import Position
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.echoes import EchoReader
from aps_nav.space.scan import Scan
from aps_sim.house import laser
from aps_sim.house.base import Base


class HouseRobot:
    """A `Robot` with a laser and odometry, and no camera."""

    def __init__(self, base: Base, cartographer: Cartographer, sweep: Callable[[Base], Scan] = laser.scan) -> None:
        self.base, self.cartographer = base, cartographer
        self.seconds = 0.0
        self._sweep, self._echoes = sweep, EchoReader()

    def locate(self) -> Place:
        """Say where the robot stands, and where it can go next."""
        self.wait(self.base.laser.period)
        return self.cartographer.locate()

    def observe(self) -> Observation:
        """See nothing."""
        return Observation()

    def move_to(self, viewpoint: str, position: Position) -> None:
        """Drive to a viewpoint, or raise `BlockedError`."""
        waypoints = self.cartographer.approach(viewpoint)
        try:
            self.drive(waypoints)
        except BlockedError:
            self.wait(self.base.laser.period)
            self.cartographer.block(viewpoint)
            raise

    def drive(self, waypoints: list[tuple[float, float]]) -> None:
        """Drive through waypoints of the site's frame, as the driver or a person would."""
        base, cartographer = self.base, self.cartographer
        controller = Controller(Limits(base.radius), cartographer.pose, waypoints)
        while not controller.done:
            scan, scanned_at = self._sense(), cartographer.pose
            for _ in range(round(base.laser.period / PERIOD)):
                base.command(*controller.step(cartographer.site_from_source.compose(base.odometry), scan, scanned_at))
                base.step(PERIOD)
                self.seconds += PERIOD

    def wait(self, seconds: float) -> None:
        """Stand still, and keep scanning."""
        period = self.base.laser.period
        self.base.command(0, 0)
        for _ in range(round(seconds / period)):
            self.base.step(period)
            self.seconds += period
            self._sense()

    def _sense(self) -> Scan:
        scan = self._echoes.read(self._sweep(self.base), self.base.odometry)
        self.cartographer.update(scan, self.base.odometry)
        return scan
