"""Table 2, its paired differences, and the checks on the sampler, as rows of text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from aps_nav.evaluation.intervals import paired, unpaired
from aps_nav.evaluation.metrics import mean_scores
from aps_nav.research.study.findings import PRE_EXPLORATION, Findings, successes
from aps_nav.research.study.laboratory import SPLITS
from aps_nav.research.study.published import TABLE_2
from aps_nav.research.study.study import ARMS

Rows = Iterator[Sequence[object]]  # the first is the heading

_ROWS = (*ARMS, PRE_EXPLORATION)
_END = 5  # the first and the last of so many parts of the rounds are compared


def markdown(rows: Rows) -> str:
    """A table, with fractions to one decimal."""
    heading, *body = ([f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *body))


def table_2(found: Findings) -> Rows:
    """Means over the seeds, with the paper's beside them."""
    yield "Navigator", "Row", *(name for split in SPLITS for name in (f"{split}: NE", "OSR", "SR", "SPL", "Paper"))
    for navigator in (run.navigator for run in found.study.first_runs):
        for row in _ROWS:
            cells: list[object] = [navigator, row]
            for split in SPLITS:
                if (row, split) == (PRE_EXPLORATION, "val_seen"):
                    cells += [""] * 5
                    continue
                mean = mean_scores([each for run in found.runs(navigator) for each in found.scores(run, row, split)])
                paper = TABLE_2.get((navigator, row, split))
                cells += [mean.ne, mean.osr, mean.sr, mean.spl, f"{paper[2]} / {paper[3]}" if paper else ""]
            yield cells


def differences(found: Findings) -> Rows:
    """Each row's gain in SR over the one before. An episode's success is first averaged over the seeds."""
    yield "Navigator", "Step", "Split", "Gain in SR", "± by building", "Each seed", "Paper"
    for navigator in (run.navigator for run in found.study.first_runs):
        for rows in pairwise(_ROWS):
            for split in SPLITS[rows[1] == PRE_EXPLORATION :]:
                runs, paths = found.runs(navigator), [(each.scan, each.path) for each in found.episodes(split)]
                scans = [scan for scan, _ in paths]
                before, after = (np.array([successes(found.scores(run, row, split)) for run in runs]) for row in rows)
                seeds = ", ".join(f"{gain:+.1f}" for gain in (after - before).mean(axis=1))
                old, new = (TABLE_2.get((navigator, row, split)) for row in rows)
                gain, coarse = (paired(before.mean(axis=0), after.mean(axis=0), each) for each in (paths, scans))
                paper = f"{new[2] - old[2]:+.1f}" if old and new else ""
                yield navigator, " to ".join(rows), split, f"{gain}", coarse.margin, seeds, paper


def probes(found: Findings) -> Rows:
    """Figure 6, with what the sampler might have exploited."""
    yield "Run", "Paths", *(f"SR: {arm}" for arm in ARMS), "Loss", "Moves", "Metres", "Words", "Nats a word"
    for run in found.study.runs:
        for kind, probe in found.probes(run).items():
            columns = probe.losses, probe.moves, probe.metres, probe.words, probe.surprise
            yield run, kind, *(fmean(probe.successes[arm]) for arm in ARMS), *(f"{fmean(each):.2f}" for each in columns)


def hardness(found: Findings) -> Rows:
    """The APS's paths against random ones of as many moves, for the navigator that trained on neither."""
    yield "Run", "Loss: APS less random", "The same, at equal metres", "SR: APS less random"
    for run in found.study.runs:
        random, aps = (found.probes(run)[kind] for kind in ("random", "aps"))
        success = unpaired(random.successes["none"], aps.successes["none"])
        trend = np.polynomial.Polynomial.fit(random.metres, random.losses, 1)
        adjusted = unpaired(*((probe.losses - trend(np.array(probe.metres))).tolist() for probe in (random, aps)))
        yield run, f"{unpaired(random.losses, aps.losses):.3f}", f"{adjusted:.3f}", f"{success}"


def rewards(found: Findings) -> Rows:
    """The sampler's reward against a frozen navigator."""
    yield "Run", "First fifth of the rounds", "Last fifth", "Rise"
    for run in found.study.first_runs:
        series = found.rewards(run)
        count = max(1, len(series) // _END)
        first, last = series[:count], series[-count:]
        yield run, f"{fmean(first):.3f}", f"{fmean(last):.3f}", f"{unpaired(first, last):.3f}"
