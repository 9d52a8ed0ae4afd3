"""The things that a camera looks for, and the words that captions and instructions have for them.

A navigator reads exact words, so a sighting of a thing is evidence for each of its words. The first names the thing.
"""

from collections.abc import Iterable

from aps_nav.concepts import CONCEPTS

_SOUGHT = {concept.evidence_words[0]: concept for concept in CONCEPTS.values() if concept.evidence_words}

WORDS_OF_THING = {thing: concept.evidence_words for thing, concept in _SOUGHT.items()}
PHRASE_OF_THING = {thing: concept.prompt for thing, concept in _SOUGHT.items()}
THINGS = tuple(_SOUGHT)
PLACES = tuple(thing for thing, concept in _SOUGHT.items() if concept.is_room)


def words_of(things: Iterable[str]) -> tuple[str, ...]:
    """All the words for these things."""
    return tuple(dict.fromkeys(word for thing in things for word in WORDS_OF_THING[thing]))
