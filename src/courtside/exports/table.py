"""Plays as a spreadsheet, which reads back as annotations."""

from dataclasses import fields
from operator import attrgetter
from pathlib import Path

from courtside.basketball.events import Play
from courtside.exports.selection import Selection
from courtside.files import write_csv

FACTS = [field.name for field in fields(Play) if not field.name.endswith("_probability")]
COLUMNS = sorted(FACTS, key=lambda name: name == "score")
"""With the confidence last. A fact's probability would outlive the edit that corrects it."""


def write_table(path: Path, selection: Selection) -> None:
    """`nth` shows where plays were left out, so that training takes no such gap for silence."""
    cells = attrgetter(*COLUMNS)
    rows = (
        [game.name, *cells(play), game.part_of or game.id, f"{number} of {len(game.plays)}"]
        for game in selection.games
        for number, play in enumerate(game.plays, 1)
        if selection.search.finds(game, play)
    )
    # Without the byte-order mark, Excel garbles accents.
    write_csv(path, [["video", *COLUMNS, "game", "nth"], *rows], "utf-8-sig")
