"""`aps-nav teach`: lessons for the running stack or for a saved site."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aps_nav.cli import options
from aps_nav.cli.place import Folder, change_site
from aps_nav.cli.progress import note
from aps_nav.errors import ApsError
from aps_nav.stack.workspace import enter_workspace

if TYPE_CHECKING:
    from aps_nav.geometry import Point
    from aps_nav.mapping.site import Site

_HERE = "here"


def teach(
    words: Annotated[list[str] | None, Argument(metavar="[TEXT]")] = None,
    path: Annotated[
        str, Option(metavar="POINTS", help="[[x, y], ...] in the site's frame, or a JSON file of that; else drive.")
    ] = "",
    yaw: Annotated[float | None, Option(metavar="RADIANS", help="At the path's start; else it is unknown.")] = None,
    right: Annotated[bool, Option("--right", help="Mark the last result right, or the last with this text.")] = False,
    should_end: Annotated[
        str | None, Option(metavar="WHERE", help="Correct that result's end: to X,Y, a named place, or `here`.")
    ] = None,
    later: Annotated[bool, Option("--later", help="With --site: store the result, and do not check yet.")] = False,
    check: Annotated[bool, Option("--check", help="With --site: check the confirmed results now.")] = False,
    undo: Annotated[bool, Option("--undo", help="Drop the last lesson, or the one whose number is given.")] = False,
    listing: Annotated[bool, Option("--list", help="Print the lessons.")] = False,
    site: Folder = None,
    weights: options.Weights = None,
    namespace: options.Namespace = "",
) -> None:
    """Show the robot what a sentence means, or tell it whether its last result was right."""
    text, is_verdict = _typed(" ".join(words or ())), right or should_end is not None
    if right and should_end is not None:
        raise ApsError("give one of --right and --should-end")
    if undo + listing + check + bool(path or yaw is not None or is_verdict) > 1 or ((listing or check) and text):
        raise ApsError("give one of a sentence, a verdict on a result, --check, --undo and --list")
    if undo and text and not (text.isdecimal() and len(text) < 10 and int(text)):
        raise ApsError(f"--undo takes the number of a lesson, as --list shows it, and not {text!r}")
    if is_verdict and ((path and not text) or (yaw is not None and not path)):
        raise ApsError("a result has its own path and yaw; to give others, give the sentence and --path")
    if later and not (is_verdict or undo):
        raise ApsError("--later goes with --right, --should-end or --undo")
    if site is None and weights:
        raise ApsError("the running stack has its own weights; --weights goes with --site")
    if site is None and (check or later):
        raise ApsError("the running stack checks its lessons whenever it is idle; --check and --later go with --site")
    if site is None:
        enter_workspace()
    if listing:
        _list(site, namespace)
    elif site and check:
        print(change_site(site, lambda known: _check(known, weights, is_asked=True)))
    elif undo:
        print(_undo(int(text or 0), site, weights, namespace, later))
    elif is_verdict:
        print(_confirm(text, path, yaw, _end_of(should_end), site, weights, namespace, later))
    else:
        print(_teach(text, path, yaw, site, weights, namespace))


def _typed(text: str) -> str:
    return text.encode(errors="replace").decode()


def _end_of(where: str | None) -> "Point | str | None":
    """A point if it is two numbers, and else a name."""
    if where is None:
        return None
    if not where.strip():
        raise ApsError(f"--should-end takes X,Y, the name of a place, or {_HERE!r}")
    with suppress(ValueError):
        x, y = map(float, re.split(r"\s*,\s*|\s+", where.strip("[]() ")))
        return x, y
    return _HERE if where.strip().casefold() == _HERE else _typed(where)


def _teach(text: str, path: str, yaw: float | None, site: Path | None, weights: Path | None, namespace: str) -> str:
    from aps_nav.datasets.paths import read_path
    from aps_nav.directions.reader import load_reader
    from aps_nav.training import teaching

    teaching.check_lesson(text)
    if site is not None:
        if not path:
            raise ApsError("a saved site has no robot to drive; give --path")
        points, reader = read_path(path), load_reader(weights)
        return change_site(site, lambda known: teaching.teach(known, reader, text, points, yaw))
    from aps_nav.ros import commands

    if path:
        return commands.teach(namespace, text, read_path(path), yaw)
    poses = commands.record(namespace, lambda: note("drive the robot along the way, then press Enter"), sys.stdin)
    return commands.teach(namespace, text, [pose[:2] for pose in poses], poses[0].yaw)


def _confirm(
    text: str,
    path: str,
    yaw: float | None,
    end: "Point | str | None",
    site: Path | None,
    weights: Path | None,
    namespace: str,
    later: bool,
) -> str:
    from aps_nav.datasets.paths import read_path

    if not (points := read_path(path) if path else []) and path:
        raise ApsError("a path needs at least its start")
    if site is None:
        from aps_nav.ros import commands

        return commands.confirm(namespace, text, points, yaw, None if end == _HERE else end, is_here=end == _HERE)
    if end == _HERE:
        raise ApsError("a saved site has no robot to stand at the end; give --should-end a point or a named place")
    from aps_nav.directions.reader import load_reader
    from aps_nav.planning.outcomes import Outcome, last_of, read_outcomes
    from aps_nav.training.confirming import confirm

    def change(known: "Site") -> str:
        outcome = Outcome(text, points, yaw) if points else last_of(read_outcomes(site), text)
        return _checked(confirm(known, load_reader(weights), outcome, end), known, weights, later)

    return change_site(site, change)


def _undo(number: int, site: Path | None, weights: Path | None, namespace: str, later: bool) -> str:
    if site is None:
        from aps_nav.ros import commands

        return commands.undo_lesson(namespace, number)
    from aps_nav.directions.reader import load_reader
    from aps_nav.training.teaching import undo

    return change_site(site, lambda known: _checked(undo(known, load_reader(weights), number), known, weights, later))


def _checked(message: str, site: "Site", weights: Path | None, later: bool) -> str:
    """A change's message, with the verdict of any check that it has made due."""
    return "; ".join(filter(None, [message, "" if later else _check(site, weights, is_asked=False)]))


