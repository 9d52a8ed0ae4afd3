"""Checks of the site's folder and zones. Nothing is written, and no lock is taken."""

import os
import shutil
from pathlib import Path

from aps_nav.driving.guidance import is_guided
from aps_nav.errors import ApsError
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import FILE_NAME, check_vacant, read_site
from aps_nav.ros.doctor.findings import CautionError
from aps_nav.ros.doctor.settings import StackSettings
from aps_nav.space.layout import check_radius
from aps_nav.space.zones import zones_of_site

_LEAST_ROOM = 200  # megabytes


def check_site(settings: StackSettings) -> str:
    """Raise unless the graph builder could open the site with these zones, and save it."""
    folder, robot, site = settings.path("site"), str(settings["robot"]), Site()
    if folder and (folder / FILE_NAME).exists():
        site, _ = read_site(folder)
    elif folder:
        check_vacant(folder)
    found = f"{len(site.positions)} viewpoints, {len(site.observations)} observed" if site.positions else "a new site"
    if robot != "matterport":
        check_radius(float(settings["robot_radius"]))
        areas = settings.path("boundary"), settings.path("keep_out")
        if is_guided(robot, site, zones_of_site(site.notes, *areas, float(settings["explore_radius"]))):
            found += "; it has no boundary, so a person drives while it is mapped"
    if folder:
        _check_writable(folder)
    elif robot == "real":
        raise CautionError("what the robot maps will not be saved; give site:=DIR")
    return f"{found}; {f'kept in {folder}' if folder else 'not saved'}"


def _check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise ApsError(f"{nearest} is a file, so the site {folder} cannot be made; name another folder")
    for path in (nearest, folder / FILE_NAME):
        if path.exists() and not os.access(path, os.W_OK):
            raise ApsError(f"{path} cannot be written; change its permissions, or name another folder")
    if (room := shutil.disk_usage(nearest).free // 10**6) < _LEAST_ROOM:
        raise CautionError(f"the disk of {folder} has only {room} MB free; make room for the site")
