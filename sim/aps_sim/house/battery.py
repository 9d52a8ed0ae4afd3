"""A battery that runs down as the base drives, and charges where the base began."""

import math

from aps_sim.house.base import Base

_CONTACT = 0.3  # metres from the charger
_CHARGING_TIME = 60.0  # seconds from empty to full


class SimulatedBattery:
    """A full one lasts for so many `metres`. An empty one does not stop the base."""

    def __init__(self, base: Base, metres: float) -> None:
        self._base, self._metres = base, metres
        self._charger, self._travelled = base.pose[:2], base.travelled
        self.share = 1.0

    @property
    def is_charging(self) -> bool:
        """Whether the base rests on the charger."""
        return not any(self._base.velocity) and math.dist(self._base.pose[:2], self._charger) <= _CONTACT

    def step(self, seconds: float) -> None:
        """Let time pass, after the base has."""
        driven, self._travelled = self._base.travelled - self._travelled, self._base.travelled
        change = self.is_charging * seconds / _CHARGING_TIME - driven / self._metres
        self.share = min(max(self.share + change, 0.0), 1.0)
