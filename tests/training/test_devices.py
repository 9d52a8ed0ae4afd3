"""What training does on a GPU, as far as a CPU can show it: mixed precision, and steps that never wait for a value."""

import copy
import math
from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from aps_nav.errors import ApsError
from aps_nav.models import syncs
from aps_nav.models.dropout import Dropout
from aps_nav.models.precision import is_mixed, mixed
from aps_nav.training.adversarial import AdversarialBuffer
from aps_nav.training.corpus import Layout
from aps_nav.training.examples import Examples
from aps_nav.training.imitation import navigation_loss
from aps_nav.training.objectives import Objectives
from aps_nav.training.run import STATE_NAME, train_in
from support.learning import DEVICES, NEEDS_CUDA, STAGES, make_trainer, tiny_settings

CPU = torch.device("cpu")
NAVIGATORS = ["seq2seq", "follower", "rcm"]


def brief(data, navigator="follower", device="cpu", **settings):
    steps = dict.fromkeys(STAGES, 1)
    return make_trainer(data, tiny_settings(**steps) | {"navigator": navigator, "batch": 6} | settings, device=device)


class Products(TorchDispatchMode):
    """Collects the types of matrix products, and of what must stay exact."""

    EXACT = ("_softmax", "_log_softmax", "nll_loss_forward", "logsumexp", "logcumsumexp", "cumsum", "sin", "atan2")

    def __init__(self):
        super().__init__()
        self.products, self.exact = set(), set()

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        name = function.overloadpacket.__name__
        if name in ("mm", "addmm", "bmm"):
            self.products.add(arguments[0].dtype)
        elif name in self.EXACT and arguments[0].is_floating_point():
            self.exact.add(arguments[0].dtype)
        return function(*arguments, **keywords or {})


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("navigator", NAVIGATORS)
def test_every_stage_runs_in_mixed_precision_as_a_gpu_would_run_it(data, navigator, device, monkeypatch):
    if not is_mixed(torch.device(device), "bfloat16"):
        pytest.skip("this card has no bfloat16")
    monkeypatch.setattr(syncs, "_FREE_TO_READ", ())
    trainer = brief(data, navigator, device, precision="bfloat16")
    for stage in (stage for stage in trainer.stages if stage.steps):
        with Products() as seen:
            [report] = trainer.run_stage(stage)
        assert math.isfinite(report.loss) and torch.bfloat16 in seen.products, stage.name
        assert seen.exact == {torch.float32}, stage.name
    assert all(each.dtype == torch.float32 and each.isfinite().all() for each in trainer.models.parameters())


@pytest.mark.parametrize("name", ["follower", "speaker", "sampler", "aligner 1"])
def test_mixed_precision_gives_much_the_same_gradient(data, name):
    trainer, gradients = brief(data), []
    [stage] = (stage for stage in trainer.stages if stage.name == name)
    trainer.models.speaker.eval()  # as when it cuts examples for an aligner
    for precision in ("float32", "bfloat16"):
        torch.manual_seed(0)
        with mixed(CPU, precision):
            [loss] = stage.losses(trainer.corpus.layouts[0])
        found = torch.autograd.grad(loss, list(trainer.models.parameters()), materialize_grads=True)
        gradients.append(torch.cat([each.flatten() for each in found]))
    assert 0 < (gradients[0] - gradients[1]).norm() < 0.05 * gradients[0].norm()


def test_only_a_card_that_has_bfloat16_uses_it_unasked(monkeypatch):
    assert not is_mixed(CPU, "auto")
    for capability, expected in (((7, 5), False), ((8, 7), True)):
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device, capability=capability: capability)
        assert [is_mixed(torch.device("cuda"), each) for each in ("auto", "float32")] == [expected, False]


@pytest.mark.parametrize("navigator", NAVIGATORS)
def test_doing_every_row_gives_what_skipping_gives(data, navigator, monkeypatch):
    trainer, results = brief(data, navigator), []
    models, layout = trainer.models.eval(), trainer.corpus.layouts[0]
    batch = trainer.corpus.examples[torch.arange(0, 120, 10)]
    start = replace(batch.walk(layout.world), unmapped=torch.arange(len(batch)) % 2 == 0)
    teacher = layout.shortest.towards_ends(batch.paths)
    for free in (("cpu",), ()):
        monkeypatch.setattr(syncs, "_FREE_TO_READ", free)
        losses = navigation_loss(models.follower, start, batch.tokens, teacher, student_forcing=0)
        gradients = torch.autograd.grad(losses.mean(), list(models.follower.parameters()))
        torch.manual_seed(0)
        paths, chances = models.sampler(start)
        said = Examples(paths, start.yaw, models.speaker.describe(start, paths, 0))[torch.arange(len(batch))]
        results.append((losses.totals, losses.steps, losses.stays, gradients, paths[paths >= 0], chances, said.tokens))
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-4)


def test_the_navigators_and_the_sampler_learn_without_reading_any_value(data):
    """A tensor on the meta device has no values, so whatever would make a host wait for a GPU raises."""
    meta = torch.device("meta")
    for navigator in ("follower", "rcm"):
        trainer = brief(data, navigator, student_forcing=0.5)
        corpus = trainer.corpus
        examples = Examples(**{name: table.to(meta) for name, table in corpus.examples.tables.items()})
        vars(examples)["_lengths"] = corpus.examples._lengths  # which a host reads once
        shortest = copy.copy(corpus.layouts[0].shortest)
        vars(shortest).update({name: table.to(meta) for name, table in vars(shortest).items()})
        layout, models = Layout(corpus.world.to(meta), shortest), trainer.models.to(meta)
        lessons = Objectives(
            replace(corpus, layouts=[layout], examples=examples), trainer.settings, models, AdversarialBuffer()
        )
        [loss] = lessons.follow_humans(layout)
        (loss + models.sampler(examples.walk(layout.world))[1].sum()).backward()
        assert models.follower.words.weight.grad.is_meta and models.sampler.intent.weight.grad.is_meta
    with pytest.raises(RuntimeError, match="meta"):
        loss.item()


@NEEDS_CUDA
def test_a_navigators_step_never_waits_for_the_gpu(data):
    trainer = brief(data, device="cuda")
    stage, learner = trainer.stages[0], trainer.learners["follower.follower"]
    try:
        for mode in ("default", "error"):  # the first fills the caches
            torch.cuda.set_sync_debug_mode(mode)
            with mixed(torch.device("cuda"), "auto"):
                [loss] = stage.losses(trainer.corpus.layouts[0])
            learner.descend(loss, 0)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()


def test_a_step_whose_loss_is_not_finite_is_never_saved(data, tmp_path):
    trainer = make_trainer(data, tiny_settings())
    run = train_in(tmp_path, trainer, save_period=0)
    next(run)
    saved = (tmp_path / STATE_NAME).read_bytes()
    trainer.models.follower.opening.bias.data[0] = math.nan
    with pytest.raises(ApsError, match="follower loss is not finite at step 1"):
        next(run)
    assert (tmp_path / STATE_NAME).read_bytes() == saved


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9, 1])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    torch.manual_seed(0)
    dropout, ones = Dropout(share), torch.ones(50_001, 4)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([share] * 4, abs=0.01)  # each part of a draw
    assert dropped.mean() == pytest.approx(float(share < 1), abs=0.03) and dropout.eval()(ones).equal(ones)
