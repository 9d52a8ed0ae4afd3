import sys

import numpy as np
from safetensors.numpy import load_file

from aps_nav.research.doors.__main__ import main
from aps_nav.research.doors.examples import examples_of
from aps_nav.scene import door_model


def test_the_command_trains_weights_like_the_shipped_ones_that_find_doors_in_new_maps(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["doors", "--maps", "12", "--out", str(tmp_path / "doors.safetensors")])
    main()
    trained, shipped = load_file(tmp_path / "doors.safetensors"), load_file(door_model.WEIGHTS)
    assert {name: values.shape for name, values in trained.items()} == {n: v.shape for n, v in shipped.items()}
    values, is_door = map(np.concatenate, zip(*map(examples_of, range(3)), strict=True))
    for i in range(len(trained) // 2):
        values = (values.clip(0) if i else values.astype(np.float32)) @ trained[f"{i}.weight"].T + trained[f"{i}.bias"]
    assert np.mean(values[is_door] > 0) > 0.5 > 0.15 > np.mean(values[~is_door] > 0)
