"""Made-up offices with exact directions, for what the Stata corpus has too little of.

That is short texts, ordinals, distances, sides, and warnings of going too far.
"""

import random
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import networkx as nx
import numpy as np

from aps_nav.mapping.site import Site, Tag

_SPACING = 2  # metres between viewpoints
_ASIDE = 1.3  # metres from the middle of a corridor to a thing
_THINGS = (
    "sofa printer refrigerator elevator fountain whiteboard piano plant mailbox clock bench painting sink cabinet "
    "staircase desk television microwave lamp mirror door window table chair pillar".split()
)
_ORDINALS = ("first", "second", "third", "fourth")
_GOING = ("go down the hall", "walk straight", "continue down the corridor", "go forward", "follow the hallway")
_HANDS = {1: "left", -1: "right"}

Cell = tuple[int, int]


@dataclass(frozen=True)
class OfficeRoute:
    """A text, and the path that it describes. A `yaw` of None is unknown."""

    site: Site
    text: str
    path: list[str]
    yaw: float | None


def make_route(seed: int) -> OfficeRoute:
    """A new office, with a route of up to four legs through it."""
    chance = random.Random(seed)
    graph = _corridors(chance)
    while True:
        path = nx.shortest_path(graph, *chance.sample(sorted(graph), 2))
        legs = [list(edges) for _, edges in groupby(pairwise(path), lambda edge: tuple(np.subtract(*edge)))]
        if len(legs) <= chance.choice((1, 1, 2, 2, 3, 4)) and min(map(len, legs)) > 1:
            return _Writer(chance, graph, path).write([[edges[0][0], *(end for _, end in edges)] for edges in legs])


def _corridors(chance: random.Random) -> nx.Graph:
    """Most of a lattice of corridors, with dead ends."""
    xs, ys = ([*accumulate(chance.choices(range(4, 8), k=count))] for count in (5, 4))
    graph = nx.Graph()
    for (a, b), (c, d) in nx.grid_2d_graph(len(xs), len(ys)).edges:
        if chance.random() < 0.7:
            nx.add_path(graph, [(x, y) for x in range(xs[a], xs[c] + 1) for y in range(ys[b], ys[d] + 1)])
    return graph.subgraph(max(nx.connected_components(graph), key=len))


