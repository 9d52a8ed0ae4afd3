"""The house's base, the cartographer and the controller, joined without ROS and run on simulated time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from aps_nav.driving.controller import PERIOD, Controller, Limits
from aps_nav.errors import BlockedError
from aps_nav.geometry import Point, Pose, Position
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Place
from aps_nav.planning.waiting import Waiter
from aps_nav.settings import PATIENCE
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.echoes import EchoReader
from aps_nav.space.scan import Scan
from aps_sim.house import laser
from aps_sim.house.base import Base


class HouseRobot:
    """A `Steerable` with a laser and odometry, and no camera. `meanwhile` hears of each step of its time."""

    def __init__(self, base: Base, cartographer: Cartographer, sweep: Callable[[Base], Scan] = laser.scan) -> None:
        self.base, self.cartographer = base, cartographer
        self.seconds, self.limits = 0.0, Limits(base.radius)
        self.meanwhile: Callable[[float], object] = lambda seconds: None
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

    def pose(self) -> Pose:
        """Where the robot takes itself to be."""
        return self.cartographer.site_from_source.compose(self.base.odometry)

    def face(self, yaw: float) -> None:
        """Turn on the spot."""
        self.drive([], yaw, is_exact=True)

    def clearance(self, start: Pose, metres: float) -> float:
        """How many of the metres ahead of a pose its map lets it drive."""
        return self.cartographer.clearance(start, metres)

    def drive_to(self, spot: Point) -> None:
        """Drive straight to a spot, or raise `BlockedError`."""
        self._sense()
        self.drive(self.cartographer.approach_spot(spot), is_exact=True)

    def waiter(self, patience: float = PATIENCE) -> Waiter:
        """For an executor, on this robot's time."""
        return Waiter(patience, lambda: self.cartographer.look_again(keep_seen=True), lambda: self.seconds, self.wait)

    def glide(self, course: Sequence[Point], shortcut: float, on_progress: Callable[[float, float], None]) -> None:
        """As `Glider.glide`."""
        self._sense()
        controller = Controller(self.limits, self.cartographer.pose, self.cartographer.approach_along(course, shortcut))
        whole = controller.remaining(self.pose())
        for _ in self._steer(controller):
            on_progress(whole - controller.remaining(self.pose()), whole)

    def drive(self, waypoints: list[Point], yaw: float | None = None, is_exact: bool = False) -> None:
        """Drive through waypoints of the site's frame, as the driver or a person would."""
        deque(self._steer(Controller(self.limits, self.cartographer.pose, waypoints, yaw, is_exact)), maxlen=0)

    def _steer(self, controller: Controller) -> Iterator[None]:
        base, cartographer = self.base, self.cartographer
        while not controller.done:
            scan, scanned_at = self._sense(), cartographer.pose
            for _ in range(round(base.laser.period / PERIOD)):
                base.command(*controller.step(self.pose(), scan, scanned_at))
                self._pass(PERIOD)
            yield

    def wait(self, seconds: float) -> None:
        """Stand still, and keep scanning."""
        period = self.base.laser.period
        self.base.command(0, 0)
        for _ in range(max(round(seconds / period), 1)):
            self._pass(period)
            self._sense()

    def _pass(self, seconds: float) -> None:
        self.base.step(seconds)
        self.seconds += seconds
        self.meanwhile(seconds)

    def _sense(self) -> Scan:
        scan = self._echoes.read(self._sweep(self.base), self.base.odometry)
        self.cartographer.update(scan, self.base.odometry)
        return scan
