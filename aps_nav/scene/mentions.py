"""Where a text mentions the names that a site's owner has given."""

import re
from dataclasses import dataclass

from aps_nav.language.names import joined, name_words
from aps_nav.language.numbers import METRES
from aps_nav.language.tokens import tokenize
from aps_nav.mapping.site import Site, Tag
from aps_nav.scene.places import Places
from aps_nav.scene.scene import scene_of

_LONGEST_NAME = 24  # words
_PIECE = re.compile(r"-?\w+(?:[.,]\d+)*|[.,;!?]")
_NUMBERED = re.compile(rf"\d+\b(?!( \d+)? ({'|'.join(METRES)})\b)")  # "Dock 4" is not "Dock", but "Dock 4 m on" is
_LETTERED = re.compile(r"[b-hj-ln-rt-z]\b|a( [.,]| and\b| then\b|$)")  # "Room 4b" is not "Room 4"


@dataclass(frozen=True)
class Mention:
    """A name in `tokenize(text)[first : last + 1]`. It has no viewpoints if none is in sight of its tags."""

    first: int
    last: int
    name: str
    viewpoints: frozenset[str]


def places_of(site: Site) -> Places:
    """A site's named places."""
    return scene_of(site).names


def mentions(text: str, site: Site) -> list[Mention]:
    """The site's names in a text, in order. Of names that overlap, the first and longest counts."""
    places = places_of(site)
    return [
        Mention(first, last, tags[0].name, frozenset(name for tag in tags for name in places.viewpoints_at(tag, site)))
        for first, last, tags in _named(tokenize(text), places)
    ]


def name_bounds(text: str, places: Places) -> list[tuple[int, int]]:
    """The characters at which each of those begins and ends."""
    pieces = [(token, piece) for piece in _PIECE.finditer(text) for token in tokenize(piece[0]) or ["."]]
    named = _named([token for token, _ in pieces], places)
    return [(pieces[first][1].start(), pieces[last][1].end()) for first, last, _ in named]


def _named(tokens: list[str], places: Places) -> list[tuple[int, int, list[Tag]]]:
    words = name_words(tokens) if places.tags else []
    found: list[tuple[int, int, list[Tag]]] = []
    for start, word in enumerate(words):
        is_inside_label = start and word.text.isdecimal() and words[start - 1].text.isdecimal()  # the 5 of "1.5"
        if is_inside_label or (found and word.first <= found[-1][1]):
            continue
        key, best = "", None
        for end in range(start, min(start + _LONGEST_NAME, len(words))):
            key = joined(key, words[end].text)
            if len(key) > places.longest:
                break
            following = " ".join(later.text for later in words[end + 1 : end + 4])
            is_longer = _NUMBERED.match(following) or (key[-1].isdecimal() and _LETTERED.match(following))
            if key in places.by_key and not is_longer:
                best = words[end].last, places.by_key[key]
        if best:
            found.append((word.first, *best))
    return found
