"""`aps-nav correct`: the owner's last word on rooms and things, on the running stack or in a saved site."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from aps_nav.cli.options import Namespace
from aps_nav.cli.place import Folder, change_site
from aps_nav.stack.workspace import enter_workspace

Room = Annotated[str, Argument(metavar="ROOM", help="As `aps-nav site rooms` names it.")]
Thing = Annotated[str, Argument(metavar="THING", help="A phrase that finds it.")]
Name = Annotated[str, Argument(metavar="NAME")]
Spot = Annotated[tuple[float, float] | None, Option(metavar="X Y", help="Which one, if the phrase finds several.")]
Line = Annotated[tuple[float, float, float, float], Option(metavar="X1 Y1 X2 Y2", help="In the site's frame.")]

correct_app = Typer(help="Put a site's rooms and things right.", no_args_is_help=True, rich_markup_mode=None)


@correct_app.command()
def rename_room(room: Room, name: Name, site: Folder = None, namespace: Namespace = "") -> None:
    """Give a room a name. One such as "Ana's office" also sets its kind."""
    _send(site, namespace, "rename_room", room, name)


@correct_app.command()
def merge_rooms(room: Room, other: Room, site: Folder = None, namespace: Namespace = "") -> None:
    """Make one room of two that adjoin."""
    _send(site, namespace, "merge_rooms", room, other)


@correct_app.command()
def split_room(room: Room, line: Line, site: Folder = None, namespace: Namespace = "") -> None:
    """Part a room along a line, which runs on to its walls."""
    _send(site, namespace, "split_room", room, points=[line[:2], line[2:]])


@correct_app.command()
def rename_thing(thing: Thing, name: Name, at: Spot = None, site: Folder = None, namespace: Namespace = "") -> None:
    """Say what a thing really is."""
    _send(site, namespace, "rename_thing", thing, name, [at] if at else [])


@correct_app.command()
def remove_thing(thing: Thing, at: Spot = None, site: Folder = None, namespace: Namespace = "") -> None:
    """Say that a thing is not there."""
    _send(site, namespace, "remove_thing", thing, points=[at] if at else [])


@correct_app.command()
def undo(site: Folder = None, namespace: Namespace = "") -> None:
    """Take back the last correction."""
    _send(site, namespace, "undo")


def _send(
    site: Path | None,
    namespace: str,
    action: str,
    target: str = "",
    name: str = "",
    points: Sequence[tuple[float, float]] = (),
) -> None:
    target, name = (text.encode(errors="replace").decode() for text in (target, name))
    if site is None:
        enter_workspace()
        from aps_nav.ros import commands

        print(commands.correct_scene(namespace, action, target, name, points))
    else:
        from aps_nav.scene.editing import Edit, apply_edit

        print(change_site(site, lambda known: apply_edit(known, Edit(action, target, name, points))))
