"""The report's pages. They load nothing from a network, and need no server."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from courtside import __version__
from courtside.basketball.events import Event
from courtside.basketball.game import Game, VideoPlays
from courtside.corpus.captions import file_stem
from courtside.corpus.manifest import VideoRow
from courtside.exports.selection import fact_words
from courtside.files import read_text, write_text
from courtside.game.box_score import box_score
from courtside.game.record import notes_on
from courtside.report.view import view_of

PAGES = Path(__file__).with_name("pages")


def media_file(video: str, kind: str = "mp4") -> str:
    return f"media/{file_stem(video)}.{kind}"


def page_file(video: str) -> str:
    return f"videos/{file_stem(video)}.html"


def game_page_file(game: Game) -> str:
    """A game of one video has that video's page."""
    return f"games/{game.id}.html" if game.videos[1:] else page_file(game.videos[0].id)


def media_links(folder: Path) -> Callable[[str, str], str | None]:
    media = {f"media/{path.name}" for path in folder.glob("media/*")}
    return lambda video, kind: quote(name) if (name := media_file(video, kind)) in media else None


@dataclass(frozen=True)
class Entry:
    """A video of the run, captioned or not."""

    row: VideoRow
    annotated: Sequence[Event] = ()
    split: str | None = None


def write_site(
    folder: Path,
    title: str,
    entries: Sequence[Entry],
    games: Sequence[Game],
    model: Mapping[str, Any],
) -> None:
    """`model` has its `name`, its tables of `scores` by title, and whether there are `curves`."""
    templates = Environment(
        loader=FileSystemLoader(PAGES), autoescape=True, undefined=StrictUndefined
    )
    templates.globals |= {"title": title, "version": __version__, "model": model}
    link, by_id = media_links(folder), {entry.row.id: entry for entry in entries}
    listed = {entry.row.id: _listed(entry, link) for entry in entries}

    def write_page(name: str, heading: str, game: Game, whole: Game | None = None) -> None:
        shown = [by_id[video.id] for video in game.videos]
        view = view_of(game, link, {entry.row.id: entry.annotated for entry in shown})
        context = {
            "heading": heading,
            "entries": shown,
            "whole": whole and quote(game_page_file(whole)),
        }
        write_text(folder / name, templates.get_template("watch.html").render(view=view, **context))

    for game in games:
        write_page(game_page_file(game), game.id if game.videos[1:] else game.videos[0].name, game)
        for video, plays in zip(game.videos, game.videos_plays(), strict=True):
            listed[video.id] |= _captioned(
                plays, game, [*listed[video.id]["notes"], *notes_on(game, video)]
            )
            if game.videos[1:]:
                gaps = [gap for gap in game.disagreements if gap.video == video.id]
                part = replace(
                    game, videos=[video], plays=plays.plays, scores=(), disagreements=gaps
                )
                write_page(page_file(video.id), video.name, part, game)
    for path in (*PAGES.glob("*.js"), *PAGES.glob("*.css")):
        write_text(folder / path.name, read_text(path))
    write_text(folder / "model.html", templates.get_template("model.html").render())
    index = {
        "videos": list(listed.values()),
        "games": [_card(game) for game in games if game.videos[1:]],
    }
    write_text(folder / "index.html", templates.get_template("index.html").render(index))


def _listed(entry: Entry, link: Callable[[str, str], str | None]) -> dict[str, Any]:
    row = entry.row
    about = {"id": row.id, "name": row.path, "duration": row.duration, "status": row.status}
    notes = [row.problem] if row.problem else []
    return about | {
        "poster": link(row.id, "jpg"),
        "notes": notes,
        "split": entry.split,
        "plays": [],
    }


def _captioned(video: VideoPlays, game: Game, notes: Sequence[str]) -> dict[str, Any]:
    plays = [
        [
            p.start,
            p.sentence,
            fact_words(p),
            p.action,
            p.family,
            p.outcome,
            p.team,
            p.number,
            p.player,
            p.points,
        ]
        for p in video.plays
    ]
    return {"name": video.name, "page": quote(game_page_file(game)), "notes": notes, "plays": plays}


def _card(game: Game) -> dict[str, Any]:
    points = [
        f"{team[0].upper()}{team[1:]} {rows.total.points}" for team, rows in box_score(game).items()
    ]
    return {
        "name": game.id,
        "page": quote(game_page_file(game)),
        "videos": len(game.videos),
        "points": points,
    }
