"""What the page of a game or a video is given to draw."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from courtside.basketball.court import COURTS, CourtName
from courtside.basketball.events import Event
from courtside.basketball.game import Game, GamePlay
from courtside.game.box_score import Row, box_score
from courtside.game.doubts import WEIGHTS, find_doubts
from courtside.game.record import notes_on
from courtside.game.score import running_score

PLAY_FIELDS = (
    *("key", "video", "start", "end", "sentence", "action", "outcome", "team", "number", "player"),
    *("points", "position", "period", "clock", "source"),
)
MEDIA = {"src": "mp4", "poster": "jpg", "tracks": "tracks.js"}


def view_of(
    game: Game,
    link: Callable[[str, str], str | None],
    annotated: Mapping[str, Sequence[Event]] | None = None,
) -> dict[str, Any]:
    """`link` takes a video's id and an ending, and gives that file's address if it exists."""
    return {
        "id": game.id,
        "videos": [
            vars(video)
            | {name: link(video.id, ending) for name, ending in MEDIA.items()}
            | {"notes": notes_on(game, video)}
            | {"annotated": [vars(event) for event in (annotated or {}).get(video.id, ())]}
            for video in game.videos
        ],
        "plays": list(map(_play, game.plays, find_doubts(game))),
        "teams": [{"label": str(team), **vars(team)} for team in game.teams],
        "box": [
            {
                "team": team,
                "total": _row(rows.total),
                "players": [{"key": k} | _row(r) for k, r in rows.players.items()],
            }
            for team, rows in box_score(game).items()
        ],
        "line": running_score(game),
        "has_scoreboard": bool(game.scores),
        "is_linked": game.is_linked or not game.scores,
        "disagreements": [vars(gap) for gap in game.disagreements],
        "court": plan_of(game.court or "nba"),
    }


def plan_of(name: CourtName) -> dict[str, Any]:
    court = COURTS[name]
    lines = [path.round(2).tolist() for _, path in court.lines()]
    return {
        "name": name,
        "size": court.size.tolist(),
        "baskets": court.baskets.tolist(),
        "lines": lines,
    }


def _play(play: GamePlay, doubts: Sequence[str]) -> dict[str, Any]:
    values = vars(play)
    entry = {name: values[name] for name in PLAY_FIELDS if values[name] is not None}
    if doubts:
        entry |= {"doubts": doubts, "doubt": sum(map(WEIGHTS.__getitem__, doubts))}
    return entry | {"shot": True} if play.is_shot else entry


def _row(row: Row) -> dict[str, Any]:
    return {"name": row.name, "points": row.points, "plays": row.plays}
