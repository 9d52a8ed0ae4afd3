"""Sentences from a grammar, which puts the same order into frames that do and do not ask for it."""

import random
import re
from collections import defaultdict

from aps_nav.language.labels import ASIDE, DIRECTIONS, NO_ROLE, PLACES
from aps_nav.language.task import MOVING_ACTS
from aps_nav.training.parsing.markup import SENTENCES, Chunk, Sentence, read_lines, read_sentence

_SYMBOL = re.compile(r"<([\w-]+)(?::(\w+))?>")
_OPTION = re.compile(r"\(([^()]*)\)")
_STEP = re.compile(r"\[(go|turn|move|wait|back|face|away) ")


class Grammar:
    """Each line of grammar.txt is `symbol = choice | choice`.

    A choice may hold `<symbol>` and `(one/another/)`. In `<symbol:later>` the steps happen later, and in
    `<symbol:via>`, or with another role, that role takes the place of `go`.
    """

    def __init__(self) -> None:
        self.choices = defaultdict(list, {name: read_lines(SENTENCES / f"{name}s.txt") for name in ("room", "thing")})
        for line in read_lines(SENTENCES / "grammar.txt"):
            symbol, _, choices = line.partition(" = ")
            self.choices[symbol] += map(str.strip, choices.split("|"))

    def sentence(self, chance: random.Random) -> Sentence:
        """A new one. If its act moves nothing, its places are only mentioned."""
        act, _, text = self._expand("sentence", chance).partition(": ")
        made = read_sentence(f"{act} | {' '.join(text.split()).replace(' ,', ',')}")
        if act in (DIRECTIONS, *MOVING_ACTS):
            return made
        return Sentence(
            made.acts, tuple(Chunk(one.text, ASIDE if one.role in PLACES else NO_ROLE) for one in made.chunks)
        )

    def _expand(self, symbol: str, chance: random.Random) -> str:
        def expanded(found: re.Match[str]) -> str:
            text, change = self._expand(found[1], chance), found[2]
            if change == "later":
                return _STEP.sub(r"[\g<1>2 ", text)
            return text.replace("[go ", f"[{change} ") if change else text

        choice = chance.choice(self.choices[symbol])
        return _SYMBOL.sub(expanded, _OPTION.sub(lambda found: chance.choice(found[1].split("/")), choice))
