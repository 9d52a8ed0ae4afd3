"""Whether the battery allows more work, from readings as drivers really send them."""

import math
import time
from collections.abc import Callable

from aps_nav.errors import BatteryError

RECOVERY = 0.1  # of a full charge, by which a low battery must rise above the limit
DOCK_REACH = 2.0  # metres from the charger's named place to its contacts, at most

_SAG = 5.0  # seconds for which a reading may dip, as one that goes by the voltage does when the motors start
_MOST_SHARE = 1.5  # a driver that sends more counts in percent, as the TurtleBot3's does


class Battery:
    """It is low under the share `low`, and silent after `timeout` seconds. One that was never heard sets no limit."""

    def __init__(self, low: float, timeout: float, now: Callable[[], float] = time.monotonic) -> None:
        self._low, self._timeout, self._now = low, timeout, now
        self._heard, self._was_enough, self._full = math.inf, -math.inf, 1.0
        self.share = math.nan
        self.is_low = self.is_charging = False
        self.charges = 0  # how often it has begun to charge

    def hear(self, percentage: float, charge: float, capacity: float, is_charging: bool) -> None:
        """Take in a BatteryState's fields. A zero counts only after some other level, since it may be unfilled."""
        self.charges += is_charging and not self.is_charging
        self.is_charging, now = is_charging, self._now()
        if _MOST_SHARE < percentage < math.inf:
            self._full = 100.0
        share = percentage / self._full
        if not share > 0 and capacity > 0 and charge > 0:
            share = charge / capacity
        if not math.isfinite(share) or (share <= 0 and math.isnan(self.share)):
            return
        self.share, self._heard = min(max(share, 0.0), 1.0), now
        if self.share >= self._low + RECOVERY * self.is_low:
            self.is_low, self._was_enough = False, now
        elif now - self._was_enough >= _SAG:
            self.is_low = True

    @property
    def is_silent(self) -> bool:
        """Whether it has told a level, and then none for too long."""
        return self._now() - self._heard > self._timeout

    def check(self) -> str:
        """Raise if it is low, or if its level is no longer told."""
        if math.isnan(self.share):
            return "no level has been heard, so the battery sets no limit"
        if self._low and self.is_silent:
            raise BatteryError(f"the battery has told no level for {self._now() - self._heard:.0f} s; check its driver")
        level = f"the battery is at {self.share:.0%}" + " and charging" * self.is_charging
        if self.is_low:
            raise BatteryError(f"{level}, which is low; it must charge to {self._low + RECOVERY:.0%}")
        return level
