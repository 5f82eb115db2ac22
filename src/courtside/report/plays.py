"""The plays and games of a report, as `plays.json` and `games.json` hold them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from courtside.basketball.game import Game, VideoPlays
from courtside.errors import CourtsideError
from courtside.files import read_text, write_text

PLAYS_FILE, GAMES_FILE = "plays.json", "games.json"
_PLAYS, _GAMES = TypeAdapter(list[VideoPlays]), TypeAdapter(list[Game])
T = TypeVar("T")


def write_plays(report: Path, videos: Sequence[VideoPlays], games: Sequence[Game]) -> None:
    write_text(report / PLAYS_FILE, _PLAYS.dump_json(list(videos)).decode())
    write_text(
        report / GAMES_FILE, _GAMES.dump_json([replace(g, plays=[]) for g in games]).decode()
    )


def read_plays(report: Path) -> list[VideoPlays]:
    return _read(report / PLAYS_FILE, _PLAYS)


def read_games(report: Path) -> list[Game]:
    plays = {video.id: video.plays for video in read_plays(report)}
    return [
        replace(game, plays=[play for video in game.videos for play in plays[video.id]])
        for game in _read(report / GAMES_FILE, _GAMES)
    ]


def _read(path: Path, layout: TypeAdapter[T]) -> T:
    try:
        return layout.validate_json(read_text(path))
    except ValidationError as error:
        raise CourtsideError(
            f"{path} is damaged. Delete it and index.html, and run courtside again."
        ) from error


def find_report(folder: Path) -> Path:
    """From a report's folder, or from one of the two above it."""
    for report in (folder, folder / "report", folder / "results/report"):
        if (report / PLAYS_FILE).is_file() and (report / "index.html").is_file():
            return report
    raise CourtsideError(
        f"{folder} holds no report. Name the folder that `courtside run` wrote, or run that again "
        "with the target `report`."
    )
