"""Work in pieces that are each done once, by whichever process gets there first."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from aps_nav.errors import ApsError
from aps_nav.files import exclusive, read_json, write_json

T = TypeVar("T")
Progress = Callable[[float], None]  # hears the share of one task that is done

_RESULT = "result.json"
_PAUSE = 2.0  # seconds between looks at what other processes hold


@dataclass(frozen=True)
class StudyJob:
    """`do` gives a result that JSON can hold. Its `cost` is in any unit that the other tasks share."""

    name: str
    needs: Sequence[str]
    cost: float
    do: Callable[[Progress], Any]


@dataclass(frozen=True)
class Shelf:
    """A folder for each task, which holds its result once it is done."""

    root: Path

    def has(self, name: str) -> bool:
        """Whether the task is done."""
        return (self.root / name / _RESULT).exists()

    def result(self, name: str, schema: type[T]) -> T:
        """What a task gave."""
        return read_json(self.root / name / _RESULT, schema, "result")

    def work_through(self, tasks: Sequence[StudyJob], report: Callable[[str, float], None]) -> None:
        """Return once all are done. `report` hears what is going on, and the share of the whole that is done."""
        total = sum(task.cost for task in tasks)
        while left := [task for task in tasks if not self.has(task.name)]:
            done = total - sum(task.cost for task in left)

            def attempt(task: StudyJob, done: float = done) -> bool:
                return self._attempt(task, lambda share: report(task.name, (done + share * task.cost) / total))

            if not any(attempt(task) for task in left if all(map(self.has, task.needs))):
                report("waiting for another process", done / total)
                time.sleep(_PAUSE)

    def _attempt(self, task: StudyJob, progress: Progress) -> bool:
        """Do the task, unless another process is at it."""
        with ExitStack() as held:
            try:
                held.enter_context(exclusive(self.root / task.name, "task"))
            except ApsError:
                return False
            if not self.has(task.name):
                progress(0)
                write_json(self.root / task.name / _RESULT, task.do(progress))
        return True
