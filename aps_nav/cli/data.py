"""`aps-nav data`: the benchmark's files."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from aps_nav.cli.progress import note, progress
from aps_nav.errors import ApsError

if TYPE_CHECKING:
    from aps_nav.datasets.sources import SourceFile

_HOPELESS = 3  # files in a row that used up their retries; the network is then taken to be down


def data(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to fill, for --data.")] = Path("r2r"),
    accept_terms: Annotated[bool, Option("--accept-terms", help="Accept the terms without being asked.")] = False,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="Download from this copy of such a folder instead.")
    ] = None,
    retries: Annotated[int, Option(min=0, max=10, metavar="N", help="Further tries after a passing failure.")] = 3,
) -> None:
    """Download R2R, REVERIE, the graphs and the captions."""
    from aps_nav.datasets.downloads import is_present
    from aps_nav.datasets.sources import list_sources
    from aps_nav.files import exclusive

    if out.exists() and not out.is_dir():
        raise ApsError(f"{out} is a file; name a folder for the data")
    sources = list_sources(mirror)
    wanted = [source for source in sources if not is_present(source, out)]
    if wanted:
        _agree(accept_terms)
        with exclusive(out, "data"):
            fetched = _download_all(wanted, out, retries)
        if lacking := len(wanted) - fetched:
            raise ApsError(
                f"{lacking} of {len(sources)} files did not come, and no part of them was kept; "
                "run this again for those alone, perhaps with another --mirror"
            )
    print(f"{out}: {len(sources)} files with the right checksums, {len(wanted)} of them downloaded now")


def _agree(is_accepted: bool) -> None:
    from aps_nav.datasets.sources import TERMS

    note(TERMS)
    if not (is_accepted or (sys.stdin.isatty() and typer.confirm("Do you accept these terms?", err=True))):
        raise ApsError("nothing was downloaded, since the terms were not accepted; in a script, give --accept-terms")


def _download_all(sources: "list[SourceFile]", folder: Path, retries: int) -> int:
    """Names each failure, and goes on. Returns how many files came."""
    from aps_nav.datasets.downloads import DownloadError, download

    fetched = failures = 0
    with progress() as update:
        for number, source in enumerate(sources):
            update(f"downloading {source.name}", number / len(sources))
            try:
                download(source, folder, retries, note)
                fetched, failures = fetched + 1, 0
            except DownloadError as error:
                note(f"{source.name}: {error}; from {source.url}")
                failures = failures + 1 if error.may_pass else 0
            if failures == _HOPELESS:
                note(f"giving up, since {_HOPELESS} files in a row have failed every try")
                break
    return fetched
