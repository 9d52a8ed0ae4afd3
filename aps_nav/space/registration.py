"""Where the pose source's frame lies in the site's: found from a scan, and kept through drift and jumps."""

import math

import numpy as np

from aps_nav.geometry import Pose
from aps_nav.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from aps_nav.mapping.rays import cells_along
from aps_nav.space.changes import compare
from aps_nav.space.charts import agreement
from aps_nav.space.matching import Matcher
from aps_nav.space.occupancy import MAPPED_RANGE, Occupancy
from aps_nav.space.scan import Scan

LEVER = 2.0  # metres: a turn counts as the motion of a point this far away

# Sizes of motions, in metres.
_KEYFRAME, _NEW_MATCHER = 0.3, 1.0
_JOLT = 0.25  # a step that differs by this much from the last may be a jump
_LEAP = 1.0  # a step this long is a jump, unless the scan says otherwise
_NOISE = 0.035  # the matcher's own error: a smaller offset is no evidence of drift
_SAME_PLACE = 0.5
_AT_REST = 0.01
# Counts of scans.
_KEYFRAME_SCANS, _MATCHER_SCANS = 5, 50
_LOST_AFTER, _CHANGE_SCANS = 10, 30
_HINT_SCANS, _HINT_EVERY = 30, 5
_SEARCH_EVERY, _SEARCH_AT_REST_EVERY = 10, 100  # the first grows with each failure, up to the second
# Counts of keyframes.
_DRIFT_EVIDENCE, _DRIFT_MEMORY = 3, 60
# Scores.
_CLEAR_GAIN, _TIE = 0.15, 0.03
_USABLE, _GOOD, _STRICT = 0.4, 0.6, 0.85
_CLASHING, _BEAM_SHARE = 0.4, 0.9  # shares of the beams, and of a beam's length that is checked for walls
_RETURN_SURFACE, _RETURN_ODDS = 3.0, 2.0  # metres that must fit to end being lost, and more for each that does not
_GAIN = 0.6  # the share of an offset that one keyframe corrects


def size_of(first: Pose, second: Pose) -> float:
    """How far apart two poses are, turning included."""
    x, y, yaw = first.inverse().compose(second)
    return math.hypot(x, y, LEVER * yaw)


def _clashes(scan: Scan, pose: Pose, grid: Grid) -> bool:
    """Whether many beams end on free floor or cross a wall. A scan of new or empty ground does neither."""
    echoes, laser = pose.apply(scan.points[np.hypot(*scan.points.T) < MAPPED_RANGE]), pose.apply(scan.origin)
    if not len(echoes) or not grid.cells.size:
        return False
    crossing = (cells_along(grid, laser, laser + _BEAM_SHARE * (echoes - laser)) == OCCUPIED).any(axis=1)
    beams = max(scan.hits.sum(), len(scan.ranges) / 2)  # in an open hall, one person may give all the echoes
    return bool((crossing | (grid.sample(grid.cells, echoes, UNKNOWN) == FREE)).sum() > _CLASHING * beams)


