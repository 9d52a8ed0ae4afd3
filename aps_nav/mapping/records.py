"""A site as named records of bytes, and back."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from aps_nav.geometry import VIEWS
from aps_nav.mapping.embeddings import Embeddings
from aps_nav.mapping.grid import Grid
from aps_nav.mapping.observation import Observation, Panorama
from aps_nav.mapping.site import Site, Tag

_FLOAT = np.dtype("<f4")
_QUICK_COMPRESSION = 1
_pack, _unpack = msgspec.msgpack.encode, msgspec.msgpack.decode


@dataclass(frozen=True)
class Snapshot:
    """A site at one moment. Grids and observations never change, so it shares them with the site."""

    revision: int = -1
    added: dict[str, int] = field(default_factory=dict)  # tells a viewpoint from an earlier one of its name
    parts: dict[str, dict[Any, Any]] = field(default_factory=dict)  # by kind, then by key

    def after(self, site: Site) -> "Snapshot":
        """A snapshot of the same site as it is now."""
        wholes = {"building": site.building, "grid": site.grid, "tags": list(site.tags)}
        parts = self.parts | {kind: {"": value} if value else {} for kind, value in wholes.items()}
        parts["notes"] = {"": json.dumps(site.notes)} if site.notes else {}
        if site.revision == self.revision:
            return Snapshot(self.revision, self.added, parts)
        parts["viewpoint"], parts["observation"] = dict(site.positions), dict(site.observations)
        parts["edge"] = {(a, b): () for a, neighbours in site.graph.adjacency() for b in neighbours if a < b}
        return Snapshot(site.revision, dict(site.graph.nodes(data="added")), parts)

    def changes(self, earlier: "Snapshot") -> Iterator[tuple[str, str, bytes | None]]:
        """The records to write since `earlier`. One with no body is to be deleted."""
        for kind, now in self.parts.items():
            then = earlier.parts.get(kind, {})
            if now is then or now == then:
                continue
            for key in then.keys() - now.keys():
                yield kind, _name(key), None
            for key, value in now.items():
                if then.get(key) != value:
                    yield kind, _name(key), _ENCODERS[kind](value)

    def lost(self, earlier: "Snapshot") -> list[str]:
        """The viewpoints that were removed since `earlier`, even if their names are in use again."""
        return [] if self.added is earlier.added else [name for name, _ in earlier.added.items() - self.added.items()]


def site_of(records: Callable[[str], Iterable[tuple[str, bytes]]], is_brief: bool = False) -> Site:
    """Build a site from a function that gives the names and bodies of each kind of record."""
    site = Site()
    for _, body in records("building"):
        site.building = body.decode()
    for name, body in records("viewpoint"):
        site.add_viewpoint(name, _unpack(body, type=tuple[float, float, float]))
    for name, _ in records("edge"):
        site.add_edge(*json.loads(name))
    for name, body in records("observation"):
        seen = observation_of(body)
        site.add_observation(name, seen.brief() if is_brief else seen)
    for _, body in records("grid"):
        shape, resolution, (x, y), cells = _unpack(body)
        site.grid = Grid(np.frombuffer(zlib.decompress(cells), np.int8).reshape(shape).copy(), resolution, (x, y))
    for _, body in records("tags"):
        site.tags = _unpack(body, type=list[Tag])
    for _, body in records("notes"):
        site.notes = json.loads(body)
    return site


def panorama_body(panorama: Panorama) -> bytes:
    """A panorama as a record's body."""
    return _pack([panorama.jpeg, float(panorama.yaw), panorama.visible.tolist()])


def panorama_of(body: bytes) -> Panorama:
    """The panorama in a record's body."""
    jpeg, yaw, visible = _unpack(body)
    return Panorama(jpeg, yaw, np.array(visible, bool))


def _name(key: str | tuple[str, str]) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def _observation_body(seen: Observation) -> bytes:
    arrays = [None if views is None else views.astype(_FLOAT).tobytes() for views in (seen.evidence, seen.features)]
    embeddings = [seen.embeddings.to_bytes()] if seen.embeddings else []
    return _pack([seen.words, bool(seen.open_vocabulary), seen.backbone, seen.visible.tolist(), *arrays, *embeddings])


def observation_of(body: bytes) -> Observation:
    """The observation in a record's body."""
    words, is_open, backbone, visible, evidence, features, *rest = _unpack(body)
    features = None if features is None else _views(features)
    embeddings = Embeddings.from_bytes(*rest) if rest else None
    return Observation(tuple(words), _views(evidence), is_open, features, backbone, np.array(visible, bool), embeddings)


def _views(content: bytes) -> np.ndarray:
    return np.frombuffer(content, _FLOAT).reshape(VIEWS, -1)


def _grid_body(grid: Grid) -> bytes:
    cells = zlib.compress(grid.cells.astype(np.int8).tobytes(), _QUICK_COMPRESSION)
    return _pack([grid.cells.shape, grid.resolution, grid.origin, cells], enc_hook=float)


_ENCODERS: dict[str, Callable[[Any], bytes]] = {
    "building": str.encode,
    "viewpoint": lambda position: _pack([float(value) for value in position]),
    "edge": bytes,
    "observation": _observation_body,
    "grid": _grid_body,
    "tags": lambda tags: _pack(tags, enc_hook=float),
    "notes": str.encode,
}
