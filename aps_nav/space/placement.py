"""Where viewpoints go: in doorways, in every room, on open floor, and at the edge of the unknown."""

import cv2
import numpy as np

from aps_nav.mapping.grid import UNKNOWN
from aps_nav.space.doorways import Doorway, find_doorways
from aps_nav.space.floor import WANTED_SLACK, Floor, distance_to

# All in metres.
SPACING = 2.0  # a viewpoint covers the floor of its own room this far
DOOR_SPACING = 1.5  # one in a doorway covers both rooms this far
CROWDED = 1.4  # a viewpoint that is moved away from a wall comes no nearer than this to another
CLOSEST = 0.7  # nor does one for a doorway, a small room or a look into the unknown
TOUCHING = 0.45  # though a lookout may come this near, if it must
IN_DOORWAY = 0.3
SHIFT, SHIFT_COST = 0.7, 0.3  # how far a viewpoint may move for more room, and the room that a metre must gain
OPEN_SLACK = 0.6  # with this much it does not move
RAY_WIDTH = 1.2  # free floor that is narrower, and bounded by the unknown, may be a ray through a window
WALL_BLUR = 0.12  # unknown cells this near to a wall are a part of it
LOOK_FROM = 0.8  # how near to an opening into the unknown a lookout stands
LOOK_REACH = 1.5  # an unvisited viewpoint this near to the opening will do
LEAST_ROOM_AREA = 0.1  # square metres on which the robot's centre may stand

_BATCH = 8192  # cells that are checked after each new viewpoint; checking all would take quadratic time


