"""Requests for plans, as JSON lines."""

import json
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from aps_nav.errors import ApsError
from aps_nav.files import Finite

MAX_LINE_BYTES = 2**20


class Request(msgspec.Struct, frozen=True):
    """An instruction, and where the robot would stand in the site's frame."""

    text: str
    x: Finite
    y: Finite
    yaw: Finite | None = None


def read_requests(source: BinaryIO) -> Iterator[Request | ApsError]:
    """For each line that is not blank, its request or what is wrong with it."""
    number = 0
    while line := source.readline(MAX_LINE_BYTES):
        number += 1
        if _is_cut(line):
            while _is_cut(source.readline(MAX_LINE_BYTES)):
                pass
            yield ApsError(f"line {number} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
        elif line.strip():
            try:
                yield msgspec.convert(json.loads(line.decode("utf-8-sig")), Request, strict=False)
            except (ValueError, RecursionError, msgspec.MsgspecError) as error:
                yield ApsError(f"line {number} is not a JSON object in UTF-8 with text, x and y: {error}")


def _is_cut(line: bytes) -> bool:
    return len(line) == MAX_LINE_BYTES and not line.endswith(b"\n")
