"""The sites that a robot makes of simulated houses, from its laser and its pixels alone, kept in a cache.

DIR/<seed>/explored holds the graph, the grid and the panoramas. DIR/<seed>/seen holds the same site with the
extractor's observations: remove it to extract again.
"""

import math
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aps_nav.geometry import Pose
from aps_nav.mapping.exploration import explore
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import FILE_NAME, SiteStore, read_site, write_site
from aps_nav.perception.cameras import Lens, Sweep, pack
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.zones import Zones
from aps_sim.house.base import Base
from aps_sim.house.camera import PINHOLE, Camera
from aps_sim.house.plan import House
from aps_sim.house.robot import HouseRobot

EXPLORED, SEEN = "explored", "seen"
LAST_PANORAMA = "last_panorama"  # the key in `site.notes` of its viewpoint and yaw


def explored_folder(house: House, cache_folder: Path, camera: Camera | None = None) -> Path:
    """The folder of the house's graph, grid and panoramas. The house is explored unless that was done."""
    folder = cache_folder / str(house.seed) / EXPLORED
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:  # so that a run that is cut short leaves no half site
            with closing(SiteStore(draft := Path(scratch, EXPLORED))) as store:
                _explore(house, camera or Camera(house), store)
            draft.rename(folder)
    return folder


def seen_site(house: House, cache_folder: Path, camera: Camera | None = None) -> Site:
    """The house's site, with what the default extractor finds in its panoramas."""
    folder = cache_folder / str(house.seed) / SEEN
    if not (folder / FILE_NAME).exists():
        with closing(SiteStore(explored_folder(house, cache_folder, camera))) as store:
            observe, viewpoints, began = _extractor(), sorted(store.panorama_viewpoints()), time.process_time()
            for viewpoint in viewpoints:
                panorama = store.read_panorama(viewpoint)
                assert panorama is not None
                store.site.add_observation(viewpoint, observe(panorama))
            write_site(store.site, folder)
        seconds = time.process_time() - began
        print(f"house {house.seed}: extracted {len(viewpoints)} panoramas in {seconds:.0f} CPU s", file=sys.stderr)
    return read_site(folder)[0]


def low_camera(house: House) -> Camera:
    """A TurtleBot3's: 62° wide, and 0.15 m above the floor. Its sites need a cache of their own."""
    return Camera(house, PINHOLE, 0.15, math.radians(62))


def _photograph(camera: Camera, pose: Pose, yaw: float) -> Panorama:
    """From a pose in the house, which is at `yaw` in the site's frame."""
    if camera.kind != PINHOLE:
        return pack(camera.render(pose), yaw)
    sweep = Sweep(Lens(*camera.size, camera.intrinsics, np.zeros(0)), yaw, 0.0)
    while (facing := sweep.next_yaw()) is not None:
        sweep.add(camera.render(pose.compose(Pose(yaw=facing - yaw))), facing)
    return sweep.panorama()


def _explore(house: House, camera: Camera, store: SiteStore) -> None:
    base, site = Base(house, seed=house.seed), store.site
    robot, pictured = HouseRobot(base, Cartographer(site, base.radius, Zones())), set()
    for place, _ in explore(robot, site):
        if place.viewpoint in site.observations and place.viewpoint not in pictured:
            pictured.add(place.viewpoint)
            site.notes[LAST_PANORAMA] = place.viewpoint, float(place.yaw)
            store.write_panorama(place.viewpoint, _photograph(camera, base.pose, place.yaw))
    store.commit()


@cache
def _extractor() -> Callable[[Panorama], Observation]:
    import torch

    from aps_nav.perception.defaults import AUTO, build_extractor  # slow to import, and a full cache needs none

    return build_extractor("house", "", AUTO, torch.device("cpu")).observe_packed
