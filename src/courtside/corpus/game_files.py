"""`game.yaml` and rosters, and which videos make up each game."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, cast, get_args

from courtside.basketball.court import COURTS, CourtName
from courtside.basketball.game import GameSetup, Team
from courtside.corpus.keys import folded
from courtside.corpus.sheets import read_number, read_sheet
from courtside.corpus.videos import possible_ids
from courtside.errors import CourtsideError
from courtside.files import read_yaml
from courtside.settings.models import Colour

GAME_FILE = "game.yaml"
NUMBER_HEADINGS = ("number", "no", "nr", "#", "jersey", "shirt", "num")
NAME_HEADINGS = ("name", "player", "player name", "full name")
NAME_PARTS = ("first name", "last name")
RESERVED_NAME = "unknown"


@dataclass(frozen=True)
class GameFolder:
    videos: list[str]
    """Ids, in the order of their names."""
    file: Path | None = None


def find_games(folder: Path, names: Mapping[str, str]) -> dict[str, GameFolder]:
    """By the game's id. `names` has each video's path below `folder`."""

    @cache
    def game_file(parent: Path) -> Path | None:
        if (file := folder / parent / GAME_FILE).is_file():
            return file
        for ending in (".yml", ".yaml.txt"):
            if (misnamed := file.with_suffix(ending)).is_file():
                raise CourtsideError(f"{misnamed} is not read. Rename it to {GAME_FILE}.")
        return game_file(parent.parent) if parent.parts else None

    games, by_file = dict[str, GameFolder](), dict[Path, list[str]]()
    for video in sorted(names, key=lambda video: _natural(names[video])):
        if file := game_file(Path(names[video]).parent):
            by_file.setdefault(file, []).append(video)
        else:
            games[video] = GameFolder([video])
    for file, videos in by_file.items():
        taken = {name.casefold() for name in games}
        options = possible_ids(f"{file.parent.relative_to(folder.parent)}.game")
        games[next(name for name in options if name.casefold() not in taken)] = GameFolder(
            videos, file
        )
    return games


def _natural(name: str) -> list[tuple[str, int]]:
    """Clip 2 comes before clip 10."""
    return [
        (text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name.casefold())
    ]


def read_setup(
    path: Path | None, named_kits: Mapping[str, Colour] | None = None, beside: Path | None = None
) -> GameSetup:
    """`named_kits` are the teams of a game that states none. `beside` is where it will be saved."""
    written, path = read_yaml(path, as_text=True) if path else {}, beside or path
    content = _section(written, f"{path}", ("teams", "court", "scoreboard"))
    entries = _section(content.get("teams"), f"{path}, under teams")
    teams = [_team(name.strip(), entry, cast(Path, path)) for name, entry in entries.items()]
    if len(teams) > 2:
        raise CourtsideError(f"{path}: it has {len(teams)} teams. Give each game its own folder.")
    if len(teams) == 2 and teams[0].kit and teams[0].kit == teams[1].kit:
        raise CourtsideError(
            f"{path}: {teams[0]} and {teams[1]} both wear {teams[0].kit}, and could not be told "
            "apart. Give each the colour that is nearest to its own."
        )
    order = content.get("scoreboard") or []
    if order and not (
        isinstance(order, list)
        and sorted(map(str, order)) == sorted(map(str, teams))
        and len(order) == 2
    ):
        raise CourtsideError(
            f"{path}: `scoreboard` lists the two `teams`, in the order in which it shows them."
        )
    court = _choice(content.get("court"), COURTS, f"{path}: the court")
    teams = teams or [Team(kit, name) for name, kit in (named_kits or {}).items()]
    return GameSetup(teams, cast(CourtName | None, court), order)


def _team(name: str, entry: Any, path: Path) -> Team:
    if folded(name) in ("", RESERVED_NAME):
        raise CourtsideError(f"{path}: a team cannot be named `{name}`.")
    entry = _section(entry, place := f"{path}, team {name}", ("kit", "roster"))
    kit, roster = (
        _choice(entry.get("kit"), get_args(Colour), f"{place}: the kit"),
        entry.get("roster"),
    )
    if isinstance(roster, str):
        return Team(kit, name, read_roster(path.parent / roster.replace("\\", "/")))
    players = _section(roster, f"{place}, under roster")
    return Team(kit, name, _roster((place, number, player) for number, player in players.items()))


def _section(value: Any, place: str, known: tuple[str, ...] = ()) -> dict[str, Any]:
    if value in (None, ""):
        return {}
    if not isinstance(value, dict):
        raise CourtsideError(
            f"{place}: lines of `name: value` are expected, and it has `{value!s:.60}`."
        )
    for key in value if known else ():
        if key not in known:
            hint = "".join(
                f" Did you mean `{near}`?" for near in get_close_matches(key.lower(), known, 1)
            )
            raise CourtsideError(
                f"{place}: there is no key `{key}`, only {', '.join(known)}.{hint}"
            )
    return {key: part for key, part in value.items() if not known or part not in ("", "null", "~")}


def _choice(value: Any, options: Iterable[str], what: str) -> str | None:
    name = re.sub(r"[ -]", "_", folded(value)).replace("gray", "grey")
    if value is not None and name not in options:
        raise CourtsideError(f"{what} is `{value}`. Choose from {', '.join(options)}.")
    return value and name


def read_roster(path: Path) -> dict[str, str]:
    sheet = read_sheet(path, (*NUMBER_HEADINGS, *NAME_HEADINGS, *NAME_PARTS))
    number = next((name for name in NUMBER_HEADINGS if name in sheet.names), None)
    parts = [name for name in NAME_HEADINGS if name in sheet.names][:1]
    parts = parts or [name for name in NAME_PARTS if name in sheet.names]
    if not (number and parts):
        raise CourtsideError(f"{path}: it needs a heading with the columns `number` and `name`.")
    rows = ((f"{path}, line {line}", sheet.cells(line)) for line in sheet.rows)
    return _roster(
        (place, row[number], " ".join(row[part] for part in parts)) for place, row in rows
    )


def _roster(entries: Iterable[tuple[str, str, Any]]) -> dict[str, str]:
    roster: dict[str, str] = {}
    for place, written, name in entries:
        try:
            number = read_number(written)
        except ValueError as error:
            raise CourtsideError(
                f"{place}: {error}. A roster has each number, then its name."
            ) from error
        if not (isinstance(name, str) and name.strip()):
            raise CourtsideError(f"{place}: number {number} has no name. Give one, or remove it.")
        if number in roster:
            hint = " A spreadsheet turns 00 into 0: write it as #00." if number == "0" else ""
            raise CourtsideError(
                f"{place}: number {number} is both {roster[number]} and {name}.{hint}"
            )
        roster[number] = " ".join(name.split())
    return roster
