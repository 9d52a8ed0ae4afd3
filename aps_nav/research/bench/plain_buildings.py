"""Generated buildings and episodes with the proportions of R2R's training split, so that timing needs no data."""

import math
from itertools import islice, product
from string import ascii_lowercase

import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist

from aps_nav.datasets.episodes import Episode
from aps_nav.geometry import VIEWS
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.site import Site
from aps_nav.models.sampler import MAX_MOVES, MIN_MOVES

CHANNELS = 2048

_SIDE = 11  # viewpoints along a building; R2R's have 125 on average,
_DEGREE, _EDGE = 4.14, 2.23  # with so many edges each, of so many metres.
_LOG_TOKENS = (3.25, 0.43)  # The mean and spread of the logarithm of its instructions' lengths,
_WORDS = ["".join(letters) for letters in islice(product(ascii_lowercase, repeat=3), 943)]  # and its vocabulary
_SCATTER = (0.5, 0.5, 0.05)  # of the viewpoints about a grid, along x, y and z


def make_building(chance: np.random.Generator) -> Site:
    """Scattered viewpoints with random features, of which the nearest pairs are joined."""
    points = chance.normal([(x, y, 0) for x, y in product(range(_SIDE), repeat=2)], _SCATTER)
    lengths = pdist(points)
    nearest = lengths.argsort()[: round(_DEGREE * len(points) / 2)]
    site = Site()
    for number, (x, y, z) in enumerate((points * _EDGE / lengths[nearest].mean()).tolist()):
        features = chance.random((VIEWS, CHANNELS), np.float32).astype(np.float16)  # the precision of a `GraphBatch`
        site.add_viewpoint(str(number), (x, y, z))
        site.add_observation(str(number), Observation(features=features.astype(np.float32), backbone="random"))
    for first, second in np.transpose(np.triu_indices(len(points), 1))[nearest]:
        site.add_edge(str(first), str(second))
    return site


def make_episodes(scan: str, site: Site, count: int, chance: np.random.Generator) -> list[Episode]:
    """Shortest paths of R2R's sizes, each with a text of random words."""
    paths = [path for _, ends in nx.all_pairs_dijkstra_path(site.graph) for path in ends.values()]
    paths = [path for path in paths if MIN_MOVES < len(path) <= MAX_MOVES + 1]
    episodes = []
    for number in chance.choice(len(paths), count):
        text = " ".join(_WORDS[word] for word in chance.choice(len(_WORDS), round(chance.lognormal(*_LOG_TOKENS))))
        episodes.append(Episode(f"{scan}_{number}", scan, tuple(paths[number]), chance.uniform(0, math.tau), text))
    return episodes
