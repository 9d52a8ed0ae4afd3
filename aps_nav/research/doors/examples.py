"""The gaps of generated buildings, each marked as a door or not."""

import numpy as np

from aps_nav.mapping.grid import FREE, Grid
from aps_nav.research.doors.blueprints import Blueprint, random_building
from aps_nav.research.doors.drawings import drawn, scanned, warped
from aps_nav.scene.gap_features import features_of
from aps_nav.scene.gaps import triangulate
from aps_nav.scene.structure import CELL, CRACK, structure_of
from aps_sim.house.plan import build_house

FIRST_SEED = 10_000  # the seeds below it are left for measuring

_NEAR, _AS_GOOD, _DOUBTFUL = 10, 2.5, 7  # cells
_MOST_OTHERS = 200  # gaps of one map that are no doors, so that a ragged map does not outweigh the rest


def generated_map(seed: int) -> tuple[Grid, np.ndarray]:
    """A building or a simulated house, drawn or scanned, and the ends (D, 2, 2) of its doors in metres."""
    random = np.random.default_rng(seed)
    blueprint = warped(_house(seed) if seed % 3 == 0 else random_building(random), random)
    grid = drawn(blueprint) if random.random() < 0.55 else scanned(blueprint, random)
    return grid, (blueprint.doors + 0.5) * CELL


def examples_of(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The features of a map's gaps, and which are doors. A gap that is nearly as good as a door's best is left out."""
    grid, doors = generated_map(seed)
    structure = structure_of(grid)
    mesh = triangulate(structure)
    assert mesh is not None
    gaps, doors = mesh.ends[mesh.gaps], (doors - structure.grid.origin) / CELL - 0.5
    inwards = doors[:, ::-1] - doors
    doors += inwards / np.linalg.norm(inwards, axis=2, keepdims=True) * (CRACK + 0.5)
    errors = np.minimum(*(np.linalg.norm(gaps[:, None] - d, axis=3).max(axis=2) for d in (doors, doors[:, ::-1])))
    best = errors.min(axis=0, initial=np.inf)
    is_door = ((errors <= best + _AS_GOOD) & (best <= _NEAR)).any(axis=1)
    others = np.flatnonzero((errors > best.clip(max=_NEAR) + _DOUBTFUL).all(axis=1))
    chosen = np.append(np.flatnonzero(is_door), np.random.default_rng(seed).permutation(others)[:_MOST_OTHERS])
    return np.concatenate(list(features_of(structure, gaps[chosen]))).astype(np.float16), is_door[chosen]


def _house(seed: int) -> Blueprint:
    house = build_house(seed)
    grid = house.grid(CELL)
    doors = np.array([np.reshape(doorway.bounds, (2, 2)) for doorway in house.doorways])
    for door, doorway in zip(doors, house.doorways, strict=True):
        door[:, doorway.across] = doorway.bounds.centre[doorway.across]
    return Blueprint((grid.cells != FREE).view(np.uint8), (doors - grid.origin) / CELL - 0.5)
