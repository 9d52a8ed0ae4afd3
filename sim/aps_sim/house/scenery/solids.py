"""The shapes of which everything in sight is made."""

from typing import NamedTuple

import numpy as np

from aps_nav.geometry import Pose
from aps_sim.house.scenery.finishes import Finish

Span = tuple[float, float]


class Solid(NamedTuple):
    """An axis-aligned box. Rounded along two axes it is a cylinder, and along "xyz" an ellipsoid.

    `bevel` is the radius with which its edges are shaded; its outline stays sharp.
    """

    x: Span
    y: Span
    z: Span
    finish: Finish
    bevel: float = 0.008
    rounded: str = ""

    def placed(self, pose: Pose) -> "Solid":
        """In the parent frame of a pose whose yaw is a multiple of 90°."""
        x, y = np.sort(pose.apply(np.array([self.x, self.y]).T), axis=0).T.tolist()
        sideways = abs(np.sin(pose.yaw)) > 0.5
        rounded = self.rounded.translate(str.maketrans("xy", "yx")) if sideways else self.rounded
        return self._replace(x=tuple(x), y=tuple(y), rounded=rounded)


def about(middle: float, half: float) -> Span:
    """The span that reaches `half` to each side."""
    return middle - half, middle + half


def ball(x: float, y: float, z: float, radius: float, finish: Finish) -> Solid:
    """A sphere."""
    return Solid(about(x, radius), about(y, radius), about(z, radius), finish, rounded="xyz")


def post(x: float, y: float, z: Span, radius: float, finish: Finish) -> Solid:
    """An upright cylinder."""
    return Solid(about(x, radius), about(y, radius), z, finish, rounded="xy")


def disc(x: float, y: Span, z: float, radius: float, finish: Finish) -> Solid:
    """A cylinder that faces the front."""
    return Solid(about(x, radius), y, about(z, radius), finish, rounded="xz")


def slots(low: float, high: float, count: int, gap: float = 0.01) -> list[Span]:
    """Equal spans side by side, each drawn in by `gap` at both ends."""
    width = (high - low) / count
    return [(low + index * width + gap, low + (index + 1) * width - gap) for index in range(count)]
