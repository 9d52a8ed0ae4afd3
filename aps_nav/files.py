"""Checked reads, atomic writes and locks."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import yaml

from aps_nav.errors import ApsError, why_unreadable

T = TypeVar("T")

MAX_FILE_BYTES = 2**29

Finite = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Count = Annotated[int, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


@contextmanager
def reading(path: Path | str, what: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a failure to open or parse `path` into one line that names it."""
    malformed: tuple[type[Exception], ...] = (ValueError, RecursionError, msgspec.MsgspecError, *errors)
    try:
        yield
    except OSError as error:
        raise ApsError(f"cannot read {what} {path}: {error.strerror or error}") from error
    except malformed as error:
        raise ApsError(f"{what} {path} {why_unreadable(error)}") from error


def read_bytes(path: Path) -> bytes:
    """Read a whole file, within the size limit."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ApsError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    return path.read_bytes()


def read_json(path: Path, schema: type[T], what: str) -> T:
    """Read a JSON file and check it against `schema`."""
    with reading(path, what):
        return msgspec.convert(json.loads(read_bytes(path)), schema, strict=False)


def read_yaml(path: Path, schema: type[T], what: str) -> T:
    """Read a YAML file and check it against `schema`. An empty file is an empty mapping."""
    with reading(path, what, yaml.YAMLError):
        return msgspec.convert(yaml.safe_load(read_bytes(path)) or {}, schema, strict=False)


def check_writable(path: Path) -> None:
    """Fail now, rather than after a long job, if `path` cannot be written."""
    if path.is_dir():
        raise ApsError(f"{path} is a folder; name a file to write")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise ApsError(f"cannot write in {path.parent}")


@contextmanager
def exclusive(folder: Path, what: str) -> Iterator[None]:
    """Make `folder` if need be, and keep other writers out. The lock ends with the process."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ApsError(f"the {what} in {folder} is in use by another process") from None
        yield
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: Path, value: Any, indent: int = -1) -> None:
    """Write JSON atomically."""
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(value), indent=indent) + b"\n")
