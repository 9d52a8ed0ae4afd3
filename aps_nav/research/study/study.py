"""What a reproduction runs: a preset, with any changes of the user's."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import replace

from aps_nav.errors import ApsError
from aps_nav.files import Count, Positive, read_yaml, reading
from aps_nav.models.policies import policy_named
from aps_nav.training.settings import Adaptation, Rate, Settings

PRESETS = Path(__file__).parent / "presets"
ARMS = ("none", "random", "aps")  # the augmented data

_USUAL_STEPS = 40  # of pre-exploration, for a navigator whose number is not given


class Run(msgspec.Struct, frozen=True):
    """One navigator, from one seed."""

    navigator: str
    seed: int

    def __str__(self) -> str:
        return f"{self.navigator}-{self.seed}"


class Study(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything but the data that decides the results."""

    observations: Literal["landmarks", "captions", "features"]  # "captions" are embedded by the `encoder`
    seeds: dict[str, Count]  # how many, for each navigator
    equal_updates: bool  # every arm gets as many updates; the one without augmentation gets them on human data
    ratios: tuple[Rate, ...]  # of the augmented data, beside none and all of it (Figure 5)
    submit: str  # the navigator that answers the test split
    training: Settings
    pre_exploration: Adaptation  # but for its steps:
    pre_exploration_steps: dict[str, Positive]  # those for the table,
    curve: tuple[Positive, ...]  # and for Figure 7
    ablated: tuple[str, ...] = ("seq2seq", "follower")  # the navigators of Figures 5 and 7
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"  # a hub name or a folder
    probes: Annotated[int, msgspec.Meta(ge=2)] = 1500  # paths of each kind for Figure 6

    @property
    def runs(self) -> list[Run]:
        """Every navigator with each of its seeds."""
        first = self.training.seed
        return [Run(navigator, first + number) for navigator, count in self.seeds.items() for number in range(count)]

    @property
    def first_runs(self) -> list[Run]:
        """Every navigator with its first seed."""
        return [run for run in self.runs if run.seed == self.training.seed]

    def is_ablated(self, run: Run) -> bool:
        """Whether the run is in Figures 5 and 7."""
        return run in self.first_runs and run.navigator in self.ablated

    def settings(self, run: Run, arm: str = "aps", ratio: float = 1.0) -> Settings:
        """How one arm is trained. A `ratio` shortens the loop that collects the augmented data."""
        steps = self.training.steps
        rounds = 0 if arm == "none" else max(1, round(ratio * steps.adversarial))
        if self.equal_updates:
            steps = replace(steps, augmented=steps.augmented + steps.adversarial - rounds)
        elif arm == "none":
            steps = replace(steps, augmented=0, fine_tune=0)
        steps = replace(steps, adversarial=rounds)
        paths = "random" if arm == "random" else "aps"
        return replace(self.training, navigator=run.navigator, seed=run.seed, paths=paths, steps=steps)

    def table_steps(self, run: Run) -> int:
        """The steps of pre-exploration for the table. They are fixed beforehand, and never chosen by the result."""
        return self.pre_exploration_steps.get(run.navigator, _USUAL_STEPS)

    def snapshots(self, run: Run) -> list[int]:
        """The steps of pre-exploration after which the run is scored."""
        return sorted({self.table_steps(run), *(self.curve if self.is_ablated(run) else ())})


def read_study(preset: str, changes: Path | None = None) -> Study:
    """A preset, with the values in the YAML file of `changes` in place of its own."""
    values = read_yaml(PRESETS / f"{preset}.yaml", dict[str, Any], "preset")
    if changes:
        values = _overlay(values, read_yaml(changes, dict[str, Any], "settings file"))
    with reading(changes or preset, "settings file"):
        study = msgspec.convert(values, Study, strict=False)
    for run in study.first_runs:
        policy_named(run.navigator)
    if not study.seeds.get(study.submit):
        raise ApsError(f"`submit` names {study.submit!r}, which has no `seeds`")
    if not study.training.steps.adversarial:
        raise ApsError("the study needs some `adversarial` steps")
    if study.training.hold_out or study.training.sizes.aligners:
        raise ApsError("the paper sets no building aside and has no aligners; use `aps-nav train` for those")
    return study


def _overlay(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {name: _overlay(base.get(name), value) for name, value in changes.items()}
