"""The one table of common rooms and things: what people call each, and how a camera looks for it."""

import csv
from dataclasses import dataclass
from pathlib import Path

_TABLE = Path(__file__).with_suffix(".csv")


@dataclass(frozen=True)
class Concept:
    """A kind of room or thing."""

    name: str
    is_room: bool
    broader: str  # the concept of which this is a kind, as an armchair is a chair
    other_names: tuple[str, ...]
    prompt: str  # the phrase by which an image-text model knows it; with none, it is looked for only when asked
    evidence_words: tuple[str, ...]  # that a camera reports for it; the navigator's weights were trained on them
    furnishings: tuple[str, ...]  # the things that give a room away


def _read() -> dict[str, Concept]:
    with _TABLE.open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    return {
        name: Concept(name, sort == "room", broader, _listed(others), prompt, tuple(words.split()), _listed(things))
        for name, sort, broader, others, prompt, words, things in rows
    }


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split("/")))


CONCEPTS = _read()
LOOKED_FOR = tuple(concept for concept in CONCEPTS.values() if concept.prompt)
ROOM_KINDS = tuple(concept.name for concept in LOOKED_FOR if concept.is_room)
