"""The Stata Center corpus of Kollar, Tellex, Roy and Roy (HRI 2010): a folder for each floor."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from aps_nav.datasets.nav2_map import read_map
from aps_nav.errors import ApsError
from aps_nav.files import Count, read_json, reading
from aps_nav.geometry import Point
from aps_nav.language.clauses import Clause, Span
from aps_nav.mapping.geojson import read_shapes
from aps_nav.mapping.site import Site
from aps_nav.settings import ROBOT_RADIUS
from aps_nav.space.joining import GraphJoiner
from aps_nav.space.layout import lay_graph


class _Span(msgspec.Struct):
    start: Count
    end: Count


class _Clause(msgspec.Struct, rename={"relation": "spatialRelation"}):
    figure: _Span | None = None
    verb: _Span | None = None
    relation: _Span | None = None
    landmark: _Span | None = None


class _Record(msgspec.Struct):
    subject: str
    start: str
    goal: str
    text: str
    sdcs: list[_Clause]
    sdcs_second: list[_Clause] | None = None


@dataclass(frozen=True)
class Direction:
    """What one writer said of the way between two regions, and its clauses by one or two of the corpus's annotators."""

    writer: str
    start: str
    goal: str
    text: str
    clauses: list[Clause]
    second_clauses: list[Clause]


@dataclass(frozen=True)
class StataFloor:
    """The `site` is what `aps-nav site import` makes of the map and landmarks. It knows nothing of the regions."""

    name: str
    site: Site
    anchors: dict[str, Point]
    viewpoints: dict[str, str]  # at each region's anchor
    directions: list[Direction]

    def shortest_path(self, direction: Direction) -> list[str]:
        """The corpus has no demonstrated paths, so this stands in for one."""
        return self.site.route(self.viewpoints[direction.start], [self.viewpoints[direction.goal]])


def read_floors(data: Path) -> list[StataFloor]:
    """Every floor under a folder."""
    if not (found := sorted(data.glob("*/directions.json"))):
        raise ApsError(f"{data} holds no floor of the Stata corpus (no */directions.json)")
    return [_read_floor(path.parent) for path in found]


def _read_floor(folder: Path) -> StataFloor:
    site = Site(folder.name)
    site.tags = [tag for shape in read_shapes(folder / "landmarks.geojson") for tag in shape.tags()]
    lay_graph(site, read_map(folder / "map.yaml"), ROBOT_RADIUS)
    regions, approach = folder / "regions.geojson", GraphJoiner(site)
    with reading(regions, "file of regions", KeyError):
        anchors = {shape.name: msgspec.convert(shape.properties["anchor"], Point) for shape in read_shapes(regions)}
    directions = [
        Direction(
            record.subject,
            record.start,
            record.goal,
            record.text,
            _clauses(record.text, record.sdcs),
            _clauses(record.text, record.sdcs_second or []),
        )
        for record in read_json(folder / "directions.json", list[_Record], "file of directions")
    ]
    used = {region for direction in directions for region in (direction.start, direction.goal)}
    if missing := used.difference(anchors):
        raise ApsError(f"{regions} lacks the regions {', '.join(sorted(missing))}")
    return StataFloor(folder.name, site, anchors, {name: approach.join(anchors[name])[0] for name in used}, directions)


def _clauses(text: str, records: list[_Clause]) -> list[Clause]:
    def trimmed(span: _Span | None) -> Span | None:
        if span is None or not (words := text[span.start : span.end].strip()):
            return None
        start = text.index(words, span.start)
        return Span(start, start + len(words), words)

    clauses = (Clause(*map(trimmed, msgspec.structs.astuple(record))) for record in records)
    return [clause for clause in clauses if clause.spans()]
