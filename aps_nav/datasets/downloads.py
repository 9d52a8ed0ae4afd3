"""Downloading JSON files of known checksums. Nothing is written until it has been checked."""

import hashlib
import json
import ssl
import time
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from aps_nav.datasets.sources import SourceFile
from aps_nav.errors import ApsError
from aps_nav.files import read_bytes, replacing

MAX_BYTES = 2**26
TIMEOUT = 30.0  # seconds of silence
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0  # seconds between tries; it doubles

_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)  # and the server's own errors
_DEAD = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_SHOWN = 12  # digits of a checksum


class DownloadError(ApsError):
    """A file did not come. If it `may_pass`, it is worth another try, after at least `wait` seconds."""

    def __init__(self, cause: str, may_pass: bool = False, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.may_pass, self.wait = may_pass, wait


def is_present(source: SourceFile, folder: Path) -> bool:
    """Whether the folder has the file, and it is right."""
    path = folder / source.name
    return path.is_file() and _checksum(read_bytes(path)) == source.sha256


def download(source: SourceFile, folder: Path, retries: int, note: Callable[[str], None]) -> None:
    """Put a file in the folder. Another file of its name may be someone's work, so that is set aside."""
    content, path = _fetch_patiently(source, retries, note), folder / source.name
    with replacing(path) as scratch:
        scratch.write_bytes(content)
        if path.exists():
            aside = path.rename(f"{path}.{_checksum(read_bytes(path))[:_SHOWN]}.old")
            note(f"{source.name} differed from the published file, and is now {aside.name}")


def _fetch_patiently(source: SourceFile, retries: int, note: Callable[[str], None]) -> bytes:
    for attempt in range(retries):
        try:
            return _fetch(source)
        except DownloadError as error:
            if not error.may_pass:
                raise
            pause = min(max(FIRST_PAUSE * 2**attempt, error.wait), LONGEST_PAUSE)
            note(f"{source.name}: {error}; trying again in {pause:g} s")
            time.sleep(pause)
    return _fetch(source)


def _fetch(source: SourceFile) -> bytes:
    try:
        with urlopen(source.url, timeout=TIMEOUT) as response:
            content = b"" if (response.length or 0) > MAX_BYTES else response.read(MAX_BYTES + 1)
            lacking = response.length or 0
    except HTTPError as error:
        error.close()
        raise _refusal(error) from error
    except IncompleteRead as error:
        raise DownloadError("the file was cut off", may_pass=True) from error
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        is_untrusted = isinstance(cause, ssl.SSLCertVerificationError)
        raise DownloadError(f"the connection failed: {str(cause)!r}", may_pass=not is_untrusted) from error
    if len(content) + lacking > MAX_BYTES:
        raise DownloadError(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB")
    if _checksum(content) != source.sha256:
        raise _flaw(content, lacking, source.sha256)
    return content


def _refusal(error: HTTPError) -> DownloadError:
    if error.code in _DEAD:
        return DownloadError(f"the link is dead (HTTP {error.code})")
    may_pass = error.code in _PASSING or error.code >= HTTPStatus.INTERNAL_SERVER_ERROR
    wait = error.headers.get("Retry-After", "")
    return DownloadError(f"the server answered HTTP {error.code}", may_pass, float(wait) if wait.isdecimal() else 0)


def _flaw(content: bytes, lacking: int, sha256: str) -> DownloadError:
    """The likely reason why a file's checksum is wrong."""
    start = content.removeprefix(b"\xef\xbb\xbf").lstrip()[:1]
    if start == b"<":
        return DownloadError("an HTML page came in place of the file, as from a login, a proxy or a moved link")
    if lacking or (start in b"[{" and not _is_json(content)):
        whole = f" of {len(content) + lacking}" if lacking else ""
        return DownloadError(f"the file was cut off after {len(content)}{whole} bytes", may_pass=True)
    return DownloadError(f"wrong checksum: its SHA-256 begins {_checksum(content)[:_SHOWN]}, not {sha256[:_SHOWN]}")


def _is_json(content: bytes) -> bool:
    try:
        json.loads(content)
    except (ValueError, RecursionError):
        return False
    return True


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
