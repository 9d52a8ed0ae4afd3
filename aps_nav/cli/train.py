"""`aps-nav train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from aps_nav.cli.options import MAX_SEED, Data, Device, Features
from aps_nav.cli.progress import note, progress

_LOSS_MEMORY = 0.95


def train(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", help="The run's folder. Name it again to resume.")],
    episodes: Annotated[Path | None, Option(metavar="FILE", help="Else R2R_train.json in the data folder.")] = None,
    glove: Annotated[Path | None, Option(metavar="FILE", help="GloVe vectors; else words start at random.")] = None,
    features: Features = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in YAML.")] = None,
    seed: Annotated[int | None, Option(min=0, max=MAX_SEED, help="Overrides the settings' seed.")] = None,
    device: Device = "auto",
) -> None:
    """Train the navigator and the speaker, then the path sampler against them."""
    import msgspec

    from aps_nav.datasets.episodes import read_episodes
    from aps_nav.datasets.features import open_features
    from aps_nav.files import read_yaml, write_json
    from aps_nav.language.glove import read_glove
    from aps_nav.models.devices import choose_device
    from aps_nav.training.corpus import load_corpus, set_aside
    from aps_nav.training.run import train_in
    from aps_nav.training.settings import Settings
    from aps_nav.training.trainer import Trainer

    settings = read_yaml(config, Settings, "settings file") if config else Settings()
    if seed is not None:
        settings = msgspec.structs.replace(settings, seed=seed)
    chosen = choose_device(device)
    kept, held = set_aside(read_episodes(episodes or data / "R2R_train.json"), settings.hold_out)
    corpus = load_corpus(data, kept, open_features(features) if features else None, settings, chosen)
    trainer = Trainer(corpus, settings, read_glove(glove, set(corpus.config.vocabulary)) if glove else {})
    note(f"training on {chosen}: {len(kept)} instructions, with {corpus.config.senses.kind}")

    total = sum(stage.steps for stage in trainer.stages)
    losses: dict[str, float] = {}
    with progress() as update:
        for report in train_in(out, trainer):
            name = report.stage.name
            loss = losses[name] = _LOSS_MEMORY * losses.get(name, report.loss) + (1 - _LOSS_MEMORY) * report.loss
            update(f"{name} {report.step}/{report.stage.steps}, loss {loss:.3f}", trainer.done / total)
            if report.step == report.stage.steps:
                note(f"{name}: done, loss {loss:.3f}")
    if held:
        write_json(out / "held_out.json", [episode.record() for episode in held])
        note(f"the episodes of the buildings set aside are in {out / 'held_out.json'}")
    print(out)
