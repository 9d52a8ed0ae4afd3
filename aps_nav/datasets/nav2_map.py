"""Maps in the format of Nav2's map server, and the data of `nav_msgs/OccupancyGrid`."""

import math
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from aps_nav.errors import ApsError
from aps_nav.files import Share, read_yaml
from aps_nav.geometry import Pose, wrap
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.perception.images import eight_bit, opened_image

MAX_CELLS = 50_000_000
MIN_RESOLUTION, MAX_RESOLUTION = 0.001, 1.0  # metres a cell
FREE_UP_TO, OCCUPIED_FROM = 25, 65  # percent, as Nav2's map saver has them
FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")

_MODES = ("trinary", "scale", "raw")
_FARTHEST = 1e9  # metres
_WHITE = 255
_UNSEEN = 205  # the grey in which map savers write unknown space
_BLUR = 6  # shades by which compression or an image editor may have moved that grey
_QUARTER = math.pi / 2
_NEGLIGIBLE = 0.1  # cells by which rounding the yaw to a right angle may move a corner
_BAND = 256  # rows resampled at a time
_LIMIT = f"{MAX_CELLS // 10**6} million cells; crop it, or lower its resolution"


class _Description(msgspec.Struct):
    image: Annotated[str, msgspec.Meta(min_length=1)]
    resolution: Annotated[float, msgspec.Meta(ge=MIN_RESOLUTION, le=MAX_RESOLUTION)]
    origin: tuple[float, float, float]
    negate: bool | int
    occupied_thresh: Share
    free_thresh: Share
    mode: str = "trinary"


def read_map(yaml_path: Path) -> Grid:
    """Read a map's YAML file and its image. A cell that is neither free nor occupied is unknown."""
    if yaml_path.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise ApsError(f"{yaml_path} is an image; name the map's YAML file")
    about = read_yaml(yaml_path, _Description, "map")
    mode = about.mode.lower()
    if mode not in _MODES:
        raise ApsError(f"map {yaml_path} has mode {about.mode!r}; it must be one of {', '.join(_MODES)}")
    if about.free_thresh > about.occupied_thresh:
        raise ApsError(f"map {yaml_path} has a free_thresh of {about.free_thresh}, above its occupied_thresh")
    _check_origin(about.origin, yaml_path)
    pixels = _read_pixels(yaml_path.parent / Path(about.image).expanduser())[::-1]
    channels = pixels if mode == "trinary" else pixels[..., :3]  # Nav2 averages alpha in, in this mode alone
    brightest = _WHITE * channels.shape[2]
    shades = np.arange(brightest + 1) / brightest
    if mode == "raw":
        table = _classify(np.rint(shades * _WHITE))
    else:
        occupancy = shades if about.negate else 1 - shades
        kinds = [occupancy > about.occupied_thresh, occupancy < about.free_thresh]
        table = np.select(kinds, [OCCUPIED, FREE], UNKNOWN).astype(np.int8)
    cells = table[channels.sum(axis=2, dtype=np.uint16)]
    if mode == "trinary" and not about.negate:  # Nav2's saver long wrote a free_thresh under which that grey is free
        blur = _BLUR if about.free_thresh > 1 - (_UNSEEN - _BLUR) / _WHITE else 0
        is_unseen = (np.abs(np.arange(_WHITE + 1) - _UNSEEN) <= blur)[pixels[..., :3]].all(axis=2)
        cells[is_unseen & (cells == FREE)] = UNKNOWN
    if pixels.shape[2] == 4 and mode != "raw":
        # In trinary mode, averaging alone would make a transparent margin into a wall or a floor.
        cells[pixels[..., 3] < (_WHITE if mode == "scale" else 1)] = UNKNOWN
    return _aligned(cells, about.resolution, Pose(*about.origin))


