"""What the words of a clause ask for. Each function reads plain tokens with spaces between them."""

import re


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({words})\b")


NEGATION = _any(r"(do |will |should |must )?not|\w+ 't|dont|never|ignore|avoid|without|instead of|rather than")
PLACED = re.compile(r"^(at|when|once|after|before|by|upon|as|from|just)\b")  # "At the copier, turn left into"
WHERE = re.compile(r"((just|right|immediately) )?(when|once|after|before|at|as soon as|where)\b")
ONWARD = frozenset({"to", "towards", "through", "into", "along"})  # after a turn, these tell of the way beyond it
BOUNDED = frozenset({"to", "at", "past", "through", "into"})  # these say where a drive ends

_RELATIONS = {
    "past": _any("past|pass|passe[sd]|passing|beyond|after|under|underneath|beneath|between"),
    "through": _any("through|thru|across|cross|crossing"),
    "to": _any("to(?! (your|the) (left|right))|until|till?|untill|reach|reached|reaching|hit|get|come|arrive|approach"),
    "at": _any("at|by|near|next|beside|front|before|outside|opposite"),
    "towards": _any("towards?|direction"),
    "away": _any("away|from|out|exit|exiting|leave|leaving"),
    "around": _any("around|round"),
    "along": _any("down|along|alongside|follow|following|up"),
    "into": _any("into|in(?! front| the direction)|inside|onto|enter|entering"),
    "take": _any("take|use"),
    "behind": _any("back (to|towards?|facing|against|is)|behind|away"),
}
_STRUCTURES = {
    "hall": _any("hall|halls|hallways?|corridors?|passage|passageway|walkway|aisle"),
    "end": _any("end|ends|dead|as far as|all the way|forced|(a|the) wall$"),
    "junction": _any("intersection|junction|corner|fork|forks|splits?|t|crossroads|left or right|right or left"),
    "open": _any(r"atrium|lobby|lounge|(open|large|big|common)( \w+)? (area|space|room)|opens"),
    "room": _any(r"(class|bath|rest|bed)?rooms?|office|kitchen(ette)?|closet"),
}
DOOR = _any("doors?|doorways?|entrance|archway")
_THRESHOLD = _any("into|enter|entering|exit|exiting|leave|leaving|out of")
_FACING = _any("face|facing|faces|orient|look|looking|back (to|towards?|facing|against)")
_STOPPING = _any("stop|stopping|wait|sit|end|finish|destination|goal|arrived")
_STATIVE = _any("is|are|be|'s|'re|see|notice|have|has|start|starting|begin|find|should|stand|standing|located|says?")
_MOVING = _any(
    r"go|going|walk\w*|head(ing)?|mov(e|ing)|driv(e|ing)|proceed\w*|continu\w+|travel\w*|follow\w*|pass(ing)?|"
    r"enter\w*|exit(ing)?|leav(e|ing)|cross(ing)?|take|straight|forward|reach|get|come|hit|climb|keep|stay|until|till"
)
_ONGOING = _any("until|untill|till?|straight|forward|pass|passing|past|going|continue|walk")
_ABOUT = _any(r"turn (\w+ )?(around|round|back)(?! the)|u - turn|u turn|180")
_HAND = re.compile(r"\b(left|right)(most)?\b")
_CHOICE = _any("(left|right) (or|and) (to the |a )?(left|right)(?! at)")
_TURNING = re.compile(
    r"\b(turn(ing|s)?|go|head(ing)?|walk|take|make|hang|a|an|another|first|second|third|fourth|next|last|immediate|"
    r"sharp|hard|quick|then|and|again|drive|move|continue|proceed|exit)( \w+ly| \d+ degrees)? $"
)
_VEERING = _any(r"veer\w*|bear\w*|slight(ly)?|stay\w*|keep\w*|curv\w+|bends?|arcs?|diagonal\w*|forward and")
_ADVERB = re.compile(r" (next|after|before|in front|there|here|across|by|outside|behind|beside|inside|away|ahead|near)")
_BESIDE = re.compile(r"\b(on|to|at|towards?|from) ((the|your) )?(\w+ )?$")
_TURN_TO = re.compile(r"\bturn\w* (\w+ ){0,3}$")
_SIDE = re.compile(r"( -)?( hand)? (side|wall)\b")
_ORDINALS = {"first": 1, "1 st": 1, "second": 2, "2 nd": 2, "third": 3, "3 rd": 3, "fourth": 4, "4 th": 4, "fifth": 5}
_ORDINAL = re.compile(rf"\b({'|'.join(_ORDINALS)})\b(?! floor| ,| go| walk| turn)|\bnext (?=left|right|door)")


def relations(words: str) -> set[str]:
    """The spatial relations in a clause's verb and relation."""
    found = {name for name, pattern in _RELATIONS.items() if pattern.search(words)}
    return found - {"to", "towards"} if "behind" in found else found - {"to"} if "at" in found else found


def structures(words: str) -> set[str]:
    """The parts of a building that a phrase names, and that show in the shape of its graph."""
    return {name for name, pattern in _STRUCTURES.items() if pattern.search(words)}


def doorway(line: str, found: set[str]) -> set[str]:
    """The cue for a clause that goes through a door, or into a room or out of it."""
    is_taken = found & {"through", "into", "take"} and DOOR.search(line)
    is_room = _STRUCTURES["room"].search(line) and _THRESHOLD.search(line)
    return {"doorway"} if is_taken or is_room else set()


def kind(verb: str, line: str, found: set[str]) -> str:
    """Of a clause with no turn: move, face, stop or describe."""
    if _FACING.search(line) and not _MOVING.search(verb) and not line.startswith("until"):
        return "face"
    if (_STOPPING.search(verb) or "destination" in line) and not _ONGOING.search(line):
        return "stop"
    if _MOVING.search(verb) or _ONGOING.search(line):
        return "move"
    return "describe" if _STATIVE.search(verb) or not (verb or found & (ONWARD | {"past"})) else "move"


def hands(line: str, has_landmark: bool) -> tuple[list[tuple[str, int]], int]:
    """A clause's turns, each a manner (turn, veer or about) and a hand, and the side on which its landmark lies.

    A hand or a side is 1 for left, -1 for right and 0 for neither.
    """
    turns, side = [("about", 0)] * bool(_ABOUT.search(line)), 0
    line = _CHOICE.sub("", line)
    for found in _HAND.finditer(line):
        hand, before, after = 1 if found[1] == "left" else -1, line[: found.start()], line[found.end() :]
        is_called_for = _TURNING.search(before) or not before
        if after.startswith(" of ") or (hand < 0 and _ADVERB.match(after) and not _TURNING.search(before)):
            continue
        is_beside = _BESIDE.search(before) and has_landmark and not _TURN_TO.search(before)
        if found[2] or _SIDE.match(after) or is_beside:
            side = hand
        elif _VEERING.search(line):
            turns.append(("veer", hand))
        elif is_called_for or not has_landmark:
            turns.append(("turn", hand))
        else:
            side = hand
    return turns, side


def ordinal(line: str) -> int:
    """Which of several like things or turnings is meant; 0 if the clause does not say."""
    found = _ORDINAL.search(line)
    return _ORDINALS.get(found[1], 1) if found else 0


def urgency(line: str) -> set[str]:
    """The cue for a turn that comes at once."""
    return {"soon"} if re.search(r"\b(immediate(ly)?|quick|here|there)\b", line) else set()
