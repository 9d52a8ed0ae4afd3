"""A site on disk: one SQLite file, to which the site's changes are committed as it grows."""

import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.files import exclusive
from aps_nav.mapping.database import PANORAMA, RECORDS, Database, create, journal_of
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.mapping.records import Snapshot, observation_of, panorama_body, panorama_of, site_of
from aps_nav.mapping.site import Site

FILE_NAME = "site.sqlite3"

_ADAPTATION = "adaptation"


@dataclass(frozen=True)
class Adapted:
    """A follower's weights, adapted from the weights with digest `base`, in the way that `recipe` digests.

    After a space, the recipe may say why exploring ended.
    """

    base: str = ""
    recipe: str = ""
    weights: bytes = b""


class SiteStore:
    """The one writer of a site. With no folder, the file is temporary. Use it from one thread.

    If it `is_brief`, `site` holds brief observations, and their features stay in the file until they are asked for.
    """

    def __init__(self, folder: Path | None, is_brief: bool = False) -> None:
        self._is_brief = is_brief
        self._path = path = folder / FILE_NAME if folder else None
        with ExitStack() as resources, _guarded(path):
            if path:
                resources.enter_context(exclusive(path.parent, "site"))
                if not path.exists():
                    create(path)
            self._database = resources.enter_context(closing(Database(path, writable=True)))
            self._database.check()
            self.site = site_of(self._database.read, is_brief)
            for kind in (_ADAPTATION, PANORAMA):
                for _ in self._database.read(kind):
                    pass  # reading checks them
            self.close = resources.pop_all().close
        self._saved = Snapshot().after(self.site)

    def commit(self) -> None:
        """Write all that changed in `site` since the last commit, or none of it."""
        self._commit()

    def write_observation(self, viewpoint: str, observation: Observation) -> None:
        """Add an observation to the site, and commit."""
        self.site.add_observation(viewpoint, observation)
        self._commit()
        if self._is_brief:  # in both at once, so that it is not taken for a change
            self.site.observations[viewpoint] = self._saved.parts["observation"][viewpoint] = observation.brief()

    def read_features(self, viewpoint: str) -> np.ndarray | None:
        """The features of an observed viewpoint, if it has any."""
        seen = self.site.observations[viewpoint]
        if seen.features is not None or not seen.is_live or seen is not self._saved.parts["observation"].get(viewpoint):
            return seen.features
        with _guarded(self._path):
            return observation_of(dict(self._database.read("observation", viewpoint))[viewpoint]).features

    def write_panorama(self, viewpoint: str, panorama: Panorama) -> None:
        """Keep a viewpoint's panorama in place of its last, in one commit with the site's changes."""
        if viewpoint not in self.site.positions:
            raise ApsError(f"viewpoint {viewpoint!r} is not in the site")
        self._commit((PANORAMA, viewpoint, panorama_body(panorama)))

    def read_panorama(self, viewpoint: str) -> Panorama | None:
        """A viewpoint's panorama, if it has one."""
        with _guarded(self._path):
            bodies = dict(self._database.read(PANORAMA, viewpoint))
            return panorama_of(bodies[viewpoint]) if bodies and self._is_saved(viewpoint) else None

    def has_panorama(self, viewpoint: str) -> bool:
        """Whether a viewpoint has a panorama."""
        with _guarded(self._path):
            return self._is_saved(viewpoint) and self._database.has(PANORAMA, viewpoint)

    def panorama_viewpoints(self) -> set[str]:
        """The viewpoints that have a panorama."""
        with _guarded(self._path):
            return set(filter(self._is_saved, self._database.names(PANORAMA)))

    def read_adapted(self) -> Adapted:
        """The navigator that was adapted to the site; an empty one if none was."""
        with _guarded(self._path):
            return _adapted_in(self._database)

    def write_adapted(self, adapted: Adapted) -> None:
        """Keep an adapted navigator in place of the last, in one commit with the site's changes."""
        self._commit((_ADAPTATION, "", msgspec.msgpack.encode(adapted)))

    def _is_saved(self, viewpoint: str) -> bool:
        """Whether the site's viewpoint of this name is the one in the file."""
        nodes = self.site.graph.nodes
        return viewpoint in nodes and nodes[viewpoint].get("added") == self._saved.added.get(viewpoint)

    def _commit(self, *extras: tuple[str, str, bytes]) -> None:
        now = self._saved.after(self.site)
        with _guarded(self._path), self._database.connection:
            for viewpoint in now.lost(self._saved):
                self._database.write(PANORAMA, viewpoint, None)
            for record in (*now.changes(self._saved), *extras):
                self._database.write(*record)
            if self._database.connection.in_transaction:
                self._database.upgrade()
        self._saved = now


def check_vacant(folder: Path) -> None:
    """Fail unless a new site can go in `folder`."""
    if folder.exists() and not folder.is_dir():
        raise ApsError(f"{folder} is a file; name a folder for the site")
    if (folder / FILE_NAME).exists():
        raise ApsError(f"{folder} already holds a site; remove it, or name another folder")


def check_saved(folder: Path) -> None:
    """Fail unless `folder` holds a site."""
    if not (folder / FILE_NAME).is_file():
        raise ApsError(f"{folder} holds no site (no {FILE_NAME}); explore, or run `aps-nav site import`")


def write_site(site: Site, folder: Path) -> None:
    """Save a new site. It appears whole or not at all, and never in place of another."""
    with exclusive(folder, "site"), _guarded(folder / FILE_NAME):
        check_vacant(folder)
        create(folder / FILE_NAME, Snapshot().after(site).changes(Snapshot()))


def read_site(folder: Path) -> tuple[Site, Adapted]:
    """The site as last committed, and its adapted navigator. Changes nothing, and needs no lock."""
    check_saved(folder)
    path = folder / FILE_NAME
    with _guarded(path):
        try:
            return _read(path, writable=False)
        except sqlite3.OperationalError:
            if not journal_of(path).exists():
                raise
        # The writer died within a commit. Undoing that is a write, so it is done to a copy.
        with TemporaryDirectory() as scratch:
            for original in (journal_of(path), path):
                shutil.copyfile(original, Path(scratch, original.name))
            return _read(Path(scratch, FILE_NAME), writable=True)


def _read(path: Path, writable: bool) -> tuple[Site, Adapted]:
    with closing(Database(path, writable)) as database:
        database.connection.execute("BEGIN")  # so that all that is read is of one commit
        database.check(RECORDS)
        return site_of(database.read), _adapted_in(database)


def _adapted_in(database: Database) -> Adapted:
    bodies = dict(database.read(_ADAPTATION))
    return msgspec.msgpack.decode(bodies[""], type=Adapted) if bodies else Adapted()


@contextmanager
def _guarded(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, msgspec.MsgspecError, zlib.error, ValueError, KeyError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise ApsError(f"cannot use the site {path or 'in memory'}, which is left as it is: {cause}") from error
