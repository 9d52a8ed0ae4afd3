"""The log of instructions: a JSON line for each, with its route and its result."""

import errno
import json
import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path

from aps_msgs.msg import InstructionResult
from aps_nav.errors import describe
from aps_nav.files import read_bytes
from aps_nav.geometry import Pose
from aps_nav.planning.outcomes import LOG_NAME, RECENT, Outcome, outcome_of
from aps_nav.ros.messages import position_of

FILE_NAME = LOG_NAME
MAX_BYTES = 2**25  # beyond which the file becomes FILE.1, in place of the one before

_CODES = {code: name for name, code in vars(InstructionResult).items() if name.isupper() and isinstance(code, int)}
_DIGITS = 3


class Logbook:
    """With no path it writes nothing. A log that cannot be written holds nothing up: `warn` hears of it once."""

    def __init__(self, path: Path | None, warn: Callable[[str], object]) -> None:
        self._path, self._warn, self._trouble = path, warn, ""
        self._marker = path and path.with_name(f".{path.name}.open")  # holds the text that is being followed
        self.outcomes: deque[Outcome] = deque(maxlen=RECENT)  # that a person may mark

    def begin(self, text: str) -> None:
        """Note an instruction that is about to be followed, so that one which a crash cuts short is known."""
        if self._marker:
            with self._guarded():
                self._marker.parent.mkdir(parents=True, exist_ok=True)
                self._marker.write_bytes(text.encode())

    def end(self) -> None:
        """Note that it is over."""
        if self._marker:
            with self._guarded():
                self._marker.unlink(missing_ok=True)

    def unfinished(self) -> str | None:
        """The instruction that the last navigator died in, if it did."""
        with self._guarded():
            if self._marker and self._marker.exists():
                return read_bytes(self._marker).decode(errors="replace")
        return None

    def add(self, result: InstructionResult, start: Pose | None = None) -> None:
        """Append a result, and the pose from which it was planned, if it was."""
        record = {
            "time": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),
            "instruction": result.instruction,
            "result": _CODES[result.error_code],
            "reason": result.error_msg,
            "route": [viewpoint.name for viewpoint in result.route],
            "path": [[round(part, _DIGITS) for part in position_of(each.position)[:2]] for each in result.route],
            "start": start and [round(part, _DIGITS) for part in start],
            "metres": round(result.distance, _DIGITS),
            "confidence": round(result.confidence, _DIGITS),
            "understood": list(result.understood),
        }
        line = f"{json.dumps(record)}\n".encode()
        self.outcomes.extend(filter(None, [outcome_of(line)]))
        if not self._path:
            return
        with self._guarded():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._path.is_file() and self._path.stat().st_size > MAX_BYTES:
                self._path.replace(self._path.with_name(f"{self._path.name}.1"))
            _append(self._path, line)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if self._trouble != error.strerror:
                self._trouble = error.strerror or ""
                self._warn(f"cannot keep the log of instructions {self._path}: {describe(error)}")


def _append(path: Path, line: bytes) -> None:
    """A full disk leaves no half line for the next to run into."""
    with path.open("ab", buffering=0) as file:
        end = file.tell()
        if file.write(line) < len(line):
            file.truncate(end)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
