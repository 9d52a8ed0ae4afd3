"""`aps-nav place`: the names of places, on the running stack or in a saved site."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from aps_nav.cli.options import Namespace
from aps_nav.cli.scene import printable
from aps_nav.errors import ApsError
from aps_nav.stack.workspace import enter_workspace

if TYPE_CHECKING:
    from aps_nav.mapping.site import Site

Name = Annotated[list[str], Argument(metavar="NAME")]
Folder = Annotated[Path | None, Option("--site", metavar="DIR", help="A saved site; else the running stack's.")]
Spot = Annotated[
    tuple[float, float] | None, Option(metavar="X Y", help="In the site's frame; else where the robot is.")
]
Yaw = Annotated[float | None, Option(metavar="RADIANS", help="The heading to end with; else any that the robot has.")]

place_app = Typer(
    help="Name places, so that instructions can use the names.", no_args_is_help=True, rich_markup_mode=None
)


@place_app.command()
def add(words: Name, at: Spot = None, yaw: Yaw = None, site: Folder = None, namespace: Namespace = "") -> None:
    """Name the spot where the robot stands, or another. A name that is in use moves there."""
    from aps_nav.language.names import check_name

    name = check_name(" ".join(words))
    if site is None:
        enter_workspace()
        from aps_nav.ros import commands

        print(commands.name_place(namespace, name, at, yaw))
    elif at is None:
        raise ApsError("a saved site has no robot to stand at the place; give --at X Y")
    else:
        from aps_nav.mapping.naming import name_place

        print(change_site(site, lambda known: name_place(known, name, *at, yaw)))


@place_app.command()
def forget(words: Name, site: Folder = None, namespace: Namespace = "") -> None:
    """Forget every place of a name."""
    name = " ".join(words).encode(errors="replace").decode()
    if site is None:
        enter_workspace()
        from aps_nav.ros import commands

        print(commands.forget_place(namespace, name))
    else:
        from aps_nav.mapping.naming import forget_place

        print(change_site(site, lambda known: forget_place(known, name)))


@place_app.command("list")
def list_places(site: Folder = None, namespace: Namespace = "") -> None:
    """Print the x and y of each place's middle, and its name."""
    if site is None:
        enter_workspace()
        from aps_nav.ros import commands

        tags = commands.list_places(namespace)
    else:
        from aps_nav.mapping.storage import read_site

        tags = read_site(site)[0].tags
    for tag in sorted(tags, key=lambda tag: tag.name.casefold()):
        x, y = ((min(values) + max(values)) / 2 for values in zip(*tag.outline, strict=True))
        print(f"{x:8.2f} {y:8.2f}  {printable(tag.name)}")


def change_site(folder: Path, change: Callable[["Site"], str]) -> str:
    """Change a saved site, and return the change's own account of itself."""
    from aps_nav.mapping.storage import SiteStore, check_saved

    check_saved(folder)
    with closing(SiteStore(folder)) as store:
        message = change(store.site)
        store.commit()
    return message
