"""What a check found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from aps_nav.errors import ApsError, describe, is_mendable


class CautionError(ApsError):
    """The stack would run, though not as well as it could."""


@dataclass(frozen=True)
class Finding:
    """A message that is not "ok" says what to change."""

    part: str
    level: Literal["ok", "warning", "error"]
    message: str


def examine(part: str, check: Callable[[], str]) -> Finding:
    """Run a check, which says how the part is doing or raises what is wrong with it."""
    try:
        return Finding(part, "ok", check())
    except CautionError as error:
        return Finding(part, "warning", describe(error))
    except ImportError as error:
        return Finding(part, "error", f"{describe(error)}; install again, as with `make setup`")
    except Exception as error:
        if not is_mendable(error):
            raise
        return Finding(part, "error", describe(error))
