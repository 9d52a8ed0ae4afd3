"""A picture of the robot's own map and graph, and of the routes that it drove."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from aps_nav.files import replacing
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.site import Site

Colour = tuple[int, int, int]  # RGB

SUCCESS, FAILURE = (20, 140, 70), (210, 45, 45)

_PAPER, _INK, _GRAPH = (255, 255, 255), (40, 40, 46), (160, 184, 216)
_CELLS = {UNKNOWN: (222, 222, 226), FREE: _PAPER, OCCUPIED: _INK}
_OVERVIEW, _PANEL, _COLUMNS = 640, 400, 4  # pixels a side, and panels a row
_MARGIN, _LINE, _MOST_LINES = 12, 18, 8
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45


@dataclass(frozen=True)
class Drawn:
    """One instruction's outcome, in the grid's frame."""

    text: str
    points: list[tuple[float, float]]  # what was driven
    goal: tuple[float, float]
    success: bool


def draw_report(path: Path, grid: Grid, site: Site, routes: Sequence[Drawn]) -> None:
    """Write a PNG: the map and graph above, and below them a numbered panel for each route."""
    summary = f"The robot's own map: {len(site)} viewpoints, {site.graph.number_of_edges()} edges."
    if routes:
        summary += f" {sum(route.success for route in routes)} of {len(routes)} routes succeeded."
        summary += " A dot marks a start, and a cross a goal."
    blocks = [[_captioned(_Sheet(grid, site, _OVERVIEW).image, summary, _INK)]]
    panels = [_panel(grid, site, number, route) for number, route in enumerate(routes, 1)]
    blocks += [panels[first : first + _COLUMNS] for first in range(0, len(panels), _COLUMNS)]
    page = _joined([_joined(row, axis=1) for row in blocks], axis=0)
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(cv2.imencode(".png", page[..., ::-1])[1].tobytes())


class _Sheet:
    """The known part of the map with the graph on it, +y up."""

    def __init__(self, grid: Grid, site: Site, side: int, marks: Sequence[tuple[float, float]] = ()) -> None:
        known = grid.centres(*np.nonzero(grid.cells != UNKNOWN))
        shown = np.concatenate([known, np.reshape(marks, (-1, 2))]) if len(known) or marks else np.zeros((1, 2))
        low, high = shown.min(axis=0) - 0.4, shown.max(axis=0) + 0.4
        self._scale, self._corner = side / (high - low).max(), np.array([low[0], high[1]])
        rows, columns = np.indices((round((high - low)[1] * self._scale) + 1, side))
        cells = grid.sample(grid.cells, self._corner + np.stack([columns, -rows], axis=-1) / self._scale, UNKNOWN)
        self.image = np.empty((*cells.shape, 3), np.uint8)
        for value, colour in _CELLS.items():
            self.image[cells == value] = colour
        for edge in site.graph.edges:
            self.line([site.positions[viewpoint][:2] for viewpoint in edge], _GRAPH, 1)
        for viewpoint, position in site.positions.items():
            thickness = 1 if viewpoint in site.frontier else cv2.FILLED
            cv2.circle(self.image, self.pixel(position[:2]), 4, _GRAPH, thickness, cv2.LINE_AA)

    def pixel(self, point: Sequence[float]) -> tuple[int, int]:
        x, y = (point - self._corner) * self._scale
        return round(x), round(-y)

    def line(self, points: Sequence[Sequence[float]], colour: Colour, thickness: int) -> None:
        pixels = np.array([self.pixel(point) for point in points], np.int32)
        cv2.polylines(self.image, [pixels], False, colour, thickness, cv2.LINE_AA)


def _panel(grid: Grid, site: Site, number: int, route: Drawn) -> np.ndarray:
    colour, outcome = (SUCCESS, "Success") if route.success else (FAILURE, "Failure")
    sheet = _Sheet(grid, site, _PANEL, [*route.points, route.goal])
    if route.points:
        sheet.line(route.points, colour, 2)
        cv2.circle(sheet.image, sheet.pixel(route.points[0]), 6, colour, cv2.FILLED, cv2.LINE_AA)
    cv2.drawMarker(sheet.image, sheet.pixel(route.goal), _INK, cv2.MARKER_TILTED_CROSS, 14, 2, cv2.LINE_AA)
    return _captioned(sheet.image, f"{number}. {outcome}: {route.text}", colour)


def _captioned(image: np.ndarray, text: str, colour: Colour) -> np.ndarray:
    text, width = text.encode("ascii", "replace").decode(), image.shape[1]  # the font has no other letters
    for letters in range(width // 5, 0, -1):
        lines = textwrap.wrap(text, letters, max_lines=_MOST_LINES, placeholder="...")
        if all(cv2.getTextSize(line, _FONT, _FONT_SCALE, 1)[0][0] <= width for line in lines):
            break
    caption = np.full((_LINE * len(lines) + _MARGIN, width, 3), _PAPER, np.uint8)
    for row, line in enumerate(lines, 1):
        cv2.putText(caption, line, (0, row * _LINE), _FONT, _FONT_SCALE, colour, 1, cv2.LINE_AA)
    return np.pad(np.vstack([image, caption]), [(_MARGIN, _MARGIN)] * 2 + [(0, 0)], constant_values=_PAPER[0])


def _joined(images: list[np.ndarray], axis: int) -> np.ndarray:
    """One below the other (axis 0) or side by side (axis 1), padded with paper."""
    most = max(image.shape[1 - axis] for image in images)
    padded = []
    for image in images:
        widths = [(0, 0)] * 3
        widths[1 - axis] = 0, most - image.shape[1 - axis]
        padded.append(np.pad(image, widths, constant_values=_PAPER[0]))
    return np.concatenate(padded, axis)
