"""The ImageNet classes that stand for each thing.

The table holds for every ImageNet-1k classifier, so it does not tie landmarks to a backbone.
"""

CLASSES = 1000

# fmt: off
CLASSES_OF_THING: dict[str, tuple[int, ...]] = {
    # Rooms, from the things that stand in them.
    "bathroom": (435, 876, 861, 999, 896, 794, 648, 804, 434),  # tubs, toilet, basin, curtain, towel
    "bedroom": (564, 750, 520, 669),  # four-poster, quilt, crib, mosquito net
    "kitchen": (651, 534, 760, 827, 859, 550, 729, 766),  # appliances, plate rack
    "living": (831, 548, 598, 556), "dining": (532, 762), "office": (526, 527, 664, 713, 742, 553),
    "laundry": (897, 588), "patio": (706,), "gym": (422, 543), "church": (497, 406, 884, 663),
    # Things.
    "chair": (559, 765, 423, 857, 532),  # folding, rocking and barber chairs, throne, dining table
    "shelf": (453, 624, 454), "books": (453, 624, 454),  # bookcase, library, bookshop
    "cabinet": (495, 648, 729, 553, 493),  # china cabinet, medicine chest, plate rack, file, chiffonier
    "stairs": (421,), "railing": (421,), "door": (799, 789), "sliding": (799,), "window": (904, 905),
    "curtain": (854, 794, 905), "table": (532, 736), "desk": (526,), "bench": (703,), "couch": (831,),
    "bed": (564, 750), "pillow": (721,), "rug": (741, 539), "closet": (894,), "dresser": (493, 492),
    "bookcase": (453,), "toilet": (861, 999), "sink": (896,), "bathtub": (435, 876), "shower": (794,),
    "towel": (434,), "washer": (897,), "refrigerator": (760,), "stove": (827, 766), "microwave": (651,),
    "fireplace": (556,), "television": (851, 548, 598), "computer": (527, 664, 620, 681), "lamp": (846, 619),
    "piano": (579, 881), "vase": (883,), "plant": (738,), "clock": (892, 409), "billiard": (736,),
    "altar": (406,), "statue": (708,), "fan": (545,), "wine": (907,),
}
# fmt: on
