"""A training run's exact state on disk, so that it can go on after a stop."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from aps_nav.errors import ApsError
from aps_nav.files import reading, replacing
from aps_nav.models.checkpoint import Models
from aps_nav.models.migration import upgraded, widened
from aps_nav.training.adversarial import AdversarialBuffer
from aps_nav.training.corpus import Corpus
from aps_nav.training.examples import Examples
from aps_nav.training.settings import Settings, by_viewpoints
from aps_nav.training.trainer import Trainer

FORMAT_VERSION, _OLDEST_VERSION = 4, 3


def save_progress(trainer: Trainer, path: Path) -> None:
    """Write the weights, the optimisers' moments and the sampled pairs, atomically. Only the first process does."""
    if trainer.ranks.is_first:
        with replacing(path) as scratch:
            scratch.write_bytes(_dump(trainer))


def share_progress(trainer: Trainer) -> None:
    """Put every process where the first is, with no shared disk. One with other settings or data is refused."""
    ranks = trainer.ranks
    content = ranks.exchange(_dump(trainer) if ranks.is_first and ranks.size > 1 else b"")[0]
    if not ranks.is_first:
        with NamedTemporaryFile() as file:
            Path(file.name).write_bytes(content)
            load_progress(trainer, Path(file.name))


def _dump(trainer: Trainer) -> bytes:
    tensors = {f"models/{name}": value for name, value in trainer.models.state_dict().items()}
    for learner_name, learner in trainer.learners.items():
        for number, moments in learner.optimizer.state_dict()["state"].items():
            tensors.update({f"{learner_name}/{number}/{name}": value for name, value in moments.items()})
    if trainer.contest.pairs:
        tensors.update({f"pairs/{name}": value for name, value in Examples.join(trainer.contest.pairs).tables.items()})
    facts = {
        "format_version": FORMAT_VERSION,
        "settings": msgspec.to_builtins(trainer.settings),
        "corpus": fingerprint(trainer.corpus),
        "done": trainer.done,
        "updates": trainer.models.updates,
        "past_losses": trainer.contest.past_losses,
    }
    on_cpu = {name: value.cpu().contiguous() for name, value in tensors.items()}
    return safetensors.torch.save(on_cpu, {"facts": json.dumps(facts)})


def load_progress(trainer: Trainer, path: Path) -> None:
    """Put a fresh trainer where a saved run stopped. A run with other settings or data is refused."""
    with _opened(path) as (facts, group):
        settings = _settings_of(facts, path)
        if settings != trainer.settings and settings == by_viewpoints(trainer.settings):  # it goes on as it began
            trainer.begin(settings)
        if changed := _differences(trainer, settings, facts["corpus"]):
            if not trainer.ranks.is_first:
                raise ApsError(f"the first process has other {changed}; give every machine the same")
            raise ApsError(f"the run in {path.parent} had other {changed}; restore that, or use a new folder")
        for name, learner in trainer.learners.items():
            state = learner.optimizer.state_dict()
            weights = [each for own in learner.optimizer.param_groups for each in own["params"]]
            for key, value in group(name).items():
                number, moment = key.split("/")
                state["state"].setdefault(int(number), {})[moment] = widened(value, weights[int(number)])
            learner.optimizer.load_state_dict(state)
        trainer.done = facts["done"]
    inherit(trainer.models, path, list(trainer.models.updates))
    saved = read_buffer(path, trainer.corpus.world.device)
    trainer.contest.pairs, trainer.contest.past_losses = saved.pairs, saved.past_losses


def inherit(models: Models, path: Path, names: Iterable[str]) -> None:
    """Take the models of these names from a saved run."""
    with _opened(path) as (facts, group):
        for name in names:
            model = models.get_submodule(name)
            model.load_state_dict(upgraded(group(f"models/{name}", "."), model.state_dict()))
            models.updates[name] = facts["updates"][name]


def read_buffer(path: Path, device: torch.device) -> AdversarialBuffer:
    """The pairs and the losses that a saved run collected."""
    with _opened(path) as (facts, group):
        tables = {name: value.to(device) for name, value in group("pairs").items()}
        return AdversarialBuffer([Examples(**tables)] if tables else [], facts["past_losses"])


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Callable[..., dict[str, torch.Tensor]]]]:
    """A state's facts, and a function that gives the tensors under a prefix."""
    with reading(path, "training state", SafetensorError, KeyError, TypeError), safe_open(path, "pt") as file:

        def group(prefix: str, separator: str = "/") -> dict[str, torch.Tensor]:
            names = [name for name in file.keys() if name.startswith(prefix + separator)]  # noqa: SIM118 (not a dict)
            return {name.removeprefix(prefix + separator): file.get_tensor(name).clone() for name in names}

        yield json.loads(file.metadata()["facts"]), group


def _settings_of(facts: dict, path: Path) -> Settings:
    if (version := facts["format_version"]) not in (_OLDEST_VERSION, FORMAT_VERSION):
        raise ApsError(f"{path} has format {version}; this release reads {_OLDEST_VERSION} to {FORMAT_VERSION}")
    saved = msgspec.convert(facts["settings"], Settings)
    return by_viewpoints(saved) if version == _OLDEST_VERSION else saved


def _differences(trainer: Trainer, saved: Settings, data: str) -> str:
    changed = [name for name in saved.__struct_fields__ if getattr(saved, name) != getattr(trainer.settings, name)]
    if data != fingerprint(trainer.corpus):
        changed.append("data")
    return ", ".join(changed)


def fingerprint(corpus: Corpus) -> str:
    """A digest that tells other training data from this."""
    digest = hashlib.sha256(msgspec.json.encode([corpus.config.senses, corpus.config.vocabulary]))
    examples = [
        table for each in (corpus.examples, corpus.goals, corpus.long) if each for table in each.tables.values()
    ]
    for tensor in (*examples, corpus.world.neighbours, corpus.world.coverage, corpus.rooms):
        digest.update(tensor.cpu().numpy().tobytes())
    return digest.hexdigest()
