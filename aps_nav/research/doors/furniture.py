"""What stands in a generated room, and leaves gaps that are no doors. Lengths are in cells of 5 cm."""

import cv2
import numpy as np

Box = tuple[int, int, int, int]  # west, south, east, north


def fill(layer: np.ndarray, box: Box, value: int) -> None:
    """Set the cells of a box."""
    layer[max(box[1], 0) : max(box[3], 0), max(box[0], 0) : max(box[2], 0)] = value


def furnish(
    solid: np.ndarray, ways: np.ndarray, floor: Box, is_corridor: bool, style: np.ndarray, random: np.random.Generator
) -> None:
    """Draw a room's furniture, clear of `ways`. `style` weighs cabinets, tables on legs, and loose clutter."""
    room = np.s_[floor[1] : floor[3], floor[0] : floor[2]]
    height, width = solid[room].shape
    drawn = np.zeros((height, width), np.uint8)
    amounts = random.poisson(style * np.sqrt(width * height) / (50 if is_corridor else 16) + (0.5, 0, 0))
    for draw, amount in zip((_cabinet, _table, _clutter), amounts, strict=True):
        for _ in range(0 if is_corridor and draw is _table else amount):
            piece = np.zeros_like(drawn)
            draw(piece, min(width, height) // (4 if is_corridor else 2), random)
            if not (piece & ways[room]).any():
                drawn |= piece
    if min(width, height) > 110 and random.random() < 0.35:
        _shelves(drawn if random.random() < 0.5 else drawn.T, random)
    solid[room] |= drawn & ~ways[room]


def _cabinet(piece: np.ndarray, deepest: int, random: np.random.Generator) -> None:
    """A cupboard, pilaster, desk or bed against a wall, and often in a corner."""
    view = np.rot90(piece, int(random.integers(4)))
    kind = random.random()
    least, most = ((4, 5), (12, 14)) if kind < 0.2 else ((6, 12), (17, 50))
    depth, length = random.integers(least, most).tolist()
    if kind > 0.75:
        depth, length = int(random.integers(20, 44)), int(random.integers(11, 36))
    start = round(max(view.shape[1] - length, 0) * np.clip(random.uniform(-0.2, 1.2), 0, 1))
    gap = int(random.choice([0, 0, 0, 1, 3]))
    view[gap : gap + min(depth, deepest), start : start + length] = 1


def _table(piece: np.ndarray, deepest: int, random: np.random.Generator) -> None:
    """A table, as a block or as its legs and those of its chairs."""
    size = np.minimum(random.integers(12, (60, 32)), 1.4 * deepest)
    centre = random.uniform(0.1, 0.9, 2) * piece.shape[::-1]
    degrees = random.choice([0, 90, random.uniform(0, 180)])
    corners = cv2.boxPoints((centre.tolist(), size.tolist(), float(degrees))).astype(np.int32)
    if random.random() < 0.35:
        cv2.fillConvexPoly(piece, corners, (1,))
        return
    for corner in corners.tolist():
        cv2.circle(piece, corner, int(random.integers(1, 4)), (1,), cv2.FILLED)
    for chair in centre + random.normal(0, size.mean() / 2, (random.integers(5), 2)):
        for x, y in (chair + np.array([[0, 0], [0, 6], [6, 0], [6, 6]])).astype(int).tolist():
            fill(piece, (x, y, x + 2, y + 2), 1)


def _clutter(piece: np.ndarray, deepest: int, random: np.random.Generator) -> None:
    """A column or a bin, or the ragged trace that a laser leaves of chairs, bags and people."""
    centre = random.beta(0.5, 0.5, 2) * piece.shape[::-1]
    if random.random() < 0.4:
        cv2.circle(piece, centre.astype(int).tolist(), min(int(random.integers(2, 10)), deepest // 2), (1,), cv2.FILLED)
    else:
        trace = np.cumsum(random.normal(0, 4, (random.integers(2, 8), 2)), axis=0).clip(-deepest, deepest)
        cv2.polylines(piece, [(centre + trace).astype(np.int32)], False, (1,), int(random.integers(1, 5)))


def _shelves(view: np.ndarray, random: np.random.Generator) -> None:
    """Rows of racks or benches, with aisles between them."""
    depth, aisle = random.integers((10, 18), (30, 50)).tolist()
    start, stop = int(random.choice([0, 25, 40])), view.shape[1] - int(random.integers(25, 60))
    for row in range(aisle, view.shape[0] - aisle - depth, aisle + depth):
        view[row : row + depth, start:stop] = 1
