"""The SQLite file of a site: records with a kind, a name, a body and a checksum."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from aps_nav.errors import ApsError
from aps_nav.files import replacing

FORMAT_VERSION = 2  # its observations may have embeddings; all else is as in version 1
PANORAMA = "panorama"

# Panoramas are most of the file. In a table of their own, they cost a reader nothing.
RECORDS, PANORAMAS = "records", "panoramas"

_PATIENCE = 60.0  # seconds for which a commit and a reader wait for each other
_COLUMNS = "kind TEXT, name TEXT, checksum INTEGER, body BLOB, PRIMARY KEY (kind, name)"
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE {RECORDS} ({_COLUMNS});
    CREATE TABLE {PANORAMAS} ({_COLUMNS});
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


def journal_of(path: Path) -> Path:
    """The file from which SQLite undoes a commit that was cut short."""
    return path.with_name(f"{path.name}-journal")


def create(path: Path, records: Iterable[tuple[str, str, bytes | None]] = ()) -> None:
    """Make a file with these records. It appears whole, so an empty file is always a damaged one."""
    journal_of(path).unlink(missing_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(b"")
        with closing(Database(scratch, writable=True)) as database, database.connection:
            database.connection.executescript(f"PRAGMA journal_mode = MEMORY; {_SCHEMA}")
            for record in records:
                database.write(*record)


class Database:
    """An open file, or with no path a temporary one. Damage raises `ValueError` or `sqlite3.Error`."""

    def __init__(self, path: Path | None, writable: bool) -> None:
        address = f"{path.absolute().as_uri()}?mode={'rw' if writable else 'ro'}" if path else ""
        self.connection = sqlite3.connect(address, timeout=_PATIENCE, uri=True)
        self._run, self._path = self.connection.execute, path
        if path is None:
            self.connection.executescript(_SCHEMA)

    def close(self) -> None:
        """Close the file."""
        self.connection.close()

    def check(self, table: str | None = None) -> None:
        """Check the format, and the structure of one table or of the whole file."""
        [version] = self._run("PRAGMA user_version").fetchone()
        if version == 0:
            raise ValueError("it is empty, or another program's file")
        if not 0 < version <= FORMAT_VERSION:
            raise ApsError(f"the site {self._path} has format {version}; this release reads 1 to {FORMAT_VERSION}")
        [verdict] = self._run(f"PRAGMA integrity_check({table or 1})").fetchone()
        if verdict != "ok":
            raise ValueError(f"it is damaged ({verdict})")

    def upgrade(self) -> None:
        """Mark a file of an earlier format as of this one, in the open transaction."""
        if self._run("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
            self._run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def read(self, kind: str, name: str | None = None) -> Iterator[tuple[str, bytes]]:
        """The names and bodies of the records of a kind, oldest first; or only of the one named."""
        where, values = ("+kind = ?", [kind]) if name is None else ("kind = ? AND name = ?", [kind, name])
        query = f"SELECT name, checksum, body FROM {_table(kind)} WHERE {where} ORDER BY rowid"
        for found, checksum, body in self._run(query, values):
            if checksum != _checksum(kind, found, body):
                raise ValueError(f"it is damaged (wrong checksum of {kind} {found!r})")
            yield found, body

    def names(self, kind: str) -> set[str]:
        """The names of the records of a kind."""
        return {name for [name] in self._run(f"SELECT name FROM {_table(kind)} WHERE kind = ?", [kind])}

    def has(self, kind: str, name: str) -> bool:
        """Whether there is such a record. Its body is not read."""
        return bool(self._run(f"SELECT 1 FROM {_table(kind)} WHERE kind = ? AND name = ?", [kind, name]).fetchall())

    def write(self, kind: str, name: str, body: bytes | None) -> None:
        """Add, replace or, with no body, delete a record, in the open transaction."""
        if body is None:
            self._run(f"DELETE FROM {_table(kind)} WHERE kind = ? AND name = ?", [kind, name])
        else:
            update = "ON CONFLICT (kind, name) DO UPDATE SET checksum = excluded.checksum, body = excluded.body"
            row = kind, name, _checksum(kind, name, body), body
            self._run(f"INSERT INTO {_table(kind)} VALUES (?, ?, ?, ?) {update}", row)


def _table(kind: str) -> str:
    return PANORAMAS if kind == PANORAMA else RECORDS


def _checksum(kind: str, name: str, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(f"{kind} {name}".encode()))
