"""Telling a command that names only its goal from directions that give the way."""

import numpy as np

from aps_nav.language.vocabulary import Vocabulary

_WAY_WORDS = "stop wait straight forward past pass exit leave veer continue until ahead".split()
_SIDES = "left right around slightly".split()
_TURNS = "turn go".split()


def names_only_a_goal(tokens: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """(B,) for `tokens` (B, L): true of "Go to the kitchen and wipe the table", and not of "Turn left"."""

    def among(words: list[str]) -> np.ndarray:
        return np.isin(tokens, [vocabulary.numbers[word] for word in words if word in vocabulary.numbers])

    return ~(among(_WAY_WORDS).any(axis=1) | (among(_TURNS)[:, :-1] & among(_SIDES)[:, 1:]).any(axis=1))
