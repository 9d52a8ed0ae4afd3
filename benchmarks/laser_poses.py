"""Poses for a laser log that stand in for SLAM's: each scan is fitted to all the echoes before it."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.spatial import cKDTree

from aps_nav.geometry import Pose
from aps_nav.space.matching_walls import Surfaces
from aps_nav.space.registration import size_of
from aps_nav.space.scan import Scan

GATES = (0.4, 0.3, 0.2, 0.1, 0.1, 0.05, 0.05)  # metres at which a pair loses weight, in each round
FACING = 0.5  # metres that a unit of difference between two normals counts for, in pairing
REACH, SPACING, KEYFRAME, RANGE = 0.7, 0.12, 0.4, 20.0  # metres
DOUBT, TURNS = 0.8, (0, -0.2, 0.2, -0.4, 0.4, -0.6, 0.6)  # a fit so much worse than the last is tried at these turns
STIFFNESS = 0.3  # the number of pairs that the odometry is worth


def matched_poses(log: Iterable[tuple[Scan, Pose]]) -> Iterator[tuple[Scan, Pose]]:
    """The log with better poses. The first echo of a surface is kept, so that a revisit is pulled back onto it."""
    known, tree, last, pose, keyframe, share = np.empty((0, 4)), None, None, Pose(), Pose(), 0.0
    for scan, odometry in log:
        surfaces = Surfaces(scan)
        if tree and last:
            guess = pose.compose(last.inverse().compose(odometry))
            before, (share, pose) = share, fit(surfaces, guess, tree)
            if share < DOUBT * before:  # the odometry may be a scan or two late
                share, pose = max(fit(surfaces, guess.compose(Pose(yaw=turn)), tree) for turn in TURNS)
        last = odometry
        if tree is None or size_of(keyframe, pose) > KEYFRAME:
            seen = placed(surfaces, pose)[np.hypot(*surfaces.points.T) < RANGE]
            known = np.vstack([known, seen[tree.query(seen)[0] > SPACING] if tree else seen])
            tree, keyframe = cKDTree(known, balanced_tree=False), pose
        yield scan, pose


def placed(surfaces: Surfaces, pose: Pose) -> np.ndarray:
    """(M, 4) each echo, and its scaled normal."""
    return np.hstack([pose.apply(surfaces.points), FACING * Pose(yaw=pose.yaw).apply(surfaces.normals)])


def fit(surfaces: Surfaces, pose: Pose, tree: cKDTree) -> tuple[float, Pose]:
    """Point-to-line ICP: the share of the echoes that fit, and the pose."""
    for gate in GATES:
        seen = placed(surfaces, pose)
        gaps, pairs = tree.query(seen, distance_upper_bound=REACH)
        points, others = seen[np.isfinite(gaps), :2], tree.data[pairs[np.isfinite(gaps)]]
        normals, arms = others[:, 2:] / FACING, points - pose[:2]
        errors = ((points - others[:, :2]) * normals).sum(axis=1)
        slopes = np.column_stack([normals, arms[:, 0] * normals[:, 1] - arms[:, 1] * normals[:, 0]])
        weighted = slopes.T / (1 + (errors / gate) ** 2) ** 2
        x, y, yaw = np.linalg.solve(weighted @ slopes + STIFFNESS * np.eye(3), -weighted @ errors).tolist()
        pose = Pose(pose.x + x, pose.y + y, math.remainder(pose.yaw + yaw, math.tau))
    return float((np.abs(errors) < GATES[-1]).sum() / max(len(seen), 1)), pose
