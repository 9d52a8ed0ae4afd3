import json
import math
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import Episode
from aps_nav.errors import ApsError
from aps_nav.evaluation.metrics import Judge
from aps_nav.evaluation.results import Result
from support.buildings import read, write
from support.commands import refusal, succeeds

EPISODE = Episode("1_0", "flat", ("0_0", "1_0", "2_0", "3_0"), 0.0, "Go.")


@pytest.fixture(scope="module")
def building(data):
    return read_graph(data, "flat")


def test_a_detour_worked_by_hand(building):
    scores = Judge(building).score(EPISODE, ["0_0", "0_0", "0_1", "1_1", "1_0", "2_0"])
    ndtw = 100 * math.exp(-(0 + 2 + 2 + 0 + 0 + 2) / (3 * 4))
    coverage = (3 + math.exp(-2 / 3)) / 4
    cls = 100 * coverage * 6 * coverage / 8
    expected = {"length": 8, "ne": 2, "sr": 100, "osr": 100, "spl": 75, "ndtw": ndtw, "sdtw": ndtw, "cls": cls}
    assert asdict(scores) == pytest.approx(expected)


@given(st.lists(st.integers(0, 11), max_size=12))
def test_no_route_beats_the_reference(building, choices):
    route = ["0_0"]
    for choice in choices:
        neighbours = sorted(building.graph[route[-1]])
        route.append(neighbours[choice % len(neighbours)])
    scores, best = Judge(building).score(EPISODE, route), Judge(building).score(EPISODE, EPISODE.path)
    assert 0 <= scores.spl <= scores.sr <= scores.osr <= 100 and scores.sdtw <= scores.ndtw
    assert scores.ndtw <= best.ndtw == 100 and scores.cls <= best.cls == 100


@pytest.mark.parametrize(("route", "cause"), [(["1_0"], "begins at"), (["0_0", "3_0"], "no edge"), (["0_0", "x"], "x")])
def test_an_impossible_route_is_refused(building, route, cause):
    with pytest.raises(ApsError, match=cause):
        Judge(building).score(EPISODE, route)


def test_results_give_matterport_headings(building):
    result = Result.of_route(EPISODE, ["0_0", "0_1", "1_1", "1_0"], building.positions)
    assert [heading for _, heading, _ in result.trajectory] == pytest.approx([math.pi / 2, 0, math.pi / 2, math.pi])


def test_missing_doubled_and_goalless_episodes(data, tmp_path):
    records = read(data / "R2R_val_unseen.json")
    answer = {"instr_id": "flat0_0", "trajectory": [[name, 0, 0] for name in records[0]["path"]]}
    options = {"data": data, "episodes": data / "R2R_val_unseen.json"}
    results = write(tmp_path / "results.json", [answer])
    assert "8 of 9 episodes have no result" in refusal("score", results, **options)
    assert json.loads(succeeds("score", results, "--partial", "--json", **options).stdout)["spl"] == 100
    assert "two results" in refusal("score", write(tmp_path / "twice.json", [answer, answer]), **options)
    test_split = write(tmp_path / "test.json", [records[0] | {"path": records[0]["path"][:1]}])
    assert "no goals" in refusal("score", results, data=data, episodes=test_split)


def test_the_figures_of_another_evaluator_are_reproduced(shared_data):
    data = shared_data / "r2r"
    options = {"data": data, "episodes": data / "R2R_val_unseen.json"}
    run = succeeds("score", data / "scored" / "val_unseen_100_episodes.json", "--partial", "--json", **options)
    known = {"length": 18.35, "ne": 7.46, "sr": 21, "osr": 46, "spl": 13.78, "ndtw": 32.82, "sdtw": 14.81, "cls": 32.82}
    assert json.loads(run.stdout) == pytest.approx(known | {"episodes": 100}, abs=0.005)
    run = succeeds("score", data / "scored" / "val_unseen_random_agent.json", "--json", **options)
    assert json.loads(run.stdout)["episodes"] == 2349
