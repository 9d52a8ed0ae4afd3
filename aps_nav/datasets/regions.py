"""The kind of room at each Matterport viewpoint. It is a target in training, and a robot never sees it."""

from pathlib import Path

from aps_nav.files import Count, read_json


def read_rooms(data: Path) -> dict[str, dict[str, int]]:
    """For each scan and viewpoint, a line of `region_label.txt`. A data folder may have none."""
    path = data / "regions" / "house_pano_info.json"
    return read_json(path, dict[str, dict[str, Count]], "region file") if path.exists() else {}
