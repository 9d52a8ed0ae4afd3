"""Doorways: gaps between two solid things, beyond which the floor widens on both sides."""

from typing import NamedTuple

import cv2
import numpy as np

from aps_nav.space.floor import LEAST_SLACK, Floor, pixels

WIDEST = 1.3  # metres between the jambs
DEPTH = 0.55  # how far from the gap the floor must have widened
WIDENING, LEAST_WIDENING = 0.15, 0.04  # metres of clearance gained on the wider side, and on the other
JAMB_DEPTHS = (0.05, 0.2, 0.35)  # a jamb is solid this far back, which a chair's leg is not
APART = 0.7  # gaps nearer than this are one doorway
WAY_ROUND = 1.8  # metres within which the two sides must not meet otherwise
DIRECTIONS = 16

_YAWS = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
_THROUGH = np.stack([np.cos(_YAWS), np.sin(_YAWS)], axis=1)
_ACROSS = _THROUGH[:, ::-1] * (-1, 1)


class Doorway(NamedTuple):
    """The middle (2,) of a gap, and the vector (2,) from there to one jamb."""

    middle: np.ndarray
    jamb: np.ndarray

    def cut(self, layer: np.ndarray, floor: Floor, corner: tuple[int, int] = (0, 0)) -> None:
        """Clear the cells across the gap, in a layer that begins at a column and row of the floor."""
        ends = pixels(floor.grid, np.array([self.middle - self.jamb, self.middle + self.jamb])) - corner
        first, second = np.rint(ends).astype(int).tolist()
        cv2.line(layer.view(np.uint8), first, second, 0, 2)


def find_doorways(floor: Floor, to_wall: np.ndarray, spots: np.ndarray) -> list[Doorway]:
    """The doorways whose middles are among `spots`, clearest first. `to_wall` is each cell's distance to a wall."""
    # Between two walls the distance has a crest, so it stands above the mean of its neighbours.
    crest = to_wall - cv2.blur(to_wall, (3, 3)) > 0.2 * floor.resolution
    candidates = spots & crest & (to_wall <= WIDEST / 2)
    middles, half = floor.points(candidates), to_wall[candidates]

    def both_sides(layer: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """(2, candidates, directions)"""
        return floor.grid.sample(layer, middles[:, None] + np.stack([offsets, -offsets]), 0)

    gain = both_sides(to_wall, DEPTH * _THROUGH[None]) - half[:, None]
    fits = (gain.max(axis=0) >= WIDENING) & (gain.min(axis=0) >= LEAST_WIDENING)
    likely = fits.any(axis=1)
    middles, half, gain, fits = middles[likely], half[likely], gain[:, likely], fits[likely]
    fits &= both_sides(floor.free, DEPTH * _THROUGH[None]).all(axis=0)
    fits &= (both_sides(to_wall, half[:, None, None] * _ACROSS) <= 1.5 * floor.resolution).all(axis=0)
    for depth in JAMB_DEPTHS:
        fits &= ~both_sides(floor.free, (half[:, None, None] + depth) * _ACROSS).any(axis=0)
    scores = np.where(fits, gain.min(axis=0) - half[:, None], -np.inf)
    best, doorways = scores.max(axis=1), []
    while np.isfinite(best.max(initial=-np.inf)):
        index = best.argmax()
        doorway = Doorway(middles[index], half[index] * _ACROSS[scores[index].argmax()])
        if _parts_the_floor(floor, doorway):
            doorways.append(doorway)
        best[np.hypot(*(middles - middles[index]).T) < APART] = -np.inf
    return doorways


def _parts_the_floor(floor: Floor, doorway: Doorway) -> bool:
    """Whether there is no short way round, as there is between two pillars."""
    box, distances = floor.disc(doorway.middle, WAY_ROUND)
    near = ((floor.slack[box] >= LEAST_SLACK) & (distances <= WAY_ROUND)).view(np.uint8)
    doorway.cut(near, floor, (box[1].start, box[0].start))
    labels = cv2.connectedComponents(near, connectivity=4)[1]
    return len(np.unique(labels[(labels > 0) & (distances <= 4 * floor.resolution)])) > 1
