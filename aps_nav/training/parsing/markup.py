"""Labelled sentences, which are written as `order | before the [go2 lab], visit the [go kitchen]`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from aps_nav.errors import ApsError
from aps_nav.files import read_bytes, reading
from aps_nav.language.labels import ACTS, NO_ROLE, ROLES

SENTENCES = Path(__file__).with_name("sentences")

_SPAN = re.compile(r"\[([a-z]+)([23]?) ([^\[\]]+)\]")


class Chunk(NamedTuple):
    """A span's words, or those between two spans."""

    text: str
    role: str = NO_ROLE
    phase: int = 0
    is_name: bool = False  # the site has it as a name


@dataclass(frozen=True)
class Sentence:
    """Any of its `acts` is right. In one that `is_partial`, words with no role may still name places."""

    acts: tuple[str, ...]
    chunks: tuple[Chunk, ...]
    is_partial: bool = False

    @property
    def text(self) -> str:
        """Without the labels."""
        return "".join(chunk.text for chunk in self.chunks)


def read_sentence(line: str) -> Sentence:
    """One line of markup."""
    act, _, text = line.partition(" | ")
    first, *parts = _SPAN.split(text)
    chunks = [Chunk(first)]
    for role, phase, words, after in zip(*[iter(parts)] * 4, strict=True):
        chunks += [Chunk(words, role, int(phase or 1) - 1), Chunk(after)]
    if act not in ACTS or not text or any(chunk.role not in ROLES or "[" in chunk.text for chunk in chunks):
        raise ApsError(f"this is no labelled sentence: {line!r}")
    return Sentence((act,), tuple(chunk for chunk in chunks if chunk.text))


def read_lines(path: Path) -> list[str]:
    """A file's lines, without blank ones and comments."""
    with reading(path, "file of sentences"):
        lines = map(str.strip, read_bytes(path).decode("utf-8-sig").splitlines())
    return [line for line in lines if line and not line.startswith("#")]
