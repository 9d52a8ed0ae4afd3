"""Furniture of bedrooms and offices. Each stands with its back at y = 0, centred on x = 0."""

from collections.abc import Iterator
from random import Random

from aps_sim.house.scenery.finishes import BLACK, BRASS, CHROME, CLOTHS, LINEN, WHITE, WOODS, Finish
from aps_sim.house.scenery.solids import Solid, about, ball, post, slots
from aps_sim.house.scenery.textures import Texture

_QUILTS = ((196, 130, 124), (130, 152, 192), (206, 184, 140))
_GARMENTS = (*CLOTHS, LINEN, BLACK, Finish((170, 200, 230), Texture.CLOTH), Finish((220, 170, 170), Texture.CLOTH))


def bed(random: Random) -> Iterator[Solid]:
    """A four-poster with a quilt and pillows."""
    wood, quilt = random.choice(WOODS), Finish(random.choice(_QUILTS), Texture.PATCHWORK)
    yield Solid((-0.71, 0.71), (0.04, 1.96), (0.16, 0.32), wood)
    yield Solid((-0.7, 0.7), (0.01, 0.06), (0.3, 1.15), wood, 0.02)
    yield Solid((-0.69, 0.69), (0.06, 1.9), (0.32, 0.58), LINEN, 0.08)
    yield Solid((-0.74, 0.74), (0.65, 1.95), (0.24, 0.62), quilt, 0.12)
    yield Solid((-0.745, 0.745), (0.55, 0.78), (0.3, 0.635), LINEN, 0.08)
    for side in (-1, 1):
        yield Solid(about(0.34 * side, 0.31), (0.06, 0.26), (0.56, 0.92), LINEN, 0.1)
        yield Solid(about(0.3 * side, 0.27), (0.2, 0.5), (0.53, 0.8), quilt, rounded="xyz")
        for y in (0.045, 1.955):
            yield post(0.705 * side, y, (0.0, 0.7), 0.042, wood)
            yield post(0.705 * side, y, (0.7, 1.7), 0.027, wood)
            yield from (ball(0.705 * side, y, z, 0.045, wood) for z in (0.75, 0.95, 1.72))


def wardrobe(random: Random) -> Iterator[Solid]:
    """One door is shut, and clothes hang beside it."""
    wood = random.choice(WOODS)
    yield Solid((-0.6, 0.6), (0.0, 0.03), (0.0, 1.95), wood)
    yield from (Solid(about(x, 0.015), (0.0, 0.52), (0.0, 1.95), wood) for x in (-0.585, 0.585))
    yield from (Solid((-0.6, 0.6), (0.0, 0.54), z, wood, 0.02) for z in ((0.0, 0.12), (1.66, 1.68), (1.92, 2.0)))
    yield Solid((0.15, 0.58), (0.5, 0.53), (0.13, 1.91), wood)
    yield from (Solid((0.21, 0.52), (0.53, 0.545), z, wood, 0.025) for z in ((0.22, 0.85), (0.95, 1.82)))
    yield ball(0.18, 0.535, 1.0, 0.016, BRASS)
    yield Solid((-0.58, 0.15), (0.29, 0.31), (1.58, 1.6), CHROME, rounded="yz")
    for hanger in slots(-0.56, 0.14, 11, 0.006):
        garment = random.choice(_GARMENTS)
        yield Solid(hanger, (0.08, random.uniform(0.44, 0.5)), (random.uniform(0.45, 0.85), 1.52), garment, 0.03)
        yield post(sum(hanger) / 2, 0.32, (1.52, 1.61), 0.005, WHITE)


def dresser(random: Random) -> Iterator[Solid]:
    """A tall chest of drawers."""
    wood = random.choice(WOODS)
    yield Solid((-0.43, 0.43), (0.0, 0.4), (0.1, 1.1), wood._replace(colour=(84, 50, 30)))
    yield Solid((-0.45, 0.45), (0.0, 0.44), (1.1, 1.135), wood, 0.015)
    for x in (-0.41, 0.41):
        yield from (Solid(about(x, 0.028), about(y, 0.03), (0.0, 1.1), wood) for y in (0.03, 0.385))
    for drawer in slots(0.13, 1.09, 5):
        yield Solid((-0.37, 0.37), (0.4, 0.42), drawer, wood, 0.015)
        yield from (ball(x, 0.428, sum(drawer) / 2, 0.021, BRASS) for x in (-0.21, 0.21))


def desk(random: Random) -> Iterator[Solid]:
    """With drawers, a computer and papers."""
    wood = random.choice(WOODS)
    yield Solid((-0.7, 0.7), (0.0, 0.7), (0.7, 0.74), wood)
    yield Solid((-0.68, -0.64), (0.02, 0.66), (0.0, 0.7), wood)
    yield Solid((0.26, 0.68), (0.02, 0.64), (0.0, 0.7), wood)
    for drawer in slots(0.05, 0.69, 3):
        yield Solid((0.28, 0.66), (0.64, 0.66), drawer, wood, 0.015)
        yield Solid((0.41, 0.53), (0.66, 0.68), about(sum(drawer) / 2, 0.008), CHROME)
    yield Solid((-0.22, 0.02), (0.12, 0.3), (0.74, 0.755), BLACK)
    yield post(-0.1, 0.18, (0.75, 0.9), 0.025, BLACK)
    yield Solid((-0.39, 0.19), (0.2, 0.23), (0.84, 1.22), BLACK)
    yield Solid((-0.37, 0.17), (0.22, 0.233), (0.87, 1.2), Finish((70, 130, 210), glow=1.0))
    yield Solid((-0.3, 0.02), (0.22, 0.235), (0.94, 1.15), Finish((235, 238, 242), glow=1.0))
    yield Solid((-0.33, 0.12), (0.44, 0.6), (0.74, 0.765), Finish((50, 50, 54), Texture.STONE))
    yield Solid((0.19, 0.26), (0.47, 0.58), (0.72, 0.78), BLACK, rounded="xyz")
    yield Solid((0.42, 0.61), (0.05, 0.45), (0.74, 1.14), BLACK)
    yield Solid((0.44, 0.59), (0.45, 0.455), (1.04, 1.1), CHROME)
    yield Solid((-0.64, -0.43), (0.3, 0.6), (0.74, 0.78), WHITE)
