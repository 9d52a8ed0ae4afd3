"""A live robot's waits: for a time, for a person's word, and for a blocked way to clear."""

import threading
import time
from collections.abc import Callable, Iterator

from aps_nav.errors import UnansweredError
from aps_nav.language.task import MOST_SECONDS
from aps_nav.settings import PATIENCE

_TICK = 0.1  # seconds between two yields


class Waiter:
    """Each wait yields often, so that the caller can end it. `reason` tells of a blocked way, while it is waited for.

    `look_again` makes the map forget what shuts any way that is out of sight. A simulator gives its own time.
    """

    def __init__(
        self,
        patience: float = PATIENCE,
        look_again: Callable[[], object] = lambda: None,
        now: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.patience, self.look_again, self.now, self._sleep = patience, look_again, now, sleep
        self.reason = ""
        self.is_holding = False
        self._word = threading.Event()

    def release(self) -> None:
        """End a hold, from any thread. A word that comes before the hold does not count."""
        self._word.set()
        self.is_holding = False

    def wait(self, seconds: float) -> Iterator[None]:
        """Stand for so long."""
        end = self.now() + seconds
        while (left := end - self.now()) > 1e-6:
            self._sleep(min(left, _TICK))
            yield

    def hold(self) -> Iterator[None]:
        """Stand until `release`."""
        self._word.clear()
        self.is_holding = True
        try:
            for _ in self.wait(MOST_SECONDS):
                if self._word.is_set():
                    return
                yield
        finally:
            self.is_holding = False
        raise UnansweredError(f'nobody said "continue" within {MOST_SECONDS / 60:g} minutes')
