"""The order of training: Algorithm 1 from start to finish, and then the aligners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from torch import Tensor

from aps_nav.models.checkpoint import Models
from aps_nav.training.layouts import Layout
from aps_nav.training.objectives import Objectives
from aps_nav.training.settings import Settings


@dataclass(frozen=True)
class TrainingStage:
    """`steps` batches, a share `thin` on thinned graphs. `losses` gives one loss for each model named in `rates`."""

    name: str
    steps: int
    rates: dict[str, float]
    losses: Callable[[Layout], tuple[Tensor, ...]]
    thin: float = 0.0
    respaced: float = 0.0  # the share on other viewpoints; `thin` is a share of the rest


def recipe(lessons: Objectives, settings: Settings, models: Models, only: Sequence[str]) -> list[TrainingStage]:
    """The stages in order, or `only` some. The one named "frozen" is an experiment, and runs only if it is named."""
    steps, thin, brisk = settings.steps, settings.thinned, settings.ranking_learning_rate
    rate, gentle = {"follower": settings.learning_rate}, {"follower": settings.fine_tune_learning_rate}
    rival, trial = {"sampler": settings.sampler_learning_rate}, {"follower": settings.reinforcement_learning_rate}
    loop = (gentle | rival, lessons.compete) if settings.paths == "aps" else (gentle, lessons.follow_random_paths)
    varied = thin, settings.respaced
    stages = [
        TrainingStage("follower", steps.follower, rate, lessons.follow_humans, thin / 2),  # line 6
        TrainingStage("speaker", steps.speaker, {"speaker": brisk}, lessons.speak, *varied),  # line 7
        TrainingStage("sampler", steps.sampler, {"sampler": settings.learning_rate}, lessons.imitate_paths),  # line 8
        TrainingStage("adversarial", steps.adversarial, *loop),  # lines 11 to 19
        TrainingStage("augmented", steps.augmented, rate, lessons.follow_samples, thin / 2),  # line 21
        TrainingStage("fine_tune", steps.fine_tune, gentle, lessons.follow_humans, thin / 2),  # line 22
        TrainingStage("reinforce", steps.reinforce * models.follower.IS_REINFORCED, trial, lessons.reinforce),
        *(
            TrainingStage(
                f"aligner {i + 1}", steps.aligner, {f"aligners.{i}": brisk}, partial(lessons.rank, aligner), *varied
            )
            for i, aligner in enumerate(models.aligners)
        ),
    ]
    frozen = TrainingStage("frozen", steps.adversarial, rival, lessons.provoke)
    return [stage for stage in (*stages, frozen) if stage.name in only] if only else stages
