"""People's sentences from public corpora, with as much of a label as each corpus gives."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from aps_nav.datasets.episodes import read_episodes
from aps_nav.files import read_json, reading
from aps_nav.language.labels import DIRECTIONS
from aps_nav.training.parsing.markup import Chunk, Sentence, read_lines

_BRIEF = 12  # words, in which directions may be a plain order too
_DENIES = re.compile(r"\b(not|don'?t|avoid|without|never)\b", re.IGNORECASE)
_SETS_OFF = re.compile(r"\b(go|walk|head|move|proceed|enter|travel|come|find|bring|fetch)\b", re.IGNORECASE)
_TRIPS = {"Motion", "Arriving", "Bringing"}
_ACT_OF_FRAME = {
    "Closure": "chore", "Change_operational_state": "chore", "Attaching": "chore", "Giving": "chore",
    "Being_located": "remark", "Being_in_category": "naming", "Cotheme": "unclear",
}  # fmt: skip


class _Direction(msgspec.Struct):
    text: str


def read_directions(path: Path) -> list[Sentence]:
    """R2R's or RxR's. Those that deny something are left out, since nothing says whether that is a constraint."""
    texts = (episode.instruction for episode in read_episodes(path))
    return [_directions(text) for text in texts if not _DENIES.search(text)]


def read_goals(path: Path) -> list[Sentence]:
    """REVERIE's commands that ask for a trip."""
    texts = (episode.instruction for episode in read_episodes(path))
    return [
        Sentence(("order",), (Chunk(text),), is_partial=True)
        for text in texts
        if _SETS_OFF.search(text) and not _DENIES.search(text)
    ]


def read_stata(path: Path) -> list[Sentence]:
    """One floor's directions."""
    return [_directions(one.text) for one in read_json(path, list[_Direction], "file of directions")]


def read_huric(path: Path) -> list[Sentence]:
    """HuRIC's commands whose frames settle the act."""
    with reading(path, "HuRIC file", KeyError, TypeError):
        return [sentence for line in read_lines(path) for sentence in _of_frames(**json.loads(line))]


def _directions(text: str) -> Sentence:
    return Sentence((DIRECTIONS, *["order"] * (len(text.split()) <= _BRIEF)), (Chunk(text),), is_partial=True)


def _of_frames(text: str, frames: list[dict[str, Any]], **_: Any) -> Iterator[Sentence]:
    elements = [element for frame in frames if frame["frame"] in _TRIPS for element in frame["elements"]]
    roles = {element["role"] for element in elements if element["text"].split()[-1] not in ("me", "here", "there")}
    acts = {_ACT_OF_FRAME.get(frame["frame"]) for frame in frames}
    if roles & {"Goal", "Source"}:
        yield Sentence(("order",), (Chunk(text),), is_partial=True)
    elif len(acts) == 1 and (act := acts.pop()) and " to the " not in text:
        yield Sentence((act,), (Chunk(text),), is_partial=True)
