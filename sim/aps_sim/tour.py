"""A benchmark's buildings side by side, a process each. One building's sums are too small to share between cores."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from pathlib import Path

import torch

from aps_nav.datasets.episodes import Episode, by_scan
from aps_nav.evaluation.results import Result
from aps_nav.models.checkpoint import load_models
from aps_nav.processes import workers
from aps_nav.training.settings import Adaptation
from aps_sim.benchmark import Benchmark
from aps_sim.sources import Sources

_MOST_JOBS = 6  # by default, since each takes most of a gigabyte
_WORTH_A_PROCESS = 100  # instructions, for the seconds that one takes to start


@dataclass(frozen=True)
class Tour:
    """The arguments of `Sources`, the later ones of `Benchmark`, and those of its `run`."""

    sources: tuple[Path, str, Path | None, Path | None]
    perception: tuple[str, str, str, str]
    weights: Path | None
    adaptation: Adaptation | None
    planner: str
    explorer: str
    refuse: bool = False

    def run(self, episodes: Sequence[Episode], jobs: int = 0) -> Iterator[list[Result]]:
        """No results once the input is checked, and then each building's. `jobs` does not change them; 0 chooses."""
        benchmark, models = self._benchmark(episodes), load_models(self.weights)  # bad input fails here, and at once
        yield []
        buildings, has_images = by_scan(episodes), self.sources[2] is not None
        if not jobs and not has_images:  # a backbone uses every core by itself
            jobs = min(len(os.sched_getaffinity(0)), _MOST_JOBS, len(episodes) // _WORTH_A_PROCESS)
        if min(jobs, len(buildings)) <= 1:
            for scan in buildings:
                yield benchmark.run(scan, models, self.adaptation, self.planner, self.explorer, self.refuse)
            return
        with workers(min(jobs, len(buildings))) as pool:
            largest_first = sorted(buildings.values(), key=len, reverse=True)
            for building in as_completed([pool.submit(self._visit, own) for own in largest_first]):
                yield building.result()

    def _benchmark(self, episodes: Sequence[Episode]) -> Benchmark:
        return Benchmark(episodes, Sources(*self.sources), *self.perception)

    def _visit(self, episodes: Sequence[Episode]) -> list[Result]:
        torch.set_num_threads(1)
        _, results = self.run(episodes, jobs=1)
        return results
