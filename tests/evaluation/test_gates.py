"""Accuracy through the real commands. A system that cannot read, or cannot see, fails each gate."""

import json
import random
from collections import Counter
from pathlib import Path

import msgspec
import pytest

from aps_nav.evaluation.orders import Sketch, outcome_of, read_orders
from aps_nav.files import read_json
from support.commands import run_here

TUNING = Path(__file__).parents[2] / "benchmarks" / "order_sets" / "tuning"
LEAST_RIGHT, MOST_WRONG = 0.8, 0.03
SCAN, LEAST_SR = "8194nk5LbLH", 80


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_everyday_orders_are_right_and_shuffled_ones_are_not(tmp_path, capsys, is_shuffled):
    sketch, orders = read_json(TUNING / "hotel.json", Sketch, "building"), read_orders(TUNING / "hotel.jsonl")
    sketch.draw(tmp_path)
    run_here("site", "import", map=tmp_path / "map.yaml", landmarks=tmp_path / "tags.geojson", out=tmp_path / "site")
    orders = orders[::3] if is_shuffled else orders
    asked = random.Random(0).sample(orders, len(orders)) if is_shuffled else orders
    (tmp_path / "requests").write_bytes(msgspec.json.Encoder().encode_lines(asked))
    capsys.readouterr()
    run_here("plan", site=tmp_path / "site", requests=tmp_path / "requests")
    paths = [
        one["path"] if one["status"] == "ok" else None for one in map(json.loads, capsys.readouterr().out.splitlines())
    ]
    outcomes = [outcome_of(*pair, sketch.shapes(), list(sketch.rooms)) for pair in zip(orders, paths, strict=True)]
    moved, everything = (
        Counter(one for one, order in zip(outcomes, orders, strict=True) if order.end),
        Counter(outcomes),
    )
    gates = moved["right"] >= LEAST_RIGHT * moved.total(), everything["wrong"] <= MOST_WRONG * len(orders)
    assert gates == (not is_shuffled,) * 2 and (is_shuffled or not everything["trespass"]), everything


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_people_s_directions_are_followed_with_refusals_on(shared_data, tmp_path, capsys, is_shuffled):
    data, episodes = shared_data / "r2r", tmp_path / "episodes.json"
    records = [one for one in json.loads((data / "R2R_val_unseen.json").read_text()) if one["scan"] == SCAN]
    texts = [one["instructions"] for one in records]
    texts = texts[1:] + texts[:1] if is_shuffled else texts
    episodes.write_text(json.dumps([one | {"instructions": own} for one, own in zip(records, texts, strict=True)]))
    run_here("follow", "--refuse", data=data, episodes=episodes, out=tmp_path / "results.json", adapt_steps=0)
    capsys.readouterr()
    run_here("score", tmp_path / "results.json", "--json", data=data, episodes=episodes)
    assert (json.loads(capsys.readouterr().out)["sr"] >= LEAST_SR) != is_shuffled
