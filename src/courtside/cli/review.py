"""The command that opens a run for correcting."""

import logging
import secrets
import signal
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from courtside.errors import CourtsideError


def review(
    folder: Annotated[Path, typer.Argument(help="The folder that `courtside run` wrote.")] = Path(),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0: any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the address in a browser.")] = True,
) -> None:
    """Check and correct the plays in a browser. Only this computer can reach it."""
    from waitress import create_server

    from courtside.report.plays import find_report
    from courtside.review.folder import RunFolder
    from courtside.review.reruns import Reruns
    from courtside.review.server import HOSTS, make_app

    run, token = RunFolder(find_report(folder)), secrets.token_urlsafe(18)
    reruns = Reruns(run)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    try:
        server = create_server(make_app(run, token, reruns), host=HOSTS[0], port=port, threads=8)
    except OSError as error:
        raise CourtsideError(
            f"Port {port} cannot be used ({error.strerror}). Leave --port out."
        ) from error
    address = f"http://{HOSTS[0]}:{server.effective_port}/{token}/"
    print(
        f"Review at {address}\nEach edit is saved at once in {run.corrections}. Ctrl-C ends it.",
        flush=True,
    )
    if browser:
        webbrowser.open(address)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.run()
    if reruns.state()["busy"]:
        print("Bringing the subtitles and the report up to date.", flush=True)
    reruns.finish()
    if problem := reruns.state()["problem"]:
        raise CourtsideError(str(problem))
