"""The tree of frames in a recording, as TF would hold it. A transform is a matrix (4, 4) from child to parent."""

import bisect
import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from aps_nav.geometry import Pose

CLOCK_JUMP = 1.0  # seconds; a stamp that falls back by less is only late

_KEPT = 4000  # samples of a link: some seconds of the quickest
_LONGEST_GAP = 1.0  # seconds between samples, beyond which a link is known only if it has hardly changed
_FASTEST = 3.0  # metres a second
_UNCHANGED = 0.05  # metres, and parts of a quaternion

_Sample = tuple[float, ...]  # x, y, z and a quaternion


def stamp_of(header: Any, received: float) -> float:
    """A message's seconds; for a zero stamp, those at which it was recorded."""
    return header.stamp.sec + header.stamp.nanosec / 1e9 or received


def frame_of(header: Any) -> str:
    """A message's frame. TF ignores a leading slash."""
    return header.frame_id.lstrip("/")


def flatten(transform: np.ndarray) -> Pose:
    """A transform, seen from above."""
    return Pose(float(transform[0, 3]), float(transform[1, 3]), math.atan2(transform[1, 0], transform[0, 0]))


@dataclass
class _Link:
    parent: str
    is_static: bool
    samples: deque[tuple[float, _Sample]] = field(default_factory=lambda: deque(maxlen=_KEPT))

    def add(self, stamp: float, sample: _Sample) -> None:
        if self.is_static or (self.samples and stamp < self.samples[-1][0] - CLOCK_JUMP):
            self.samples.clear()
        if not self.samples or stamp > self.samples[-1][0]:
            self.samples.append((stamp, sample))

    def at(self, stamp: float | None, is_correction: bool) -> np.ndarray | None:
        """The interpolated sample. A correction, such as SLAM's map to odom, is instead held until the next."""
        if stamp is None or self.is_static:
            return np.array(self.samples[-1][1])
        if not self.samples[0][0] <= stamp <= self.samples[-1][0]:
            return None
        after = bisect.bisect_left(self.samples, stamp, key=lambda sample: sample[0])
        if self.samples[after][0] == stamp:
            return np.array(self.samples[after][1])
        (start, early), (end, late) = self.samples[after - 1], self.samples[after]
        if is_correction:
            return np.array(early)
        first, second = np.array(early), np.array(late)
        second[3:] *= math.copysign(1, first[3:] @ second[3:])  # a quaternion and its negative are one rotation
        most = _UNCHANGED if end - start > _LONGEST_GAP else _UNCHANGED + _FASTEST * (end - start)
        if abs(second - first).max() > most:
            return None
        return first + (second - first) * (stamp - start) / (end - start)


class Frames:
    """Keeps only the recent past, so it is fed and asked in the recording's order."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    @property
    def names(self) -> set[str]:
        """All the frames."""
        return {*self._links, *(link.parent for link in self._links.values())}

    def add_tf(self, message: Any, received: float, is_static: bool) -> None:
        """Take in a `TFMessage`."""
        for found in message.transforms:
            shift, turn = found.transform.translation, found.transform.rotation
            self._add(found.child_frame_id.lstrip("/"), found.header, received, shift, turn, is_static)

    def add_pose(self, message: Any, received: float, child: str) -> None:
        """Take in an `Odometry`, a `PoseStamped` or a `PoseWithCovarianceStamped`, as the place of a frame."""
        pose = getattr(message.pose, "pose", message.pose)
        self._add(child, message.header, received, pose.position, pose.orientation, is_static=False)

    def lineage(self, frame: str) -> list[str]:
        """A frame, its parent, and so on to the root."""
        line = [frame]
        while (link := self._links.get(line[-1])) and link.parent not in line:
            line.append(link.parent)
        return line

    def moves_in(self, frame: str) -> list[str]:
        """The frames above one, in which it is not fixed."""
        line = self.lineage(frame)
        return next((line[up + 1 :] for up, name in enumerate(line[:-1]) if not self._links[name].is_static), [])

    def look_up(self, parent: str, child: str, stamp: float | None = None) -> np.ndarray | None:
        """One frame within another at a time, or else at the newest; None if that is not known."""
        above, below = self.lineage(parent), self.lineage(child)
        common = next((frame for frame in below if frame in above), None)
        if common is None:
            return None
        first, second = (self._along(line[: line.index(common)], stamp) for line in (above, below))
        return None if first is None or second is None else np.linalg.solve(first, second)

    def _along(self, children: list[str], stamp: float | None) -> np.ndarray | None:
        whole, step, has_moved = np.eye(4), np.eye(4), False
        for child in children:
            if (sample := self._links[child].at(stamp, has_moved)) is None:
                return None
            has_moved |= not self._links[child].is_static
            step[:3, 3], step[:3, :3] = sample[:3], Rotation.from_quat(sample[3:]).as_matrix()
            whole = step @ whole
        return whole

    def _add(self, child: str, header: Any, received: float, shift: Any, turn: Any, is_static: bool) -> None:
        sample, parent = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w), frame_of(header)
        if all(map(math.isfinite, sample)) and math.isclose(math.hypot(*sample[3:]), 1, abs_tol=_UNCHANGED):
            link = self._links.get(child)
            if link is None or link.parent != parent or (is_static and not link.is_static):
                link = self._links[child] = _Link(parent, is_static)
            link.add(stamp_of(header, received), sample)
