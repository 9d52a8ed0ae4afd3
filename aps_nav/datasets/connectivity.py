"""Matterport3D viewpoint graphs."""

from itertools import compress
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.files import Finite, read_json
from aps_nav.mapping.site import Site


class _Node(msgspec.Struct):
    image_id: str
    pose: Annotated[list[Finite], msgspec.Meta(min_length=16, max_length=16)]
    included: bool
    unobstructed: list[bool]


def _read_nodes(data: Path, scan: str) -> list[_Node]:
    folder = data / "connectivity"
    path = folder / f"{scan}_connectivity.json"
    if not folder.is_dir():
        raise ApsError(f"{data} is not an R2R data folder: it has no connectivity/ folder")
    if not path.exists():
        raise ApsError(f"unknown scan {scan!r}: there is no {path}")
    nodes = read_json(path, list[_Node], "connectivity file")
    for node in nodes:
        if len(node.unobstructed) != len(nodes):
            raise ApsError(
                f"{path}: viewpoint {node.image_id} has {len(node.unobstructed)} unobstructed flags "
                f"for {len(nodes)} viewpoints"
            )
    if len({node.image_id for node in nodes}) < len(nodes):
        raise ApsError(f"{path} lists a viewpoint twice")
    if not any(node.included for node in nodes):
        raise ApsError(f"{path} includes no viewpoint")
    return nodes


def read_graph(data: Path, scan: str) -> Site:
    """A building's true graph, with nothing observed. For training, scoring and simulators."""
    nodes = _read_nodes(data, scan)
    included = [node for node in nodes if node.included]
    site = Site(scan)
    for node in included:
        site.add_viewpoint(node.image_id, (node.pose[3], node.pose[7], node.pose[11]))
    for node in included:
        for other in compress(nodes, node.unobstructed):
            if other.included:
                site.add_edge(node.image_id, other.image_id)
    return site


def read_camera_frames(data: Path, scan: str) -> dict[str, np.ndarray]:
    """Each viewpoint's camera axes in the world, as columns: right, down, forward."""
    return {node.image_id: np.reshape(node.pose, (4, 4))[:3, :3] for node in _read_nodes(data, scan)}
