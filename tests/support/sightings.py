"""Sites whose camera sees exactly the things that a test puts in them."""

import math
from itertools import combinations

import numpy as np

from aps_nav.geometry import VIEW_YAWS, VIEWS, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, Grid
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site

WORDS = ("sofa", "stove")
CELL = 0.05


def room(width, depth, *blocks):
    """A walled room whose floor begins at the origin, with obstacles given as (west, south, east, north)."""
    cells = np.full((round(depth / CELL) + 4, round(width / CELL) + 4), OCCUPIED, np.int8)
    cells[2:-2, 2:-2] = FREE
    for block in blocks:
        west, south, east, north = (round(side / CELL) + 2 for side in block)
        cells[south:north, west:east] = OCCUPIED
    return Grid(cells, CELL, (-2 * CELL, -2 * CELL))


def camera(point, things, strength=0.9, words=WORDS):
    """What is seen of things, each (word, x, y): it fades from the middle of a view to 45° off it."""
    evidence = np.zeros((VIEWS, len(words)), np.float32)
    for word, x, y in things:
        turns = abs(wrap(VIEW_YAWS - math.atan2(y - point[1], x - point[0])))
        views = evidence[:, words.index(word)]
        np.maximum(views, strength * np.interp(turns, np.radians([15, 45]), [1, 0]), out=views)
    evidence[24:] = 0
    return Observation(words, evidence, backbone="resnet")


def site_of(points, things=(), grid=None, strength=0.9):
    """Viewpoints v0, v1, ... which are all joined, and all see every thing."""
    site = Site()
    site.grid = grid
    for number, point in enumerate(points):
        site.add_viewpoint(f"v{number}", (*point, 0.0))
        site.add_observation(f"v{number}", camera(point, things, strength))
    for pair in combinations(site.positions, 2):
        site.add_edge(*pair)
    return site
