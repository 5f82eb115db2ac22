"""The games of a report, as `plays.json` holds them."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from courtside.basketball.game import Game
from courtside.errors import CourtsideError
from courtside.files import read_text, write_text

FILE = "plays.json"
_FORMAT = TypeAdapter(list[Game])


def write_games(report: Path, games: Iterable[Game]) -> None:
    write_text(report / FILE, _FORMAT.dump_json(list(games)).decode())


def read_games(report: Path) -> list[Game]:
    try:
        return _FORMAT.validate_json(read_text(report / FILE))
    except ValidationError as error:
        raise CourtsideError(
            f"{report / FILE} is damaged. Delete it and index.html, and run courtside again."
        ) from error


def find_report(folder: Path) -> Path:
    """From a report's folder, or from one of the two above it."""
    for report in (folder, folder / "report", folder / "results/report"):
        if (report / FILE).is_file() and (report / "index.html").is_file():
            return report
    raise CourtsideError(f"{folder} holds no report. Name the folder that `courtside run` wrote.")
