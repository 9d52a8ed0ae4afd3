"""A training run in a folder: started, checkpointed, resumed and finished."""

import copy
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from aps_nav.errors import ApsError
from aps_nav.files import exclusive
from aps_nav.models.checkpoint import CONFIG_NAME, save_models
from aps_nav.training.calibration import Trying, calibrate, try_episodes
from aps_nav.training.resume import load_progress, save_progress, share_progress
from aps_nav.training.trainer import Report, Trainer

SAVE_PERIOD = 30.0  # seconds
STATE_NAME = "training_state.safetensors"


def run_resumably(trainer: Trainer, state: Path, save_period: float = SAVE_PERIOD) -> Iterator[Report]:
    """Run `trainer` from where the `state` file says, if there is one. That is kept up to date, and holds the end."""
    if trainer.ranks.is_first and state.exists():
        load_progress(trainer, state)
    elif not any(stage.steps for stage in trainer.stages):
        save_progress(trainer, state)
    share_progress(trainer)
    saved = time.monotonic()
    for report in trainer.run():
        if report.step == report.stage.steps or time.monotonic() - saved >= save_period:
            save_progress(trainer, state)
            saved = time.monotonic()
        yield report


def train_in(
    folder: Path, trainer: Trainer, held: Sequence[Trying] = (), save_period: float = SAVE_PERIOD
) -> Iterator[Report]:
    """Run `trainer` from where the run in `folder` stopped, calibrate on the `held` buildings, and save."""
    state = folder / STATE_NAME
    if not trainer.ranks.is_first:
        yield from run_resumably(trainer, state)
        return
    with exclusive(folder, "training run"):
        if (folder / CONFIG_NAME).exists() and not state.exists():
            raise ApsError(f"{folder} holds weights already; train into a new folder")
        yield from run_resumably(trainer, state, save_period)
        corpus, models = trainer.corpus, copy.deepcopy(trainer.models).cpu().eval()
        if held and models.aligners:
            models.calibration = calibrate([trial for each in held for trial in try_episodes(models, *each)])
        texts = {"instructions": corpus.examples, "goal_commands": corpus.goals, "long_directions": corpus.long}
        facts = {name: len(own or ()) for name, own in texts.items()}
        facts |= {"buildings": len(corpus.world.nodes), "processes": trainer.ranks.size}
        save_models(models, folder, {**facts, "settings": msgspec.to_builtins(trainer.settings)})
