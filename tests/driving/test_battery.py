import math
import random

import pytest

from aps_nav.driving.battery import Battery
from aps_nav.errors import BatteryError

NAN = math.nan


class Cell:
    """A battery with a clock of its own."""

    def __init__(self, low=0.2):
        self.seconds = 0.0
        self.battery = Battery(low, timeout=60, now=lambda: self.seconds)

    def tell(self, *percentages, charge=NAN, capacity=NAN, is_charging=False):
        """One reading a second."""
        for percentage in percentages:
            self.seconds += 1
            self.battery.hear(percentage, charge, capacity, is_charging)
        return self.battery


@pytest.mark.parametrize(
    ("readings", "fields"),
    [
        ((0.15,), {}),
        ((15.0,), {}),
        ((NAN,), {"charge": 0.3, "capacity": 2.0}),
        ((0.0,), {"charge": 0.3, "capacity": 2.0}),
        ((0.15, NAN, math.inf), {}),
    ],
)
def test_each_way_to_tell_a_level_gives_the_same(readings, fields):
    with pytest.raises(BatteryError, match="at 15%, which is low; it must charge to 30%"):
        Cell().tell(*readings, **fields).check()


def test_a_driver_that_counts_in_percent_is_still_understood_at_its_last_percent():
    assert Cell().tell(111.0).share == 1 and Cell().tell(3.0, 1.0).share == 0.01


@pytest.mark.parametrize("readings", [(), (NAN,), (0.0, 0.0), (-1.0,)])
def test_a_robot_that_tells_no_level_has_no_limit(readings):
    cell = Cell()
    battery = cell.tell(*readings, charge=0.0, capacity=0.0)
    cell.seconds += 1000
    assert "no limit" in battery.check()


def test_a_dip_is_passed_over_and_a_low_battery_must_really_charge():
    cell = Cell()
    assert not cell.tell(0.25, 0.1, 0.1, 0.25, 0.1).is_low
    assert cell.tell(*[0.0] * 5).is_low and cell.tell(0.25, 0.29).is_low
    assert cell.tell(0.31, is_charging=True).check() == "the battery is at 31% and charging"


def test_silence_is_named_and_ends_with_the_next_level():
    cell = Cell()
    cell.tell(0.9, *[NAN] * 61)
    with pytest.raises(BatteryError, match="no level for 61 s"):
        cell.battery.check()
    assert "90%" in cell.tell(0.9).check()


def test_a_limit_of_zero_refuses_nothing():
    cell = Cell(low=0)
    cell.tell(0.5, *[0.0] * 10, *[NAN] * 100)
    assert cell.battery.check() == "the battery is at 0%"


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_discharge_turns_low_once(seed):
    cell, noise = Cell(), random.Random(seed)
    lows = [cell.tell(0.5 - step / 1000 + noise.uniform(-0.04, 0.04)).is_low for step in range(450)]
    assert lows == sorted(lows) and 260 <= lows.index(True) <= 345
