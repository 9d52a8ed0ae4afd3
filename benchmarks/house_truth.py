"""What is really in sight in a simulated house, by which to judge a site's evidence. No robot reads this."""

import math

import numpy as np

from aps_nav.geometry import COLUMNS, VIEW_YAWS, wrap
from aps_sim.house.furnishing import SIZES
from aps_sim.house.laser import cast
from aps_sim.house.plan import House
from aps_sim.house.portraits import WORD_OF_KIND

WORD_OF_PIECE = {kind: WORD_OF_KIND.get(kind, kind) for kind in SIZES}
ROOM_WORDS = ("bathroom", "bedroom", "dining", "kitchen", "laundry", "living", "office")  # each kind's first word

_YAWS = np.radians(np.arange(360))
# (COLUMNS, 360) the rays in the middle of each view, and in all of its 75°.
_MIDDLE, _WHOLE = (abs(wrap(_YAWS - VIEW_YAWS[:COLUMNS, None])) <= math.radians(half) for half in (30, 38))
_LEAST_DEGREES = 10
_BEFORE_WALL = 0.02  # metres


def in_sight(house: House, point: tuple[float, float]) -> dict[str, np.ndarray]:
    """For each word, (COLUMNS,) from a point of the site: 1 if plainly in that direction, 0 if not at all, else NaN.

    Only walls hide things. A room is in a direction if one of its walls is.
    """
    eye, yaws = house.start.apply(np.array(point)), _YAWS + house.start.yaw
    directions = np.stack([np.cos(yaws), np.sin(yaws)])
    walls = cast(np.array(house.walls), eye, directions)
    rays = {word: np.zeros(len(yaws), bool) for word in (*WORD_OF_PIECE.values(), *ROOM_WORDS)}
    for piece in house.furniture:
        rays[WORD_OF_PIECE[piece.kind]] |= cast(np.array([piece.footprint]), eye, directions) < walls
    for ray, end in enumerate(eye + (directions * (walls - _BEFORE_WALL)).T):
        if (room := house.room_at(*end)) and (word := room.kind.split()[0]) in ROOM_WORDS:
            rays[word][ray] = True
    return {
        word: np.select([(_MIDDLE & met).sum(axis=1) >= _LEAST_DEGREES, ~(_WHOLE & met).any(axis=1)], [1, 0], np.nan)
        for word, met in rays.items()
    }
