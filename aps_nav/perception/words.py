"""The things that a camera looks for, and the words that captions and instructions have for them.

A navigator reads exact words, so a sighting of a thing is evidence for each of its words.
"""

from collections.abc import Iterable

# A thing's words, of which the first is its name, and the phrase by which an image-text model knows it.
# fmt: off
_PLACES = {
    "bathroom restroom": "a bathroom", "bedroom": "a bedroom", "kitchen": "a kitchen",
    "living lounge": "a living room", "dining": "a dining room", "office study": "an office",
    "hallway hall corridor": "a hallway", "entryway foyer": "a foyer", "lobby reception": "a lobby",
    "laundry": "a laundry room", "closet wardrobe": "a closet", "pantry": "a pantry", "garage": "a garage",
    "gym exercise": "a gym", "library": "a library", "theater": "a home theater", "sauna": "a sauna",
    "conference meeting": "a conference room", "church": "a church interior", "bar": "a home bar",
    "balcony": "a balcony", "patio deck": "a patio", "porch": "a porch", "garden yard backyard": "a garden",
    "outside outdoor": "a house from outside", "pool": "a swimming pool",
}
_THINGS = {
    # The building.
    "door doors": "a door", "doorway": "an open doorway", "sliding": "a sliding glass door",
    "window windows": "a window", "skylight": "a skylight", "archway arch arches": "an archway",
    "stairs staircase stair stairway steps": "a staircase", "railing railings banister": "a railing",
    "column columns pillar pillars": "a pillar", "beam": "ceiling beams", "fireplace": "a fireplace",
    "elevator": "an elevator", "fence": "a fence", "gate": "a gate", "pipes": "pipes",
    # Furniture.
    "table tables": "a table", "coffee": "a coffee table", "desk desks": "a desk", "chair chairs": "a chair",
    "armchair": "an armchair", "stool stools": "bar stools", "bench benches": "a bench", "pews": "church pews",
    "couch sofa couches": "a couch", "ottoman": "an ottoman", "bed beds": "a bed", "nightstand": "a nightstand",
    "dresser drawers": "a dresser", "cabinet cabinets": "cabinets", "shelf shelves": "shelves",
    "bookcase bookshelf bookshelves": "a bookcase", "counter countertop": "a countertop",
    "island": "a kitchen island", "locker lockers": "lockers", "piano": "a piano", "altar": "an altar",
    "billiard pool": "a billiard table",
    # Fittings and appliances.
    "sink sinks": "a sink", "vanity": "a bathroom vanity", "toilet": "a toilet", "bathtub tub bath": "a bathtub",
    "shower": "a shower", "mirror mirrors": "a mirror", "refrigerator fridge": "a refrigerator",
    "stove oven": "a stove", "microwave": "a microwave", "dishwasher": "a dishwasher",
    "washer washing dryer": "a washing machine", "television tv": "a television", "computer": "a computer",
    "lamp lamps": "a lamp", "chandelier": "a chandelier", "fan": "a ceiling fan", "radiator": "a radiator",
    "switch": "a light switch", "thermostat": "a thermostat", "extinguisher": "a fire extinguisher",
    "treadmill": "a treadmill", "printer": "a printer", "whiteboard": "a whiteboard",
    # Decoration and small things.
    "picture pictures painting paintings art artwork": "a framed picture on the wall", "poster": "a poster",
    "sign": "a sign", "clock": "a clock", "rug mat": "a rug", "carpet": "a carpeted floor",
    "curtain curtains": "curtains", "pillow pillows": "pillows", "blanket comforter": "a blanket",
    "towel towels": "towels", "plant plants potted": "a potted plant", "tree trees": "trees",
    "flowers flower": "flowers", "vase": "a vase", "statue sculpture": "a statue", "books book": "books",
    "basket": "a basket", "box": "cardboard boxes", "bowl": "a bowl", "wine": "wine bottles",
    "trash": "a trash can", "bike": "a bicycle", "guitar": "a guitar", "phone": "a telephone",
}
# fmt: on

WORDS_OF_THING = {words.split()[0]: tuple(words.split()) for words in _PLACES | _THINGS}
PHRASE_OF_THING = {words.split()[0]: phrase for words, phrase in (_PLACES | _THINGS).items()}
THINGS = tuple(WORDS_OF_THING)
PLACES = THINGS[: len(_PLACES)]


def words_of(things: Iterable[str]) -> tuple[str, ...]:
    """All the words for these things."""
    return tuple(dict.fromkeys(word for thing in things for word in WORDS_OF_THING[thing]))
