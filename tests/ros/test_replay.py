"""The nodes and the library give the same results."""

import os

import networkx as nx
import pytest
import yaml

from support.buildings import episode, grid, read, write, write_connectivity, write_tsv
from support.commands import aps_nav, refusal, succeeds
from support.learning import tiny_settings


def replay_and_follow(tmp_path, **options):
    run = succeeds("replay", out=tmp_path / "replay.json", **options)
    succeeds("follow", out=tmp_path / "follow.json", **options)
    assert run.stdout == "" and "Traceback" not in run.stderr
    assert read(tmp_path / "replay.json") == read(tmp_path / "follow.json")
    return read(tmp_path / "replay.json"), run.stderr


def test_replay_equals_follow_on_awkward_episodes_with_nothing_sourced(own_data, tmp_path, monkeypatch):
    annex = nx.relabel_nodes(grid(3, 2), lambda name: f"annex{name}")
    graph = nx.union(grid(4, 3), annex)
    write_connectivity(own_data, "flat", graph)
    records = read(own_data / "R2R_val_unseen.json")
    records[0]["instructions"] = ["Stop.", "zzqx", "zzqx"]
    commands = ["Turn around, go forward 4 m, turn left and go 2 m.", "Come back.", "Find the bed and come back."]
    records[2]["instructions"] = commands
    records[1]["instructions"][:2] = ["Go to the spaceship.", "Go to the fireplace."]
    records[1]["path"] = records[1]["path"][:1]
    records.append(episode(graph, "flat", 99, ["annex0_0", "annex1_0", "annex2_0", "annex2_1"]))
    for name in ("PYTHONPATH", "AMENT_PREFIX_PATH", "COLCON_PREFIX_PATH"):
        monkeypatch.delenv(name, raising=False)
    episodes = write(tmp_path / "episodes.json", records)
    results, log = replay_and_follow(tmp_path, data=own_data, episodes=episodes, scan="flat", seed=3, adapt_steps=6)
    assert len(results) == 12 and len(results[0]["trajectory"]) == 1
    assert max(len(result["trajectory"]) for result in results) > 2
    assert "an early instruction was refused" in log


def test_weights_trained_on_features_run_through_the_nodes(data, tmp_path):
    tsv = tmp_path / "features.tsv"
    write_tsv(tsv, data, ["flat", "loft"], channels=2048)
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(tiny_settings(follower=30)))
    succeeds("train", data=data, features=tsv, config=tmp_path / "tiny.yaml", out=tmp_path / "run", device="cpu")
    options = {"data": data, "episodes": data / "R2R_val_unseen.json", "scan": "flat", "weights": tmp_path / "run"}
    assert len(replay_and_follow(tmp_path, features=tsv, adapt_steps=2, **options)[0]) == 9
    assert "need features of caffe-resnet152" in aps_nav("follow", out=tmp_path / "no.json", **options).stderr


@pytest.mark.thorough
def test_a_real_building(shared_data, tmp_path):
    data = shared_data / "r2r"
    results, _ = replay_and_follow(tmp_path, data=data, episodes=data / "R2R_val_unseen.json", scan="8194nk5LbLH")
    assert len(results) == 45


def test_bad_input_is_named_and_leaves_old_results(own_data, tmp_path):
    out = write(tmp_path / "out.json", ["old"])
    options = {"data": own_data, "episodes": own_data / "R2R_val_unseen.json", "out": out}
    assert "unknown scan 'attic'" in refusal("replay", scan="attic", **options)
    assert "no episode is in scan 'loft'" in refusal("replay", scan="loft", **options)
    untrained = aps_nav("replay", scan="flat", weights=tmp_path, **options)
    os.truncate(own_data / "observations_list" / "flat.json", 100)
    cut = aps_nav("replay", scan="flat", **options)
    for run, cause in ((untrained, "holds no trained weights"), (cut, "flat.json is malformed")):
        assert run.returncode == 1 and cause in run.stderr.splitlines()[-1] and "Traceback" not in run.stderr
    assert read(out) == ["old"]
