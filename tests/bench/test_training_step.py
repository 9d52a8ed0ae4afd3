"""The training step against its plain baseline, at the paper's sizes but for the batch."""

import numpy as np
import pytest
import torch

from aps_nav.models.layers import Eyes
from aps_nav.models.precision import is_mixed
from aps_nav.research.bench import plain_environment, training
from aps_nav.research.bench.training import TrainStep
from aps_nav.training.examples import Examples
from support.learning import DEVICES


@pytest.fixture(scope="module", params=DEVICES)
def step(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "_BUILDINGS", 1)
        return TrainStep(torch.device(request.param), batch=6)


def tolerance(step):
    device = step.trainer.corpus.world.device
    return 0.05 if is_mixed(device, "auto") else 0.005 if device.type == "cuda" else 1e-4  # cuDNN may use TF32


def test_the_loss_the_logits_and_the_gradients_agree(step):
    errors = step.agreement()
    assert set(errors) == {"loss", "logits", "gradients"} and all(each < tolerance(step) for each in errors.values())
    assert step.follower.dropout.p == 0.5


def test_another_environment_is_noticed(step, monkeypatch):
    monkeypatch.setattr(plain_environment, "VIEW_YAWS", np.roll(plain_environment.VIEW_YAWS, 3))
    assert step.agreement()["logits"] > tolerance(step)


def test_a_lost_gradient_is_noticed(step, monkeypatch):
    attend = Eyes.attend
    monkeypatch.setattr(Eyes, "attend", lambda eyes, basis, *others: attend(eyes, basis.detach(), *others))
    errors = step.agreement()
    assert errors["logits"] < tolerance(step) < errors["gradients"]


def test_both_take_the_same_batches_and_leave_the_work_as_it_was(step, monkeypatch):
    draw, texts, before = Examples.draw, [], step.follower.intent.weight.clone()

    def watch(examples, count):
        batch = draw(examples, count)
        texts.append(batch.tokens.tolist())
        return batch

    monkeypatch.setattr(Examples, "draw", watch)
    for take in (step.plain, step.ours) * 2:
        step.follower.zero_grad()
        take()
        assert step.follower.intent.weight.grad.any()
    assert texts[0] == texts[1] != texts[2] == texts[3] and torch.equal(step.follower.intent.weight, before)
