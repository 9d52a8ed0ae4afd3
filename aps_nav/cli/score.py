"""`aps-nav score`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aps_nav.cli.options import Data, Episodes, Json
from aps_nav.cli.progress import note

_LABELS = {"length": "length", "ne": "NE", "ndtw": "nDTW"}
_IN_METRES = ("length", "ne")


def score(
    data: Data,
    episodes: Episodes,
    results: Annotated[Path, Argument(help="Results in the leaderboard's format.")],
    partial: Annotated[bool, Option("--partial", help="Score only the episodes that have a result.")] = False,
    as_json: Json = False,
) -> None:
    """Score results: length, NE, SR, OSR, SPL, nDTW, SDTW and CLS."""
    from aps_nav.datasets.episodes import read_episodes
    from aps_nav.evaluation.metrics import mean_scores, score_results
    from aps_nav.evaluation.results import read_results

    answers = read_results(results)
    scores = score_results(data, read_episodes(episodes), answers, partial)
    if strangers := len(answers) - len(scores):
        note(f"{strangers} results belong to no episode of {episodes}, and are left out")
    means = asdict(mean_scores(list(scores.values())))
    if as_json:
        print(json.dumps({"episodes": len(scores), **means}))
        return
    print(f"episodes {len(scores):6}")
    for name, value in means.items():
        print(f"{_LABELS.get(name, name.upper()):8} {value:6.2f} {'m' if name in _IN_METRES else '%'}")
