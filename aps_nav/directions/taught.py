"""What a site's lessons add to the cost and to the features."""

from collections.abc import Sequence

import numpy as np

from aps_nav.directions.costs import Cost
from aps_nav.directions.features import LEFTWARDS, Features, anywhere
from aps_nav.directions.lessons import OWN, Lessons, wording
from aps_nav.directions.steps import ClauseStep
from aps_nav.directions.terrain import Terrain
from aps_nav.geometry import COLUMNS

SPOT, THING = "spot ", "thing "  # begin the names of the features that only lessons have
TURNS = {
    "left": np.sin(LEFTWARDS).clip(0),
    "right": (-np.sin(LEFTWARDS)).clip(0),
    "about": (-np.cos(LEFTWARDS)).clip(0),
}
SPOT_RADIUS = 3.0  # metres


def taught_cost(lessons: Lessons, cost: Cost) -> Cost:
    """A cost that has the lessons' weights too."""
    return Cost({name: group | lessons.weights.get(name, {}) for name, group in cost.weights.items()}, cost.trees)


def taught_features(
    lessons: Lessons, features: Sequence[Features], steps: Sequence[ClauseStep], lesson: int | None, terrain: Terrain
) -> list[Features]:
    """The steps' features, with the cues of their wording and the features that those have weights for."""
    if not lessons.weights:
        return list(features)
    columns: dict[str, np.ndarray] = {}
    extended = []
    for step, cues in zip(features, own_cues(steps, lesson), strict=True):
        names = [name for name, weights in lessons.weights["arrive"].items() if not cues.isdisjoint(weights)]
        columns |= {name: _column(terrain, name) for name in names if name not in columns}
        arrive = step.arrive | {name: columns[name] for name in names}
        extended.append(step._replace(cues=step.cues | cues, turn=step.turn | TURNS, arrive=arrive))
    return extended


def own_cues(steps: Sequence[ClauseStep], lesson: int | None) -> list[frozenset[str]]:
    """For each step, the cues that could have weights: its wording, and its place in any lesson that it repeats."""
    return [
        frozenset(OWN + cue for cue in (*wording(step.words), *[f"#{lesson}/{number}"] * (lesson is not None)))
        for number, step in enumerate(steps)
    ]


def _column(terrain: Terrain, name: str) -> np.ndarray:
    """(P,) how near each pose is to a spot or a thing."""
    if name.startswith(THING):
        seen = terrain.sights.of([name.removeprefix(THING)])
        return anywhere(seen.near) if seen else np.zeros_like(terrain.clear)
    spot = np.array(name.removeprefix(SPOT).split(), float)
    metres = np.linalg.norm(terrain.segments.positions[:, :2] - spot, axis=1)
    return np.repeat(np.exp(-((metres / SPOT_RADIUS) ** 2)), COLUMNS).astype(np.float32)