class Placement:
    """Adds to `points` until they cover the cells of `area`. `reachable` holds all that the robot can get to."""

    def __init__(self, floor: Floor, reachable: np.ndarray, area: np.ndarray, points: list[np.ndarray]) -> None:
        self.points = list(points)
        self._floor, self._reachable = floor, reachable
        self._to_wall = distance_to(floor.walls, floor.resolution)
        self._standable = reachable & area & (floor.slack >= WANTED_SLACK)
        clearance = floor.slack + floor.robot_radius
        self._spots = self._standable & ((clearance >= RAY_WIDTH / 2) | (self._to_wall - clearance <= WALL_BLUR))
        self._rooms = reachable.copy()  # cut apart at the doorways
        self._doorways: list[Doorway] = []
        self._covered, self._crowded, self._taken, self._touching = np.zeros((4, *reachable.shape), bool)

    def in_rooms(self) -> None:
        """Put a viewpoint in each doorway, and one in each room that has none."""
        floor = self._floor
        self._doorways = find_doorways(floor, self._to_wall, self._reachable & (floor.slack >= WANTED_SLACK))
        for doorway in self._doorways:
            doorway.cut(self._rooms, floor)
        self.mark_all()
        for middle, _ in self._doorways:
            if floor.grid.sample(self._standable, middle, False) and not floor.grid.sample(self._taken, middle, True):
                self._add(middle)
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(self._rooms.view(np.uint8), connectivity=4)
        entered = {int(floor.grid.sample(labels, point, 0)) for point in self.points if not self._in_doorway(point)}
        for room in sorted(set(range(1, count)) - entered):
            left, top, width, height, cells = boxes[room]
            box = np.s_[top : top + height, left : left + width]
            spots = (labels[box] == room) & self._spots[box] & ~self._taken[box]
            if cells * floor.resolution**2 >= LEAST_ROOM_AREA and spots.any():
                self._add(self._best(box, np.where(spots, floor.slack[box] - self._crowded[box] * WALL_BLUR, -np.inf)))

    def mark_all(self) -> None:
        """Note what the given points cover already."""
        for point in self.points:
            self._mark(point)

    def on_open_floor(self) -> None:
        """Cover what is left, roomiest spots first: these are the middles of rooms and the junctions of corridors."""
        floor, covered = self._floor, self._covered.reshape(-1)
        waiting = np.flatnonzero(self._spots & ~self._covered)
        waiting = waiting[np.argsort(-floor.slack.reshape(-1)[waiting], kind="stable")]
        for first in range(0, len(waiting), _BATCH):
            batch = waiting[first : first + _BATCH]
            while len(batch := batch[~covered[batch]]):
                self._add(self._roomier(divmod(int(batch[0]), floor.slack.shape[1])))
                batch = batch[1:]

    def at_openings(self, unvisited: list[np.ndarray]) -> None:
        """Put a lookout by each opening into the unknown that no unvisited viewpoint is near."""
        floor = self._floor
        beside = cv2.dilate((floor.grid.cells == UNKNOWN).view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats((floor.free & beside).view(np.uint8))
        is_long = np.hypot(boxes[:, 2], boxes[:, 3]) * floor.resolution >= 2 * floor.robot_radius
        openings = (labels > 0) & is_long[labels] & (self._to_wall >= floor.robot_radius + WANTED_SLACK)
        for point in unvisited:
            box, distances = self._flood(floor.free, point, LOOK_REACH)
            openings[box] &= np.isinf(distances)
        openings &= distance_to(self._standable & ~self._touching, floor.resolution) <= LOOK_FROM
        while openings.any():
            opening = self._best(np.s_[0:, 0:], np.where(openings, self._to_wall, -np.inf))
            box, distances = self._flood(floor.free, opening, LOOK_FROM)
            spots = self._standable[box] & ~self._touching[box] & np.isfinite(distances)
            if spots.any():
                scores = floor.slack[box] - SHIFT_COST * distances - self._taken[box]
                self._add(self._best(box, np.where(spots, scores, -np.inf)))
            box, distances = self._flood(floor.free, opening, LOOK_REACH if spots.any() else floor.robot_radius)
            openings[box] &= np.isinf(distances)

    def _roomier(self, cell: tuple[int, int]) -> np.ndarray:
        """(2,) a cell's spot, or a near one that has more room."""
        floor = self._floor
        point = floor.centre(cell)
        if floor.slack[cell] < OPEN_SLACK:
            box, distances = self._flood(self._rooms, point, SHIFT)
            spots = self._spots[box] & ~self._crowded[box] & np.isfinite(distances)
            if spots.any():
                return self._best(box, np.where(spots, floor.slack[box] - SHIFT_COST * distances, -np.inf))
        return point

    def _add(self, point: np.ndarray) -> None:
        self.points.append(point)
        self._mark(point)

    def _mark(self, point: np.ndarray) -> None:
        box, distances = self._flood(self._reachable, point, DOOR_SPACING)
        self._taken[box] |= distances < CLOSEST
        self._touching[box] |= distances < TOUCHING
        self._crowded[box] |= distances < CROWDED
        if not self._in_doorway(point):
            self._covered[box] |= distances < CROWDED
            box, distances = self._flood(self._rooms, point, SPACING)
        self._covered[box] |= np.isfinite(distances)

    def _in_doorway(self, point: np.ndarray) -> bool:
        return any(np.hypot(*(point - middle)) < IN_DOORWAY for middle, _ in self._doorways)

    def _flood(self, mask: np.ndarray, point: np.ndarray, radius: float) -> tuple[tuple[slice, slice], np.ndarray]:
        """Distances from a point to the cells of `mask` that join it within `radius`; infinite elsewhere."""
        box, distances = self._floor.disc(point, radius)
        inside = mask[box] & (distances <= radius)
        distances = np.where(inside, distances, np.inf)
        if distances.min(initial=np.inf) > 2 * self._floor.resolution:
            return box, np.full_like(distances, np.inf)
        _, labels = cv2.connectedComponents(inside.view(np.uint8), connectivity=4)
        return box, np.where(labels == labels.flat[distances.argmin()], distances, np.inf)

    def _best(self, box: tuple[slice, slice], scores: np.ndarray) -> np.ndarray:
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        return self._floor.centre((row + box[0].start, column + box[1].start))
