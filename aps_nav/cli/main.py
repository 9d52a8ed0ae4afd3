"""The entry point of `aps-nav`. A plain `stop` is run at once, without loading the other commands."""

import signal
import sys

from aps_nav.errors import describe, is_mendable


def __getattr__(name: str) -> object:
    """`app`, the typer application, loads when it is asked for."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from aps_nav.cli.app import app

    return app


def main() -> None:
    """Run a command. A failure that the user can mend is one line, with no traceback."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that clean-up runs
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except Exception as error:
        if not is_mendable(error):
            raise
        from aps_nav.cli.progress import note

        note(f"aps-nav: {describe(error)}")
        sys.exit(1)


def _run(words: list[str]) -> None:
    match [part for word in words for part in word.split("=", 1)]:
        case ["stop"]:
            namespace = ""
        case ["stop", "--namespace", name]:
            namespace = name
        case _:
            from aps_nav.cli.app import app

            app()
            return
    from aps_nav.cli.stop import halt

    halt(namespace)
