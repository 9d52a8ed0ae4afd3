"""The commands of `aps-nav`. Each imports what it needs when it runs, so that help is quick."""

import typer

from aps_nav.cli.bench import bench
from aps_nav.cli.clauses import clauses, train_clauses
from aps_nav.cli.correct import correct_app
from aps_nav.cli.data import data
from aps_nav.cli.demo import demo
from aps_nav.cli.doctor import doctor
from aps_nav.cli.extract import extract
from aps_nav.cli.follow import follow
from aps_nav.cli.parse import parse, train_parser
from aps_nav.cli.place import place_app
from aps_nav.cli.plan import plan
from aps_nav.cli.replay import replay
from aps_nav.cli.reproduce import reproduce
from aps_nav.cli.score import score
from aps_nav.cli.see import see
from aps_nav.cli.site import site_app
from aps_nav.cli.stack import UP_EPILOG, change, explore, finish, say, start, stop, up
from aps_nav.cli.teach import teach
from aps_nav.cli.train import train

app = typer.Typer(
    help="Explore a new building, then follow plain-English directions in it.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(epilog=UP_EPILOG)(up)
for _command in (
    *(say, start, stop, explore, finish, teach, demo, replay, follow, score, plan, parse, clauses, see),
    *(extract, train, train_parser, train_clauses, reproduce, bench, data, doctor),
):
    app.command()(_command)
app.command("set")(change)
app.add_typer(place_app, name="place")
app.add_typer(correct_app, name="correct")
app.add_typer(site_app, name="site")
