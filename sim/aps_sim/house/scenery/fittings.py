"""Fittings of kitchens, bathrooms and laundries. Each stands with its back at y = 0, centred on x = 0."""

from collections.abc import Iterator
from random import Random

from aps_sim.house.scenery.finishes import BLACK, CHROME, CLOTHS, PORCELAIN, STEEL, WHITE, WOODS, Finish
from aps_sim.house.scenery.solids import Solid, Span, about, ball, disc, post, slots
from aps_sim.house.scenery.textures import Texture

_WORKTOP = Finish((70, 68, 66), Texture.STONE, gloss=0.4)
_TILES = Finish((214, 222, 222), Texture.TILES, gloss=0.2)
_GLASS = Finish((38, 42, 50), Texture.BRUSHED, gloss=0.9)
_HOLLOW = Finish((196, 202, 208), gloss=0.3)


def _cupboards(x: Span, depth: float, z: Span, doors: int, finish: Finish) -> Iterator[Solid]:
    yield Solid(x, (0.0, depth - 0.04), z, finish)
    for door in slots(*x, doors):
        yield Solid(door, (depth - 0.04, depth - 0.02), (z[0] + 0.03, z[1] - 0.02), finish, 0.02)
        yield post(door[1] - 0.04, depth - 0.01, about(sum(z) / 2, 0.06), 0.008, CHROME)


def _unit(x: Span, doors: int, finish: Finish) -> Iterator[Solid]:
    yield from _cupboards(x, 0.58, (0.0, 0.85), doors, finish)
    yield Solid(x, (0.0, 0.6), (0.85, 0.89), _WORKTOP)
    yield from _cupboards(x, 0.34, (1.45, 2.1), doors, finish)


def _tap(x: float, z: float) -> Iterator[Solid]:
    yield post(x, 0.07, (z, z + 0.16), 0.016, CHROME)
    yield disc(x, (0.06, 0.22), z + 0.15, 0.015, CHROME)
    yield from (post(x + offset, 0.07, (z, z + 0.07), 0.024, CHROME) for offset in (-0.1, 0.1))


def fridge(random: Random) -> Iterator[Solid]:
    """Two doors with handles and notes."""
    shell = random.choice((STEEL, PORCELAIN))
    yield Solid((-0.39, 0.39), (0.0, 0.55), (0.0, 1.76), shell, 0.02)
    yield Solid((-0.38, 0.38), (0.55, 0.56), (0.0, 1.75), BLACK)
    for door, handle in (((0.08, 1.2), (0.7, 1.15)), ((1.22, 1.77), (1.27, 1.58))):
        yield Solid((-0.4, 0.4), (0.56, 0.61), door, shell, 0.03)
        yield post(0.32, 0.635, handle, 0.015, CHROME)
    for _ in range(9):
        x, z = about(random.uniform(-0.28, 0.15), random.uniform(0.02, 0.06)), random.choice((0.85, 1.0, 1.1, 1.4, 1.6))
        yield Solid(x, (0.61, 0.614), about(z, random.uniform(0.02, 0.07)), random.choice((*CLOTHS, WHITE)))


def stove(random: Random) -> Iterator[Solid]:
    """A cooker between cupboards, below a microwave."""
    doors, shell = random.choice((WHITE, WOODS[2])), random.choice((STEEL, PORCELAIN))
    yield Solid((-0.7, 0.7), (0.0, 0.01), (0.89, 1.45), _TILES)
    yield from _unit((-0.7, -0.36), 1, doors)
    yield from _unit((0.36, 0.7), 1, doors)
    yield Solid((-0.35, 0.35), (0.0, 0.55), (0.0, 0.88), shell)
    yield Solid((-0.34, 0.34), (0.06, 0.55), (0.88, 0.89), BLACK)
    yield Solid((-0.35, 0.35), (0.0, 0.07), (0.88, 1.06), shell, 0.02)
    yield Solid((-0.1, 0.1), (0.07, 0.075), (0.97, 1.03), BLACK)
    yield Solid((-0.34, 0.34), (0.55, 0.57), (0.2, 0.74), shell, 0.015)
    yield Solid((-0.26, 0.26), (0.57, 0.574), (0.3, 0.62), _GLASS)
    yield Solid((-0.3, 0.3), (0.575, 0.6), (0.68, 0.705), CHROME, rounded="yz")
    yield from (disc(x, (0.55, 0.58), 0.81, 0.022, BLACK) for x in (-0.26, -0.13, 0.0, 0.13, 0.26))
    yield from (post(x, y, (0.89, 0.915), 0.09, BLACK) for x in (-0.18, 0.18) for y in (0.2, 0.43))
    yield post(0.18, 0.22, (0.915, 1.03), 0.1, STEEL)
    yield from _cupboards((-0.35, 0.35), 0.34, (1.76, 2.1), 2, doors)
    yield from _microwave(0.0, 1.38)


def _microwave(x: float, z: float) -> Iterator[Solid]:
    yield Solid(about(x, 0.32), (0.0, 0.38), (z, z + 0.36), STEEL, 0.015)
    yield Solid((x - 0.12, x + 0.28), (0.38, 0.385), (z + 0.06, z + 0.3), _GLASS)
    yield Solid((x - 0.3, x - 0.19), (0.38, 0.385), (z + 0.03, z + 0.33), BLACK)
    yield post(x - 0.155, 0.395, (z + 0.05, z + 0.31), 0.01, CHROME)


