"""Long directions, parted into pieces that each describe one direct route."""

import re

from aps_nav.language.tokens import tokenize

LONG = 55  # tokens: a text with more is parted
PIECE = 24  # and a piece then ends at the first full stop after so many

_LEAST = 4  # tokens in a piece
GOING = "go|walk|head|turn|move|continue|exit|leave|enter|proceed|take|come|return|drive|pass|cross|climb"
# A route need not be direct where it goes on after a halt, or turns back.
_HALT = re.compile(rf"\b(stop|wait|stand)\b[^.]*? (\.|, then|and then|then)( then| next| now)?( ,)? (?=({GOING})\b)")
_RETURN = re.compile(r" (\.|,|and|then) (?=turn (around|back)|(come|go|walk|head|drive) back|return\b)")
_BREAKS = (".", "then", ",", "and")  # the best first


def pieces_of(text: str) -> list[str]:
    """The text in one piece, or in several if it is long, goes on after a halt, or turns back."""
    spaced = " ".join(tokenize(text))
    ends = sorted({match.end() for pattern in (_HALT, _RETURN) for match in pattern.finditer(spaced)})
    parts: list[list[str]] = [[]]
    for start, end in zip([0, *ends], [*ends, len(spaced)], strict=True):
        words = spaced[start:end].split()
        if len(parts[-1]) >= _LEAST and len(words) >= _LEAST - 1:
            parts.append([])
        parts[-1] += words
    return [_trimmed(piece) for part in parts for piece in _shortened(part)]


def at_most(pieces: list[str], count: int) -> list[str]:
    """No more than so many pieces, of which the last takes all that is left."""
    return pieces if len(pieces) <= count else [*pieces[: count - 1], " . ".join(pieces[count - 1 :])]


def _shortened(words: list[str]) -> list[list[str]]:
    pieces = []
    while len(words) > LONG:
        window = words[PIECE : LONG - _LEAST]
        end = PIECE + next((window.index(word) for word in _BREAKS if word in window), len(window))
        pieces.append(words[:end])
        words = words[end:]
    return [*pieces, words]


def _trimmed(words: list[str]) -> str:
    """Without the words that only joined it to its neighbours."""
    kept = [place for place, word in enumerate(words) if word not in _BREAKS]
    return " ".join(words[kept[0] : kept[-1] + 1] if kept else words)
