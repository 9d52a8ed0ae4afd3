"""The processes of a job that torchrun started, or a process by itself.

Bytes go between hosts by gloo, which notices at once when a process is gone. Gradients go between GPUs by NCCL, which
does not, so each use of it follows a gloo barrier.
"""

import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed

from aps_nav.errors import ApsError, describe, is_mendable
from aps_nav.models.devices import choose_device


class LostError(ApsError):
    """A process ended without reporting an error, or cannot be reached."""


class _SharedError(Exception):
    """A failure that every process has heard of."""


@dataclass(frozen=True)
class Ranks:
    """This process's place among `size`. All must call the same methods in the same order."""

    rank: int = 0
    size: int = 1
    local_rank: int = 0  # on its machine
    gpus: Any = None  # their NCCL group

    @property
    def is_first(self) -> bool:
        """Whether this is the process that writes and prints."""
        return self.rank == 0

    def describe(self, device: torch.device) -> str:
        """Where the job runs, in words."""
        return f"{device}" if self.size == 1 else f"{device.type}, in {self.size} processes"

    def exchange(self, content: bytes = b"", is_failure: bool = False) -> list[bytes]:
        """Wait for all the processes, and give each one's `content`. It raises in all of them if one has failed."""
        if self.size == 1:
            return [content]
        headers, contents = torch.zeros(self.size, 2, dtype=torch.long), []
        headers[self.rank] = torch.tensor([len(content), is_failure])
        with _talking():
            distributed.all_reduce(headers)
            for rank, length in enumerate(headers[:, 0].tolist()):
                buffer = bytearray(content if rank == self.rank else length)
                if length:
                    distributed.broadcast(torch.frombuffer(buffer, dtype=torch.uint8), rank)
                contents.append(bytes(buffer))
        if failed := headers[:, 1].nonzero()[:, 0].tolist():
            raise _SharedError(f"process {failed[0]} of {self.size} failed: {contents[failed[0]].decode()}")
        return contents

    def mean(self, values: Sequence[float]) -> list[float]:
        """Each of the `values`, averaged over the processes."""
        return np.mean([np.frombuffer(each) for each in self.exchange(np.array(values, float).tobytes())], 0).tolist()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        """Give every process the mean gradients. A parameter that a batch did not use counts as zero."""
        if self.size == 1:
            return
        flat = torch.cat(
            [(torch.zeros_like(each) if each.grad is None else each.grad).flatten() for each in parameters]
        )
        self.exchange()
        with _talking():
            distributed.all_reduce(flat.div_(self.size), group=self.gpus)
        for parameter, part in zip(parameters, flat.split([each.numel() for each in parameters]), strict=True):
            parameter.grad = part.view_as(parameter)

    @contextmanager
    def taking_turns(self) -> Iterator[None]:
        """One process on each machine runs the block before the others, so that it alone fills a cache."""
        if self.local_rank:
            self.exchange()
        yield
        if not self.local_rank:
            self.exchange()


ALONE = Ranks()


@contextmanager
def joined(device: str, complain: Callable[[str], None]) -> Iterator[tuple[Ranks, torch.device]]:
    """This process's place in its job, and its device. If one fails, all exit, and one on each machine complains."""
    size = int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1
    if size == 1:
        yield ALONE, choose_device(device)
        return
    # An optimiser imports this too. Imported later, it would keep the group in its default arguments; then gloo's
    # threads outlive the interpreter, and now and then abort the process as it exits.
    import_module("torch.distributed.nn")
    with _talking():
        distributed.init_process_group("gloo")
    ranks = Ranks(distributed.get_rank(), size, int(os.environ["LOCAL_RANK"]))
    try:
        with _sharing_failure(ranks):
            chosen = _own_device(device, ranks)
            yield replace(ranks, gpus=distributed.new_group(backend="nccl") if chosen.type == "cuda" else None), chosen
            ranks.exchange()
    except _SharedError as error:
        if error.__cause__ and not is_mendable(error.__cause__):
            traceback.print_exception(error.__cause__)  # a bug
        if not ranks.local_rank:
            complain(f"aps-nav: {error}")
        ranks.exchange()  # torchrun ends all at the first exit, which must not come before the complaint
        raise SystemExit(1) from None
    finally:
        distributed.destroy_process_group()


def _own_device(name: str, ranks: Ranks) -> torch.device:
    chosen = choose_device(name)
    if chosen.type == "cuda":
        if chosen.index is not None and ranks.local_rank:
            raise ApsError(f"processes cannot share {name}; use --device cuda, and choose with CUDA_VISIBLE_DEVICES")
        chosen = choose_device(f"cuda:{chosen.index or ranks.local_rank}")
        torch.cuda.set_device(chosen)
    if len(set(ranks.exchange(chosen.type.encode()))) > 1:
        raise ApsError("only some of the machines have CUDA; give them all the same --device")
    return chosen


@contextmanager
def _sharing_failure(ranks: Ranks) -> Iterator[None]:
    """Tell the others of a failure, in place of whatever they are waiting for."""
    try:
        yield
    except (LostError, _SharedError):
        raise
    except Exception as error:
        try:
            ranks.exchange(describe(error).encode(errors="replace"), is_failure=True)
        except _SharedError as shared:
            raise shared from error
        except LostError:
            raise error from None


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        cause = describe(error).partition(". ")[0]  # torch goes on with advice
        raise LostError(f"another process of this job has ended or cannot be reached ({cause})") from error
