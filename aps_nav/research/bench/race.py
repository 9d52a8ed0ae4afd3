"""Timing jobs in turn, so that a busy spell slows all alike. Each has its own process, and so its own peak memory."""

import re
import statistics
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

from aps_nav.processes import workers

T = TypeVar("T")

Job = Callable[[], object]  # returns once the device has finished

_LEAST_SECONDS = 1.0  # of one turn; a quicker job is repeated
_MEGABYTE = 1e6

_job: Job  # in a runner's process


@dataclass(frozen=True)
class Timing:
    """The median wall time of a job, and its process's peaks while it ran."""

    seconds: float
    memory_mb: int
    gpu_memory_mb: int


def race(makers: Mapping[str, Callable[[], Job]], rounds: int, report: Callable[[float], None]) -> dict[str, Timing]:
    """Time the job that each maker gives, after one run to warm it up. `report` hears the share done."""
    with ExitStack() as stack:
        runners = {name: stack.enter_context(workers(1)) for name in makers}
        for name, runner in runners.items():
            runner.submit(_prepare, makers[name]).result()
        seconds: dict[str, list[float]] = {name: [] for name in makers}
        for number in range(rounds):
            report((number + 1) / (rounds + 1))
            for name, runner in runners.items():
                seconds[name].append(runner.submit(_take_turn).result())
        return {
            name: Timing(statistics.median(seconds[name]), *runners[name].submit(_peaks).result()) for name in makers
        }


def apart(job: Callable[[], T]) -> T:
    """The result of a job that runs in a process of its own, and so leaves no memory in use."""
    with workers(1) as runner:
        return runner.submit(job).result()


def _prepare(maker: Callable[[], Job]) -> None:
    global _job
    _job = maker()
    _job()
    Path("/proc/self/clear_refs").write_text("5")  # the peaks begin again
    torch.cuda.empty_cache()
    for card in _cards():
        torch.cuda.reset_peak_memory_stats(card)


def _take_turn() -> float:
    began, count = time.perf_counter(), 0
    while not count or time.perf_counter() - began < _LEAST_SECONDS:
        _job()
        count += 1
    return (time.perf_counter() - began) / count


def _cards() -> list[int]:
    present = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
    return list(filter(torch.cuda.memory_reserved, present))


def _peaks() -> tuple[int, int]:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return round(int(kibibytes) * 1024 / _MEGABYTE), round(
        sum(map(torch.cuda.max_memory_reserved, _cards())) / _MEGABYTE
    )
