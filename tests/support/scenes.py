"""A small office whose camera has an image-text model that is never wrong."""

import math
import zlib

import numpy as np

from aps_nav.geometry import wrap
from aps_nav.mapping.embeddings import Embeddings
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.rays import cast_rays
from aps_nav.mapping.site import Site
from aps_nav.perception.phrases import PROMPTS
from aps_nav.space.layout import lay_graph
from support.sightings import room

CHANNELS, SCALE, PARTS = 256, 40.0, 12
# A corridor along y = 4 to 5.6, with three rooms on each side. Each has a door, at x = 1.5 to 2.4 of its own 4 m.
ROOMS = {
    (2, 2): "a kitchen", (6, 2): "a bedroom", (10, 2): "a bedroom",
    (2, 7.6): "a living room", (6, 7.6): "a laboratory", (10, 7.6): "a bathroom",
}  # fmt: skip
THINGS = [
    ("a couch", 0.4, 8.5), ("a couch", 11.6, 1.0), ("a refrigerator", 0.4, 1.0), ("a bed", 6.0, 0.4),
    ("a bed", 9.0, 0.4), ("teal armchairs", 3.4, 9.2),
]  # fmt: skip


def vector(phrase):
    drawn = np.random.default_rng(zlib.crc32(phrase.encode())).normal(size=CHANNELS).astype(np.float32)
    return drawn / np.linalg.norm(drawn)


class Encoder:
    """Each phrase is at right angles to every other, or nearly."""

    prompts = SCALE * np.stack([vector(prompt) for prompt in PROMPTS])

    def __init__(self, *_):
        pass

    def embed(self, phrase):
        return SCALE * vector(phrase)


def office_grid():
    walls = [(x - 0.1, south, x + 0.1, south + 4) for x in (4, 8) for south in (0, 5.6)]
    for south in (3.8, 5.6):
        walls += [(west, south, east, south + 0.2) for west, east in ((0, 1.5), (2.4, 5.5), (6.4, 9.5), (10.4, 12))]
    return room(12, 9.6, *walls, *((x - 0.4, y - 0.4, x + 0.4, y + 0.4) for _, x, y in THINGS))


def embeddings_at(grid, point, things=THINGS, digest="one"):
    """Six views of twelve strips. A view shows the rooms that it ends in, and a strip the thing that it meets."""
    yaws = wrap((np.arange(6 * PARTS) + 0.5) * math.tau / (6 * PARTS)).reshape(6, PARTS)
    directions = np.stack([np.cos(yaws), np.sin(yaws)], axis=-1)
    depths, _ = cast_rays(grid, point, directions.reshape(-1, 2), 15.0)
    vectors = np.zeros((6, 1 + PARTS, CHANNELS), np.float32)
    for view, ends in enumerate(point + directions * (depths.reshape(6, PARTS, 1) - 0.05)):
        for part, (x, y) in enumerate(ends, 1):
            met = [name for name, *at in things if max(abs(x - at[0]), abs(y - at[1])) < 0.5]
            kind = "a hallway" if 3.9 < y < 5.7 else ROOMS[min(ROOMS, key=lambda at: math.dist(at, (x, y)))]
            vectors[view, part] = vector(met[0] if met else "a blank wall")
            vectors[view, 0] += vector(kind) / PARTS
        vectors[view, 0] += 0.7 * np.unique(vectors[view, 1:], axis=0).sum(axis=0)
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    yaws = np.column_stack([np.arctan2(*directions.sum(axis=1).T[::-1]), yaws])
    spreads, rivals = np.full(yaws.shape, math.pi / (6 * PARTS)), (vectors @ Encoder.prompts.T).max(axis=-1)
    return Embeddings.of("made up", digest, vectors, yaws, np.zeros(yaws.shape), spreads, rivals)


def seen_office(things=THINGS, digest="one"):
    site = Site()
    lay_graph(site, office_grid(), 0.18)
    for name, position in list(site.positions.items()):
        site.add_observation(name, Observation(embeddings=embeddings_at(site.grid, position[:2], things, digest)))
    return site
