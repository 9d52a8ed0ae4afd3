import subprocess
import time
from itertools import islice
from statistics import fmean

import pytest
import torch
import yaml

from aps_nav.datasets.features import open_features
from aps_nav.errors import ApsError
from aps_nav.models.checkpoint import load_models
from aps_nav.models.config import Calibration
from aps_nav.training.learner import Learner
from aps_nav.training.run import STATE_NAME, train_in
from support.buildings import read, write, write_tsv
from support.commands import command_line, refusal, succeeds
from support.learning import DEVICES, make_trainer, same_weights, tiny_settings


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["landmarks", "features"])
def test_each_model_learns_from_either_kind_of_observation(data, tmp_path, kind, device):
    write_tsv(tmp_path / "features.tsv", data, ["loft"], channels=8)
    features = open_features(tmp_path / "features.tsv") if kind == "features" else None
    trainer = make_trainer(data, tiny_settings(follower=100, speaker=40, sampler=40, aligner=60), features, device)
    reports = list(train_in(tmp_path / "run", trainer))
    for stage in ("follower", "speaker", "sampler", "aligner 1"):
        losses = [report.loss for report in reports if report.stage.name == stage]
        assert fmean(losses[-5:]) < 0.85 * fmean(losses[:5]), stage
    assert load_models(tmp_path / "run").config.senses.kind == kind


@pytest.mark.parametrize(
    ("stop_after", "optimizer"), [*((at, "adamw_cosine") for at in (2, 4, 11, 13, 19)), (19, "muon_cosine")]
)
def test_a_resumed_run_equals_an_unbroken_one(data, tmp_path, stop_after, optimizer):
    unbroken, first, second = (make_trainer(data, tiny_settings() | {"optimizer": optimizer}) for _ in range(3))
    list(unbroken.run())
    run = train_in(tmp_path, first, save_period=0)
    list(islice(run, stop_after))
    run.close()
    assert len(list(train_in(tmp_path, second))) == 21 - stop_after
    assert same_weights(second.models, unbroken.models) and not same_weights(first.models, unbroken.models)


def test_muon_learns_a_badly_scaled_layer_sooner_than_adamw():
    def last_loss(optimizer):
        torch.manual_seed(0)
        layer, target = torch.nn.Linear(32, 32), 0.1 * torch.randn(32, 32)
        inputs = torch.randn(256, 32) * torch.logspace(-2, 0, 32) @ torch.randn(32, 32)
        learner = Learner(layer, 0.05, 100, 0, optimizer)
        for step in range(100):
            learner.descend(loss := (layer(inputs) - inputs @ target).square().mean(), step)
        return loss.item()

    assert last_loss("muon_cosine") < 0.5 * last_loss("adamw_cosine")


def test_a_run_is_not_resumed_with_other_settings_nor_are_weights_overwritten(data, tmp_path):
    trainer, other = make_trainer(data, tiny_settings()), make_trainer(data, tiny_settings() | {"seed": 1})
    assert not same_weights(trainer.models, other.models)
    list(train_in(tmp_path, trainer))
    with pytest.raises(ApsError, match="had other seed"):
        next(train_in(tmp_path, other))
    (tmp_path / STATE_NAME).unlink()
    with pytest.raises(ApsError, match="holds weights already"):
        next(train_in(tmp_path, other))


def test_the_command_survives_sigterm_and_goes_on(data, tmp_path):
    config, out = tmp_path / "tiny.yaml", tmp_path / "run"
    config.write_text(yaml.safe_dump(tiny_settings(speaker=100)))
    options = {"data": data, "config": config, "out": out, "device": "cpu"}
    with subprocess.Popen(command_line("train", **options), stderr=subprocess.PIPE, text=True) as run:
        while not (out / STATE_NAME).exists() and run.poll() is None:
            time.sleep(0.02)
        run.terminate()
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode == 143
    assert "follower:" not in succeeds("train", **options).stderr
    assert load_models(out).updates == {"follower": 12, "speaker": 100, "sampler": 6, "aligners.0": 3}


def test_a_mistyped_setting_is_named(data, tmp_path):
    (tmp_path / "bad.yaml").write_text("batches: 3\n")
    assert "`batches`" in refusal("train", data=data, config=tmp_path / "bad.yaml", out=tmp_path / "run")


def test_buildings_that_are_set_aside_calibrate_the_planner(own_data, tmp_path):
    write(own_data / "both.json", read(own_data / "R2R_train.json")[:4] + read(own_data / "R2R_val_unseen.json"))
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(tiny_settings() | {"hold_out": 1}))
    episodes = own_data / "both.json"
    texts = dict.fromkeys(("episodes", "goals", "long"), episodes)
    succeeds("train", data=own_data, **texts, config=tmp_path / "tiny.yaml", out=tmp_path / "run")
    calibration = load_models(tmp_path / "run").calibration
    assert calibration.directions != Calibration().directions and 0 < calibration.least_confidence < 1
    facts = read(tmp_path / "run" / "config.json")["training"]
    assert facts["buildings"] == 1 and facts["long_directions"] == facts["instructions"]
