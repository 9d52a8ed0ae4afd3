"""A finished study's results, read back from its folder."""

from functools import cached_property

import numpy as np

from aps_nav.datasets.episodes import Episode
from aps_nav.evaluation.metrics import Scores
from aps_nav.evaluation.results import Result
from aps_nav.research.study.difficulty import Probe
from aps_nav.research.study.laboratory import Adapting, Laboratory, arm_of
from aps_nav.research.study.study import Run

PRE_EXPLORATION = "pre-exploration"  # the row of the table that follows the arms


class Findings:
    """Scores are in the order of `episodes`."""

    def __init__(self, lab: Laboratory) -> None:
        self.lab, self.study, self._shelf = lab, lab.study, lab.shelf

    def episodes(self, split: str) -> list[Episode]:
        """A split's episodes, building by building."""
        return [episode for group in self.lab.episodes[split].values() for episode in group]

    def runs(self, navigator: str) -> list[Run]:
        """A navigator's seeds."""
        return [run for run in self.study.runs if run.navigator == navigator]

    def scores(self, run: Run, row: str, split: str, ratio: float = 1.0) -> list[Scores]:
        """Of one row of the table."""
        if row == PRE_EXPLORATION:
            return self.adapted(run, self.study.table_steps(run))
        return self._shelf.result(arm_of(run, row, ratio), dict[str, list[Scores]])[split]

    def adapted(self, run: Run, steps: int) -> list[Scores]:
        """Val-unseen, after so many steps of pre-exploration."""
        return [scores for building in self.adapting[run].values() for scores in building.scores[steps]]

    @cached_property
    def adapting(self) -> dict[Run, dict[str, Adapting]]:
        """Each run's pre-exploration of each building."""
        scans, read = self.lab.episodes["val_unseen"], self._shelf.result
        return {run: {scan: read(f"{run}/val_unseen/{scan}", Adapting) for scan in scans} for run in self.study.runs}

    def probes(self, run: Run) -> dict[str, Probe]:
        """Figure 6's sets of examples."""
        return self._shelf.result(f"{run}/probed", dict[str, Probe])

    def rewards(self, run: Run) -> list[float]:
        """The sampler's reward in each round against a frozen navigator."""
        return self._shelf.result(f"{run}/frozen", list[float])

    def submission(self) -> list[Result]:
        """The answers to the test split."""
        run, read = self.runs(self.study.submit)[0], self._shelf.result
        return [result for scan in self.lab.episodes["test"] for result in read(f"{run}/test/{scan}", list[Result])]


def successes(scores: list[Scores]) -> np.ndarray:
    """100 or 0 for each episode."""
    return np.array([each.sr for each in scores])
