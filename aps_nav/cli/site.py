"""`aps-nav site`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from aps_nav.cli.bag import from_bag
from aps_nav.cli.export import export
from aps_nav.cli.landmarks import landmarks
from aps_nav.cli.new_site import check_robot_radius, summary
from aps_nav.cli.progress import note
from aps_nav.cli.scene import find, look_alikes, rooms, things
from aps_nav.errors import ApsError
from aps_nav.settings import ROBOT_RADIUS

if TYPE_CHECKING:
    from aps_nav.mapping.grid import Grid
    from aps_nav.mapping.site import Tag
    from aps_nav.space.floor_choice import CutOff, OutOfReach

_SPOTS_SHOWN = 5

site_app = Typer(help="Work with saved sites.", no_args_is_help=True, rich_markup_mode=None)
for _command in (from_bag, export, rooms, things, find, look_alikes, landmarks):
    site_app.command()(_command)


@site_app.command("import")
def import_site(
    yaml: Annotated[Path, Option("--map", metavar="YAML", help="A map in the format of Nav2's map server.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder of the new site.")],
    landmarks: Annotated[
        list[Path] | None,
        Option(metavar="GEOJSON", help="Named points and regions, in the map's metres. May be given several times."),
    ] = None,
    robot_radius: Annotated[float, Option(metavar="METRES", help="Edges keep this far from walls.")] = ROBOT_RADIUS,
) -> None:
    """Make a site from a Nav2 map."""
    from aps_nav.datasets.nav2_map import read_map
    from aps_nav.mapping.grid import FREE, UNKNOWN
    from aps_nav.mapping.site import Site
    from aps_nav.mapping.storage import check_vacant, write_site
    from aps_nav.space.layout import lay_graph

    check_robot_radius(robot_radius)
    check_vacant(out)
    site, grid = Site(), read_map(yaml)
    site.tags = [tag for path in landmarks or () for tag in _read_tags(path, grid)]
    missed = lay_graph(site, grid, robot_radius)
    if not len(site) or site.grid is None:
        raise ApsError(f"{yaml} has no free space for a robot of radius {robot_radius} m; check negate and resolution")
    write_site(site, out)
    print(f"{out}: {summary(site)}")
    if ground := ((grid.cells == FREE) & (site.grid.cells == UNKNOWN)).sum() * grid.resolution**2:
        note(f"left out {ground:.0f} square metres of open ground round the building; a tag out there would keep it")
    if specks := ((grid.cells != FREE) & (site.grid.cells == FREE)).sum():
        note(f"took {specks} stray cells for speckle, and made them free")
    for line in _out_of_reach(missed, robot_radius):
        note(line)


def _out_of_reach(missed: "OutOfReach", robot_radius: float) -> Iterator[str]:
    """A line for each floor that is cut off, but one for all that have no graph; and one for tags with no floor."""
    cut_off = f"out of reach from the main floor, for a robot of radius {robot_radius:g} m"
    for floor in (floor for floor in missed.floors if floor.has_graph or floor.tags):
        tags = f", with the tags {', '.join(map(repr, floor.tags))}" if floor.tags else ""
        graph = "a graph of its own" if floor.has_graph else "no room for a viewpoint"
        yield f"{cut_off}: {floor.area:.0f} square metres round {_where(floor)}{tags}; that floor has {graph}"
    if rest := [floor for floor in missed.floors if not (floor.has_graph or floor.tags)]:
        spots = ", ".join(map(_where, rest[:_SPOTS_SHOWN])) + " and elsewhere" * (len(rest) > _SPOTS_SHOWN)
        area = sum(floor.area for floor in rest)
        yield f"{cut_off}: {area:.0f} square metres round {spots}, which get no graph, having no tag nor clear walls"
    if missed.tags:
        yield f"out of reach, since there is no floor near them: the tags {', '.join(map(repr, missed.tags))}"


def _where(floor: "CutOff") -> str:
    return f"({floor.spot[0]:.1f}, {floor.spot[1]:.1f})"


def _read_tags(path: Path, grid: "Grid") -> "list[Tag]":
    """The tags of a file's named shapes that are on the map. It says how many are not."""
    import shapely

    from aps_nav.mapping.geojson import read_shapes

    (west, south), (rows, columns) = grid.origin, grid.cells.shape
    east, north = west + columns * grid.resolution, south + rows * grid.resolution
    shapes, extent = read_shapes(path), shapely.box(west, south, east, north)
    named = [shape for shape in shapes if shape.name]
    kept = [shape for shape in named if extent.intersects(shape.geometry)]
    if shapes and not named:
        raise ApsError(f'no feature of {path} has a "name" among its properties')
    if named and not kept:
        span = f"x {west:g} to {east:g}, y {south:g} to {north:g}"
        raise ApsError(f"no feature of {path} is on the map ({span}); coordinates must be metres in the map's frame")
    for count, fault in ((len(shapes) - len(named), "with no name"), (len(named) - len(kept), "outside the map")):
        if count:
            note(f"{path}: left out {count} of {len(shapes)} features, {fault}")
    return [tag for shape in kept for tag in shape.tags()]
