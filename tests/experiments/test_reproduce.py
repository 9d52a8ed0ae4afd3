"""Whole studies, at sizes that a test can afford."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
import torch

from aps_nav.datasets.captions import Captions
from aps_nav.datasets.episodes import read_episodes
from aps_nav.errors import ApsError
from aps_nav.evaluation.intervals import paired, unpaired
from aps_nav.evaluation.results import read_results
from aps_nav.models.checkpoint import load_models
from aps_nav.planning.planners import make_navigator
from aps_nav.research.study import laboratory
from aps_nav.research.study.caption_features import caption_features
from aps_nav.research.study.laboratory import Laboratory
from aps_nav.research.study.programme import carry_out
from aps_nav.research.study.study import Run, read_study
from aps_nav.research.study.tasks import Shelf, StudyJob
from support.buildings import grid, read, write, write_captions, write_connectivity, write_tsv
from support.commands import run_here
from support.encoders import tiny_encoder
from support.learning import tiny_settings

STEPS = dict.fromkeys(("follower", "speaker", "adversarial", "augmented", "fine_tune", "reinforce"), 2)
BRIEF = {"ratios": [0.5], "curve": [1], "probes": 6, "pre_exploration": {"batch": 4}}
BRIEF["pre_exploration_steps"] = dict.fromkeys(("seq2seq", "follower", "rcm"), 2)


@pytest.fixture
def splits(own_data):
    unseen = read(own_data / "R2R_val_unseen.json")
    write(own_data / "R2R_val_seen.json", read(own_data / "R2R_train.json")[:2])
    write(own_data / "R2R_test.json", [record | {"path": record["path"][:1]} for record in unseen])
    return own_data


def tiny_study(tmp_path, **changes):
    training = {"sizes": tiny_settings()["sizes"] | {"aligners": 0}, "steps": STEPS | {"sampler": 2}, "batch": 6}
    seeds = {"seeds": {"follower": 1, "seq2seq": 0, "rcm": 0}}
    return write(tmp_path / "tiny.yaml", BRIEF | seeds | {"training": training | {"ranking_batch": 6}} | changes)


def run_paper_preset(splits, tmp_path, device="cpu", **training):
    write_tsv(tmp_path / "features.tsv", splits, ["flat", "loft"], channels=training.pop("channels"))
    glove = tmp_path / "glove.txt"
    glove.write_text("".join(f"{word} {' '.join(map(str, torch.rand(300).tolist()))}\n" for word in ("left", "right")))
    config = write(tmp_path / "few.yaml", BRIEF | {"ratios": [], "training": {"steps": STEPS} | training})
    options = {"features": tmp_path / "features.tsv", "glove": glove, "config": config, "device": device}
    run_here("reproduce", preset="paper", data=splits, out=tmp_path / "study", **options)
    return tmp_path / "study"


def test_the_paper_preset_runs_every_stage_on_a_tsv(splits, tmp_path):
    sizes = {"hidden": 16, "view": 8, "glance": 8}
    out = run_paper_preset(splits, tmp_path, channels=8, sizes=sizes, batch=4, ranking_batch=4)
    report = (out / "report.md").read_text()
    assert all(f"| {name} | pre-exploration |" in report for name in ("seq2seq", "follower", "rcm"))
    assert "48.0 / 42.8" in report and "nan" not in report
    assert all((out / f"figure_{number}.png").read_bytes().startswith(b"\x89PNG") for number in range(5, 10))
    answered = [result.instr_id for result in read_results(out / "submission_test.json")]
    assert answered == [episode.name for episode in read_episodes(splits / "R2R_test.json")]
    follower, rcm = (load_models(out / "weights" / name) for name in ("follower-0", "rcm-0"))
    assert (follower.updates["follower"], rcm.updates["follower"]) == (8, 10)  # only RCM is reinforced
    with pytest.raises(ApsError, match="choose the greedy planner"):
        make_navigator("route", rcm)


@pytest.mark.thorough
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_paper_preset_runs_at_its_own_sizes(splits, tmp_path, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    out = run_paper_preset(splits, tmp_path, device, channels=2048)
    assert load_models(out / "weights" / "seq2seq-0").config.sizes.hidden == 512


def test_the_dense_preset_embeds_the_captions_once_and_by_the_training_buildings_alone(splits, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    encoder, out = tiny_encoder(tmp_path / "encoder"), tmp_path / "study"
    run_here("reproduce", preset="dense", data=splits, out=out, config=tiny_study(tmp_path, encoder=encoder))
    assert f"Observations: captions by {encoder}" in (out / "report.md").read_text()
    viewpoints = Captions(splits, "loft").viewpoints
    stores = [caption_features(splits, scans, ["loft"], encoder) for scans in (["loft"], ["flat", "loft"])]
    alone, together = (np.stack([store.observe("loft", name).features for name in viewpoints]) for store in stores)
    assert np.mean(alone**2) == pytest.approx(1, abs=0.4)
    assert np.allclose(alone[0] @ alone[-1].T, together[0] @ together[-1].T, atol=0.01)
    shutil.rmtree(encoder)
    assert caption_features(splits, ["loft"], ["loft"], encoder).channels == 32


def test_the_paper_preset_has_the_hyperparameters_of_section_4_1():
    study = read_study("paper")
    training, sizes, steps = study.training, study.training.sizes, study.training.steps
    assert (training.batch, sizes.hidden, sizes.action, sizes.dropout) == (100, 512, 128, 0.5)
    assert (steps.adversarial * training.batch, steps.augmented, steps.fine_tune) == (17_000, 50_000, 20_000)
    rates = training.learning_rate, training.reinforcement_learning_rate, training.sampler_learning_rate
    assert (*rates, study.pre_exploration.learning_rate) == (1e-4, 1e-5, 3e-5, 1e-5)
    assert (training.optimizer, training.weight_decay) == ("adam", 5e-4)
    assert [study.table_steps(Run(name, 0)) for name in ("seq2seq", "follower")] == [15, 40]


def test_a_study_that_is_stopped_again_and_again_equals_an_unbroken_one(splits, tmp_path):
    study = read_study("small", tiny_study(tmp_path))
    whole, broken = (Laboratory(study, splits, None, None, torch.device("cpu"), tmp_path / name) for name in "ab")
    carry_out(whole, lambda *_: None)
    seen, stops = set(), 0

    def stop_once_in_each_task(name, share):
        seen.add((name, share))
        if sum(task == name for task, _ in seen) == 3 and (name, None) not in seen:
            seen.add((name, None))
            raise KeyboardInterrupt

    while True:
        try:
            carry_out(broken, stop_once_in_each_task)
            break
        except KeyboardInterrupt:
            stops += 1
    ours, theirs = (
        {path.relative_to(lab.out): path.read_bytes() for path in lab.out.rglob("*") if path.is_file()}
        for lab in (whole, broken)
    )
    assert stops >= 8 and ours == theirs

    with pytest.raises(ApsError, match="had other probes"):
        run_here("reproduce", data=splits, out=whole.out, config=tiny_study(tmp_path, probes=7))


def test_pre_exploration_gets_only_what_the_robot_reached(splits, tmp_path, monkeypatch):
    annex = nx.relabel_nodes(grid(2, 2), lambda name: f"annex{name}")
    write_connectivity(splits, "flat", graph := nx.union(grid(4, 3), annex))
    write_captions(splits, "flat", graph, random.Random(0))
    lab = Laboratory(read_study("small", tiny_study(tmp_path)), splits, None, None, torch.device("cpu"), tmp_path)
    monkeypatch.setattr(laboratory, "inherit", lambda *_: None)
    worlds = []
    monkeypatch.setattr(laboratory, "practise", lambda models, world, settings: worlds.append(world) or range(3))
    lab.pre_explore(Run("follower", 0), "flat", lambda _: None)
    assert worlds[0].names == sorted(grid(4, 3)) and len(lab.venue("val_unseen", "flat").world.names) == 16


def test_every_arm_of_the_small_preset_gets_as_many_updates():
    study = read_study("small")
    arms = [study.settings(Run("rcm", 0), *arm).steps for arm in (("none",), ("random",), ("aps",), ("aps", 0.2))]
    assert len({steps.adversarial + steps.augmented + steps.fine_tune for steps in arms}) == 1
    assert [steps.adversarial for steps in arms] == [0, 150, 150, 30]


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({"seed": 1}, {}, "unknown field `seed`"),
        ({"seeds": {"duet": 1}}, {}, "no navigator 'duet'"),
        ({"submit": "rcm"}, {}, "has no `seeds`"),
        ({}, {"preset": "paper"}, "has no `seeds`"),
        ({"observations": "features"}, {}, "give --features"),
        ({}, {}, "holds other files"),
    ],
)
def test_bad_input_is_named(splits, tmp_path, changes, options, cause):
    with pytest.raises(ApsError, match=cause):
        run_here("reproduce", data=splits, out=tmp_path, config=tiny_study(tmp_path, **changes), **options)


def test_workers_share_the_tasks_and_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setattr("aps_nav.research.study.tasks._PAUSE", 0.01)
    shelf, begun = Shelf(tmp_path), []

    def task(number):
        needs = [str(number // 2)] * (number > 1)
        return StudyJob(
            str(number), needs, 1, lambda _: begun.append(number) or 1 + sum(shelf.result(n, int) for n in needs)
        )

    tasks = [task(number) for number in range(31, 0, -1)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: shelf.work_through(tasks, lambda *_: None), range(3)))
    assert sorted(begun) == list(range(1, 32)) and shelf.result("31", int) == 5


def test_intervals_count_a_group_as_one_and_agree_with_the_textbook():
    before, after = [0, 0, 0, 0], [1, 1, 0, 0]
    assert paired(before, after, "abcd") == pytest.approx((0.5, 1.96 * 0.5 / 2))
    assert paired(before, after, "aabb") == pytest.approx((0.5, 1.96 * 0.5 / 2**0.5))
    assert f"{unpaired([0, 2], [3, 5]):.2f}" == "+3.00 ± 2.77"