def _check(site: "Site", weights: Path | None, is_asked: bool) -> str:
    from aps_nav.directions.lessons import Lessons, keep_check

    if not (lessons := Lessons.of(site)).checksum():
        return "the site has no confirmed results" * is_asked
    from aps_nav.models.checkpoint import load_models
    from aps_nav.training.cross_validation import CrossValidator

    models = load_models(weights)
    if not is_asked and not lessons.is_check_due(models.digest):
        return ""
    keep_check(site, check := CrossValidator(models, site).run())
    return str(check)


def _list(site: Path | None, namespace: str) -> None:
    import msgspec

    from aps_nav.directions.lessons import Lessons

    if site is None:
        from aps_nav.ros import commands

        lessons = msgspec.json.decode(commands.list_lessons(namespace), type=Lessons)
    else:
        from aps_nav.mapping.storage import read_site

        lessons = Lessons.of(read_site(site)[0])
    standing = set(map(id, lessons.confirmations()))
    for number, lesson in enumerate(lessons.shown, 1):
        ends = " to ".join(f"({x:.1f}, {y:.1f})" for x, y in (lesson.path[0], lesson.path[-1]))
        state = "unchecked" if not lesson.is_checked else "kept" if lessons.check.strength else "not kept"
        remark = f"  [{lesson.verdict}, {state if id(lesson) in standing else 'overruled'}]" * bool(lesson.verdict)
        print(f"{number:3}  {ends}  {lesson.text!r}{remark}")
    if standing:
        is_due = lessons.is_check_due(lessons.check.weights)
        print(*[f"last check: {lessons.check}"] * bool(lessons.check.checksum), *["a check is due"] * is_due, sep="; ")
