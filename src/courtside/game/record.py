"""A game as `results/games/<game>.json` holds it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from courtside.basketball.game import Game, GameVideo
from courtside.corpus.captions import Captions
from courtside.errors import CourtsideError
from courtside.files import read_json, write_json
from courtside.game.box_score import UNKNOWN, box_score
from courtside.game.stretches import is_across_an_edit, starts_again

EDITED = (
    "The game clock jumps ahead, as in highlights. Points that were scored in what was cut out "
    "are not counted."
)
STARTS_AGAIN = (
    "At {:g} s, the score starts again. If another game begins there, the box score adds up both: "
    "take each apart, with `start` and `end`."
)
_GAME = TypeAdapter(Game)


def as_json(game: Game) -> dict[str, Any]:
    """Plays are as in the captions, and `teams` is the box score."""
    content = _GAME.dump_python(game, mode="json", exclude={"gathers"})
    for play in content["plays"]:
        play["timestamp"] = [play.pop("start"), play.pop("end")]
    about = {str(team): entry for team, entry in zip(game.teams, content["teams"], strict=True)}
    content["teams"] = {
        name: about.get(name, {})
        | rows.total.figures()
        | {"possessions": rows.possessions}
        | {
            "players": {
                key: {"name": row.name} | row.figures() for key, row in rows.players.items()
            }
        }
        for name, rows in box_score(game).items()
    }
    return content


def write_game(path: Path, game: Game) -> None:
    write_json(path, as_json(game))


def read_game(path: Path) -> Game:
    content = read_json(path)
    try:
        plays = [
            p | dict(zip(("start", "end"), p["timestamp"], strict=True)) for p in content["plays"]
        ]
        teams = [entry for name, entry in content["teams"].items() if name != UNKNOWN]
        return _GAME.validate_python(content | {"plays": plays, "teams": teams})
    except (LookupError, TypeError, ValueError) as error:
        raise CourtsideError(f"{path} is damaged. Delete it to have it remade.") from error


def read_records(folder: Path, besides: Collection[str] = ()) -> Iterator[tuple[Path, Game]]:
    """The games that runs wrote there. A user's files, and copies of games, are passed over."""
    for path in sorted(folder.glob("*.json")):
        with suppress(CourtsideError):
            if path.stem not in besides and (game := read_game(path)).id == path.stem:
                yield path, game


def remove_replaced(folder: Path, game_of: Mapping[str, str]) -> None:
    """A video's plays would count twice once it has gone into another game."""
    for path, game in read_records(folder, besides=set(game_of.values())):
        if any(video.id in game_of for video in game.videos):
            path.unlink()


def notes_on(game: Game, video: GameVideo) -> list[str]:
    """What a reader of this video's plays should know."""
    notes = [*video.warnings, *(note for where, note in game.unmatched if where == video.id)]
    changes = list(pairwise(reading for reading in game.scores if reading.video == video.id))
    notes += [STARTS_AGAIN.format(new.time) for old, new in changes if starts_again(old, new)]
    if any(is_across_an_edit(*change, video) for change in changes):
        notes.append(EDITED)
    for gap in (gap for gap in game.disagreements if gap.video == video.id):
        points = f"{abs(gap.points)} {'point' if abs(gap.points) == 1 else 'points'}"
        points += f" for {gap.team}" if gap.team else ""
        if gap.points > 0:
            notes.append(f"At {gap.time:g} s, the scoreboard shows {points} that no play explains.")
        else:
            notes.append(f"At {gap.time:g} s, the plays have {points} that the scoreboard lacks.")
    return notes


def captions_of(game: Game, video: str, model: str) -> Captions:
    about = next(each for each in game.videos if each.id == video)
    plays = [play.as_play() for play in game.plays if play.video == video]
    return Captions(video, about.start + about.duration, model, plays, notes_on(game, about))
