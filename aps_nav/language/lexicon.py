"""What the rooms and things of a building are called, and the small words round them."""

from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _kinds(text: str) -> dict[str, tuple[str, ...]]:
    """From each name, without spaces, to the words that are evidence for it: the single words of its kind."""
    kinds = {}
    for kind in text.split(","):
        names = [name.strip() for name in kind.split("/")]
        evidence = tuple(name for name in names if " " not in name)
        kinds.update({name.replace(" ", ""): evidence for name in names})
    return kinds


ROOMS = _kinds(
    """kitchen/kitchenette, bathroom/restroom/washroom/lavatory/loo/wc/powder room/toilet room/water closet/ensuite,
    bedroom/guest room/nursery, living/lounge/livingroom/family room/sitting room/tv room/den/parlour/parlor,
    dining/diningroom/dinner room, office/study, hallway/hall/corridor/passage/passageway,
    entryway/entrance/foyer/lobby/entry/reception, laundry/laundry room/utility room/mudroom,
    closet/wardrobe, pantry, garage,
    gym/workout room/exercise room/fitness room, library, balcony, patio/porch/terrace/deck/veranda,
    garden/yard/backyard, conference/meeting room/boardroom, classroom, spa/sauna, bar, theater/theatre/cinema,
    game/rec room/recreation room/playroom, basement/cellar, attic/loft, landing, atrium, aisle,
    stairs/staircase/stairway/stairwell/stair"""
)
THINGS = _kinds(
    """sofa/couch/settee/loveseat, chair/armchair, table, desk, bed, bench, stool, ottoman, dresser/chest of drawers,
    nightstand, cabinet/cupboard, shelf/shelves/bookcase/bookshelf/bookshelves, counter/countertop/worktop, island,
    refrigerator/fridge/freezer, stove/oven/cooker/hob, microwave, dishwasher, sink/basin/washbasin, toilet,
    bathtub/tub/bath, shower, washer/washing machine, dryer, television/tv/telly, computer/monitor, printer, piano,
    fireplace/hearth, lamp, chandelier, mirror, picture/painting/artwork/photo/poster, plant/houseplant/planter, vase,
    statue/sculpture, clock, rug/carpet/mat, curtain/drapes, window, door/doorway, archway/arch, pillar/column,
    railing/banister/handrail, elevator/lift, pool, fountain, altar, pew, sign"""
)
KINDS = ROOMS | THINGS

# What gives a room away to a camera that does not name it.
FURNISHINGS = {
    "kitchen": ("refrigerator", "stove", "oven", "microwave"),
    "bathroom": ("toilet", "bathtub", "tub", "shower"),
    "bedroom": ("bed",),
    "living": ("sofa", "couch"),
    "office": ("desk",),
    "laundry": ("washer", "dryer"),
}

SPACES = _words("room rooms area space place spot zone")
VAGUE = _words("home house building man woman people number few set pair time")  # in captions, but nowhere to go
DETERMINERS = _words("the a an my our your some any nearest closest")
PREPOSITIONS = _words(
    "to towards toward into onto in on at by near beside besides next of off from with without past through thru "
    "across along around round up down over under behind between inside outside out beyond until till for opposite"
)
MOTIONS = _words(
    "go goto walk turn head move drive proceed continue exit enter leave pass cross follow take make climb ascend "
    "descend travel navigate approach reach return come step face veer bear stop wait stand stay find visit keep get "
    "run roll advance circle hang swing curve start begin use locate look"
)
HEADINGS = _words(
    "left right straight forward forwards ahead back backward backwards upstairs downstairs north south east west "
    "clockwise"
)
RELATIONS = _words(
    "first second third fourth fifth last other another same far farthest furthest end top bottom middle center centre "
    "front side corner edge adjacent adjoining previous leftmost rightmost way floor level steps step wall exit opening"
)
QUALITIES = _words(
    "white black grey gray brown beige red orange yellow green blue purple pink gold silver dark light big large small "
    "little long tall round square wooden wood glass metal leather marble stone tiled potted open closed main master "
    "guest spare double sliding"
)
SMALL_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | _words(
        "and then or but not no so if when where what who how why that this these those there here it its i me we us "
        "you he she they them is are was were be been am do does did have has had will would can could should please "
        "go come turn stop wait"
    )
)


def singular(word: str) -> str:
    """A noun without its plural ending. It need not be a word: it is only compared with others like it."""
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word.removesuffix("s")


def kind_of(words: Sequence[str]) -> str:
    """The key in `KINDS` of a room or thing, whichever way it is spaced; else an empty string."""
    spellings = ["".join(words), *(["".join(words[:-1])] if words and words[-1] in SPACES else [])]
    return next((form for spelling in spellings for form in (spelling, singular(spelling)) if form in KINDS), "")