def counter(random: Random) -> Iterator[Solid]:
    """A worktop with a tap and a microwave, over a dishwasher."""
    yield Solid((-0.65, 0.65), (0.0, 0.01), (0.89, 1.45), _TILES)
    yield from _unit((-0.65, 0.65), 3, random.choice((WHITE, WOODS[2])))
    yield Solid((-0.63, -0.05), (0.54, 0.59), (0.1, 0.84), STEEL, 0.015)
    yield Solid((-0.63, -0.05), (0.54, 0.595), (0.73, 0.84), BLACK)
    yield Solid((-0.56, -0.1), (0.13, 0.52), (0.89, 0.895), STEEL)
    yield from _tap(-0.33, 0.89)
    yield from _microwave(0.31, 0.9)


def toilet(random: Random) -> Iterator[Solid]:
    """With its lid up, and a roll of paper."""
    yield Solid((-0.3, 0.3), (0.0, 0.01), (0.0, 1.2), _TILES)
    yield Solid((-0.21, 0.21), (0.01, 0.19), (0.38, 0.78), PORCELAIN, 0.05)
    yield Solid((-0.225, 0.225), (0.01, 0.205), (0.78, 0.815), PORCELAIN, 0.02)
    yield Solid((-0.12, 0.12), (0.1, 0.56), (0.0, 0.25), PORCELAIN, rounded="xy")
    for z, radius in ((0.16, 0.135), (0.2, 0.155), (0.24, 0.17), (0.28, 0.18), (0.32, 0.185)):
        yield Solid(about(0, radius), about(0.44, radius * 1.3), (z, z + 0.06), PORCELAIN, 0.002, "xy")
    yield Solid((-0.18, 0.18), (0.21, 0.68), (0.38, 0.39), BLACK, rounded="xy")
    yield Solid((-0.195, 0.195), (0.2, 0.7), (0.39, 0.42), PORCELAIN, 0.015, "xy")
    yield Solid((-0.125, 0.125), (0.29, 0.62), (0.42, 0.422), Finish((150, 158, 162)), rounded="xy")
    yield Solid((-0.07, 0.07), (0.33, 0.49), (0.42, 0.424), Finish((96, 118, 128)), rounded="xy")
    yield Solid((-0.185, 0.185), (0.205, 0.235), (0.41, 0.87), PORCELAIN, 0.025, "xz")
    yield Solid((0.14, 0.2), (0.19, 0.21), (0.73, 0.745), CHROME)
    yield post(random.choice((-0.15, 0.15)), 0.1, (0.815, 0.92), 0.055, WHITE)


def bathtub(random: Random) -> Iterator[Solid]:
    """Against tiles, with taps and a half-drawn curtain."""
    yield Solid((-0.8, 0.8), (0.0, 0.012), (0.0, 2.0), _TILES._replace(colour=(186, 204, 210)))
    yield Solid((-0.76, 0.76), (0.04, 0.7), (0.0, 0.18), _HOLLOW)
    for y in ((0.012, 0.12), (0.65, 0.75)):
        yield Solid((-0.8, 0.8), y, (0.48, 0.55), PORCELAIN, 0.035)
        yield Solid((-0.78, 0.78), (y[0] + 0.02, y[1] - 0.02), (0.0, 0.5), PORCELAIN, 0.03)
    yield from (Solid(about(x, 0.06), (0.02, 0.74), (0.0, 0.55), PORCELAIN, 0.04) for x in (-0.74, 0.74))
    yield from _tap(-0.2, 0.55)
    yield post(-0.2, 0.03, (0.7, 1.85), 0.01, CHROME)
    yield post(-0.2, 0.12, (1.83, 1.86), 0.08, CHROME)
    yield Solid((-0.8, 0.8), (0.69, 0.715), (1.95, 1.975), CHROME, rounded="yz")
    curtain = Finish(random.choice(((232, 232, 226), (168, 200, 220))), Texture.CLOTH)
    for fold in slots(0.2, 0.79, 10, -0.006):
        yield Solid(fold, about(random.uniform(0.68, 0.71), 0.04), (0.52, 1.94), curtain, rounded="xy")


def sink(random: Random) -> Iterator[Solid]:
    """A basin on a pedestal, below a mirror."""
    yield Solid((-0.35, 0.35), (0.0, 0.01), (0.0, 1.2), _TILES)
    yield post(0.0, 0.18, (0.0, 0.65), 0.09, PORCELAIN)
    yield Solid((-0.27, 0.27), (0.01, 0.43), (0.56, 0.8), PORCELAIN, rounded="xyz")
    yield Solid((-0.31, 0.31), (0.0, 0.45), (0.7, 0.8), PORCELAIN, 0.03, "xy")
    yield Solid((-0.23, 0.23), (0.12, 0.4), (0.8, 0.803), _HOLLOW, rounded="xy")
    yield from _tap(0.0, 0.79)
    yield Solid((-0.28, 0.28), (0.0, 0.12), (1.2, 1.85), random.choice((WHITE, WOODS[2])), 0.02)
    yield Solid((-0.23, 0.23), (0.12, 0.123), (1.25, 1.8), Finish((190, 204, 210), Texture.BRUSHED, glow=0.6))


def washer(random: Random) -> Iterator[Solid]:
    """A washing machine and a dryer."""
    shell = random.choice((PORCELAIN, WHITE))
    for x in (-0.33, 0.33):
        yield Solid(about(x, 0.31), (0.0, 0.55), (0.0, 0.88), shell, 0.025)
        yield Solid(about(x, 0.3), (0.55, 0.553), (0.72, 0.728), CHROME)
        yield disc(x, (0.55, 0.59), 0.42, 0.23, STEEL)._replace(bevel=0.03)
        yield Solid(about(x, 0.18), (0.57, 0.6), about(0.42, 0.18), _GLASS, 0.03, "xz")
        yield ball(x, 0.55, 0.8, 0.038, CHROME)
        yield Solid((x - 0.25, x - 0.09), (0.55, 0.555), (0.77, 0.83), BLACK)
