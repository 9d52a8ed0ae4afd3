"""The features of a step and a segment, in four groups: the turn, the pose it leaves from, the drive, the end pose.

Each feature is an array over all that the step might do. One that is missing is zero everywhere.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from aps_nav.directions.phrasing import BOUNDED, DOOR
from aps_nav.directions.sights import Evidence
from aps_nav.directions.steps import ClauseStep
from aps_nav.directions.terrain import Terrain, looking
from aps_nav.geometry import COLUMNS, VIEW_STEP, wrap

Group = dict[str, np.ndarray]

LEFTWARDS = wrap(-VIEW_STEP * np.arange(COLUMNS)).astype(np.float32)  # radians, for each turn of so many headings

_UNIT = 10.0  # metres that count as one
_AT_HAND = 4.5  # metres of a drive through a door that the robot is beside
_SURER = 4.0  # is a count of the map's doors than one of things in sight
_USUAL_LENGTH, _GROWTH = 13.0, 0.7  # a route of K steps is about 13 * K ** 0.7 metres long
_BESIDE = (0.35, 0.55)  # the strengths between which a thing comes to be right beside the robot


class Features(NamedTuple):
    """A step's cues, and its features in the order of `StepCosts`."""

    cues: frozenset[str]
    turn: Group
    leave: Group
    drive: Group
    arrive: Group


def features_of(terrain: Terrain, steps: Sequence[ClauseStep], start: int) -> list[Features]:
    """The features of each step, for a path that begins at viewpoint `start`."""
    segments, scale = terrain.segments, np.float32(terrain.scale)
    metres = np.nan_to_num(segments.metres_from(start), posinf=0).astype(np.float32) / scale
    lengths = segments.lengths / scale
    wasted = (lengths - (metres[segments.last] - metres[segments.first])).clip(0)
    geometry = {
        "moves": (lengths > 0).astype(np.float32),
        "length": lengths / _UNIT,
        "log length": np.log1p(lengths / 2),
        "winding": np.log1p((lengths - segments.chords / scale).clip(0)),
        "bend": 1 - np.cos(segments.bends),
        "waste": wasted / _UNIT,
        "log waste": np.log1p(wasted),
    }
    veers = {hand: hand * np.sin(segments.bends) for hand in (-1, 1)}
    outlook = {"clear": terrain.clear, "blocked": terrain.blocked}
    shape = {
        "blocked": terrain.blocked,
        "sideways": np.maximum(*terrain.openings.values()),
        "spacious": terrain.spacious,
    }
    features, sightings = [], [terrain.evidence(step.landmark, step.thing) for step in steps]
    for at, (step, seen) in enumerate(zip(steps, sightings, strict=True)):
        leave = outlook | ({"near": anywhere(seen.near), "ahead": looking(seen.far, 0)} if seen else {})
        drive, arrive = geometry | _passing(terrain, step, seen), shape | _sighting(step, seen)
        awaited = next(((steps[n], sightings[n]) for n in range(at, len(steps)) if _ends_somewhere(steps[n])), None)
        if awaited and (goal := awaited[1]) and not awaited[0].ordinal and not awaited[0].side:
            drive["skips"] = goal.near.max() * _rises(terrain, -anywhere(_beside(goal))).clip(max=1)
        if awaited and awaited[0] is not step and (doors := _counted_doors(terrain, awaited[0])):
            drive["off count"] = _SURER * doors[0].clip(max=2)  # the count begins where this open-ended drive does
        if step.hand:
            drive["veer"], arrive["opening"] = veers[step.hand], terrain.openings[step.hand]
        cues = step.cues | ({"any", "named"} if seen and seen.near.any() else {"any"})
        features.append(Features(cues, _turning(step), leave, drive, arrive))
    if not any(step.metres for step in steps[-2:]):
        remote = np.repeat(np.log((metres + 3) / (_USUAL_LENGTH * len(steps) ** _GROWTH)), COLUMNS)
        features[-1].arrive.update({"remote": remote, "odd length": remote**2})
    return features


