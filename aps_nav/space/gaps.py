"""What a run of beams without an echo means: a dropout, open space, or something dark.

Drivers write one value for all three. The beams round a gap say whether open space is likely. Earlier sweeps overrule
them, since a surface that should echo and does not is hidden by something dark.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aps_nav.geometry import wrap
from aps_nav.space.scan import Scan
from aps_nav.space.sweeps import DROPOUT, LaserSweep, runs_of

_THINNEST = 0.06  # metres; the radius of the thinnest dark thing that the robot stops for, which is a leg's
_FADED = 0.8  # the share of its reach at which a surface may run out of a laser's sight
_LONG_REACH, _FAINT = 10.0, 5.0  # metres: a laser that sees across any room, and where its echoes begin to fail
_OUTDOORS = 0.5  # the share of silent beams above which such a laser is in no room
_DOUBTED = math.radians(24)  # a narrower gap holds no dark thing near enough to matter
_NARROWEST_DOOR = 0.68  # metres
_PARALLAX = 0.3  # metres between two sweeps, from which on a dark thing shows against its background
_SURE_REACH = 0.9  # the share of its reach within which a surface must echo again,
_RECEDED = 0.2  # unless it is this many metres farther off than it was
_NOISE, _DRIFT = 0.01, 0.02  # by which an earlier echo may be misplaced: in metres, and as a share of the motion since
_EDGE = math.radians(8)  # the part of a gap in which a dark thing's background goes out of sight
_LEAST_HIDDEN = math.radians(3), 0.08  # radians and metres of background that no error of the pose would hide
_SAMPLES = np.geomspace(0.1, 8.0, 40)  # metres along a beam
_RAYS = 24  # beams of a dark gap whose free length is worked out
_UNEXPLAINED = 0.2  # the share of them that may have been clear all the way, if the dark thing is not new
_NEARLY, _RECESS = 0.85, 0.3  # the share of the way that counts as all; metres from a gap's farther side to its back
_NEAR_SURFACE, _BESIDE = 1.4, math.radians(15)  # metres, and radians from straight ahead


def read_gaps(sweep: LaserSweep, recent: Sequence[LaserSweep] = (), earlier: Sequence[LaserSweep] = ()) -> Scan:
    """The scan, with each silent beam marked and its range set. The other sweeps come newest first.

    The surfaces of the `recent` ones should still echo. The `earlier` ones, which include them, prove floor free.
    """
    scan = sweep.scan
    ranges = np.where(scan.hits, scan.ranges, scan.reach)
    dark, doubtful = np.zeros((2, len(ranges)), bool)
    gaps = runs_of(~scan.hits)
    for gap in gaps:
        if len(gap) * sweep.step <= DROPOUT:
            ranges[gap] = min(_flanks(scan, gap))
    if gaps := [gap for gap in gaps if len(gap) * sweep.step > DROPOUT]:
        recent = [other for other in recent if sweep.agrees_with(other.surfaces)]
        behind = hidden_surfaces(sweep, recent, _RECEDED)
        has_moved = any(math.dist(other.origin, sweep.origin) >= _PARALLAX for other in recent)
        for gap in gaps:
            is_suspect = _DOUBTED <= len(gap) * sweep.step < math.pi
            is_untried = is_suspect and not has_moved and min(_flanks(scan, gap)) < _FADED * scan.reach
            may_be_open = _may_be_open(sweep, gap) and not (is_untried and _span(scan, gap) < _NARROWEST_DOOR)
            parts = _dark_parts(sweep, gap, behind[gap]) if may_be_open else [gap]
            for part in parts:
                dark[part], ranges[part] = True, _least_distances(sweep, part, behind[part], earlier)
            if is_suspect and not parts:
                doubtful[gap] = is_untried or np.isfinite(behind[gap]).any()
    return replace(scan, ranges=ranges, dark=dark, doubtful=doubtful)


def hidden_surfaces(sweep: LaserSweep, others: Sequence[LaserSweep], receded: float = math.inf) -> np.ndarray:
    """(N,) for each silent beam, the metres to a surface that other sweeps saw within its reach; else infinity."""
    scan, behind = sweep.scan, np.full(len(sweep.echoes), np.inf)
    depths = np.zeros(len(behind))  # radians from the gap's nearer end
    for gap in runs_of(~scan.hits):
        depths[gap] = np.minimum(np.arange(len(gap)), np.arange(len(gap))[::-1]) * sweep.step
    for other in others:
        beams, distances = sweep.towards(other.surfaces)
        farthest = np.minimum(_SURE_REACH * scan.reach, np.hypot(*(other.surfaces - other.origin).T) + receded)
        blur = sweep.blur + other.blur + _DRIFT * abs(wrap(sweep.pose.yaw - other.pose.yaw))
        is_inside = (depths[beams] - blur) * distances > _NOISE + _DRIFT * math.dist(sweep.origin, other.origin)
        is_due = (beams >= 0) & (distances < farthest) & is_inside
        if is_due.any():
            is_due[is_due] = ~sweep.have_gone(other.surfaces[is_due], other.surfaces)
        np.minimum.at(behind, beams[is_due], distances[is_due])
    return behind


def _flanks(scan: Scan, gap: np.ndarray) -> tuple[float, float]:
    """The ranges of the beams on either side."""
    return scan.ranges[gap[0] - 1], scan.ranges[(gap[-1] + 1) % len(scan.ranges)]


def _span(scan: Scan, gap: np.ndarray) -> float:
    """The metres between the echoes on either side."""
    return math.dist(*scan.ends[[gap[0] - 1, (gap[-1] + 1) % len(scan.ranges)]])


def _may_be_open(sweep: LaserSweep, gap: np.ndarray) -> bool:
    """A short laser runs out of reach at any door. A long one does so only where its echoes are far, or few."""
    scan = sweep.scan
    near, far = sorted(_flanks(scan, gap))
    is_in_the_open = len(gap) * sweep.step >= math.pi or (~scan.hits).mean() > _OUTDOORS
    return bool(scan.reach < _LONG_REACH or near >= _FAINT or far >= _FADED * scan.reach or is_in_the_open)


def _dark_parts(sweep: LaserSweep, gap: np.ndarray, behind: np.ndarray) -> list[np.ndarray]:
    """A doorway's sides stay put as the robot nears it, while a dark thing hides more and more of its background."""
    hidden = np.flatnonzero(np.isfinite(behind))
    if not len(hidden):
        return []
    runs = np.split(hidden, np.flatnonzero(np.diff(hidden) * sweep.step > DROPOUT) + 1)
    parts = [gap[run[0] : run[-1] + 1] for run in runs if (run[-1] + 1 - run[0]) * sweep.step > DROPOUT]
    if len(gap) * sweep.step >= math.pi:  # no one thing is so wide
        return [gap] if sum(map(len, parts)) > len(gap) / 2 else parts
    is_on_both_sides = max(hidden[0], len(gap) - 1 - hidden[-1]) * sweep.step <= _EDGE
    is_long = len(hidden) * sweep.step >= _LEAST_HIDDEN[0] and behind[hidden].sum() * sweep.step >= _LEAST_HIDDEN[1]
    return [gap] if is_on_both_sides or is_long else []


