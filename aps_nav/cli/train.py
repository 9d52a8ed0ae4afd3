"""`aps-nav train`."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aps_nav.cli.options import MAX_SEED, Data, Device, Features
from aps_nav.cli.progress import note, progress
from aps_nav.errors import ApsError

if TYPE_CHECKING:
    from aps_nav.training.trainer import Report, Trainer

_LOSS_MEMORY = 0.95


def train(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder. Name it again to resume.")],
    episodes: Annotated[Path | None, Option(metavar="FILE", help="Else R2R_train.json in the data folder.")] = None,
    goals: Annotated[Path | None, Option(metavar="FILE", help="Commands that name a goal, such as REVERIE's.")] = None,
    long: Annotated[Path | None, Option(metavar="FILE", help="Long directions, such as RxR's.")] = None,
    encoder: Annotated[str, Option(metavar="NAME", help="A text encoder's hub name or folder, for word vectors.")] = "",
    glove: Annotated[Path | None, Option(metavar="FILE", help="Or GloVe vectors; else words start at random.")] = None,
    features: Features = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in YAML.")] = None,
    navigator: Annotated[str, Option(metavar="NAME", help="Overrides the settings': follower, seq2seq or rcm.")] = "",
    seed: Annotated[int | None, Option(min=0, max=MAX_SEED, help="Overrides the settings' seed.")] = None,
    device: Device = "auto",
) -> None:
    """Train the navigator and the speaker, the path sampler against them, and the aligners that rank routes."""
    if encoder and glove:
        raise ApsError("give the word vectors by --encoder or by --glove, and not both")

    from msgspec.structs import replace

    from aps_nav.datasets.episodes import by_scan, read_episodes
    from aps_nav.datasets.features import open_features
    from aps_nav.files import read_yaml, write_json
    from aps_nav.language.encoder import encode_texts
    from aps_nav.language.glove import read_glove
    from aps_nav.language.vocabulary import SPECIAL_WORDS
    from aps_nav.models.policies import policy_named
    from aps_nav.models.ranks import joined
    from aps_nav.training.calibration import read_held
    from aps_nav.training.corpus import load_corpus, set_aside
    from aps_nav.training.run import train_in
    from aps_nav.training.settings import Settings
    from aps_nav.training.trainer import Trainer

    with joined(device, note) as (ranks, chosen):
        settings = read_yaml(config, Settings, "settings file") if config else Settings()
        settings = replace(
            settings, seed=settings.seed if seed is None else seed, navigator=navigator or settings.navigator
        )
        policy_named(settings.navigator)
        kept, held = set_aside(read_episodes(episodes or data / "R2R_train.json"), settings.hold_out)
        with ranks.taking_turns():
            commands, lengthy = (read_episodes(path) if path else [] for path in (goals, long))
            store = open_features(features) if features else None
        corpus = load_corpus(data, kept, commands, store, settings, chosen, lengthy)
        if not ranks.is_first:  # it is sent the first one's weights, with their word vectors
            deque(train_in(out, Trainer(corpus, settings, {}, ranks=ranks)), maxlen=0)
            return

        scans, words = by_scan(held), corpus.config.vocabulary[len(SPECIAL_WORDS) :]
        buildings = read_held(data, [*held, *(one for one in (*commands, *lengthy) if one.scan in scans)], store)
        vectors = read_glove(glove, set(words)) if glove else encode_texts(encoder, words) if encoder else {}
        trainer = Trainer(corpus, settings, vectors, ranks=ranks)
        note(f"training on {ranks.describe(chosen)}: {len(kept)} instructions, with {corpus.config.senses.kind}")
        _show(train_in(out, trainer, buildings), trainer)
        if held:
            write_json(out / "held_out.json", [episode.record() for episode in held])
            note(f"the episodes of the buildings set aside are in {out / 'held_out.json'}")
        else:
            note("no building was set aside (hold_out), so the planner's confidence is not calibrated")
    print(out)


def _show(reports: Iterator["Report"], trainer: "Trainer") -> None:
    total = sum(stage.steps for stage in trainer.stages)
    losses: dict[str, float] = {}
    with progress() as update:
        for report in reports:
            name = report.stage.name
            loss = losses[name] = _LOSS_MEMORY * losses.get(name, report.loss) + (1 - _LOSS_MEMORY) * report.loss
            update(f"{name} {report.step}/{report.stage.steps}, loss {loss:.3f}", trainer.done / total)
            if report.step == report.stage.steps:
                note(f"{name}: done, loss {loss:.3f}")
