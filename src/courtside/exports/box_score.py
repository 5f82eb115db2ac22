"""Box scores as a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

from courtside.basketball.game import Game
from courtside.exports.table import ENCODING
from courtside.files import write_csv
from courtside.game.box_score import COUNTS, UNKNOWN, box_score

TOTAL = "total"


def write_box_scores(path: Path, games: Iterable[Game]) -> None:
    """A row for each player, one for what has no known player, and one for the team's total."""
    rows: list[list[object]] = [["game", "team", "number", "player", "points", *COUNTS]]
    for game in games:
        for name, box in box_score(game).items():
            for key, row in (*box.players.items(), (TOTAL, box.total)):
                who = (
                    (key, row.name)
                    if key.isdigit()
                    else (None, key if key in (UNKNOWN, TOTAL) else row.name)
                )
                rows.append([game.id, name, *who, *row.figures().values()])
    write_csv(path, rows, ENCODING)
