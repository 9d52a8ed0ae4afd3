"""Views of single pieces of furniture, by which to judge whether they are recognised, and in their direction."""

import math
from collections.abc import Iterator

import numpy as np

from aps_nav.geometry import COLUMNS, VIEW_FRAMES, VIEW_STEP, Pose, wrap
from aps_nav.mapping.observation import Panorama
from aps_nav.perception.cameras import Lens, Sweep, pack
from aps_sim.house.camera import PANORAMIC, Camera
from aps_sim.house.furnishing import SIZES
from aps_sim.house.plan import House

# The landmark word of each kind of furniture whose own name is not one.
WORD_OF_KIND = {"wardrobe": "closet", "fridge": "refrigerator", "counter": "microwave"}

_DISTANCES = (1.8, 1.4, 1.0)  # metres from a piece's front; the first at which a robot could stand is taken
_ASIDE, _ROOM_TO_STAND = 0.4, 0.25


def portraits(house: House) -> Iterator[tuple[str, Pose]]:
    """For each piece that can be seen from the front: its word, and a pose that faces it."""
    for piece in house.furniture:
        x, y = piece.footprint.centre
        for distance in _DISTANCES:
            spot = piece.pose.apply(np.array([_ASIDE, SIZES[piece.kind][1] + distance]))
            if house.clearance(spot) > _ROOM_TO_STAND and house.room_at(*spot) == house.room_at(x, y):
                pose = Pose(spot[0], spot[1], math.atan2(y - spot[1], x - spot[0]))
                yield WORD_OF_KIND.get(piece.kind, piece.kind), pose
                break


def panorama_at(camera: Camera, pose: Pose) -> Panorama:
    """The panorama that a robot would take: one frame, or a turn on the spot."""
    if camera.kind == PANORAMIC:
        return pack(camera.render(pose), pose.yaw)
    sweep = Sweep(Lens(*camera.size, camera.intrinsics, np.zeros(0)), pose.yaw, 0.0)
    while (yaw := sweep.next_yaw()) is not None:
        sweep.add(camera.render(pose._replace(yaw=yaw)), yaw)
    return sweep.panorama()


def bearing_error(evidence: np.ndarray, yaw: float) -> float:
    """The angle, in views, between `yaw` and the mean direction of a word's evidence, by view or by heading."""
    x, y, _ = evidence.reshape(-1, COLUMNS).sum(axis=0) @ VIEW_FRAMES[COLUMNS : 2 * COLUMNS, :, 2]
    return abs(wrap(math.atan2(y, x) - yaw)) / VIEW_STEP
