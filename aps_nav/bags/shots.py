"""Which of a moving camera's frames make each viewpoint's panorama."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from aps_nav.bags.recording import Recording
from aps_nav.bags.rig import BagCamera
from aps_nav.errors import ApsError
from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import OCCUPIED
from aps_nav.mapping.observation import Panorama
from aps_nav.mapping.rays import cells_along
from aps_nav.mapping.site import Site
from aps_nav.perception.cameras import Collage, decode, pack
from aps_nav.perception.encodings import picture_of
from aps_nav.space.cartographer import AT_VIEWPOINT_GUIDED

_SQUARE, _SECTORS = 0.1, 18  # metres, and parts of a turn; one shot is kept for each, so they grow with area
_BLUR_COST = 0.2  # metres from the viewpoint that are as bad as a speed of 1 m/s
_SPOOL_QUALITY = 95


class Shot(NamedTuple):
    """A frame's number on its topic, the base's pose in the site, and how fast the view was moving."""

    number: int
    pose: Pose
    speed: float


class Shots:
    """The steadiest frame for each spot and direction."""

    def __init__(self) -> None:
        self._best: dict[tuple[int, int, int], Shot] = {}

    def add(self, shot: Shot) -> None:
        """Note a frame."""
        key = round(shot.pose.x / _SQUARE), round(shot.pose.y / _SQUARE), _sector(shot)
        if key not in self._best or shot.speed < self._best[key].speed:
            self._best[key] = shot

    def choose(self, site: Site, is_panoramic: bool) -> dict[str, list[Shot]]:
        """For each viewpoint that has any, the best frame nearby and in sight; or one a direction, the best last."""
        shots, chosen = list(self._best.values()), {}
        spots = np.reshape([shot.pose[:2] for shot in shots], (-1, 2))
        tree = KDTree(spots)
        assert site.grid is not None
        for viewpoint, position in site.positions.items():
            centre = np.array(position[:2])
            near = np.array(tree.query_ball_point(centre, AT_VIEWPOINT_GUIDED, return_sorted=True), int)
            near = near[(cells_along(site.grid, centre, spots[near]) != OCCUPIED).all(axis=1)]
            costs = np.hypot(*(spots[near] - centre).T) + [_BLUR_COST * shots[index].speed for index in near]
            best: dict[int, Shot] = {}
            for index in near[np.argsort(costs, kind="stable")]:
                best.setdefault(0 if is_panoramic else _sector(shots[index]), shots[index])
            if best:
                chosen[viewpoint] = list(best.values())[::-1]
        return chosen


def panoramas(
    recording: Recording,
    camera: BagCamera,
    chosen: dict[str, list[Shot]],
    scratch: Path,
    report: Callable[[float], None],
) -> Iterator[tuple[str, Panorama]]:
    """Each viewpoint's panorama. Its frames may lie hours apart, so they wait in files in `scratch`."""
    files = {shot.number: scratch / f"{shot.number}.jpg" for shots in chosen.values() for shot in shots}
    for number, entry in enumerate(recording.read([camera.topic], lambda share: report(share / 2))):
        if number in files:
            try:
                Image.fromarray(picture_of(entry.message)).save(files[number], quality=_SPOOL_QUALITY)
            except ApsError:  # a torn frame costs one view, and not the site
                del files[number]
    for done, (viewpoint, shots) in enumerate(chosen.items()):
        report((1 + done / len(chosen)) / 2)
        frames = [(files[shot.number], wrap(shot.pose.yaw + camera.yaw)) for shot in shots if shot.number in files]
        if frames:
            yield viewpoint, _assemble(camera, frames)


def _assemble(camera: BagCamera, frames: list[tuple[Path, float]]) -> Panorama:
    best, best_yaw = frames[-1]
    if camera.lens is None:
        return pack(decode(best.read_bytes()), best_yaw)
    sweep = Collage(camera.lens, best_yaw, camera.pitch)
    for file, yaw in frames:
        sweep.add(decode(file.read_bytes()), yaw)
    return sweep.panorama()


def _sector(shot: Shot) -> int:
    return round(shot.pose.yaw / math.tau * _SECTORS) % _SECTORS
