"""Plays as a spreadsheet, which reads back as annotations and as corrections."""

from pathlib import Path
from typing import Any

from courtside.basketball.game import GamePlay
from courtside.corpus.corrections import SURE_ZERO
from courtside.exports.selection import Selection
from courtside.files import write_csv
from courtside.game.keys import facts_of, key_of

COLUMNS = (
    *(
        "video",
        "start",
        "end",
        "sentence",
        "action",
        "outcome",
        "team",
        "track",
        "score",
        "game",
        "nth",
    ),
    *("number", "player", "points", "x", "y", "period", "clock", "source", "key"),
)
"""A fact's probability is left out, since it would outlive the edit that corrects it."""
ENCODING = "utf-8-sig"
"""Without the byte-order mark, Excel garbles accents."""


def cells_of(play: GamePlay, video: str, game: str) -> dict[str, Any]:
    about = {"video": video, "game": game, "key": play.key and key_of(play)}
    values = vars(play) | facts_of(play) | about
    if play.source == "corrected" and play.number == "0":
        values["number"] = SURE_ZERO
    return {name: values.get(name) for name in COLUMNS}


def write_table(path: Path, selection: Selection) -> None:
    """`nth` shows where plays were left out, so that training takes no such gap for silence."""
    rows = (
        list(
            (
                cells_of(play, video.name, video.part_of or video.id)
                | {"nth": f"{number} of {len(video.plays)}"}
            ).values()
        )
        for video in selection.videos
        for number, play in enumerate(video.plays, 1)
        if selection.search.finds(video, play)
    )
    write_csv(path, [COLUMNS, *rows], ENCODING)
