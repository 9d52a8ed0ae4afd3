"""Colours the pixels of a traced view: texture, a lamp in each room, highlights and soft shadows."""

import cv2
import numpy as np

from aps_nav.mapping.grid import OCCUPIED, Grid
from aps_sim.house.scenery.textures import NEUTRAL, PIXELS_A_METRE, SIDE, atlas
from aps_sim.house.scenery.tracing import Rays, Solids

_AMBIENT, _LAMP, _FILL, _SKY = 0.5, 0.36, 0.2, 0.06  # the fill comes from the camera, and the sky from above
_HIGHLIGHT = 90  # of 255
_SHADOW_BLUR, _SHADOW_DEPTH = 0.14, 0.55  # on the floor round whatever stands there: metres, and share of the light
_CREASE_PIXELS, _CREASE_GAIN, _CREASE_MOST = (5, 21), 3.0, 0.2  # what lies deeper than its surroundings is darker
_BAND = 32  # rows shaded at once, so that they stay in the cache


class Shader:
    """Shades views of one house."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        standing = (grid.cells == OCCUPIED).astype(np.float32)
        self._floor_light = 1 - _SHADOW_DEPTH * cv2.GaussianBlur(standing, (0, 0), _SHADOW_BLUR / grid.resolution)

    def shade(self, solids: Solids, lamps: np.ndarray, rays: Rays, depth: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """RGB uint8 (H, W, 3). `lamps` (3, N) is where the light on each solid comes from."""
        exposure = _creases(depth, rays)
        picture = np.empty((*depth.shape, 3), np.uint8)
        for top in range(0, len(depth), _BAND):
            rows = slice(top, top + _BAND)
            band = Rays(rays.eye, rays.level, rays.slopes[rows])
            picture[rows] = self._band(solids, lamps, band, depth[rows], owner[rows], exposure[rows])
        return picture

    def _band(
        self, solids: Solids, lamps: np.ndarray, rays: Rays, depth: np.ndarray, owner: np.ndarray, exposure: np.ndarray
    ) -> np.ndarray:
        def each(values: np.ndarray) -> np.ndarray:
            return values.take(owner, axis=-1, mode="clip")

        sight = np.stack([rays.level[0] * depth, rays.level[1] * depth, rays.slopes[:, None] * depth])
        points = sight + rays.eye[:, None, None]
        core = np.minimum(np.maximum(points, each(solids.low + solids.radii)), each(solids.high - solids.radii))
        normals = _unit((points - core) * each(solids.radii**-2))
        to_lamp, to_eye = _unit(each(lamps) - points), _unit(-sight)
        light = _AMBIENT + _LAMP * np.maximum(_dot(normals, to_lamp), 0) + _FILL * _dot(normals, to_eye)
        light = (light + _SKY * normals[2]) * exposure * self._shadows(points)
        light += each(solids.glow) * (1 - light)
        mirrored = np.maximum(_dot(normals, _unit(to_lamp + to_eye)), 0.5)
        for _ in range(5):
            mirrored *= mirrored
        colours = each(solids.colour / NEUTRAL) * light * _texels(points, normals, each(solids.texture))
        colours += _HIGHLIGHT * each(solids.gloss) * mirrored
        return cv2.merge(list(colours.clip(0, 255).astype(np.uint8)))

    def _shadows(self, points: np.ndarray) -> np.ndarray:
        columns, rows = ((points[axis] - self._grid.origin[axis]) / self._grid.resolution - 0.5 for axis in (0, 1))
        light = cv2.remap(self._floor_light, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.where(points[2] < 0.005, light, 1)


def _texels(points: np.ndarray, normals: np.ndarray, texture: np.ndarray) -> np.ndarray:
    """(3, H, W) of the texture, laid on from above or from the side."""
    flat = abs(normals[2]) > 0.7
    u = np.where(flat | (abs(normals[1]) > abs(normals[0])), points[0], points[1])
    v = np.where(flat, points[1], points[2])
    repeats = np.stack([u, v]) * (PIXELS_A_METRE / SIDE)
    u, v = (repeats - np.floor(repeats)) * (SIDE - 1)
    return np.stack(cv2.split(cv2.remap(atlas(), u, v + texture * SIDE, cv2.INTER_LINEAR)))


def _creases(depth: np.ndarray, rays: Rays) -> np.ndarray:
    """(H, W) the share of the light that reaches each pixel."""
    nearness = 1 / (depth * np.sqrt((rays.level**2).sum(axis=0) + rays.slopes[:, None] ** 2))
    exposure = np.ones_like(depth)
    for pixels in _CREASE_PIXELS:
        around = cv2.blur(nearness, (pixels, pixels), borderType=cv2.BORDER_REPLICATE)
        exposure -= (_CREASE_GAIN * (1 - nearness / around)).clip(0, _CREASE_MOST)
    return exposure


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ijk,ijk->jk", first, second)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(_dot(vectors, vectors) + 1e-12)
