"""`aps-nav site rooms`, `site things`, `site find` and `site look-alikes`."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aps_nav.cli import options
from aps_nav.cli.progress import note, progress
from aps_nav.errors import ApsError, describe

if TYPE_CHECKING:
    from aps_nav.mapping.site import Site
    from aps_nav.scene.entities import Entity
    from aps_nav.scene.scene import Scene

Folder = Annotated[Path, Argument(metavar="DIR", help="A site that was explored or imported.")]
Start = Annotated[
    tuple[float, float, float] | None,
    Option(
        "--from", metavar="X Y YAW", help='A pose in the site\'s frame, for "nearest" or "second door on the left".'
    ),
]

_DIGITS = 3


def rooms(folder: Folder, as_json: options.Json = False) -> None:
    """List a site's rooms and corridors."""
    from aps_nav.scene.scene import Scene

    scene = Scene(open_site(folder))
    if not scene.rooms:
        note(f"the site in {folder} has no rooms, since it has no mapped floor")
    names = {room.area_id: room.name for room in scene.rooms}
    for room in scene.rooms:
        doors = [
            {"to": names[sum(door.sides) - room.area_id], "x": door.centre[0], "y": door.centre[1], "width": door.width}
            for door in scene.plans[room.floor].doors_of(room.area_id)
        ]
        if as_json:
            fields = {"name": room.name, "kind": room.kind, "outline": room.shape.exterior.coords[:-1]}
            _print_json(
                fields | {"probability": room.probability, "id": room.area_id, "floor": room.floor, "doors": doors}
            )
        else:
            (x, y), size = room.position, f"{room.shape.area:6.1f} m², {len(doors)} door{'s' * (len(doors) != 1)}"
            print(f"{printable(room.name):22} {room.kind:14} {room.probability:4.0%} {x:7.2f} {y:7.2f} {size}")


def things(folder: Folder, as_json: options.Json = False) -> None:
    """List the common things that the camera saw, each once. The likeliest is first."""
    from aps_nav.scene.scene import Scene

    scene = Scene(open_site(folder))
    if not scene.things:
        note(f"the camera has seen nothing in the site in {folder}")
    _list(scene, scene.things, as_json)


def find(
    folder: Folder,
    words: Annotated[list[str], Argument(metavar="PHRASE", help='Such as "the teal armchairs in the lounge".')],
    as_json: options.Json = False,
    start: Start = None,
) -> None:
    """List what a phrase may mean in a site, best first. It lists nothing if the building has no such thing."""
    from aps_nav.geometry import Pose
    from aps_nav.scene.finding import check_phrase, why_none
    from aps_nav.scene.resolving import look_up
    from aps_nav.scene.scene import Scene

    check_phrase(phrase := " ".join(words))
    if start and not all(map(math.isfinite, start)):
        raise ApsError("--from needs finite numbers")
    scene = Scene(open_site(folder))
    if not (matches := look_up(scene, phrase, start and Pose(*start))):
        note(why_none(scene, phrase))
    _list(scene, matches, as_json)


def look_alikes(folder: Folder, as_json: options.Json = False) -> None:
    """List the rooms that the robot cannot tell apart from a description, and that need names."""
    from aps_nav.scene.look_alikes import look_alikes as groups_of
    from aps_nav.scene.scene import Scene

    scene = Scene(open_site(folder))
    alike = [room for group in groups_of(scene).values() for room in group]
    _list(scene, alike, as_json)
    advice = 'what are they called? Name each with `aps-nav correct rename-room "ROOM" "NAME"`'
    note(f"no description picks out these rooms; {advice}" if alike else "no room needs a name")


def open_site(folder: Path) -> "Site":
    """A saved site. If it lacks embeddings that its panoramas can give, they are first read again."""
    from aps_nav.mapping.storage import read_site
    from aps_nav.scene.refreshing import refresh_embeddings, stale_viewpoints

    site, _ = read_site(folder)
    if not (stale := stale_viewpoints(site)):
        return site
    try:
        with progress() as report:
            refresh_embeddings(folder, lambda share: report(f"reading {len(stale)} panoramas again, once", share))
    except (ApsError, OSError) as error:
        note(f"{len(stale)} viewpoints have no embeddings of a model that is here, and get none: {describe(error)}")
    return read_site(folder)[0]


def printable(name: str) -> str:
    """A name with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in name)


def _list(scene: "Scene", entities: "Sequence[Entity]", as_json: bool) -> None:
    for one in entities:
        (x, y), room = one.position, holder.name if (holder := scene.room_of(one)) else ""
        if as_json:
            fields = {"name": one.name, "x": x, "y": y, "room": room, "probability": one.probability}
            _print_json(fields | {"extent": one.extent, "floor": one.floor})
        else:
            print(f"{printable(one.name):22} {x:7.2f} {y:7.2f} {one.probability:4.0%}  {printable(room)}")


def _print_json(fields: dict[str, object]) -> None:
    print(json.dumps(json.loads(json.dumps(fields), parse_float=lambda text: round(float(text), _DIGITS))))