def _least_distances(
    sweep: LaserSweep, beams: np.ndarray, behind: np.ndarray, earlier: Sequence[LaserSweep]
) -> np.ndarray:
    """How near a dark thing can be along each of its beams: by its width, and by the floor that was seen free.

    A sweep that saw right through the thing's place is from before it came, so that one and all older are left out.
    But a gap in a near surface beside the robot is taken for a dark patch of that surface.
    """
    scan, half = sweep.scan, min(len(beams) * sweep.step, math.pi) / 2
    nearest = min(_THINNEST * (1 / math.sin(half) - 1), scan.reach)
    rays = np.unique(np.linspace(0, len(beams) - 1, _RAYS).astype(int))
    samples = np.append(nearest, _SAMPLES[nearest < _SAMPLES])
    points = sweep.pose.apply(scan.origin + scan.directions[beams[rays], None] * samples[1:, None])
    flank = max(_flanks(scan, beams))
    is_patch = flank < _NEAR_SURFACE and abs(scan.bearings[beams]).min() > _BESIDE
    backgrounds = _NEARLY * np.minimum(behind[rays], flank + _RECESS) - _SAMPLES[0]
    is_free, lengths = np.zeros(points.shape[:2], bool), np.full(len(rays), nearest)
    for other in earlier:
        is_free |= other.crossed(points)
        cleared = samples[is_free.cumprod(axis=1).sum(axis=1)]
        if not is_patch and (cleared >= backgrounds).mean() > _UNEXPLAINED:
            break
        lengths = np.minimum(cleared, max(flank, nearest)) if is_patch else cleared
    return np.interp(np.arange(len(beams)), rays, lengths).clip(max=scan.reach)
