"""A 360° laser at the centre of the base."""

import numpy as np

from aps_nav.space.scan import Scan
from aps_sim.house.base import Base
from aps_sim.house.laser_models import DEFAULT_LASER

ANGLES, MIN_RANGE, MAX_RANGE = DEFAULT_LASER.angles, DEFAULT_LASER.min_range, DEFAULT_LASER.max_range
NOISE = 0.01  # metres, as a standard deviation

_DARK_EVERY = 5  # one piece of furniture in so many is dark


def measure(base: Base) -> np.ndarray:
    """One range for each beam of the base's laser, as its driver would publish them."""
    model, house, noise = base.laser, base.house, base.laser_noise
    origin, yaws = np.array(base.pose[:2]), model.angles + base.pose.yaw
    directions = np.stack([np.cos(yaws), np.sin(yaws)])
    discs = np.vstack([base.obstacles, base.bustle])
    ranges = np.minimum(cast(house.blocks, origin, directions), _cast_at_discs(discs, origin, directions))
    failed = _cast_at_discs(base.dark_obstacles, origin, directions) < ranges
    if model.dropouts or model.dark_loss:
        on_dark = cast(house.blocks[len(house.walls) :: _DARK_EVERY], origin, directions) <= ranges
        failed |= noise.random(len(ranges)) < np.where(on_dark, max(model.dark_loss, model.dropouts), model.dropouts)
    ranges += noise.normal(0, NOISE, len(ranges))
    is_silent = failed | (ranges > model.max_range)
    return np.select([is_silent, ranges < model.min_range], [model.no_echo, model.too_close], ranges)


def scan(base: Base) -> Scan:
    """A sweep, as the stack reads it."""
    return Scan.of_ranges(measure(base), base.laser.angles, base.laser.min_range, base.laser.max_range)


def crossing(low: np.ndarray, high: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along one axis, when each of R rays from zero enters and leaves each of N spans. Both are (N, R)."""
    pace = 1 / np.where(abs(direction) < 1e-9, 1e-9, direction)
    first, second = low[:, None] * pace, high[:, None] * pace
    return np.minimum(first, second), np.maximum(first, second)


def cast(blocks: np.ndarray, origin: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """(R,) how many of its `directions` (2, R) each ray goes before it meets one of the rectangles (N, 4)."""
    (enter_x, leave_x), (enter_y, leave_y) = (
        crossing(blocks[:, axis] - origin[axis], blocks[:, axis + 2] - origin[axis], directions[axis])
        for axis in (0, 1)
    )
    enter = np.maximum(np.maximum(enter_x, enter_y), 0)
    return np.where(enter <= np.minimum(leave_x, leave_y), enter, np.inf).min(axis=0, initial=np.inf)


def _cast_at_discs(discs: np.ndarray, origin: np.ndarray, directions: np.ndarray) -> np.ndarray:
    centres = discs[:, :2] - origin
    nearest = centres @ directions
    square = nearest**2 - ((centres**2).sum(axis=1) - discs[:, 2] ** 2)[:, None]
    half_chord = np.sqrt(square.clip(0))
    hits = (square >= 0) & (nearest + half_chord > 0)
    return np.where(hits, (nearest - half_chord).clip(0), np.inf).min(axis=0, initial=np.inf)
