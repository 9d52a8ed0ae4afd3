"""How surfaces look."""

from typing import NamedTuple

from aps_sim.house.scenery.textures import Texture

Colour = tuple[int, int, int]


class Finish(NamedTuple):
    """How a surface looks. A glowing one takes no shade."""

    colour: Colour
    texture: Texture = Texture.PLAIN
    gloss: float = 0.0
    glow: float = 0.0


WHITE = Finish((238, 236, 230), gloss=0.1)
PORCELAIN = Finish((246, 246, 244), gloss=0.5)
LINEN = Finish((240, 236, 226), Texture.CLOTH)
BLACK = Finish((22, 22, 24), gloss=0.3)
STEEL = Finish((186, 189, 194), Texture.BRUSHED, gloss=0.5)
CHROME = Finish((150, 154, 160), gloss=1.0)
BRASS = Finish((196, 158, 72), gloss=0.8)
WOODS = [Finish(colour, Texture.WOOD, 0.15) for colour in ((140, 84, 44), (108, 62, 36), (172, 118, 66))]
CLOTHS = [Finish(colour, Texture.CLOTH) for colour in ((142, 56, 50), (72, 92, 128), (150, 128, 100), (112, 114, 120))]
