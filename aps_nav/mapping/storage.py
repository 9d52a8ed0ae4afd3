"""A site on disk: one SQLite file, to which each new viewpoint is committed as it is seen."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from aps_nav.errors import ApsError
from aps_nav.files import exclusive
from aps_nav.geometry import VIEWS
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.robot import Observer, survey
from aps_nav.mapping.site import Place, Site

FORMAT_VERSION = 1
FILE_NAME = "site.sqlite3"

_FLOAT = np.dtype("<f4")
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE building (name TEXT PRIMARY KEY);
    CREATE TABLE viewpoints (name TEXT PRIMARY KEY, x REAL, y REAL, z REAL);
    CREATE TABLE edges (first TEXT, second TEXT, PRIMARY KEY (first, second));
    CREATE TABLE observations (
        viewpoint TEXT PRIMARY KEY, words TEXT, evidence BLOB, open_vocabulary INTEGER, features BLOB, backbone TEXT
    );
    CREATE TABLE adaptation (base TEXT, recipe TEXT, weights BLOB);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


@dataclass(frozen=True)
class Adapted:
    """A follower's weights, adapted from the weights with digest `base`, in the way that `recipe` digests."""

    base: str = ""
    recipe: str = ""
    weights: bytes = b""


class SiteStore:
    """The one writer of a site. With no folder, the file is temporary. Use it from one thread."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / FILE_NAME if folder else ""
        with ExitStack() as resources, self._guarded():
            if folder:
                resources.enter_context(exclusive(folder, "site"))
            self._database = sqlite3.connect(self._path)
            resources.callback(self._database.close)
            self._check_format()
            self.site = self._read_site()
            self.close = resources.pop_all().close
        self._saved_revision = self.site.revision

    def survey(self, robot: Observer) -> Place:
        """Add the robot's place to the site, with what it sees there, and commit that."""
        place = survey(robot, self.site)
        if self.site.revision != self._saved_revision:
            with self._guarded(), self._database:
                self._write_place(place)
            self._saved_revision = self.site.revision
        return place

    def read_adapted(self) -> Adapted:
        """The navigator that was adapted to the site; an empty one if none was."""
        with self._guarded():
            return Adapted(*self._database.execute("SELECT * FROM adaptation").fetchone() or ())

    def write_adapted(self, adapted: Adapted) -> None:
        """Keep an adapted navigator in place of the last."""
        with self._guarded(), self._database:
            self._database.execute("DELETE FROM adaptation")
            self._database.execute("INSERT INTO adaptation VALUES (?, ?, ?)", astuple(adapted))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, KeyError, TypeError) as error:
            raise ApsError(f"cannot use the site {self._path}, which is left as it is: {error}") from error

    def _check_format(self) -> None:
        [version] = self._database.execute("PRAGMA user_version").fetchone()
        if version == 0 and not self._database.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._database.executescript(_SCHEMA)
        elif version != FORMAT_VERSION:
            raise ApsError(f"the site {self._path} has format {version}; this release reads {FORMAT_VERSION}")
        [verdict] = self._database.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise ValueError(f"it is damaged ({verdict})")

    def _read_site(self) -> Site:
        rows = self._database.execute
        site = Site(*rows("SELECT name FROM building").fetchone() or ())
        for name, x, y, z in rows("SELECT * FROM viewpoints"):
            site.add_viewpoint(name, (x, y, z))
        for first, second in rows("SELECT * FROM edges"):
            site.add_edge(first, second)
        for name, words, evidence, is_open, features, backbone in rows("SELECT * FROM observations"):
            seen = tuple(json.loads(words)), _views(evidence), bool(is_open), _views(features) if features else None
            site.add_observation(name, Observation(*seen, backbone))
        return site

    def _write_place(self, place: Place) -> None:
        here, add = place.viewpoint, self._database.execute
        add("INSERT OR IGNORE INTO building VALUES (?)", [place.building])
        for name in (here, *place.neighbours):
            add("INSERT OR IGNORE INTO viewpoints VALUES (?, ?, ?, ?)", [name, *self.site.positions[name]])
        for name in place.neighbours:
            add("INSERT OR IGNORE INTO edges VALUES (?, ?)", sorted([here, name]))
        seen = self.site.observations[here]
        row = here, json.dumps(seen.words), _blob(seen.evidence), seen.open_vocabulary, _blob(seen.features)
        add("INSERT OR IGNORE INTO observations VALUES (?, ?, ?, ?, ?, ?)", [*row, seen.backbone])


def _blob(views: np.ndarray | None) -> bytes | None:
    return None if views is None else views.astype(_FLOAT).tobytes()


def _views(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, _FLOAT).reshape(VIEWS, -1)
