"""Generated textures, each a square that repeats."""

from enum import IntEnum
from functools import cache

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

SIDE = 256  # pixels
PIXELS_A_METRE = 160
NEUTRAL = 200  # the value that leaves a finish's colour as it is


class Texture(IntEnum):
    """A square of the atlas."""

    PLAIN = 0
    WOOD = 1
    PLANKS = 2
    CLOTH = 3
    TILES = 4
    BRICKS = 5
    BRUSHED = 6
    STONE = 7
    PATCHWORK = 8
    LANDSCAPE = 9
    FLAMES = 10


@cache
def atlas() -> np.ndarray:
    """All textures, one below the other. RGB uint8 (textures × SIDE, SIDE, 3); rows run up a wall."""
    random = np.random.default_rng(0)
    rows, columns = np.indices((SIDE, SIDE))

    def noise(tall: float, wide: float) -> np.ndarray:
        field = gaussian_filter(random.normal(size=(SIDE, SIDE)), (tall, wide), mode="wrap")
        return field / field.std()

    def courses(tall: int, wide: int, stagger: int, spread: float, joint: float, channels: int = 1) -> np.ndarray:
        shifted = (columns + rows // tall * stagger) % SIDE
        tones = random.normal(1, spread, (SIDE // tall, SIDE // wide, channels))[rows // tall, shifted // wide]
        return np.where(((rows % tall == 0) | (shifted % wide == 0))[..., None], joint, tones).squeeze()

    gains = {
        Texture.PLAIN: 1 + 0.006 * noise(8, 8),
        Texture.WOOD: 1 + 0.06 * noise(16, 0.8) + 0.04 * noise(30, 5),
        Texture.PLANKS: courses(16, 128, 48, 0.06, 0.7) + 0.04 * noise(0.7, 12),
        Texture.CLOTH: 1 + 0.02 * noise(0.6, 0.6) + 0.025 * noise(7, 4),
        Texture.TILES: courses(32, 32, 0, 0.015, 0.78) + 0.01 * noise(4, 4),
        Texture.BRICKS: courses(16, 32, 16, 0.12, 1.3) + 0.05 * noise(1, 1),
        Texture.BRUSHED: 1 + 0.07 * noise(80, 10) + 0.01 * noise(20, 0.5),
        Texture.STONE: 1 + 0.12 * noise(0.8, 0.8),
        Texture.PATCHWORK: (courses(32, 32, 0, 0.18, 0.7) + 0.06 * noise(1.5, 1.5) + 0.04 * noise(6, 6))[..., None]
        * courses(32, 32, 0, 0.06, 1.0, channels=3),
        Texture.LANDSCAPE: np.where(
            (noise(12, 16) + 0.4 * noise(2, 2) > 0.2)[..., None],
            (0.42, 0.62, 0.3) * (1 + 0.25 * noise(1.5, 1.5))[..., None],
            (0.78, 0.9, 1.05) + 0.06 * noise(6, 14)[..., None],
        ),
        Texture.FLAMES: (1.1, 0.6, 0.12) + noise(8, 2)[..., None] * (0.15, 0.28, 0.12),
    }
    squares = [np.broadcast_to(np.atleast_3d(gains[texture]), (SIDE, SIDE, 3)) for texture in Texture]
    return cv2.blur((NEUTRAL * np.concatenate(squares)).clip(0, 255).astype(np.uint8), (2, 2))
