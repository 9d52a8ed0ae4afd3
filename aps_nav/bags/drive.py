"""A recorded drive, played to the cartographer as a person's drive is on a live robot."""

import math
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from aps_nav.bags.frames import CLOCK_JUMP, Frames, flatten, stamp_of
from aps_nav.bags.recording import Recording
from aps_nav.bags.rig import Rig
from aps_nav.bags.shots import Shot, Shots
from aps_nav.bags.topics import STATIC
from aps_nav.errors import ApsError, NotYetError
from aps_nav.geometry import Point, Pose
from aps_nav.mapping.site import Site
from aps_nav.space.cartographer import Cartographer
from aps_nav.space.echoes import BlindLaserError, EchoReader
from aps_nav.space.lasers import scan_of
from aps_nav.space.registration import size_of
from aps_nav.space.zones import Zones

USED, UNPOSED, MALFORMED, LOST = "used", "had no pose at their stamps", "were malformed", "did not fit the map"
BLIND = "had no echo, as from a covered or dead laser"

_SCAN_PERIOD = 0.08  # seconds at least; the cartographer counts time in scans of about 10 Hz
_GAP = 0.5  # seconds between scans, beyond which some were missed
_PATIENCE, _MOST_WAITING = 2.0, 1000  # seconds for which a message waits for its pose, and how many may
_LAY_EVERY = 1.0  # metres
_CRUMB, _CRUMBS = 0.1, 13  # metres between the spots of the last stretch of the drive, and how many
_TURNED_BACK = 0.5  # the share of that stretch's length, within which its ends then lie
_EXPOSURE = 0.1  # seconds before a frame, over which its motion is judged


class _Waiting(NamedTuple):
    received: float
    stamp: float
    scan: Any  # None for a camera's frame
    number: int  # among the frames


class Drive:
    """Grows a site's grid, track and graph. `scans` counts what became of them, and `shots` where frames were taken."""

    def __init__(self, site: Site, rig: Rig, robot_radius: float) -> None:
        self.scans: Counter[str] = Counter()
        self.shots = Shots()
        self._rig, self._frames, self._echoes = rig, Frames(), EchoReader()
        self._cartographer = Cartographer(site, robot_radius, Zones(), guided=True)
        self._waiting: deque[_Waiting] = deque()
        self._laid_at, self._correction = (math.inf, math.inf), Pose()
        self._crumbs: deque[Point] = deque(maxlen=_CRUMBS)
        self._is_placed, self._scanned_at = False, -math.inf  # of the last scan that was taken in

    def play(self, recording: Recording, report: Callable[[float], None]) -> None:
        """Take in the whole recording."""
        rig, number, last_scan = self._rig, 0, -math.inf
        for topic, received, message in recording.read([rig.scan_topic, rig.camera.topic, *rig.pose_topics], report):
            if topic in rig.pose_topics:
                self._take_pose(topic, received, message)
                continue
            stamp = stamp_of(message.header, received)
            if topic == rig.camera.topic:
                self._waiting.append(_Waiting(received, stamp, None, number))
                number += 1
            elif not -CLOCK_JUMP < stamp - last_scan < _SCAN_PERIOD:
                self._waiting.append(_Waiting(received, last_scan := stamp, message, 0))
            self._catch_up(received)
        self._catch_up(math.inf)
        if not self.scans[USED]:
            cause = self.scans.most_common(1)[0][0]
            advice = "check that the laser and the pose use one clock" if cause == UNPOSED else "check its driver"
            raise ApsError(f"the scans on {rig.scan_topic} {cause}; {advice}")
        self._cartographer.finish()

    def _take_pose(self, topic: str, received: float, message: Any) -> None:
        if hasattr(message, "transforms"):
            self._frames.add_tf(message, received, topic.endswith(STATIC))
        else:
            self._frames.add_pose(message, received, self._rig.base_frame)

    def _pose_at(self, stamp: float) -> Pose | None:
        transform = self._frames.look_up(self._rig.fixed_frame, self._rig.base_frame, stamp)
        return None if transform is None else flatten(transform)

    def _correction_at(self, stamp: float) -> Pose:
        """The odometry's frame within the fixed one."""
        odometry = next(iter(self._frames.moves_in(self._rig.base_frame)), self._rig.fixed_frame)
        transform = self._frames.look_up(self._rig.fixed_frame, odometry, stamp)
        return self._correction if transform is None else flatten(transform)

    def _catch_up(self, now: float) -> None:
        """Take in the messages whose poses have come, and drop those whose poses will not."""
        while self._waiting:
            received, stamp, scan, number = self._waiting[0]
            pose = self._pose_at(stamp)
            if pose is None and now - received < _PATIENCE and len(self._waiting) < _MOST_WAITING:
                return
            self._waiting.popleft()
            if scan is not None:
                self.scans[self._map(scan, stamp, pose) if pose else UNPOSED] += 1
            elif pose and self._is_placed:
                speed = size_of(self._pose_at(stamp - _EXPOSURE) or pose, pose) / _EXPOSURE
                self.shots.add(Shot(number, self._cartographer.site_from_source.compose(pose), speed))

    def _map(self, message: Any, stamp: float, pose: Pose) -> str:
        cartographer = self._cartographer
        try:
            scan = self._echoes.read(scan_of(message, *self._rig.mount), pose)
        except BlindLaserError:
            return BLIND
        except ApsError:
            return MALFORMED
        correction = self._correction_at(stamp)
        if abs(stamp - self._scanned_at) > _GAP:
            cartographer.skip()
            self._crumbs.clear()
            # Apply the motion during the gap first, so that the next update shows any frame correction as a jump.
            if self._is_placed:
                cartographer.update(scan, self._correction.compose(correction.inverse()).compose(pose))
        self._correction = correction
        cartographer.update(scan, pose)
        self._is_placed, self._scanned_at = cartographer.is_settled, stamp
        if not self._is_placed:
            return LOST
        if cartographer.has_just_paused or math.dist(self._laid_at, cartographer.pose[:2]) >= _LAY_EVERY:
            self._laid_at = cartographer.pose[:2]
            with suppress(NotYetError):  # it is hemmed in, but the graph was laid
                cartographer.locate()
        self._watch_for_turning_back(cartographer.pose[:2])
        return USED

    def _watch_for_turning_back(self, here: Point) -> None:
        """A driver who never pauses still turns back at what is worth a visit, so that spot gets a viewpoint."""
        crumbs = self._crumbs
        if crumbs and math.dist(crumbs[-1], here) < _CRUMB:
            return
        crumbs.append(here)
        if len(crumbs) == _CRUMBS and math.dist(crumbs[0], here) < _TURNED_BACK * _CRUMB * (_CRUMBS - 1):
            self._cartographer.claim(np.array(max(crumbs, key=lambda spot: math.dist(spot, crumbs[0]))))
