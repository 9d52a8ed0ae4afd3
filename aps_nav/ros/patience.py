"""Waiting, during a move, for something that may yet come."""

import time
from collections.abc import Callable
from typing import TypeVar

from aps_nav.driving.controller import PERIOD
from aps_nav.errors import NotYetError, RobotError

T = TypeVar("T")

SENSOR_PATIENCE = 3.0  # seconds to stand and wait for a stale sensor, before the move fails


def patiently(read: Callable[[], T], meanwhile: Callable[[], None]) -> T:
    """Read until no `NotYetError` comes, and give up after a while. `meanwhile` keeps the robot still."""
    deadline = time.monotonic() + SENSOR_PATIENCE
    while True:
        try:
            return read()
        except NotYetError as error:
            meanwhile()
            if time.monotonic() > deadline:
                raise RobotError(str(error)) from error
            time.sleep(PERIOD)
