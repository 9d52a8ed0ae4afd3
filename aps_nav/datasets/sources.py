"""Where the benchmark's files are published, and on what terms."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from aps_nav.errors import ApsError
from aps_nav.files import read_json

# {a published folder's address: {the name of each of its files within `--data`: its SHA-256}}
LISTING = Path(__file__).with_name("sources.json")

TERMS = """\
R2R's episodes and graphs (Anderson et al., CVPR 2018), REVERIE's episodes (Qi et al., CVPR 2020) and NavGPT's
captions (Zhou et al., AAAI 2024) are derived from Matterport3D, and are under the Matterport3D Terms of Use:

    https://kaldir.vc.in.tum.de/matterport/MP_TOS.pdf

These are understood to allow non-commercial academic use only, and to cover derived data, such as trained weights.
The licence of aps_nav does not lift them. R2R's episodes and the captions come from third parties' copies.
"""


@dataclass(frozen=True)
class SourceFile:
    """One file of the benchmark."""

    name: str
    sha256: str
    url: str


def list_sources(mirror: str | None = None) -> list[SourceFile]:
    """Every file, at its own address or else at a mirror that is laid out as `--data` is."""
    if mirror is not None:
        _check_mirror(mirror)
    return [
        SourceFile(name, sha256, f"{mirror.rstrip('/')}/{name}" if mirror else folder + PurePosixPath(name).name)
        for folder, files in read_json(LISTING, dict[str, dict[str, str]], "list of downloads").items()
        for name, sha256 in files.items()
    ]


def _check_mirror(mirror: str) -> None:
    try:
        parts = urlsplit(mirror)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not all("!" <= letter <= "~" and letter not in "?#@" for letter in mirror):
        raise ApsError(
            "the mirror must be a folder's http:// or https:// address, in ASCII, with no space, password or query"
        )
