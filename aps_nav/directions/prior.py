"""The cost that learning starts from and is drawn back to. It names every weight that the linear cost learns."""

from aps_nav.directions.costs import Cost

_KINDS = "move lead turn veer side about face stop describe aside start soon idle last"
_RELATIONS = "past through to at towards away around along into"
_STRUCTURES = "hall end junction open room"
_DOORS = {"doorway": {"doorway": -3.0}, "more doorways": {"doorway": 0.5}}


def _weights(free: str = "", **given: float) -> dict[str, float]:
    return dict.fromkeys(["any", *free.split()], 0.0) | given


def prior() -> Cost:
    """A robot that turns as it is told, keeps straight otherwise, wastes no distance and stops by what is named."""
    turn = {
        "turns": _weights(_KINDS, any=0.1),
        "angle": _weights(_KINDS, any=1.0, turn=-0.7, veer=-0.5, side=-0.7, about=-2.0, face=-0.9),
        "its way": _weights(turn=-1.5, veer=-0.7, side=-1.0),
        "wrong way": _weights(turn=1.0, veer=1.0, side=1.0),
    }
    leave = {
        "clear": _weights("move turn hall along"),
        "blocked": _weights(turn=0.7, side=0.5, veer=0.5),
        "near": _weights(away=-1.0, along=-0.5, around=-0.5),
        "ahead": _weights(towards=-2.0, away=2.0),
    }
    drive = {
        "moves": _weights(
            f"{_KINDS} {_RELATIONS} named", move=-0.3, turn=-0.3, start=2.0, aside=2.0, idle=2.0, face=0.5
        ),
        "length": _weights(f"{_KINDS} {_RELATIONS} {_STRUCTURES} named", any=0.2, soon=0.3, describe=0.3, stop=0.3),
        "log length": _weights(f"{_KINDS} {_RELATIONS} {_STRUCTURES} named", move=-0.2),
        "winding": _weights("move lead along around", any=0.5),
        "bend": _weights("move lead along", any=0.7, around=-0.5),
        "veer": _weights(turn=-0.2, veer=-0.5),
        "waste": _weights(any=1.0),
        "log waste": _weights(any=0.5),
        "passes": _weights("to through", any=-0.5, past=-1.0, aside=0.5),
        "skips": _weights(any=2.0),
        "rounds": {"around": -1.0},
        "off distance": _weights(any=3.0),
        "off count": _weights(any=2.0),
        "too far": _weights(any=10.0),
    }
    arrive = {
        "blocked": _weights("lead last room", end=-1.0),
        "sideways": _weights("lead last hall", junction=-0.5),
        "spacious": _weights("lead last hall room through", open=-0.5),
        "remote": {"long": -1.0, "brief": -0.1},
        "odd length": {"long": 1.0, "brief": 0.1},
        "opening": _weights(lead=-0.3),
        "near": _weights(f"{_KINDS} {_RELATIONS}", any=-2.0, away=1.5, towards=1.0, aside=2.0, again=1.0),
        "far": _weights("face describe last towards start", any=-1.0, aside=1.0, again=0.5),
        "akin": _weights("last room", any=-1.0, aside=1.0, again=0.5),
        "ahead": _weights("to at past through lead describe", face=-1.0, towards=-0.5, behind=1.0),
        "behind": _weights("to at past through lead", behind=-1.0),
        "on its side": _weights(any=-0.7, brief=-2.0),
    }
    return Cost({"turn": turn, "leave": leave, "drive": drive, "arrive": arrive})


def with_doors(cost: Cost) -> Cost:
    """A learned cost with the terms for a map's own doors. They are set, since few demonstrations have such a map."""
    return Cost(cost.weights | {"drive": _DOORS | cost.weights["drive"]}, cost.trees)
