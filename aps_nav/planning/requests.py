"""Requests for plans, as JSON lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec

from aps_nav.errors import ApsError, why_unreadable
from aps_nav.files import Finite

MAX_LINE_BYTES = 2**20

_YAW_KEY = re.compile(r"(yaw|theta)(rad(ians?)?)?")  # ROS gives both names to the same angle
_ANGLE_KEY = re.compile(
    r"(start|initial|robot)?(yaw|theta|heading|bearing|azimuth|angle|orientation|rotation|quaternion|phi|psi)"
    r"(angle)?(in)?(deg(rees?)?|rad(ians?)?)?"
)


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
                yield msgspec.convert(_with_yaw(json.loads(line.decode("utf-8-sig"))), Request, strict=False)
            except UnicodeDecodeError as error:
                yield ApsError(f"line {number} {why_unreadable(error)}")
            except ApsError as error:
                yield ApsError(f"line {number} {error}")
            except (ValueError, RecursionError, msgspec.MsgspecError) as error:
                yield ApsError(f"line {number} is not a JSON object in UTF-8 with text, x and y: {error}")


def _with_yaw(fields: Any) -> Any:
    """A line's fields, with its yaw under that name. An angle whose zero, sense or unit is in doubt is refused."""
    if not isinstance(fields, dict):
        return fields
    yaws = {}
    for key, value in fields.items():
        name = re.sub(r"[\W_]", "", key.casefold())
        if value is not None and _YAW_KEY.fullmatch(name):
            yaws[key] = value
        elif value is not None and _ANGLE_KEY.fullmatch(name):
            raise ApsError(f"has {key!r}, which is not read; give `yaw` instead, in radians counter-clockwise from +x")
    yaw = next(iter(yaws.values()), None)
    if any(other is not yaw and other != yaw for other in yaws.values()):
        raise ApsError(f"has {' and '.join(map(repr, yaws))}, which differ; give only `yaw`")
    return fields | {"yaw": yaw}


def _is_cut(line: bytes) -> bool:
    return len(line) == MAX_LINE_BYTES and not line.endswith(b"\n")
