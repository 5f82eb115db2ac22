"""The `courtside` command. Commands import what they need when called, so that jobs start fast."""

import logging
import sys

import typer

from courtside.cli import (
    check,
    court,
    detector,
    estimate,
    export,
    hoop,
    narrator,
    review,
    run,
    score,
    stage,
    stats,
)
from courtside.errors import CourtsideError
from courtside.runner.processes import keep_socket_paths_short

app = typer.Typer(
    help="Basketball video in, timed play-by-play out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
PASSING_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command("run", context_settings=PASSING_ON)(run.run)
app.command("check")(check.check)
app.command("review")(review.review)
app.command("export")(export.export)
app.command("inspect")(check.inspect)
app.command("settings")(check.settings)
app.command("estimate")(estimate.estimate)
app.command("score")(score.score)
app.command("compare")(score.compare)
app.command("stats")(stats.stats)
app.command("train-detector")(detector.train)
app.command("check-detector")(detector.check)
app.command("prune")(detector.prune)
app.command("train-rims")(hoop.train_rims)
app.command("train-hoop")(hoop.train_hoop)
app.command("check-hoop")(hoop.check_hoop)
app.command("train-lines")(court.train_lines)
app.command("check-lines")(court.check_lines)
app.command("train-numbers")(court.train_numbers)
app.command("train-narrator")(narrator.train)
app.command("fetch")(stage.fetch)
app.command("stage")(stage.stage)
app.command("worker", hidden=True)(stage.worker)


def main() -> None:
    # Summaries name videos and quote sentences, which not every console can show.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.getLogger("courtside").setLevel(logging.INFO)
    keep_socket_paths_short()
    try:
        app(prog_name="courtside")
    except CourtsideError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'A file'}: {error.strerror or error}.")
