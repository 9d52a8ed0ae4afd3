"""The words that a model knows, and their numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from aps_nav.errors import InstructionError
from aps_nav.language.tokens import PUNCTUATION, check_instruction, tokenize

SPECIAL_WORDS = ("<pad>", "<unk>", "<start>", "<end>")
PAD, UNKNOWN, START, END = range(len(SPECIAL_WORDS))

_MIRROR_PAIRS = (("left", "right"), ("leftmost", "rightmost"), ("lefthand", "righthand"))


class Vocabulary:
    """Numbers words. The special words come first."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = tuple(words)
        self.numbers = {word: number for number, word in enumerate(self.words)}

    @classmethod
    def of_texts(cls, texts: Iterable[str], min_count: int) -> "Vocabulary":
        """The words that occur at least `min_count` times, commonest first."""
        counts = Counter(token for text in texts for token in tokenize(text))
        return cls([*SPECIAL_WORDS, *(word for word, n in counts.most_common() if n >= min_count)])

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Token numbers (len(texts), longest + 1): each text, then END, then padding."""
        rows = [[self.numbers.get(token, UNKNOWN) for token in tokenize(text)] + [END] for text in texts]
        tokens = np.full((len(rows), max(map(len, rows))), PAD)
        for target, row in zip(tokens, rows, strict=True):
            target[: len(row)] = row
        return tokens

    def decode(self, numbers: Iterable[int]) -> str:
        """The text of one row of token numbers."""
        return " ".join(self.words[number] for number in numbers if number not in (PAD, START, END))

    def check(self, text: str) -> None:
        """Refuse a text that is empty, too long, or has no known word."""
        check_instruction(text)
        if not any(token in self.numbers and token not in PUNCTUATION for token in tokenize(text)):
            raise InstructionError("the navigator knows none of the instruction's words")

    def mirror(self) -> np.ndarray:
        """For each word's number, that of the word to use in a mirrored building."""
        table = np.arange(len(self.words))
        for pair in _MIRROR_PAIRS:
            if all(word in self.numbers for word in pair):
                first, second = (self.numbers[word] for word in pair)
                table[[first, second]] = second, first
        return table
