"""The comparisons of `aps-nav bench`, and their report."""

import platform
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from aps_nav.errors import ApsError, describe
from aps_nav.perception.backbone import RESNET50, RESNET152, fetch_backbone
from aps_nav.perception.runtime import Runtime
from aps_nav.research.bench import panoramas
from aps_nav.research.bench.race import Job, Timing, apart, race
from aps_nav.research.bench.training import TrainStep

BASELINE = "baseline"

Progress = Callable[[str, float], None]  # hears what is being measured, and the share that is done


@dataclass
class BenchReport:
    """Each speed-up is a baseline's time over ours. `timings` has both."""

    machine: dict[str, Any]
    speedup: dict[str, float] = field(default_factory=dict)
    timings: dict[str, dict[str, Timing]] = field(default_factory=dict)
    fidelity: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Suite:
    """Adds comparisons to its `report`."""

    def __init__(self, device: torch.device, rounds: int, progress: Progress, comparisons: int) -> None:
        self._device, self._rounds, self._done = device, rounds, 0
        self._progress: Progress = lambda text, share: progress(text, (self._done + share) / comparisons)
        facts = {"threads": torch.get_num_threads(), "torch": str(torch.__version__)}
        self.report = BenchReport({"name": _name_of(device), "runtime": str(Runtime(device, is_exact=False)), **facts})

    def time_perception(self, backbone: str, pictures: Sequence[np.ndarray], works: Sequence[str]) -> None:
        """Time the `works` on the first panorama, and check the features on all. No backbone means ResNet-152."""
        with TemporaryDirectory() as folder:
            timed, checked = self._backbones(backbone, Path(folder))
            setting = timed, self._device, pictures[0]
            if "panorama" in works:
                self._check_features(checked, pictures)
                ours = partial(panoramas.our_features, *setting)
                apart(partial(_run, partial(ours, "auto")))  # so that no peak holds what compiling left behind
                rivals = {"panorama": partial(ours, "auto"), "panorama_fast": partial(ours, "fast")}
                self._compare(partial(panoramas.plain_features, *setting), rivals)
            if "observation" in works:
                observe = partial(panoramas.observation, *setting)
                try:
                    self._compare(partial(observe, "exact"), {"observation": partial(observe, "auto")})
                except ApsError as error:
                    self.report.notes.append(f"the whole observation is not timed: {describe(error)}")

    def time_training(self) -> None:
        """Time one training step, and check its outputs and gradients."""
        self._progress("checking the gradients", 0)
        errors = apart(partial(_agreement, self._device))
        self.report.fidelity["train_step"] = {f"{part}_error": error for part, error in errors.items()}
        self._compare(partial(_method, self._device, "plain"), {"train_step": partial(_method, self._device, "ours")})

    def _backbones(self, backbone: str, folder: Path) -> tuple[str, str]:
        """The one to time, and the one whose weights are real."""
        try:
            fetch_backbone(backbone or RESNET152)
        except ApsError:
            if backbone:
                raise
            apart(partial(panoramas.write_untrained, "resnet152", path := folder / "resnet152.safetensors"))
            self.report.notes.append(
                "ResNet-152's weights cannot be downloaded: it is timed with random ones, and fidelity is ResNet-50's"
            )
            return str(path), RESNET50
        return (backbone or RESNET152,) * 2

    def _check_features(self, backbone: str, pictures: Sequence[np.ndarray]) -> None:
        self._progress("checking the features", 0)
        try:
            cosines = apart(partial(panoramas.feature_cosines, backbone, self._device, pictures))
        except ApsError as error:
            self.report.notes.append(f"the features are not checked: {describe(error)}")
        else:
            self.report.fidelity["panorama"] = {"backbone": backbone, "panoramas": len(pictures), **cosines}

    def _compare(self, baseline: Callable[[], Job], rivals: Mapping[str, Callable[[], Job]]) -> None:
        progress = partial(self._progress, f"timing {', '.join(rivals)}")
        progress(0)
        timings = race({BASELINE: baseline, **rivals}, self._rounds, progress)
        self._done += 1
        for name in rivals:
            self.report.speedup[name] = timings[BASELINE].seconds / timings[name].seconds
            self.report.timings[name] = {BASELINE: timings[BASELINE], "ours": timings[name]}


def _run(maker: Callable[[], Job]) -> None:
    maker()()


def _method(device: torch.device, name: str) -> Job:
    return getattr(TrainStep(device), name)


def _agreement(device: torch.device) -> dict[str, float]:
    return TrainStep(device).agreement()


def _name_of(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    names = re.findall(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return names[0] if names else platform.machine()  # an Arm processor may give none
