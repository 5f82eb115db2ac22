"""A game's record -> the captions of one of its videos."""

from pathlib import Path

from courtside.exports.subtitles import write_all_formats
from courtside.game.record import captions_of, read_game


def caption(game: Path, video: str, model: str, output: Path) -> None:
    write_all_formats(output, captions_of(read_game(game), video, model))
