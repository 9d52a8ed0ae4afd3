"""Progress on standard error: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_PERIOD = 10.0  # seconds


def note(text: str) -> None:
    """Tell the user something that is no result."""
    print(text, file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that takes what is going on, and the share of the whole that is done."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    logged = -_LOG_PERIOD

    def update(text: str, share: float) -> None:
        nonlocal logged
        bar.update(task, description=text, completed=share)
        if not console.is_terminal and time.monotonic() - logged >= _LOG_PERIOD:
            logged = time.monotonic()
            note(f"{share:4.0%} {text}")

    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        yield update