def anywhere(values: np.ndarray) -> np.ndarray:
    """(P,) the most in any direction, given values (N, 12)."""
    return np.repeat(values.max(axis=1), COLUMNS)


def _turning(step: ClauseStep) -> Group:
    group = {"turns": (np.arange(COLUMNS) > 0).astype(np.float32), "angle": 1 - np.cos(LEFTWARDS)}
    if step.hand:
        its_way = step.hand * np.sin(LEFTWARDS)
        group |= {"its way": its_way.clip(0), "wrong way": (-its_way).clip(0)}
    return group


def _sighting(step: ClauseStep, seen: Evidence | None) -> Group:
    if seen is None:
        return {}
    if _is_leaving(step):
        return {"behind": looking(seen.far, 2)}
    group = {"near": anywhere(seen.near), "far": anywhere(seen.far), "akin": anywhere(seen.akin)}
    group |= {"ahead": looking(seen.far, 0), "behind": looking(seen.far, 2)}
    if step.side:
        group["on its side"] = looking(seen.far, step.side) - looking(seen.far, -step.side)
    return group


def _is_leaving(step: ClauseStep) -> bool:
    """Whether a step says "away from", so that it gains nothing by coming near its landmark."""
    return {"away", "behind"} <= step.cues and step.cues.isdisjoint({"towards", "to", "face", "start"})


def _ends_somewhere(step: ClauseStep) -> bool:
    """Whether a step says where it ends, so that the steps before it that do not are on the way there."""
    return bool((step.hand and "lead" in step.cues) or step.metres or step.cues & BOUNDED or "last" in step.cues)


def _rises(terrain: Terrain, values: np.ndarray) -> np.ndarray:
    """(M,) how many times a value (P,) rises by one along each segment."""
    before, after = values[terrain.segments.edge_poses]
    return terrain.segments.edges @ (after - before).clip(0)


def _counted_doors(terrain: Terrain, step: ClauseStep) -> tuple[np.ndarray, np.ndarray] | None:
    """`SegmentDoors.passed`, for a step that counts the doors of a map which shows them."""
    if step.ordinal and terrain.doors and DOOR.search(" ".join(step.thing)):
        return terrain.doors.passed(step.side)
    return None


def _passing(terrain: Terrain, step: ClauseStep, seen: Evidence | None) -> Group:
    group, counted, rises = {}, terrain.openings.get(step.hand), partial(_rises, terrain)
    if seen and seen.near.any() and not _is_leaving(step):
        group["passes"] = rises(anywhere(seen.near)).clip(max=seen.near.max())
        if "around" in step.cues:
            group["rounds"] = group["passes"] * (1 - np.cos(terrain.segments.bends))
        if step.ordinal:
            counted = np.max([looking(_beside(seen), side) for side in ([step.side] if step.side else [-1, 1])], axis=0)
    if doors := _counted_doors(terrain, step):
        counts, is_at = doors
        group["off count"] = _SURER * (np.abs(counts - step.ordinal) + ~(is_at | ("past" in step.cues))).clip(max=2)
    elif step.ordinal and counted is not None:
        group["off count"] = np.abs(rises(counted) - step.ordinal).clip(max=2)
    if "doorway" in step.cues and terrain.doors:
        reach = _AT_HAND if "side" in step.cues else np.inf  # the step before has led up to the door
        group["doorway"] = terrain.doors.taken.clip(max=1) * (terrain.segments.lengths <= reach)
        group["more doorways"] = (terrain.doors.taken - 1).clip(0, 2)
    if step.metres:
        group["off distance"] = np.abs(np.log((terrain.segments.lengths + 1) / np.float32(step.metres + 1)))
    if step.limit and (limit := terrain.evidence(step.limit, step.limit)):
        group["too far"] = rises(anywhere(_beside(limit))).clip(max=1)
    return group


def _beside(seen: Evidence) -> np.ndarray:
    return np.interp(seen.plain, _BESIDE, (0, 1)).astype(np.float32)
