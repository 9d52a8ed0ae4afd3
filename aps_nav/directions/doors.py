"""The doors of the map that each segment takes, and those that it passes."""

import numpy as np
from scipy.spatial import KDTree

from aps_nav.directions.segments import Segments
from aps_nav.geometry import COLUMNS
from aps_nav.scene.floor_plan import FloorPlan

_ABREAST = 1.2  # metres ahead or behind within which a door is at hand
_BESIDE = 4.0  # metres to the side within which one is passed
_BEYOND = 0.7  # metres behind a door, at a point that shows on which side it is
_ALONG = 0.7  # the least cosine between a segment and the wall of a door that it passes


class SegmentDoors:
    """Counted by their places on the floor, and so the same however the viewpoints lie."""

    def __init__(self, plan: FloorPlan, segments: Segments) -> None:
        self._doors, self._segments = plan.doors, segments
        self._rooms = plan.area_at(segments.positions[:, :2])
        tails, heads = self._rooms[segments.edge_poses // COLUMNS]
        is_in_door = KDTree([door.centre for door in plan.doors]).query(segments.positions[:, :2])[0] < _BEYOND
        crossed = segments.edges @ (tails != heads).astype(np.float32)
        self.taken = (
            np.maximum(crossed, is_in_door[segments.first]) * ~is_in_door[segments.last]
        )  # (M,) and left behind

    def passed(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """(M,) each: how many doors of its own rooms a segment comes to, and whether it ends at one.

        They are on its left if `side` is 1, on its right if that is -1, and else on either.
        """
        segments, counts, is_at = self._segments, np.zeros_like(self.taken), np.zeros(len(self.taken), bool)
        for door in self._doors:
            is_beside = np.isin(self._rooms, door.sides)
            [own] = np.nonzero((is_beside[segments.first] | is_beside[segments.last]) & (segments.chords > 0))
            starts, chords = segments.positions[segments.first[own], :2], segments.chords[own]
            ahead = (segments.positions[segments.last[own], :2] - starts) / chords[:, None]
            wall, offsets = np.subtract(*door.ends) / door.width, door.centre - starts
            normal = np.array([-wall[1], wall[0]])
            behind = offsets + _BEYOND * np.sign(offsets @ normal)[:, None] * normal
            along, left = (offsets * ahead).sum(axis=1), ahead[:, 0] * behind[:, 1] - ahead[:, 1] * behind[:, 0]
            is_passed = (along > 0) & (along <= chords + _ABREAST) & (np.abs(ahead @ wall) >= _ALONG)
            is_passed &= (np.abs(left) <= _BESIDE) & (side * left >= 0)
            counts[own] += is_passed
            is_at[own] |= is_passed & (along >= chords - _ABREAST)
        return counts, is_at