class Registration:
    """`pose` is the robot's in the site's frame. It and `site_from_source` mean nothing unless `localised`."""

    def __init__(self, occupancy: Occupancy) -> None:
        self.localised = occupancy.grid is None
        self.site_from_source = self.pose = Pose()
        self._occupancy = occupancy
        self._source: Pose | None = None
        self._step = self._keyframe = self._matched_at = self._searched_at = Pose()
        self._matcher: Matcher | None = None
        self._whole: Matcher | None = None
        self._hint: tuple[Pose, int] | None = None  # the site_from_source that it implies, and its age
        self._early_hint: Pose | None = None
        self._was_localised = False
        self._since_change = math.inf  # scans since one contradicted the grid only because the building has changed
        self._since_keyframe, self._since_matcher, self._since_search = _KEYFRAME_SCANS, 0, _SEARCH_AT_REST_EVERY
        self._misfits = self._offsets = self._drifting = self._searches = 0

    def hint(self, pose: Pose) -> None:
        """Check a rough pose against the next scans."""
        self._early_hint = pose

    def skip(self) -> None:
        """Scans were missed, so a long step to the next pose is no sign that the source has jumped."""
        self._source, self._step = None, Pose()

    def update(self, scan: Scan, source: Pose, given: Grid | None) -> bool:
        """Follow the robot. Says whether the scan is a keyframe, placed well enough to be mapped."""
        last, self._source = self._source, source
        step = last.inverse().compose(source) if last else Pose()
        expected, jolted = self.pose.compose(self._step), size_of(self._step, step) > _JOLT
        self._step, self.pose = step, self.site_from_source.compose(source)
        if self._occupancy.grid is None:
            return True
        if self._try_hint(scan) or (not self.localised and self._find(scan, given)):
            self.localised, self._step, self._misfits, self._searches = True, Pose(), 0, 0
            self._whole = self._matcher = None
            return True
        self._since_keyframe += 1
        self._since_matcher += 1
        self._since_change += 1
        due = self._since_keyframe >= _KEYFRAME_SCANS or size_of(self._keyframe, self.pose) >= _KEYFRAME
        if not self.localised or not (due or jolted or self._misfits or self._since_change == 1):
            return False
        self._register(scan, expected if jolted else None)
        self._keyframe, self._since_keyframe = self.pose, 0
        if self._misfits >= _LOST_AFTER:
            self.localised, self._was_localised, self._since_search = False, True, _SEARCH_AT_REST_EVERY
        return not self._misfits

    def on_new_chart(self, scan: Scan, site_from_grid: Pose) -> None:
        """The source and its grid share a frame, so trust that frame unless the scan fits it worse."""
        assert self._source is not None
        self._matcher, pose = None, site_from_grid.compose(self._source)
        matcher = self._matcher_at(self.pose)
        if pose != self.pose and matcher.score(scan, pose) >= max(matcher.score(scan, self.pose) - _TIE, _GOOD):
            self.site_from_source, self.pose = site_from_grid, pose

    @property
    def settled(self) -> bool:
        """The last scan was placed on the grid."""
        return self.localised and not self._misfits

    def _register(self, scan: Scan, expected: Pose | None) -> None:
        """`expected` is where the robot is if the source's last step was no motion, but a jump of its frame."""
        reported, jumped = self.pose, False
        matcher = self._matcher_at(expected or reported)
        if expected is not None and size_of(expected, reported) > MAPPED_RANGE:
            jumped = True
            pose, score = matcher.refine(scan, expected)
        else:
            pose, score = matcher.refine(scan, reported)
            if expected is not None:
                other, other_score = matcher.refine(scan, expected)
                jumped = other_score > score + (-_TIE if size_of(expected, reported) > _LEAP else _TIE)
                pose, score = (other, other_score) if jumped else (pose, score)
        misfit = score < _USABLE and _clashes(scan, pose, matcher.grid)
        if misfit and self._misfits == 1 and (mended := self._confirm(scan, pose, 0)):  # as after a wheel slipped
            self._misfits = 0
            self._move_to(mended)
            return
        if misfit and self._is_only_changed(scan, expected if jumped and expected else reported):
            misfit, self._since_change = False, 0
        self._misfits = self._misfits + 1 if misfit else 0
        usable = score >= _USABLE
        if jumped and expected is not None:
            self._step = Pose()
            self._move_to(pose if usable else expected)
        elif usable and size_of(pose, reported) <= _NOISE:
            self._correct(pose, 0)
        elif usable and not matcher.is_lured(scan, reported, pose):
            self._correct(pose, score - matcher.score(scan, reported))

    def _is_only_changed(self, scan: Scan, pose: Pose) -> bool:
        """Whether a scan that contradicts the grid still bears the pose out, and fits no other place."""
        seen = compare(scan, pose, self._matcher_at(pose).grid)
        if (self._since_change == 1 and seen.upholds_pose) or (self._since_change <= _CHANGE_SCANS and seen.is_slight):
            return True
        if self._misfits < 2 or not seen.upholds_pose:  # a place nearby is looked for first
            return False
        assert self._occupancy.grid is not None
        found = Matcher(self._occupancy.grid).search(scan)
        return found is None or size_of(found, pose) <= _SAME_PLACE

    def _correct(self, matched: Pose, gain: float) -> None:
        """Move towards the matched pose, but only once the source has shown itself to be off."""
        if gain <= _CLEAR_GAIN and size_of(self._keyframe, self.pose) < _AT_REST:
            return  # a source does not drift while it stands, so what moved is in the building
        self._offsets = self._offsets + 1 if size_of(self.pose, matched) > _NOISE and gain > -_TIE else 0
        shown = self._offsets >= _DRIFT_EVIDENCE or gain > _CLEAR_GAIN
        self._drifting = _DRIFT_MEMORY if shown else max(self._drifting - 1, 0)
        if self._drifting and gain > -_TIE:
            share = 1.0 if gain > _CLEAR_GAIN else _GAIN
            self._move_to(self.pose.compose(Pose(*(share * part for part in self.pose.inverse().compose(matched)))))

    def _move_to(self, pose: Pose) -> None:
        assert self._source is not None
        self.pose = Pose(*map(float, pose))
        self.site_from_source = self.pose.compose(self._source.inverse())

    def _matcher_at(self, pose: Pose) -> Matcher:
        stale = self._since_matcher >= _MATCHER_SCANS or size_of(self._matched_at, pose) > _NEW_MATCHER
        if self._matcher is None or stale:
            self._matcher = Matcher(self._occupancy.around(np.array(pose[:2]), MAPPED_RANGE + _NEW_MATCHER))
            self._matched_at, self._since_matcher = pose, 0
        return self._matcher

    def _try_hint(self, scan: Scan) -> bool:
        assert self._source is not None
        if self._early_hint is not None:
            self._hint, self._early_hint = (self._early_hint.compose(self._source.inverse()), 0), None
        if self._hint is None:
            return False
        frame, age = self._hint
        self._hint = (frame, age + 1) if age < _HINT_SCANS else None
        if age % _HINT_EVERY or (pose := self._confirm(scan, frame.compose(self._source), 0)) is None:
            return False
        self._hint = None
        self._move_to(pose)
        return True

    def _confirm(self, scan: Scan, rough: Pose, least: float) -> Pose | None:
        grid = self._occupancy.around(np.array(rough[:2]), 2 * MAPPED_RANGE)
        pose = (matcher := Matcher(grid)).confirm(scan, rough) if grid.cells.size else None
        return pose if pose and matcher.score(scan, pose) >= least else None

    def _find(self, scan: Scan, given: Grid | None) -> bool:
        """Look for the robot on the whole grid, now and then."""
        source, grid = self._source, self._occupancy.grid
        assert source is not None and grid is not None
        self._since_search += 1
        moved = size_of(self._searched_at, source) > _KEYFRAME or self._was_localised
        wait = min(_SEARCH_EVERY * self._searches if moved else math.inf, _SEARCH_AT_REST_EVERY)
        is_due = self._since_search >= wait
        is_back = (is_due or self._since_search % _KEYFRAME_SCANS == 0) and self._is_back(scan)
        if not (is_due or is_back):
            return False
        self._since_search, self._searched_at, self._searches = 0, source, self._searches + 1
        self._whole = self._whole or Matcher(grid)
        found = self._whole.search(scan)
        near = self._confirm(scan, self.pose, 0 if self._was_localised else _STRICT)
        if near and found and size_of(near, found) > _SAME_PLACE:
            return False
        # Fresh odometry reads zero in any room. So where the search is in doubt, the source's word counts only
        # if it was right a moment ago, or if it comes with a map that is the site's own.
        trusted = self._was_localised or (given and agreement(grid, Pose(), given, unknown_counts=True) >= _STRICT)
        pose = found or (near if trusted and near and size_of(near, self.pose) <= _SAME_PLACE else None)
        if pose and (size_of(pose, self.pose) > _NOISE or not near):
            self._move_to(pose)
        return pose is not None or is_back

    def _is_back(self, scan: Scan) -> bool:
        """Whether a robot that got lost sees, once again, what the source's pose says that it should."""
        if not self._was_localised:
            return False
        seen = compare(scan, self.pose, self._occupancy.around(np.array(self.pose[:2]), MAPPED_RANGE + _NEW_MATCHER))
        return seen.upholds_pose and seen.kept >= _RETURN_SURFACE + _RETURN_ODDS * seen.changed
