"""Following directions with no map: which edge of the known world to look past next, or where to stop.

An option is a viewpoint that has not been seen from yet, with the step that the robot would be carrying out there.
It costs what the steps so far cost on the known map, plus a learned guess at what all the later ones will, plus the
drive. Any such viewpoint may be chosen, so the robot backtracks when a way turns out worse than one that it left.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aps_nav.directions.planner import SegmentPlanner
from aps_nav.directions.steps import STILL
from aps_nav.language.lexicon import THINGS, kind_of
from aps_nav.scene.word_vectors import content_words

_TRAITS = ("step", "turn", "lead", "still", "sighted", "unsighted", "missing", "measured")
FEATURES = (
    *("cost", "drive", "log drive", "remote", "last", "stop", "stop drive", "stop confidence", "stop remote"),
    *("brief remote", "brief stop", "stop misfit", "stop looks", "stop patience", "stop options"),
    *(f"{when} {trait}" for when in ("this", "later") for trait in _TRAITS),
)

_UNIT = 10.0  # metres that count as one


class Options(NamedTuple):
    """R ways to go on. The first is to stop."""

    viewpoints: np.ndarray  # (R,)
    steps: np.ndarray  # (R,) that are done or under way there
    drives: np.ndarray  # (R,) metres from the robot
    features: np.ndarray  # (R, len(FEATURES))


def options_of(planner: SegmentPlanner, start: int, here: int, looks: int) -> Options:
    """The options at viewpoint `here`, on the partial map that the robot has made from `looks` observations."""
    terrain, costs = planner.terrain, planner.costs
    drives, remote = (terrain.segments.metres_from(viewpoint) / _UNIT for viewpoint in (here, start))
    is_reached = np.isfinite(drives)
    end = int(np.where(is_reached & ~terrain.unknown, costs[-1], np.inf).argmin())
    steps, viewpoints = np.nonzero(np.isfinite(costs) & terrain.unknown & is_reached)
    steps, viewpoints = np.concatenate([[len(costs) - 1], steps]), np.concatenate([[end], viewpoints])
    traits: list[list[float]] = []
    for step in planner.steps:
        is_named, seen = bool(content_words(step.landmark)), terrain.evidence(step.landmark, step.thing)
        is_sighted = bool(seen and seen.near.any())
        is_lead, is_still = "lead" in step.cues, bool(step.cues & STILL)
        traits.append([1, bool(step.hand) and not is_lead, is_lead, is_still, is_sighted, is_named and not is_sighted])
        is_thing = any(kind_of([word]) in THINGS for word in step.landmark)  # and so likely to be seen, in time
        traits[-1] += [is_thing * (1 - (seen.plain.max() if seen else 0)), bool(step.metres or step.ordinal)]
    this = np.array(traits, float)
    later, stop, drive = this.sum(axis=0) - this.cumsum(axis=0), np.arange(len(steps)) == 0, drives[viewpoints]
    far = np.log1p(remote[viewpoints])
    columns = [costs[steps, viewpoints], drive, np.log1p(drive), far, steps == len(costs) - 1, stop]
    columns += [stop * drive, stop * planner.confidence(end), stop * far]
    is_brief = "brief" in planner.steps[0].cues
    columns += [is_brief * far, is_brief * stop, stop * planner.misfit(end)]
    columns += [stop * np.log1p(looks), stop * looks / len(costs) / _UNIT, stop * np.log(len(steps))]
    return Options(
        viewpoints, steps + 1, drive * _UNIT, np.column_stack([*columns, this[steps] * ~stop[:, None], later[steps]])
    )


def choose(options: Options, policy: Mapping[str, float]) -> int:
    """The option to take: sum the probabilities for each viewpoint, then take the likeliest one's cheapest row."""
    costs = options.features @ [policy[name] for name in FEATURES]
    actions = np.concatenate([[0], options.viewpoints[1:] + 1])
    best = np.bincount(actions, np.exp(costs.min() - costs)).argmax()
    return int(np.where(actions == best, costs, np.inf).argmin())
