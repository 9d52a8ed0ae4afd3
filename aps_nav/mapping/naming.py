"""Giving a name to a spot of a site, and taking one away."""

import difflib
import math
import zlib
from collections.abc import Iterable

import msgspec
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.geometry import wrap
from aps_nav.language.names import MAX_NAME_CHARACTERS, check_name, name_key
from aps_nav.mapping.grid import FREE, UNKNOWN
from aps_nav.mapping.site import LESSONS, SCENE_NOTES, Site, Tag

MAX_NAMES = 5000
REACH = 8.0  # metres from a named spot to a viewpoint, at most

_DEPTH = 1.0  # metres that a spot may lie inside furniture, whose middle no laser has seen
_PROBES = np.stack(np.meshgrid(*[np.linspace(-_DEPTH, _DEPTH, 21)] * 2), axis=-1)


def name_place(site: Site, name: str, x: float, y: float, yaw: float | None = None) -> str:
    """Name a spot and any heading, in place of the one spot that had the name. Says what was done."""
    name = check_name(name)
    _check_spot(site, x, y)
    if yaw is not None and not math.isfinite(yaw):
        raise ApsError(f"a place's yaw must be a finite number of radians, not {yaw}")
    yaw = None if yaw is None else float(wrap(yaw))
    namesakes, others = _split(site, name)
    if len(namesakes) > 1 or any(len(tag.outline) > 1 for tag in namesakes):
        raise ApsError(f"{namesakes[0].name!r} already names a region or several places; forget it first")
    if len({tag.name for tag in others}) >= MAX_NAMES:
        raise ApsError(f"the site has {MAX_NAMES} names, which is the limit; forget one first")
    set_tags(site, [*others, Tag(name, ((float(x), float(y)),), yaw=yaw)])
    facing = "" if yaw is None else f", facing {round(math.degrees(yaw))}°"
    return f"{name!r} {'has moved to' if namesakes else 'is at'} ({x:.2f}, {y:.2f}){facing}"


def forget_place(site: Site, name: str) -> str:
    """Drop every tag of a name. Says what was done."""
    namesakes, others = _split(site, name)
    if not namesakes:
        raise ApsError(f"no place is named {name[:MAX_NAME_CHARACTERS]!r}{suggestion(site, name)}")
    set_tags(site, others)
    return f"{namesakes[0].name!r} is forgotten"


def place_named(site: Site, name: str) -> Tag | None:
    """The first tag of that name."""
    return next(iter(_split(site, name)[0]), None)


def set_tags(site: Site, tags: Iterable[Tag]) -> None:
    """Replace a site's tags. They are evidence, so whatever was cached by its revision is void."""
    site.tags = list(tags)
    site.revision += 1


def checksum_of(site: Site) -> int:
    """A number that changes when a site's tags, lessons, corrections or rooms' ids do."""
    told = site.tags, *map(site.notes.get, (LESSONS, *SCENE_NOTES))
    return zlib.crc32(msgspec.msgpack.encode(told, enc_hook=float)) if any(told) else 0


def suggestion(site: Site, name: str) -> str:
    """The end of an error message, with the site's nearest name if one is near."""
    names = {tag.name.casefold(): tag.name for tag in site.tags}
    guesses = difflib.get_close_matches(name[:MAX_NAME_CHARACTERS].casefold(), names, n=1)
    return f"; did you mean {names[guesses[0]]!r}?" if guesses else ""


def _split(site: Site, name: str) -> tuple[list[Tag], list[Tag]]:
    """The tags that have a name, and the rest."""
    key = name_key(name)
    same = {other for other in {tag.name for tag in site.tags} if other == name or (key and name_key(other) == key)}
    return [tag for tag in site.tags if tag.name in same], [tag for tag in site.tags if tag.name not in same]


def _check_spot(site: Site, x: float, y: float) -> None:
    if not (math.isfinite(x) and math.isfinite(y)):
        raise ApsError(f"a place needs finite coordinates, not ({x}, {y})")
    if not any(math.dist((x, y), position[:2]) <= REACH for position in site.positions.values()):
        raise ApsError(f"({x:g}, {y:g}) is more than {REACH:g} m from every viewpoint of the site")
    if site.grid is not None and FREE not in site.grid.sample(site.grid.cells, _PROBES + np.array([x, y]), UNKNOWN):
        raise ApsError(f"({x:g}, {y:g}) is outside the mapped space")
