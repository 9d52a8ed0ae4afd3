"""All that can be seen in a room: its shell, its windows and pictures, and its furniture."""

from collections.abc import Callable, Iterator
from random import Random

from aps_sim.house.furnishing import against_wall
from aps_sim.house.layout import WALL, Room
from aps_sim.house.plan import House
from aps_sim.house.rectangle import Rectangle
from aps_sim.house.scenery import fittings, living, private
from aps_sim.house.scenery.finishes import CLOTHS, WHITE, WOODS, Finish
from aps_sim.house.scenery.solids import Solid, Span, about, slots
from aps_sim.house.scenery.textures import Texture

CEILING, DOOR_HEIGHT = 2.6, 2.05  # metres

MODELS: dict[str, Callable[[Random], Iterator[Solid]]] = {
    model.__name__: model
    for model in (
        *(living.sofa, living.television, living.fireplace, living.bookcase, living.cabinet),
        *(living.table, living.stairs, living.plant, private.bed, private.wardrobe, private.dresser, private.desk),
        *(fittings.fridge, fittings.stove, fittings.counter, fittings.toilet, fittings.bathtub, fittings.sink),
        fittings.washer,
    )
}

_PAINTS = ((226, 216, 196), (208, 214, 204), (206, 212, 222), (228, 222, 212), (222, 204, 180))
_TILED = ("bathroom", "kitchen", "laundry room")
_LOW = ("sofa", "plant")  # furniture above which something may hang
_SKIRTING, _TRIM = 0.1, 0.06  # metres
_HANGING = (1.3, 0.1)  # the wall that a window or a picture needs, and its depth


def interior(house: House, index: int) -> list[Solid]:
    """The solids of the room with this index."""
    room, random = house.rooms[index], Random(f"{house.seed} {index} interior")
    solids = [*_shell(house, room, random), *_hangings(house, room, random)]
    for piece in house.furniture:
        if piece.footprint.overlaps(room.inside):
            solids += [solid.placed(piece.pose) for solid in MODELS[piece.kind](random)]
    return solids


def _slab(bounds: Rectangle, z: Span, finish: Finish) -> Solid:
    return Solid((bounds.west, bounds.east), (bounds.south, bounds.north), z, finish, bevel=0.001)


def _shell(house: House, room: Room, random: Random) -> Iterator[Solid]:
    """The floor, the ceiling, and this room's half of each wall."""
    paint = Finish(random.choice(_PAINTS))
    boards = Finish(random.choice(((176, 134, 92), (190, 160, 120))), Texture.PLANKS, 0.15)
    floor = Finish((186, 178, 164), Texture.TILES, 0.2) if room.kind in _TILED else boards
    yield _slab(room.bounds.grown(0.002), (-0.1, 0.0), floor)
    yield _slab(room.bounds.grown(0.002), (CEILING, CEILING + 0.1), Finish((232, 230, 226), glow=0.6))
    for wall in house.walls:
        if wall.overlaps(room.bounds):
            yield _slab(wall.shared(room.bounds).grown(0.002), (0.0, CEILING), paint)
            yield _slab(wall.shared(room.bounds).grown(0.01), (0.0, _SKIRTING), WHITE)
    for doorway in house.doorways:
        if doorway.bounds.overlaps(room.bounds):
            half, along = doorway.bounds.shared(room.bounds), 1 - doorway.across
            yield _slab(half.grown(0.002), (DOOR_HEIGHT, CEILING), paint)
            yield _slab(half.grown(0.015), (DOOR_HEIGHT - 0.01, DOOR_HEIGHT + _TRIM), WHITE)
            for jamb in (half[along] - _TRIM / 2, half[along + 2] + _TRIM / 2):
                bounds = half.spanning(along, *about(jamb, _TRIM / 2)).grown(0.015)
                yield _slab(bounds, (0.0, DOOR_HEIGHT + _TRIM), WHITE)


def _hangings(house: House, room: Room, random: Random) -> Iterator[Solid]:
    """Where a wall is free: a window if it is an outer one, and else perhaps a picture."""
    taken = [piece.footprint for piece in house.furniture if piece.kind not in _LOW]
    taken += [doorway.bounds.grown(WALL) for doorway in house.doorways]
    for side in range(4):
        if room.inside.size[1 - side % 2] < _HANGING[0]:
            continue
        spots = (against_wall("", _HANGING, room.inside, side, share) for share in (0.5, 0.25, 0.75, 0.05, 0.95))
        if spot := next((spot for spot in spots if not any(map(spot.footprint.overlaps, taken))), None):
            outer = house.room_at(*spot.pose.compose(spot.pose._replace(x=0.0, y=-WALL))[:2]) is None
            if outer or random.random() < 0.4:
                yield from (solid.placed(spot.pose) for solid in (_window if outer else _picture)(random))


def _window(random: Random) -> Iterator[Solid]:
    yield Solid((-0.5, 0.5), (0.0, 0.01), (1.0, 2.1), Finish((250, 250, 250), Texture.LANDSCAPE, glow=1.0))
    yield from (Solid(about(x, half), (0.0, 0.04), (1.0, 2.1), WHITE) for x, half in ((-0.5, 0.04), (0.5, 0.04)))
    yield Solid(about(0, 0.015), (0.0, 0.03), (1.0, 2.1), WHITE)
    yield from (Solid((-0.54, 0.54), (0.0, 0.045), about(z, 0.025), WHITE) for z in (1.4, 2.1))
    yield Solid((-0.58, 0.58), (0.0, 0.09), (0.96, 1.0), WHITE)
    blind = random.choice(CLOTHS)._replace(colour=(226, 214, 186), glow=0.3)
    yield from (Solid((-0.47, 0.47), (0.03, 0.06), z, blind, 0.02) for z in slots(1.68, 2.08, 7, 0.002))


def _picture(random: Random) -> Iterator[Solid]:
    yield Solid((-0.33, 0.33), (0.0, 0.025), (1.35, 1.85), random.choice(WOODS))
    yield Solid((-0.3, 0.3), (0.0, 0.027), (1.38, 1.82), WHITE)
    yield Solid((-0.23, 0.23), (0.0, 0.029), (1.45, 1.75), Finish((214, 176, 140), Texture.LANDSCAPE))
