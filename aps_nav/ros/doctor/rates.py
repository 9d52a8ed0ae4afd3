"""How often a robot's scans and poses come."""

import contextlib
import time

import numpy as np

from aps_nav.errors import ApsError, NotYetError
from aps_nav.ros.doctor.findings import CautionError
from aps_nav.ros.node import StackNode
from aps_nav.ros.sensors import Sensors

LEAST_RATE = 5.0  # Hz

_SPAN, _PERIOD = 2.0, 0.01  # seconds of watching, and between two looks
_SLACK = 0.9  # a 5 Hz laser may turn a little slower


def check_rates(node: StackNode, sensors: Sensors) -> str:
    """Raise if either would go stale between messages. The rates go by the stamps."""
    samples, end = [], time.monotonic() + _SPAN
    while time.monotonic() < end:
        node.check_open()
        with contextlib.suppress(NotYetError):
            samples.append(sensors.stamps())
        time.sleep(_PERIOD)
    timeout, found, slow = node.setting("sensor_timeout"), [], []
    for name, stamps in zip((sensors.scan_topic, sensors.poses.name), np.reshape(samples, (-1, 2)).T, strict=True):
        steps = np.diff(stamps)
        if (steps < 0).any():
            raise ApsError(f"the stamps of {name} run backwards; check its clock, and that it has only one publisher")
        period = float(np.median(steps[steps > 0])) if steps.any() else np.inf
        found.append(f"{name} at {1 / period:.1f} Hz")
        if period > timeout:
            raise ApsError(f"{found[-1]} goes stale within sensor_timeout; publish it at {LEAST_RATE:g} Hz or more")
        if 1 / period < _SLACK * LEAST_RATE:
            slow.append(found[-1])
    if slow:
        raise CautionError(f"{' and '.join(slow)} will make the robot halt often; publish at {LEAST_RATE:g} Hz or more")
    return ", ".join(found)
