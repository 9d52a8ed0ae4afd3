"""`aps-nav reproduce`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from aps_nav.cli.options import Data, Device, Features
from aps_nav.cli.progress import note, progress
from aps_nav.errors import ApsError

Preset = Literal["small", "dense", "paper"]


def reproduce(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="The study's folder. Name it again to resume, or to share work.")],
    preset: Annotated[Preset, Option(help="For a CPU, landmarks or embedded captions; or the paper's.")] = "small",
    glove: Annotated[Path | None, Option(metavar="FILE", help="GloVe vectors; else words start at random.")] = None,
    features: Features = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Changes to the preset, in YAML.")] = None,
    device: Device = "auto",
) -> None:
    """Run the APS paper's experiments, and write its Table 2, its Figures 5 to 9 and a test-split submission."""
    if not find_spec("matplotlib"):
        raise ApsError("the figures need matplotlib; install the package with its `figures` extra")

    import torch

    from aps_nav.datasets.features import open_features
    from aps_nav.files import check_writable
    from aps_nav.models.devices import choose_device
    from aps_nav.research.study.laboratory import Laboratory
    from aps_nav.research.study.programme import carry_out
    from aps_nav.research.study.study import read_study

    study, chosen = read_study(preset, config), choose_device(device)
    if (study.observations == "features") != bool(features):
        advice = "leave out --features, or set `observations: features`" if features else "give --features"
        raise ApsError(f"this study observes {study.observations}; {advice}")
    if preset == "paper" and not glove:
        raise ApsError("the paper's words start from GloVe; give --glove")
    torch.set_num_threads(1)  # rounding depends on it, and several processes use the cores better
    check_writable(out / "report.md")
    lab = Laboratory(study, data, open_features(features) if features else None, glove, chosen, out)
    note(f"{len(study.runs)} runs on {chosen}, with {study.observations}")
    with progress() as update:
        carry_out(lab, update)

    from aps_nav.research.study.report import write_report

    print(write_report(lab))
