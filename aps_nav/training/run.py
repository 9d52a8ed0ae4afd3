"""A training run in a folder: started, checkpointed, resumed and finished."""

import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from aps_nav.errors import ApsError
from aps_nav.files import exclusive
from aps_nav.models.checkpoint import CONFIG_NAME, save_models
from aps_nav.training.resume import load_progress, save_progress
from aps_nav.training.trainer import Report, Trainer

SAVE_PERIOD = 30.0  # seconds
STATE_NAME = "training_state.safetensors"


def train_in(folder: Path, trainer: Trainer, save_period: float = SAVE_PERIOD) -> Iterator[Report]:
    """Run `trainer` from where the run in `folder` stopped, and leave the weights there."""
    state = folder / STATE_NAME
    with exclusive(folder, "training run"):
        if state.exists():
            load_progress(trainer, state)
        elif (folder / CONFIG_NAME).exists():
            raise ApsError(f"{folder} holds weights already; train into a new folder")
        saved = time.monotonic()
        for report in trainer.run():
            if report.step == report.stage.steps or time.monotonic() - saved >= save_period:
                save_progress(trainer, state)
                saved = time.monotonic()
            yield report
        corpus = trainer.corpus
        facts = {"instructions": len(corpus.examples), "buildings": len(corpus.world.nodes)}
        save_models(trainer.models, folder, {**facts, "settings": msgspec.to_builtins(trainer.settings)})