def grid_of(
    cells: np.ndarray, resolution: float, origin: Pose, free: int = FREE_UP_TO, occupied: int = OCCUPIED_FROM
) -> Grid:
    """A grid from occupancies (rows, columns) in percent, or -1. Those between `free` and `occupied` are unknown."""
    if cells.ndim != 2 or not cells.size:
        raise ApsError("the map has no cells")
    if not MIN_RESOLUTION <= resolution <= MAX_RESOLUTION:
        raise ApsError(f"the map's resolution is {resolution} m; it must be {MIN_RESOLUTION} to {MAX_RESOLUTION}")
    if not np.isfinite(origin).all():
        raise ApsError(f"the map's origin is {tuple(origin)}; it must be finite")
    if cells.size > MAX_CELLS:
        raise ApsError(f"the map is larger than the limit of {_LIMIT}")
    return _aligned(_classify(cells, free, occupied), resolution, origin)


def _check_origin(origin: tuple[float, float, float], path: Path) -> None:
    x, y, _ = origin
    corner = "write where the image's bottom-left corner is, in metres"
    unturned = f"if the map is not turned, write `origin: [{x}, {y}, 0]`"  # savers write -nan for an unset orientation
    for name, value, advice in zip(("x", "y", "yaw"), origin, (corner, corner, unturned), strict=True):
        if not abs(value) <= _FARTHEST:
            raise ApsError(f"in map {path}, the origin's {name} is {value}, which is not a usable number; {advice}")


def _classify(percents: np.ndarray, free: int = FREE_UP_TO, occupied: int = OCCUPIED_FROM) -> np.ndarray:
    cells = np.full(percents.shape, UNKNOWN, np.int8)
    cells[(percents >= FREE) & (percents <= free)] = FREE
    cells[(percents >= occupied) & (percents <= OCCUPIED)] = OCCUPIED
    return cells


def _read_pixels(path: Path) -> np.ndarray:
    """An image as uint8 (height, width, channels): grey, RGB, or RGBA if it has any alpha."""
    with opened_image(path, "map image", FORMATS, MAX_CELLS, _LIMIT) as opened:
        image = eight_bit(opened)
        if image.mode in ("LA", "PA", "RGBA") or "transparency" in image.info:
            return np.asarray(image.convert("RGBA"))
        return np.atleast_3d(np.asarray(image if image.mode == "L" else image.convert("RGB")))


def _aligned(cells: np.ndarray, resolution: float, origin: Pose) -> Grid:
    """Cells whose corner is at `origin`, on the axes of the frame that `origin` is in."""
    height, width = cells.shape
    corners = origin.apply(np.array([[0, 0], [width, 0], [0, height], [width, height]]) * resolution)
    west, south = corners.min(axis=0).tolist()
    quarters = round(origin.yaw / _QUARTER)
    if abs(wrap(origin.yaw - quarters * _QUARTER)) * max(height, width) < _NEGLIGIBLE:
        return Grid(np.ascontiguousarray(np.rot90(cells, -quarters)), resolution, (west, south))
    columns, rows = np.ceil(np.ptp(corners, axis=0) / resolution).astype(int).tolist()
    if rows * columns > MAX_CELLS:
        raise ApsError(f"the map, once turned by its origin's yaw, is larger than the limit of {_LIMIT}")
    source = Grid(cells, resolution, (0.0, 0.0))
    turned = Grid(np.empty((rows, columns), np.int8), resolution, (west, south))
    for first in range(0, rows, _BAND):
        band = turned.cells[first : first + _BAND]
        down, across = np.meshgrid(np.arange(len(band)), np.arange(columns), indexing="ij")
        band[:] = source.sample(cells, origin.inverse().apply(turned.centres(down + first, across)), UNKNOWN)
    # Sampling alone could miss a cell, and so open a thin wall.
    walls = source.centres(*np.nonzero(cells == OCCUPIED))
    turned.cells[turned.index(origin.apply(walls))] = OCCUPIED
    return turned