class _Writer:
    """It puts each thing where its words need it, and then others like it where they would mislead."""

    def __init__(self, chance: random.Random, graph: nx.Graph, path: list[Cell]) -> None:
        self._chance, self._graph, self._path = chance, graph, path
        self._unused, self._tags = chance.sample(_THINGS, len(_THINGS)), list[Tag]()

    def write(self, legs: list[list[Cell]]) -> OfficeRoute:
        chance, sentences, ahead = self._chance, [], _ahead(legs[0])
        yaw: float | None = float(np.arctan2(ahead[1], ahead[0]))
        if chance.random() < 0.3:
            words, steps = chance.choice(
                [("walk towards", 2), ("face", 2), ("walk away from", -1), ("with your back to", -1)]
            )
            sentences.append(f"{words} the {self._put(np.add(legs[0][0], steps * ahead), ahead, 0)}")
            yaw = None
        sentences += [self._turn(leg, following) for leg, following in pairwise(legs)]
        sentences.append(self._end(legs[-1]))
        away = [cell for cell in sorted(self._graph) if np.abs(np.subtract(self._path, cell)).sum(axis=1).min() > 3]
        for thing in [tag.name for tag in self._tags] + self._unused[:8] if away else ():
            self._put(chance.choice(away), np.array([1, 1]) / 2, 1, thing)
        site = Site()
        for x, y in self._graph:
            site.add_viewpoint(f"{x},{y}", (float(_SPACING * x), float(_SPACING * y), 0.0))
        for (a, b), (c, d) in self._graph.edges:
            site.add_edge(f"{a},{b}", f"{c},{d}")
        site.tags = self._tags
        return OfficeRoute(site, ". ".join(sentences) + ".", [f"{x},{y}" for x, y in self._path], yaw)

    def _turn(self, leg: list[Cell], following: list[Cell]) -> str:
        chance, ahead, after = self._chance, _ahead(leg), _ahead(following)
        hand = int(ahead[0] * after[1] - ahead[1] * after[0])
        side, going, beyond = _HANDS[hand], chance.choice(_GOING), self._beyond(leg)
        count = sum(self._graph.has_edge(cell, tuple(np.add(cell, after))) for cell in leg[1:])
        ways = [
            lambda: f"turn {side} at the {self._put(leg[-1], ahead, -hand)}",
            lambda: f"{going} until you reach the {self._put(leg[-1], ahead, -hand)}, then take a {side}",
            lambda: f"go past the {self._put(leg[-2], ahead, hand)} and turn {side}",
            lambda: f"{going} and take the {_ORDINALS[count - 1]} {side}",
            lambda: f"{going} for {self._length(leg)} and turn {side}",
            lambda: f"go around the {self._put(leg[-2], ahead, hand)}",
        ]
        if not beyond:
            ways.append(lambda: f"go to the end of the hall and turn {side}")
        if count == 1 and len(beyond) > 3:
            ways.append(lambda: f"{going} and turn {side}. {self._warning(beyond, ahead)}")
        return chance.choice(ways)()

    def _end(self, leg: list[Cell]) -> str:
        chance, ahead, beyond = self._chance, _ahead(leg), self._beyond(leg)
        going, hand = chance.choice(_GOING), chance.choice((1, -1))
        if not beyond and chance.random() < 0.6:
            return chance.choice(("go to the end of the hall", f"{going} to the end"))
        if chance.random() < 0.15:
            return f"{going} for {self._length(leg)} and stop"
        thing, earlier = self._put(leg[-1], ahead, hand), leg[2:-3:4]
        if len(beyond) > 5 and chance.random() < 0.5:
            self._put(chance.choice(beyond[5:]), ahead, hand, thing)
        if earlier and chance.random() < 0.25:
            self._put(chance.choice(earlier), ahead, -hand, thing)
            return f"{going} and stop at the {thing} on your {_HANDS[hand]}"
        if earlier and chance.random() < 0.3:
            for cell in (before := chance.sample(earlier, chance.randint(1, min(len(earlier), 3)))):
                self._put(cell, ahead, hand, thing)
            return f"{going} and stop at the {_ORDINALS[len(before)]} {thing}"
        ways = [f"{going} and stop at the", f"{going} until you see the", "walk to the", "walk past the", "wait by the"]
        warning = f". {self._warning(beyond, ahead)}" if len(beyond) > 3 and chance.random() < 0.15 else ""
        return f"{chance.choice(ways)} {thing}{warning}"

    def _warning(self, beyond: list[Cell], ahead: np.ndarray) -> str:
        return f"if you reach the {self._put(beyond[3], ahead, 1)} you have gone too far"

    def _length(self, leg: list[Cell]) -> str:
        metres = _SPACING * (len(leg) - 1)
        return self._chance.choice((f"{metres} meters", f"about {round(metres / 0.3048 / 5) * 5} feet"))

    def _beyond(self, leg: list[Cell]) -> list[Cell]:
        """The corridor that goes straight on from a leg's end."""
        cells, (dx, dy) = leg[-1:], _ahead(leg).tolist()
        while self._graph.has_edge(cells[-1], following := (cells[-1][0] + dx, cells[-1][1] + dy)):
            cells.append(following)
        return cells[1:]

    def _put(self, cell: Cell | np.ndarray, ahead: np.ndarray, hand: int, thing: str = "") -> str:
        x, y = (_SPACING * np.array(cell) + _ASIDE * hand * np.array([-ahead[1], ahead[0]])).tolist()
        self._tags.append(Tag(thing or self._unused.pop(), ((x, y),)))
        return self._tags[-1].name


def _ahead(leg: list[Cell]) -> np.ndarray:
    return np.subtract(leg[1], leg[0])
