"""How instructions turned out, for a person to confirm or correct."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from aps_nav.errors import ApsError
from aps_nav.files import Finite, reading

LOG_NAME = "instructions.jsonl"
RECENT = 1000  # results that can still be marked

_QUOTED = 60  # characters


class Outcome(msgspec.Struct, frozen=True):
    """The part of a line of the log that says what was asked, from where, and what the robot did."""

    instruction: str
    path: Sequence[tuple[Finite, Finite]]  # it begins where the robot stood, and has only that for a refusal
    yaw: Finite | None = None
    result: str = "NONE"  # the name of the error code


class _Line(Outcome, frozen=True):
    start: tuple[Finite, Finite, Finite] | None = None


def outcome_of(line: bytes) -> Outcome | None:
    """None for a line that is damaged, and for a text that was never planned, such as a stop."""
    with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
        read = msgspec.json.decode(line, type=_Line)
        if read.start:
            return Outcome(read.instruction, [read.start[:2], *read.path[1:]], read.start[2], read.result)
        if read.path:
            return Outcome(read.instruction, read.path, None, read.result)
    return None


def read_outcomes(folder: Path) -> list[Outcome]:
    """The recent ones in the log in a site's folder."""
    if not (path := folder / LOG_NAME).is_file():
        raise ApsError(f"{folder} has no log of instructions ({LOG_NAME}); give the sentence and its --path")
    with reading(path, "the log of instructions"), path.open("rb") as file:
        return list(filter(None, map(outcome_of, deque(file, RECENT))))


def last_of(outcomes: Sequence[Outcome], text: str = "") -> Outcome:
    """The last with this text; or, with none, the last that the robot took for an instruction."""
    words = _letters(text)
    for one in reversed(outcomes):
        if _letters(one.instruction) == words if text else one.result != "INVALID":
            return one
    if text:
        raise ApsError(f"no recent instruction was {quoted(text)}; send it first, or give its path")
    raise ApsError("there is no result to mark yet; send an instruction first")


def _letters(text: str) -> str:
    """Without case, spacing and a last full stop."""
    return "".join(text.casefold().split()).rstrip(".")


def quoted(text: str) -> str:
    """The beginning of an instruction, for a message."""
    return repr(text if len(text) <= _QUOTED else f"{text[:_QUOTED]}…")
