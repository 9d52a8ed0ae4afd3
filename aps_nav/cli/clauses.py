"""`aps-nav clauses` and `aps-nav train-clauses`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aps_nav.cli import options
from aps_nav.cli.progress import note

# The corpus's own names for the fields.
_KEYS = {"figure": "figure", "verb": "verb", "relation": "spatialRelation", "landmark": "landmark"}


def clauses(
    words: Annotated[list[str], Argument(metavar="TEXT")],
    as_json: options.Json = False,
    weights: options.Weights = None,
) -> None:
    """Print the spatial description clauses of a text, one a line."""
    from aps_nav.language.extractor import ClauseExtractor, folder_in

    text = " ".join(words).encode(errors="replace").decode()
    found = [clause.spans() for clause in ClauseExtractor(folder_in(weights))(text)]
    if as_json:
        print(json.dumps([{_KEYS[name]: span._asdict() for name, span in spans.items()} for spans in found]))
        return
    for spans in found:
        print("  ".join(f"{name}: {' '.join(span.text.split())!r}" for name, span in spans.items()))
    if not found:
        note("the text has no clause")


def train_clauses(
    stata: Annotated[Path, Option(metavar="DIR", help="The Stata corpus, with a folder for each floor.")],
    out: Annotated[Path, Option(metavar="DIR", help="A folder of weights. The result is its folder `directions`.")],
    data: Annotated[Path | None, Option(metavar="DIR", help="An R2R folder, for further demonstrations.")] = None,
    trees: Annotated[bool, Option("--trees", help="Boost the cost for tagged maps too.")] = False,
    seed: Annotated[int, Option(min=0, max=options.MAX_SEED, help="Seeds the order and the noise.")] = 0,
) -> None:
    """Train the clause extractor, the costs by LEARCH, and the policy for unmapped buildings."""
    from functools import partial
    from tempfile import TemporaryDirectory

    from aps_nav.datasets.episodes import read_episodes
    from aps_nav.datasets.stata import read_floors
    from aps_nav.errors import ApsError
    from aps_nav.language.extractor import SHIPPED
    from aps_nav.training.corpus import read_building
    from aps_nav.training.learch import Schedule, check_trees
    from aps_nav.training.reading import Course, train_reader

    if (folder := out / SHIPPED.name).exists():
        raise ApsError(f"{folder} exists already; remove it, or name another folder")
    if trees or data:
        check_trees()
    floors, episodes = read_floors(stata), read_episodes(data / "R2R_train.json") if data else []
    course = Course(stata=Schedule(seed=seed), trees=trees)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out) as scratch:  # so that no half of a reader is ever found
        made = Path(scratch, SHIPPED.name)
        train_reader(floors, episodes, partial(read_building, data or stata, features=None), course, made, note)
        made.rename(folder)
    print(folder)
