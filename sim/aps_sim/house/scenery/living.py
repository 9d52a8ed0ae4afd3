"""Furniture of living and dining rooms. Each stands with its back at y = 0, centred on x = 0."""

from collections.abc import Iterator
from random import Random

import numpy as np

from aps_nav.geometry import Pose
from aps_sim.house.scenery.finishes import BLACK, BRASS, CLOTHS, LINEN, PORCELAIN, WHITE, WOODS, Finish
from aps_sim.house.scenery.solids import Solid, about, ball, disc, post, slots
from aps_sim.house.scenery.textures import Texture

_BINDINGS = ((150, 40, 36), (36, 58, 110), (40, 90, 60), (225, 215, 190), (30, 30, 32), (200, 150, 60), (235, 235, 235))


def sofa(random: Random) -> Iterator[Solid]:
    """Three seats between rolled arms, with two pillows."""
    cloth, pillow = random.sample(CLOTHS, 2)
    yield Solid((-0.95, 0.95), (0.02, 0.8), (0.09, 0.3), cloth, 0.03)
    yield Solid((-0.92, 0.92), (0.0, 0.2), (0.2, 0.8), cloth, 0.07)
    for seat in slots(-0.78, 0.78, 3, 0.004):
        yield Solid(seat, (0.2, 0.85), (0.305, 0.46), cloth, 0.06)
        yield Solid(seat, (0.12, 0.36), (0.45, 0.9), cloth, 0.11)
    for side in (-1, 1):
        yield Solid(about(0.87 * side, 0.09), (0.02, 0.82), (0.09, 0.56), cloth, 0.04)
        yield disc(0.88 * side, (0.02, 0.84), 0.55, 0.12, cloth)._replace(bevel=0.04)
        yield Solid(about(0.58 * side, 0.19), (0.34, 0.5), (0.44, 0.8), pillow, 0.08)
        yield from (post(0.88 * side, y, (0.0, 0.09), 0.03, WOODS[1]) for y in (0.08, 0.76))


def television(random: Random) -> Iterator[Solid]:
    """A flat screen on a low stand."""
    wood = random.choice(WOODS)
    yield Solid((-0.65, 0.65), (0.0, 0.38), (0.0, 0.5), wood)
    yield Solid((-0.65, 0.65), (0.0, 0.4), (0.5, 0.53), wood)
    for shelf in slots(0.06, 0.48, 2, 0.015):
        yield Solid((-0.27, 0.27), (0.37, 0.385), shelf, BLACK)
        yield Solid((-0.21, 0.21), (0.37, 0.395), (shelf[0], shelf[0] + 0.06), Finish((120, 122, 128)))
    for side in (-1, 1):
        yield Solid(about(0.46 * side, 0.16), (0.38, 0.395), (0.07, 0.47), wood, 0.02)
        yield ball(0.34 * side, 0.39, 0.3, 0.014, BRASS)
    yield Solid((-0.22, 0.22), (0.1, 0.3), (0.53, 0.55), BLACK)
    yield Solid((-0.05, 0.05), (0.16, 0.2), (0.55, 0.65), BLACK)
    yield Solid((-0.56, 0.56), (0.17, 0.22), (0.61, 1.29), BLACK)
    yield Solid((-0.52, 0.52), (0.2, 0.223), (0.66, 1.25), Finish((110, 150, 210), Texture.LANDSCAPE, glow=0.8))


def fireplace(random: Random) -> Iterator[Solid]:
    """A brick hearth with a mantel, burning logs and a guard."""
    mantel, brick = random.choice((WHITE, WOODS[1])), Finish((150, 82, 62), Texture.BRICKS)
    yield Solid((-0.7, 0.7), (0.0, 0.35), (0.0, 0.07), Finish((80, 76, 72), Texture.STONE))
    yield Solid((-0.55, 0.55), (0.0, 0.2), (0.07, 1.0), brick)
    yield Solid((-0.38, 0.38), (0.1, 0.205), (0.07, 0.76), BLACK)
    yield Solid((-0.66, 0.66), (0.0, 0.26), (0.96, 1.12), mantel, 0.02)
    yield Solid((-0.7, 0.7), (0.0, 0.33), (1.12, 1.17), mantel, 0.02)
    for side in (-1, 1):
        yield Solid(about(0.58 * side, 0.07), (0.0, 0.26), (0.07, 0.96), mantel, 0.02)
        yield post(0.5 * side, 0.15, (1.17, 1.38), 0.018, BRASS)
    for x in np.linspace(-0.18, 0.18, 7):
        flame = Finish((255, 235, 200), Texture.FLAMES, glow=1.0)
        yield Solid(about(x, 0.04), (0.2, 0.25), (0.14, random.uniform(0.4, 0.6) - abs(x) / 2), flame, rounded="xyz")
    yield Solid((-0.27, 0.27), (0.22, 0.31), (0.11, 0.2), Finish((60, 40, 28), Texture.STONE), rounded="yz")
    yield from (post(x, 0.33, (0.07, 0.76), 0.01, BRASS) for x in (-0.39, -0.13, 0.13, 0.39))
    yield from (Solid((-0.4, 0.4), (0.32, 0.34), about(z, 0.014), BRASS) for z in (0.09, 0.76))


def shelving(half: float, depth: float, levels: list[float], wood: Finish) -> Iterator[Solid]:
    """An open case, with a board at each level."""
    yield Solid((-half, half), (0.0, 0.02), (levels[0], levels[-1]), wood._replace(colour=(60, 38, 24)))
    yield from (Solid(about(x, 0.015), (0.0, depth), (0.0, levels[-1]), wood) for x in (0.015 - half, 0, half - 0.015))
    yield from (Solid((-half, half), (0.0, depth), about(z, 0.016), wood) for z in levels)


