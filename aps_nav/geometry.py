"""Angles, frames and the grid of 36 views.

The library speaks yaw, as in REP-103: counter-clockwise from +x. Matterport speaks heading:
clockwise from +y. View `12 * row + column` looks along heading `30° * column`, whichever way the
robot faces, and its rows are pitched by -30°, 0° and +30°.
"""

import math
from typing import NamedTuple, TypeVar

import numpy as np

Point = tuple[float, float]
Position = tuple[float, float, float]
Angle = TypeVar("Angle", float, np.ndarray)

COLUMNS = 12
ROWS = 3
VIEWS = ROWS * COLUMNS
VIEW_STEP = math.tau / COLUMNS
VIEW_VFOV = math.radians(60)
VIEW_WIDTH, VIEW_HEIGHT = 640, 480
SUCCESS_RADIUS = 3.0  # metres from its goal within which a route succeeds, as in R2R


def wrap(angle: Angle) -> Angle:
    """The same direction, in [-π, π)."""
    return (angle + math.pi) % math.tau - math.pi


class Pose(NamedTuple):
    """A frame on the floor, as seen from its parent frame."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def apply(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 2) of this frame, in the parent frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return points @ np.array([[cos, sin], [-sin, cos]]) + (self.x, self.y)

    def compose(self, child: "Pose") -> "Pose":
        """A pose in this frame, in the parent frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * child.x - sin * child.y, self.y + sin * child.x + cos * child.y
        return Pose(x, y, wrap(self.yaw + child.yaw))

    def inverse(self) -> "Pose":
        """The parent frame, as seen from this one."""
        return Pose(yaw=-self.yaw).compose(Pose(-self.x, -self.y))


def yaw_of_heading(heading: Angle) -> Angle:
    """Matterport heading to yaw in (-π, π]."""
    return math.pi - (math.pi / 2 + heading) % math.tau


def heading_of_yaw(yaw: Angle) -> Angle:
    """Yaw to Matterport heading in [0, 2π]."""
    return (math.pi / 2 - yaw) % math.tau


def bearing(origin: Position, target: Position) -> float:
    """The yaw that faces `target` from `origin`."""
    return math.atan2(target[1] - origin[1], target[0] - origin[0])


VIEW_YAWS = yaw_of_heading(np.tile(np.arange(COLUMNS) * VIEW_STEP, ROWS))
VIEW_ELEVATIONS = np.repeat((np.arange(ROWS) - 1) * VIEW_STEP, COLUMNS)


def nearest_view(yaw: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    """The index of the view that looks most nearly along each direction."""
    column = np.rint(heading_of_yaw(yaw) / VIEW_STEP).astype(int) % COLUMNS
    row = np.clip(np.rint(elevation / VIEW_STEP), -1, 1).astype(int) + 1
    return row * COLUMNS + column


def optical_frame(yaw: float, elevation: float = 0.0) -> np.ndarray:
    """A level camera's axes in the world, as columns: right, down, forward. Shape (3, 3)."""
    flat = math.cos(elevation)
    forward = np.array([flat * math.cos(yaw), flat * math.sin(yaw), math.sin(elevation)])
    right = np.array([math.sin(yaw), -math.cos(yaw), 0.0])
    return np.stack([right, np.cross(forward, right), forward], axis=1)


VIEW_FRAMES = np.stack([optical_frame(*view) for view in zip(VIEW_YAWS, VIEW_ELEVATIONS, strict=True)])


def quaternion_of_yaw(yaw: float) -> tuple[float, float, float, float]:
    """A turn about +z as (x, y, z, w)."""
    return 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)


def yaw_of_quaternion(x: float, y: float, z: float, w: float) -> float:
    """The direction in which a rotation points +x, seen from above."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
