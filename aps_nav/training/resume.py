"""A training run's exact state on disk, so that it can go on after a stop."""

import hashlib
import json
from pathlib import Path

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from aps_nav.errors import ApsError
from aps_nav.files import reading, replacing
from aps_nav.training.examples import Examples
from aps_nav.training.trainer import Trainer

FORMAT_VERSION = 2


def save_progress(trainer: Trainer, path: Path) -> None:
    """Write the weights, the optimisers' moments and the sampled pairs, atomically."""
    tensors = {f"models/{name}": value for name, value in trainer.models.state_dict().items()}
    for learner_name, learner in trainer.learners.items():
        for number, moments in learner.optimizer.state_dict()["state"].items():
            tensors.update({f"{learner_name}/{number}/{name}": value for name, value in moments.items()})
    if trainer.contest.pairs:
        tensors.update({f"pairs/{name}": value for name, value in vars(Examples.join(trainer.contest.pairs)).items()})
    facts = {
        "format_version": FORMAT_VERSION,
        "settings": msgspec.to_builtins(trainer.settings),
        "corpus": _fingerprint(trainer),
        "done": trainer.done,
        "updates": trainer.models.updates,
        "past_losses": trainer.contest.past_losses,
    }
    with replacing(path) as scratch:
        on_cpu = {name: value.cpu().contiguous() for name, value in tensors.items()}
        scratch.write_bytes(safetensors.torch.save(on_cpu, {"facts": json.dumps(facts)}))


def load_progress(trainer: Trainer, path: Path) -> None:
    """Put a fresh trainer where a saved run stopped. A run with other settings or data is refused."""
    with reading(path, "training state", SafetensorError, KeyError, TypeError), safe_open(path, "pt") as file:
        facts = json.loads(file.metadata()["facts"])
        _check_same_run(trainer, facts, path)

        def group(prefix: str) -> dict[str, torch.Tensor]:
            names = [name for name in file.keys() if name.startswith(f"{prefix}/")]  # noqa: SIM118 (not a dict)
            return {name.removeprefix(f"{prefix}/"): file.get_tensor(name).clone() for name in names}

        trainer.models.load_state_dict(group("models"))
        for name, learner in trainer.learners.items():
            state = learner.optimizer.state_dict()
            for key, value in group(name).items():
                number, moment = key.split("/")
                state["state"].setdefault(int(number), {})[moment] = value
            learner.optimizer.load_state_dict(state)
        if pairs := group("pairs"):
            device = trainer.corpus.world.device
            trainer.contest.pairs = [Examples(**{name: value.to(device) for name, value in pairs.items()})]
        trainer.done, trainer.models.updates = facts["done"], facts["updates"]
        trainer.contest.past_losses = facts["past_losses"]


def _check_same_run(trainer: Trainer, facts: dict, path: Path) -> None:
    if facts["format_version"] != FORMAT_VERSION:
        raise ApsError(f"{path} has format {facts['format_version']}; this release reads {FORMAT_VERSION}")
    settings = msgspec.to_builtins(trainer.settings)
    changed = [name for name, value in settings.items() if facts["settings"].get(name) != value]
    if facts["corpus"] != _fingerprint(trainer):
        changed.append("data")
    if changed:
        raise ApsError(f"the run in {path.parent} had other {', '.join(changed)}; restore that, or use a new folder")


def _fingerprint(trainer: Trainer) -> str:
    corpus = trainer.corpus
    digest = hashlib.sha256(msgspec.json.encode(corpus.config))
    examples = [table for each in (corpus.examples, corpus.goals) if each for table in vars(each).values()]
    for tensor in (*examples, corpus.world.neighbours, corpus.world.coverage, corpus.rooms):
        digest.update(tensor.cpu().numpy().tobytes())
    return digest.hexdigest()
