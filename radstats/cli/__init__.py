"""The ``radstats`` command. Each subcommand imports what it needs, so that help is quick."""

import sys

import typer

from radstats.cli.demo import demo
from radstats.cli.evaluate import evaluate
from radstats.cli.extract import extract
from radstats.cli.predict import predict
from radstats.errors import RadstatsError

app = typer.Typer(
    help="Rigorous inference for radiomics.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(extract)
app.command()(predict)
app.command()(evaluate)


def main() -> None:
    """Run a subcommand. Bad input ends it with a message and the exit code 2."""
    try:
        app()
    except (RadstatsError, OSError) as error:
        print(f"radstats: {error}", file=sys.stderr)
        sys.exit(2)
