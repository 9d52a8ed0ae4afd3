"""`aps-nav site export`: a site for Nav2."""

from pathlib import Path
from typing import Annotated

from typer import Option

from aps_nav.cli.progress import note
from aps_nav.errors import ApsError

_GRAPH_SUFFIXES, _MAP_SUFFIXES = (".geojson", ".json"), (".yaml", ".yml")


def export(
    site: Annotated[Path, Option(metavar="DIR", help="The site's folder.")],
    out: Annotated[Path, Option(metavar="GEOJSON", help="Where to write the graph.")],
    map_out: Annotated[
        Path | None, Option(metavar="YAML", help="Also write the site's grid there, as a map in the graph's frame.")
    ] = None,
    scene_out: Annotated[
        Path | None, Option(metavar="GEOJSON", help="Also write the site's rooms, doors and things there.")
    ] = None,
    frame: Annotated[str, Option(metavar="NAME", help="The TF frame that the site's frame is, for Nav2.")] = "map",
) -> None:
    """Write a site's graph as GeoJSON, for Nav2's route server."""
    from aps_nav.datasets.nav2_export import image_of, route_graph, write_map
    from aps_nav.files import read_bytes, write_json
    from aps_nav.mapping.storage import read_site
    from aps_nav.space.occupancy import DRAWN

    _check_name(out, _GRAPH_SUFFIXES)
    if out.exists() and b'"startid"' not in read_bytes(out):  # it may be a boundary that was drawn by hand
        raise ApsError(f"{out} exists, and is no route graph; name another file")
    if scene_out:
        _check_name(scene_out, _GRAPH_SUFFIXES)
        if scene_out.resolve() == out.resolve() or (
            scene_out.exists() and b'"scene": true' not in read_bytes(scene_out)
        ):
            raise ApsError(f"{scene_out} is taken by something other than an exported scene; name another file")
    saved, _ = read_site(site)
    graph = route_graph(saved, frame)
    if map_out:
        _check_name(map_out, _MAP_SUFFIXES)
        if saved.grid is None:
            raise ApsError(f"the site in {site} has no grid to write as a map")
        if taken := [path for path in (map_out, image_of(map_out)) if path.exists()]:  # it may be SLAM's only copy
            raise ApsError(f"{taken[0]} exists; remove it, or name another map")
        write_map(saved.grid, map_out)
    elif saved.notes.get(DRAWN):
        note("The site drew its own grid, whose frame may not be that of Nav2's map. --map-out writes one that fits.")
    if scene_out:
        from aps_nav.scene.export import scene_features
        from aps_nav.scene.scene import Scene

        write_json(scene_out, scene_features(Scene(saved)), indent=1)
    write_json(out, graph, indent=1)
    print(f"{out}: {len(saved)} nodes and {len(graph['features']) - len(saved)} one-way edges, in frame {frame!r}")


def _check_name(path: Path, suffixes: tuple[str, ...]) -> None:
    from aps_nav.files import check_writable

    if path.suffix.lower() not in suffixes:
        raise ApsError(f"{path} must end in {' or '.join(suffixes)}")
    check_writable(path)
