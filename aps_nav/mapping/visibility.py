"""What one viewpoint can say about the spots round it: which are in its sight, and what it saw that way."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aps_nav.geometry import COLUMNS, ROWS, VIEW_STEP, Position, heading_of_yaw, yaw_of_heading
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.rays import cast_rays

REACH = 6.0  # metres within which a thing is placed, or missed
RAYS_A_COLUMN = 10
RAYS = COLUMNS * RAYS_A_COLUMN  # numbered like the columns, clockwise from +y

RAY_YAWS = yaw_of_heading(np.arange(RAYS) * math.tau / RAYS)
RAY_DIRECTIONS = np.stack([np.cos(RAY_YAWS), np.sin(RAY_YAWS)], axis=1)
_STAND_OFF = 0.2  # metres by which a spot lies before its surface, so that none is in sight from behind a thin wall
_OPEN_DEPTHS = np.arange(0.75, REACH - 1, 0.25)  # the spots along a ray, where no grid says where it ends
_OPEN_STRIDE = 2  # and of which rays


@dataclass(frozen=True, eq=False)
class Visibility:
    """An observation, where it was made, and how far (RAYS,) each ray is clear. Without a grid, `ends` is None."""

    name: str
    position: Position
    seen: Observation
    depths: np.ndarray
    ends: np.ndarray | None  # (RAYS,) whether each ray ends on an obstacle

    @classmethod
    def of(cls, name: str, position: Position, seen: Observation, grid: Grid | None) -> "Visibility":
        """Cast the rays on a grid. With none, nothing stops them."""
        if grid is None:
            return cls(name, position, seen, np.full(RAYS, REACH), None)
        return cls(name, position, seen, *cast_rays(grid, position[:2], RAY_DIRECTIONS, REACH))

    @cached_property
    def columns(self) -> np.ndarray:
        """(COLUMNS, words) the best evidence in each compass direction."""
        return (self.seen.evidence * self.seen.visible[:, None]).reshape(ROWS, COLUMNS, -1).max(axis=0)

    @cached_property
    def covered(self) -> np.ndarray:
        """(COLUMNS,) whether the camera looked in each compass direction."""
        return self.seen.visible.reshape(ROWS, COLUMNS).max(axis=0)

    def spots(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where what is seen may be: each spot's ray (S,), its point (S, 2), and a point (S, 2) just before it."""
        if self.ends is None:
            rays, depths = (part.ravel() for part in np.meshgrid(np.arange(0, RAYS, _OPEN_STRIDE), _OPEN_DEPTHS))
            before = depths
        else:
            [rays] = self.ends.nonzero()
            depths, before = self.depths[rays], (self.depths[rays] - _STAND_OFF).clip(0)
        points, probes = (self.position[:2] + RAY_DIRECTIONS[rays] * metres[:, None] for metres in (depths, before))
        return rays, points, probes

    def columns_for(self, words: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Evidence (COLUMNS, words) for another observation's words, and which (words,) of them this one can see."""
        if words == self.seen.words:
            return self.columns, np.ones(len(words), bool)
        numbers = {word: number for number, word in enumerate(self.seen.words)}
        own = np.array([numbers.get(word, -1) for word in words])
        return self.columns[:, own] * (own >= 0), (own >= 0) | self.seen.open_vocabulary


def sight_lines(visibilities: list[Visibility], points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each of U viewpoints to each of S points: the direction in columns, the metres, and whether it is clear."""
    x, y = np.moveaxis(points - np.array([visibility.position[:2] for visibility in visibilities])[:, None], -1, 0)
    directions, distances = heading_of_yaw(np.arctan2(y, x)) / VIEW_STEP, np.hypot(x, y)
    rays = np.rint(directions * RAYS_A_COLUMN).astype(int) % RAYS
    depths = np.take_along_axis(np.stack([visibility.depths for visibility in visibilities]), rays, axis=1)
    return directions, distances, distances <= depths