def bookcase(random: Random) -> Iterator[Solid]:
    """Five shelves full of books."""
    levels = [0.06 + 0.35 * level for level in range(6)]
    yield from shelving(0.6, 0.3, levels, random.choice(WOODS))
    for z in levels[:-1]:
        x = -0.57
        while x < 0.5:
            width, height = random.uniform(0.03, 0.06), random.uniform(0.2, 0.3)
            if random.random() < 0.92:
                yield Solid((x, x + width), (0.04, 0.26), (z, z + height), Finish(random.choice(_BINDINGS)), 0.012)
            x += width


def cabinet(random: Random) -> Iterator[Solid]:
    """A sideboard that shows plates."""
    wood, levels = random.choice(WOODS), [0.8, 1.15, 1.5, 1.85]
    yield from shelving(0.52, 0.3, levels, wood)
    yield Solid((-0.55, 0.55), (0.0, 0.37), (0.0, 0.8), wood)
    yield Solid((-0.55, 0.55), (0.0, 0.35), (1.85, 1.94), wood, 0.03)
    for door in slots(-0.53, 0.53, 3, 0.02):
        yield Solid(door, (0.37, 0.385), (0.1, 0.74), wood, 0.025)
        yield ball(sum(door) / 2, 0.385, 0.6, 0.015, BRASS)
    for z in levels[:-1]:
        for x in (-0.37, -0.14, 0.14, 0.37):
            yield disc(x, (0.08, 0.1), z + 0.125, 0.105, PORCELAIN)
            yield disc(x, (0.1, 0.103), z + 0.125, 0.06, Finish((150, 170, 210), Texture.STONE))
            yield post(x + 0.07, 0.22, (z, z + 0.08), 0.032, PORCELAIN)


def _chair(wood: Finish) -> Iterator[Solid]:
    yield Solid((-0.2, 0.2), (0.02, 0.42), (0.42, 0.47), wood, 0.02)
    for x in (-0.18, 0.18):
        yield Solid(about(x, 0.02), (0.0, 0.04), (0.0, 0.96), wood)
        yield Solid(about(x, 0.02), (0.37, 0.41), (0.0, 0.42), wood)
    yield Solid((-0.2, 0.2), (0.0, 0.035), (0.88, 0.97), wood)
    yield from (Solid(about(x, 0.018), (0.01, 0.03), (0.47, 0.88), wood) for x in (-0.09, 0.0, 0.09))


def table(random: Random) -> Iterator[Solid]:
    """A laid table and four chairs."""
    wood = random.choice(WOODS)
    yield Solid((-0.85, 0.85), (0.25, 1.15), (0.72, 0.76), wood._replace(gloss=0.4), 0.015)
    yield Solid((-0.78, 0.78), (0.32, 1.08), (0.64, 0.72), wood)
    for side in (-1, 1):
        yield from (Solid(about(0.76 * side, 0.035), about(y, 0.035), (0.0, 0.72), wood) for y in (0.34, 1.06))
        for seat in (Pose(0.35 * side, 0.0, 0.0), Pose(0.35 * side, 1.4, np.pi)):
            plate = post(0.0, 0.43, (0.76, 0.775), 0.12, PORCELAIN)
            yield from (solid.placed(seat) for solid in (*_chair(wood), plate))
    yield Solid((-0.13, 0.13), (0.57, 0.83), (0.76, 0.86), LINEN, rounded="xyz")


def stairs(random: Random) -> Iterator[Solid]:
    """A flight along the wall, with a banister on its open side."""
    wood, steps, rise, way = random.choice(WOODS), 11, 0.19, random.choice((-1, 1))
    run = 2.4 / steps
    for step in range(steps):
        x, top = way * ((step + 0.5) * run - 1.2), (step + 1) * rise
        yield Solid(about(x, run / 2), (0.0, 0.82), (0.0, top - 0.035), WHITE, 0.001)
        yield Solid(about(x - way * 0.01, run / 2 + 0.01), (0.0, 0.85), (top - 0.035, top), wood)
        for offset in (-0.25, 0.25):
            yield post(x + way * offset * run, 0.79, (top, top + 0.8 + offset * rise), 0.016, WHITE)
        for offset in np.arange(-0.5, 0.5, 0.125):
            height = about(top + 0.82 + offset * rise, 0.035)
            yield Solid(about(x + way * offset * run, run / 14), (0.76, 0.82), height, wood, 0.001)
    yield Solid(about(-1.15 * way, 0.045), (0.75, 0.84), (0.0, 1.08), wood)
    yield ball(-1.15 * way, 0.795, 1.13, 0.055, wood)


def plant(random: Random) -> Iterator[Solid]:
    """A bush in a clay pot."""
    clay = Finish((178, 98, 62), Texture.CLOTH)
    yield from (post(0.0, 0.2, (0.03 * ring, 0.03 * ring + 0.03), 0.11 + 0.005 * ring, clay) for ring in range(9))
    yield post(0.0, 0.2, (0.27, 0.33), 0.17, clay)
    yield post(0.0, 0.2, (0.33, 0.333), 0.15, Finish((44, 32, 24), Texture.STONE))
    yield post(0.0, 0.2, (0.33, 0.8), 0.008, WOODS[1])
    for _ in range(50):
        x, y, z = random.uniform(-0.15, 0.15), random.uniform(0.05, 0.35), random.uniform(0.42, 0.9)
        leaf = Finish((random.randint(35, 80), random.randint(95, 150), 45), gloss=0.2)
        x_half, y_half, z_half = random.sample((0.05, 0.035, 0.012), 3)
        yield Solid(about(x, x_half), about(y, y_half), about(z, z_half), leaf, rounded="xyz")
