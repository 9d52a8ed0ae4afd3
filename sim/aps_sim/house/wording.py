"""Puts the legs of a walk into varied English, as a person giving directions would."""

import math
from random import Random

from aps_sim.house.layout import HALLWAY
from aps_sim.house.legs import HouseLeg, side_of

_VEER, _TURN, _ABOUT = (math.radians(degrees) for degrees in (25, 50, 135))
_SHORT = 1.0  # metres: in a shorter leg, the only direction worth giving is that of the door
_MENTION = 0.8  # the chance that a piece that is passed is named
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_NAMES = {
    HALLWAY: ("hallway", "hallway", "hall"), "living room": ("living room", "living room", "living area"),
    "dining room": ("dining room", "dining area"), "sofa": ("sofa", "couch"), "television": ("television", "TV"),
    "bookcase": ("bookcase", "bookshelf", "shelves"), "stairs": ("stairs", "staircase"),
    "table": ("table", "dining table", "table and chairs"), "fridge": ("fridge", "refrigerator"),
    "stove": ("stove", "oven"), "bathtub": ("bathtub", "tub"), "wardrobe": ("wardrobe", "closet"),
    "washer": ("washer", "washing machine"), "plant": ("plant", "potted plant"),
    "cabinet": ("cabinet", "china cabinet"),
}  # fmt: skip


class Writer:
    """Makes every choice of words from one seeded source."""

    def __init__(self, random: Random) -> None:
        self._random = random

    def text(self, legs: list[HouseLeg], beside: str | None) -> str:
        """Directions that end beside a kind of furniture, or else just inside the last room."""
        groups = [self._leave(legs[0]), *map(self._cross, legs[1:-1]), *self._arrive(legs[-1], beside)]
        return " ".join(self._sentence([clause for clause in group if clause]) for group in groups)

    def _leave(self, leg: HouseLeg) -> list[str]:
        if leg.room.kind == HALLWAY:
            return [self._turn(leg), *self._follow_hallway(leg)]
        leaving = self._say(
            "exit the {room}", "leave the {room}", "{go} out of the {room}", "{go} through the door out of the {room}",
            room=self._name(leg.room.kind),
        )  # fmt: skip
        return [self._turn(leg), self._pass(leg), leaving]

    def _cross(self, leg: HouseLeg) -> list[str]:
        if leg.room.kind == HALLWAY:
            return [self._turn(leg), *self._follow_hallway(leg)]
        room = self._name(leg.room.kind)
        if self._random.random() < 0.5:
            crossing = self._say("{go} through the {room}", "cross the {room}", "{go} across the {room}", room=room)
            return [self._turn(leg), crossing, self._pass(leg)]
        return [self._enter(leg), self._turn(leg), self._pass(leg) or self._say("{go} to the next doorway")]

    def _follow_hallway(self, leg: HouseLeg) -> list[str]:
        room = self._name(HALLWAY)
        if leg.door is None and leg.length < min(leg.room.bounds.size) + _SHORT:
            return [self._say("cross the {room}", "{go} across the {room}", "{go} through the {room}", room=room)]
        along = self._say("{go} down the {room}", "{go} along the {room}", "follow the {room}", room=room)
        if leg.door is None:
            return [along + self._say("", " to the end")]
        before, side = leg.door
        forms = [f"turn {side}"]
        if before < len(_ORDINALS):
            nth = _ORDINALS[before]
            forms += [f"take the {nth} door on the {side}", f"turn {side} at the {nth} doorway on your {side}"]
        return [along, self._pass(leg), self._say(*forms)]

    def _arrive(self, leg: HouseLeg, beside: str | None) -> list[list[str]]:
        if beside is None:
            ending = self._say("{stop} just inside", "{stop} just inside the door", "{stop} there")
            return [[self._enter(leg), ending]]
        near = self._say("by", "next to", "in front of", "near")
        ending = self._say("{stop} {near} the {piece}", near=near, piece=self._name(beside))
        passing = self._pass(leg) if leg.passed and leg.passed[0] != beside else ""
        approach = [self._enter(leg), self._turn(leg) if abs(leg.turn) > _TURN else "", passing]
        return [approach, [ending]] if any(approach[1:]) or self._random.random() < 0.4 else [[*approach, ending]]

    def _enter(self, leg: HouseLeg) -> str:
        forms = "enter the {room}", "{go} into the {room}", "continue into the {room}"
        return self._say(*forms, room=self._name(leg.room.kind))

    def _turn(self, leg: HouseLeg) -> str:
        turn = math.remainder(leg.turn + leg.exit_turn, math.tau) if leg.length < _SHORT else leg.turn
        if abs(turn) > _ABOUT:
            return self._say("turn around", "turn around", "turn to face the other way")
        if abs(turn) > _TURN:
            return self._say("turn {side}", "turn {side}", "take a {side}", "turn to your {side}", side=side_of(turn))
        if abs(turn) > _VEER:
            return self._say("veer {side}", "turn slightly {side}", "bear {side}", side=side_of(turn))
        return self._say("", "{go} straight", "{go} forward")

    def _pass(self, leg: HouseLeg) -> str:
        if leg.passed is None or self._random.random() > _MENTION:
            return ""
        forms = "{go} past the {piece}", "pass the {piece} on your {side}", "keep the {piece} on your {side}"
        return self._say(*forms, piece=self._name(leg.passed[0]), side=leg.passed[1])

    def _sentence(self, clauses: list[str]) -> str:
        *first, last = clauses
        text = ", ".join(first) + self._say(" and ", " and ", ", then ") + last if first else last
        return f"{text[0].upper()}{text[1:]}."

    def _name(self, kind: str) -> str:
        return self._random.choice(_NAMES.get(kind, (kind,)))

    def _say(self, *forms: str, **words: str) -> str:
        go, stop = self._random.choice(("walk", "walk", "go", "head")), self._random.choice(("stop", "wait"))
        return self._random.choice(forms).format(go=go, stop=stop, **words)
