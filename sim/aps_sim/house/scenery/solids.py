"""The shapes and finishes of which everything in sight is made."""

from typing import NamedTuple

import numpy as np

from aps_nav.geometry import Pose
from aps_sim.house.scenery.textures import Texture

Span = tuple[float, float]
Colour = tuple[int, int, int]


class Finish(NamedTuple):
    """How a surface looks. A glowing one takes no shade."""

    colour: Colour
    texture: Texture = Texture.PLAIN
    gloss: float = 0.0
    glow: float = 0.0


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


WHITE = Finish((238, 236, 230), gloss=0.1)
PORCELAIN = Finish((246, 246, 244), gloss=0.5)
LINEN = Finish((240, 236, 226), Texture.CLOTH)
BLACK = Finish((22, 22, 24), gloss=0.3)
STEEL = Finish((186, 189, 194), Texture.BRUSHED, gloss=0.5)
CHROME = Finish((150, 154, 160), gloss=1.0)
BRASS = Finish((196, 158, 72), gloss=0.8)
WOODS = [Finish(colour, Texture.WOOD, 0.15) for colour in ((140, 84, 44), (108, 62, 36), (172, 118, 66))]
CLOTHS = [Finish(colour, Texture.CLOTH) for colour in ((142, 56, 50), (72, 92, 128), (150, 128, 100), (112, 114, 120))]
