"""The robot's camera: level, above the centre of the base, and either panoramic or a pinhole."""

import math
from functools import cache

import cv2
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.geometry import Pose
from aps_sim.house.laser import cast
from aps_sim.house.layout import WALL
from aps_sim.house.plan import House
from aps_sim.house.scenery.interior import CEILING, interior
from aps_sim.house.scenery.shading import Shader
from aps_sim.house.scenery.tracing import Rays, Solids, trace

PANORAMIC, PINHOLE = "panoramic", "pinhole"
SIZES = {PANORAMIC: (1024, 512), PINHOLE: (640, 480)}  # width, height
PINHOLE_FOV = math.radians(80)  # horizontal
HEIGHT = 1.0  # metres

_LAMP_HEIGHT = 2.2
_SOFTNESS = 0.55  # pixels of blur, which smooths jagged edges


class Camera:
    """Renders one house. A panorama follows `aps_nav.perception.panorama`, and is centred on the pose's yaw."""

    def __init__(self, house: House, kind: str = PANORAMIC, height: float = HEIGHT, field: float = PINHOLE_FOV) -> None:
        if kind not in SIZES:
            raise ApsError(f"the camera must be {' or '.join(SIZES)}, not {kind!r}")
        if not 0 < height < CEILING:
            raise ApsError(f"the camera must be between the floor and the ceiling at {CEILING} m, not at {height} m")
        self.kind, self.height, self.size, self._field = kind, height, SIZES[kind], field
        self._walls, self._rooms = np.array(house.walls), np.array([room.bounds for room in house.rooms])
        self._solids_of = cache(lambda room: Solids.of(interior(house, room)))
        self._shader = Shader(house.grid())

    @property
    def intrinsics(self) -> np.ndarray:
        """The matrix K (3, 3) of a pinhole, in which pixel centres are whole numbers."""
        if self.kind != PINHOLE:
            raise ApsError("a panoramic camera has no intrinsics")
        width, height = self.size
        focal = width / 2 / math.tan(self._field / 2)
        return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])

    def render(self, pose: Pose) -> np.ndarray:
        """What the camera sees from a pose in the house. RGB uint8 (height, width, 3)."""
        rays = self._rays(pose)
        reach = cast(self._walls, rays.eye[:2], rays.level).astype(np.float32) + WALL / 4
        rooms = [
            index
            for index, room in enumerate(self._rooms)
            if (cast(room[None], rays.eye[:2], rays.level) < reach).any()
        ]
        if not rooms:
            raise ApsError(f"({pose.x:g}, {pose.y:g}) is outside the house")
        groups = [self._solids_of(room) for room in rooms]
        lamps = [(*(self._rooms[room, :2] + self._rooms[room, 2:]) / 2, _LAMP_HEIGHT) for room in rooms]
        lamp_of_solid = np.repeat(np.array(lamps, np.float32).T, [len(group.glow) for group in groups], axis=1)
        solids = Solids.join(groups)
        picture = self._shader.shade(solids, lamp_of_solid, rays, *trace(solids, rays, reach))
        return cv2.GaussianBlur(picture, (3, 3), _SOFTNESS)

    def _rays(self, pose: Pose) -> Rays:
        left, up = ((side - 1) / 2 - np.arange(side) for side in self.size)
        if self.kind == PINHOLE:
            focal = self.intrinsics[0, 0]
            level, slopes = np.stack([np.ones_like(left), left / focal], axis=1), up / focal
        else:
            step = math.tau / len(left)
            level, slopes = np.stack([np.cos(left * step), np.sin(left * step)], axis=1), np.tan(up * step)
        parts = (pose.x, pose.y, self.height), Pose(yaw=pose.yaw).apply(level).T, slopes
        return Rays(*(np.ascontiguousarray(part, np.float32) for part in parts))
