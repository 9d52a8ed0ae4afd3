"""The commands that run the stack or talk to it: `up`, `say`, `start`, `stop`, `explore`, `finish` and `set`."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from aps_nav.cli.options import LaunchArguments, Namespace
from aps_nav.cli.progress import note
from aps_nav.cli.scene import printable
from aps_nav.cli.stop import halt
from aps_nav.errors import ApsError
from aps_nav.stack.arguments import ARGUMENTS, LIVE
from aps_nav.stack.nodes import argument_names, plan_stack
from aps_nav.stack.signals import Interruption
from aps_nav.stack.supervisor import supervise
from aps_nav.stack.workspace import enter_workspace

# The \b keeps the help from re-wrapping the lines.
UP_EPILOG = "\b\nLaunch arguments:\n" + "\n".join(
    f"  {f'{name}:={ARGUMENTS[name].default}':28}{ARGUMENTS[name].help}" for name in argument_names()
)


def given_in(arguments: list[str] | None) -> dict[str, str]:
    """The values of launch arguments, by name."""
    if wrong := [argument for argument in arguments or () if ":=" not in argument]:
        raise ApsError(f"write arguments as name:=value, not {wrong[0]!r}")
    return dict(argument.split(":=", 1) for argument in arguments or ())


def up(arguments: LaunchArguments = None) -> None:
    """Run the nodes of explore.launch.py, without `ros2 launch`."""
    cautions: list[str] = []
    processes = plan_stack(given_in(arguments), warn=cautions.append)
    enter_workspace()
    for caution in cautions:  # only now, since entering may run all this again
        note(f"warning: {caution}")
    raise Exit(supervise(processes, Interruption()))


def say(
    words: Annotated[list[str], Argument(metavar="TEXT")],
    namespace: Namespace = "",
    preview: Annotated[bool, Option("--preview", help="Show the route and its wording, and do not move.")] = False,
) -> None:
    """Send an instruction to the running stack, and wait for the result. Ctrl-C cancels it."""
    from aps_nav.language.stops import is_stop
    from aps_nav.language.tokens import check_instruction

    text = " ".join(words).encode(errors="replace").decode()
    if is_stop(text) and not preview:
        stop(namespace)
        return
    check_instruction(text)
    enter_workspace()
    from aps_nav.ros import commands
    from aps_nav.ros.messages import pose_of

    if preview:
        _show(commands.preview(namespace, text))
        return
    outcome = commands.instruct(namespace, text, partial(_tell, [""]))
    if outcome.error_code:
        raise ApsError(outcome.error_msg)
    for line in outcome.understood:
        note(printable(line))
    if not outcome.route:  # it only sent a waiting robot on
        return
    x, y, yaw = pose_of(outcome.pose)
    where = f"{outcome.route[-1].name} ({x:.1f}, {y:.1f})"
    print(f"arrived at {where} after {outcome.distance:.1f} m, facing {round(math.degrees(yaw))}°")


def start(namespace: Namespace = "") -> None:
    """Let the robot move, also after a halt."""
    enter_workspace()
    from aps_nav.ros import commands, names

    print(commands.trigger(namespace, names.START))


def stop(namespace: Namespace = "") -> None:
    """Halt the robot until `start`."""
    halt(namespace)


def finish(namespace: Namespace = "") -> None:
    """End exploring, so that the robot adapts to what it has seen."""
    enter_workspace()
    from aps_nav.ros import commands, names

    print(commands.trigger(namespace, names.FINISH))


def explore(namespace: Namespace = "") -> None:
    """Have a robot that is ready explore what it has not seen."""
    enter_workspace()
    from aps_nav.ros import commands, names

    print(commands.trigger(namespace, names.EXPLORE_MORE))


def change(
    argument: Annotated[str, Argument(metavar="NAME:=VALUE", help=f"One of: {', '.join(LIVE)}.")],
    namespace: Namespace = "",
) -> None:
    """Change a launch argument of the running stack."""
    ((name, text),) = given_in([argument]).items()
    if name not in LIVE:
        raise ApsError(f"only {' and '.join(LIVE)} can change while the stack runs, and not {name!r}")
    value = ARGUMENTS[name].parse(text)
    if ARGUMENTS[name].is_path and value:
        value = str(Path(str(value)).absolute())
    enter_workspace()
    from aps_nav.ros import commands

    commands.change_setting(namespace, name, value)
    print(f"{name} is now {value}")


def _tell(told: list[str], news: Any) -> None:
    clause, landmark = news.clause and f"  {news.clause!r}", news.landmark and f" [{news.landmark}]"
    if news.activity != told[-1]:
        told.append(news.activity)
        note(printable(news.activity))
    note(f"{news.distance:5.1f} m  {_whereabouts(news.viewpoint)}{clause}{landmark}")


def _whereabouts(viewpoint: Any) -> str:
    return f"{viewpoint.name} ({viewpoint.position.x:.1f}, {viewpoint.position.y:.1f})"


def _show(preview: Any) -> None:
    """Print any route. A refusal is an error, as it would be without --preview."""
    for line in preview.understood:
        print(f"understood: {printable(line)}")
    if preview.route:
        points = [(point.x, point.y) for point in preview.path]
        print(f"route: {', '.join(map(_whereabouts, preview.route))}")
        metres, (x, y) = sum(map(math.dist, points, points[1:])), points[-1]
        print(f"end: ({x:.1f}, {y:.1f}) after {metres:.1f} m, facing {round(math.degrees(preview.yaw))}°")
        print(f"confidence: {preview.confidence:.2f}\nwording: {preview.wording}")
    if preview.error_code:
        raise ApsError(f"it would be refused: {preview.error_msg}")
