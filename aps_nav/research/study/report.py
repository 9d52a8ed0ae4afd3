"""What a finished study leaves for its reader: `report.md`, the plots, and the test split's results."""

from pathlib import Path

from matplotlib.figure import Figure

from aps_nav.files import replacing, write_json
from aps_nav.research.study import figures, tables
from aps_nav.research.study.findings import Findings
from aps_nav.research.study.laboratory import Laboratory

_FIGURES = {
    5: ("The share of the augmented data", figures.augmentation_ratio),
    6: ("The difficulty of the sampled paths", figures.difficulty),
    7: ("Steps of pre-exploration", figures.pre_exploration_steps),
    8: ("Gain against feature difference", figures.feature_difference),
    9: ("The route that pre-exploration helps most", figures.example_route),
}
_INCHES, _DPI = (11, 3.4), 90


def write_report(lab: Laboratory) -> Path:
    """Write them all, and give the report's path."""
    found, study, path = Findings(lab), lab.study, lab.out / "report.md"
    write_json(lab.out / "submission_test.json", found.submission())
    counts = [len(found.episodes(split)) for split in ("val_seen", "val_unseen")]
    parts = [
        "# The APS paper's experiments",
        f"Observations: {lab.corpus.config.senses.backbone or 'landmarks from captions'}. "
        f"Runs, by navigator and seed: {', '.join(map(str, study.runs))}. They share one speaker. "
        f"Each episode is one greedy run with no map, on {counts[0]:,} val-seen and {counts[1]:,} val-unseen "
        "instructions. The paper's SR / SPL are on ResNet-152 features. Intervals are 95%.",
        "## Table 2",
        tables.markdown(tables.table_2(found)),
        "## Paired differences",
        "The intervals are over paths, or over buildings, for these trained models. "
        "They leave out the spread between seeds.",
        tables.markdown(tables.differences(found)),
        "## The sampler",
        tables.markdown(tables.hardness(found)),
        tables.markdown(tables.rewards(found)),
    ]
    for number, (title, draw) in _FIGURES.items():
        figure, name = Figure(_INCHES, layout="constrained"), f"figure_{number}.png"
        parts += [f"## Figure {number}: {title}", f"![{title}]({name})", tables.markdown(draw(found, figure))]
        with replacing(lab.out / name) as scratch:
            figure.savefig(scratch, format="png", dpi=_DPI)
    with replacing(path) as scratch:
        scratch.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return path
