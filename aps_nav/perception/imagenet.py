"""Landmark words from ImageNet class scores.

The table holds for every ImageNet-1k classifier, so it does not tie landmarks to a backbone.
"""

import numpy as np

CLASSES = 1000
NOISE_FLOOR = 0.15  # a bare wall or a dark frame gives some word up to this much probability

# fmt: off
_BATHROOM = (435, 876, 861, 999, 896, 794, 648, 804, 434)  # tubs, toilet, basin, curtain, towel
_BEDROOM = (564, 750, 520, 669)  # four-poster, quilt, crib, mosquito net
_KITCHEN = (651, 534, 760, 827, 859, 550, 729, 766)  # appliances, plate rack
_SEATS = (559, 765, 423, 857)  # folding, rocking and barber chairs, throne
_SHELVES = (453, 624, 454)  # bookcase, library, bookshop
_CABINETS = (495, 648, 729, 553, 493)  # china cabinet, medicine chest, plate rack, file, chiffonier

CLASSES_OF_WORD: dict[str, tuple[int, ...]] = {
    # Rooms, from the things that stand in them.
    "bathroom": _BATHROOM, "bedroom": _BEDROOM, "kitchen": _KITCHEN,
    "living": (831, 548, 598, 556), "dining": (532, 762), "office": (526, 527, 664, 713, 742, 553),
    "laundry": (897, 588), "patio": (706,), "gym": (422, 543), "church": (497, 406, 884, 663),
    # Things. Captions use several words for some, and so does this table.
    "stairs": (421,), "staircase": (421,), "railing": (421,),
    "door": (799, 789), "sliding": (799,), "window": (904, 905), "curtains": (854, 794, 905),
    "table": (532, 736), "desk": (526,), "chair": _SEATS, "chairs": (*_SEATS, 532), "bench": (703,),
    "couch": (831,), "sofa": (831,), "bed": (564, 750), "pillows": (721,), "rug": (741, 539),
    "closet": (894,), "dresser": (493, 492), "cabinet": _CABINETS, "cabinets": _CABINETS,
    "shelves": _SHELVES, "shelf": _SHELVES, "bookcase": (453,), "books": _SHELVES,
    "toilet": (861, 999), "sink": (896,), "tub": (435, 876), "bathtub": (435, 876),
    "shower": (794,), "towel": (434,), "washer": (897,),
    "refrigerator": (760,), "stove": (827, 766), "microwave": (651,), "fireplace": (556,),
    "tv": (851, 548, 598), "television": (851, 548, 598), "computer": (527, 664, 620, 681),
    "lamp": (846, 619), "piano": (579, 881), "vase": (883,), "plant": (738,), "clock": (892, 409),
    "pool": (736,), "altar": (406,), "statue": (708,), "fan": (545,), "wine": (907,),
}
# fmt: on

WORDS = tuple(CLASSES_OF_WORD)

_MEMBERSHIP = np.zeros((CLASSES, len(WORDS)), np.float32)
for _column, _classes in enumerate(CLASSES_OF_WORD.values()):
    _MEMBERSHIP[_classes, _column] = 1


def landmark_evidence(probabilities: np.ndarray) -> np.ndarray:
    """Class probabilities (views, regions, 1000) to evidence (views, words), from the best region."""
    best = (probabilities @ _MEMBERSHIP).max(axis=1)
    return ((best - NOISE_FLOOR) / (1 - NOISE_FLOOR)).clip(0, 1)
