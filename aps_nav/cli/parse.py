"""`aps-nav parse` and `aps-nav train-parser`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aps_nav.cli import options
from aps_nav.cli.progress import progress
from aps_nav.cli.scene import printable

ROUNDS = 180


def parse(
    words: Annotated[list[str], Argument(metavar="TEXT")],
    as_json: options.Json = False,
    weights: options.Weights = None,
) -> None:
    """Print what a text means, with no map."""
    import msgspec

    from aps_nav.language.parser import load_parser
    from aps_nav.language.spelling import respell
    from aps_nav.language.telling import lines_of

    task = load_parser(weights)(respell(" ".join(words).encode(errors="replace").decode()))
    if as_json:
        print(msgspec.json.encode(task).decode())
    else:
        print(*map(printable, [f"{task.act} (confidence {task.confidence:.2f})", *lines_of(task)]), sep="\n")


def train_parser(
    out: Annotated[Path, Option(metavar="DIR", help="A folder of weights. The result is its folder `parser`.")],
    data: Annotated[Path | None, Option(metavar="DIR", help="Holds any of r2r/, stata/ and huric*.jsonl.")] = None,
    sentences: Annotated[list[Path] | None, Option(metavar="FILE", help="Labelled sentences of your own.")] = None,
    encoder: Annotated[str, Option(metavar="NAME", help="A small BERT's hub name or folder; else MiniLM.")] = "",
    rounds: Annotated[int, Option(min=1, help="Of 1,024 sentences each.")] = ROUNDS,
    seed: options.Seed = 0,
) -> None:
    """Train the parser. Name the same folder again to resume."""
    from aps_nav.language.parser import SHIPPED
    from aps_nav.training.parsing import fitting

    sources, folder = fitting.sources_of(data, sentences or ()), out / SHIPPED.name
    with progress() as update:
        for done, loss in fitting.train_parser(sources, folder, encoder or fitting.ENCODER, rounds, seed):
            update(f"round {done} of {rounds}, loss {loss:.3f}", done / rounds)
    print(folder)
