"""A site of a thousand viewpoints in which the house's robot can stand: the house, and an office block beside it."""

from itertools import cycle
from pathlib import Path

import numpy as np

from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.storage import SiteStore
from aps_nav.perception.extractor import Extractor
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.layout import lay_graph

_ROOM, _DOOR, _WALL = 5.0, 1.2, 0.2  # metres
_ROOMS = 13  # each way
_UNREAD = 3  # panoramas that are left for the stack's own extractor


def with_offices(house: Grid) -> Grid:
    """The offices lie to the east, and a corridor leads to them from the house's easternmost floor."""
    room, door, wall = (round(metres / house.resolution) for metres in (_ROOM, _DOOR, _WALL))
    office = np.full((room, room), FREE, np.int8)
    office[:wall] = office[:, :wall] = OCCUPIED
    office[:wall, door : 2 * door] = office[door : 2 * door, :wall] = FREE
    block = np.pad(np.tile(office, (_ROOMS, _ROOMS)), wall, constant_values=OCCUPIED)
    rows, columns = house.cells.shape
    cells = np.hstack([np.pad(house.cells, ((0, len(block) - rows), (0, 0)), constant_values=UNKNOWN), block])
    row, column = max(np.argwhere(house.cells == FREE).tolist(), key=lambda cell: cell[1])
    cells[row : row + door, column - room // 2 : columns + room // 2] = FREE
    return Grid(cells, house.resolution, house.origin)


def enlarge(folder: Path, extractor: Extractor) -> int:
    """Add the offices to the house's site, with its own panoramas over again. Returns the number of viewpoints."""
    store = SiteStore(folder)
    site = store.site
    assert site.grid
    panoramas = [panorama for name in site.observations if (panorama := store.read_panorama(name))]
    sights = [(panorama, extractor.observe_packed(panorama)) for panorama in panoramas]
    lay_graph(site, with_offices(site.grid), ROBOT_RADIUS)
    for number, (name, (panorama, seen)) in enumerate(zip(list(site.positions), cycle(sights))):
        site.add_observation(name, Observation() if number < _UNREAD else seen)
        store.write_panorama(name, panorama)
    store.close()
    return len(site)
