"""`aps-nav bench` reports what it measured. How quick anything is, is no matter for a test."""

import json
import math
from functools import partial

import numpy as np
import pytest

from aps_nav.perception.images import write_image
from aps_nav.research.bench.panoramas import write_untrained
from aps_nav.research.bench.race import race
from support.commands import refusal, succeeds


def test_each_ratio_is_of_two_timings_and_the_features_are_checked(tmp_path):
    write_untrained("resnet18", backbone := tmp_path / "model.safetensors")
    run = succeeds("bench", "--json", only="panorama", rounds=1, backbone=backbone, device="cpu")
    report = json.loads(run.stdout)
    assert set(report["speedup"]) == {"panorama", "panorama_fast"}
    for work, ratio in report["speedup"].items():
        baseline, ours = report["timings"][work].values()
        assert ratio == pytest.approx(baseline["seconds"] / ours["seconds"]) and ours["memory_mb"] > 0
    fidelity = report["fidelity"]["panorama"]
    assert 0.94 < fidelity["least_cosine"] <= fidelity["cosine"] < 1 and fidelity["cosine_fast"] < fidelity["cosine"]


@pytest.mark.thorough
def test_the_training_step_is_timed_and_checked():
    report = json.loads(succeeds("bench", "--json", only="train_step", rounds=1, device="cpu").stdout)
    assert math.isfinite(report["speedup"]["train_step"])
    assert max(report["fidelity"]["train_step"].values()) < 1e-4


def test_each_job_has_its_own_peak_of_memory():
    timings = race({name: partial(partial, np.ones, size) for name, size in (("a", 1), ("b", 25_000_000))}, 1, print)
    assert timings["b"].memory_mb - timings["a"].memory_mb == pytest.approx(200, abs=60)


def test_bad_input_is_named(tmp_path):
    write_image(photo := tmp_path / "photo.png", np.zeros((30, 40, 3), np.uint8))
    assert "no work 'all'" in refusal("bench", only="all")
    assert "photo.png is no panorama" in refusal("bench", image=photo)
    assert "no device 'cuda:99'" in refusal("bench", device="cuda:99")
