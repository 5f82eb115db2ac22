"""The report's pages. They load nothing from a network, and need no server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from courtside import __version__
from courtside.basketball.events import Event
from courtside.basketball.game import Game
from courtside.corpus.captions import file_stem
from courtside.corpus.manifest import VideoRow
from courtside.files import read_text, write_text

PAGES = Path(__file__).with_name("pages")


def media_file(video: str, kind: str = "mp4") -> str:
    return f"media/{file_stem(video)}.{kind}"


def page_file(video: str) -> str:
    return f"videos/{file_stem(video)}.html"


@dataclass(frozen=True)
class Page:
    row: VideoRow
    game: Game | None = None
    """None for a video that has no captions."""
    warnings: Sequence[str] = ()
    annotated: Sequence[Event] = ()
    split: str | None = None


def write_site(folder: Path, title: str, pages: Sequence[Page], model: Mapping[str, Any]) -> None:
    """`model` has its `name`, its tables of `scores` by title, and whether there are `curves`."""
    loader = FileSystemLoader(PAGES)
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters["clock"] = clock
    templates.globals |= {"title": title, "version": __version__, "model": model}
    media = {f"media/{path.name}" for path in folder.glob("media/*")}

    def link(name: str) -> str | None:
        return quote(name) if name in media else None

    for page in pages:
        if page.game:
            files = {k: link(media_file(page.row.id, k)) for k in ("mp4", "overlay.mp4", "jpg")}
            text = templates.get_template("video.html").render(page=page, files=files)
            write_text(folder / page_file(page.row.id), text)
    listed = [_listed(page, link(media_file(page.row.id, "jpg"))) for page in pages]
    for name in ("style.css", "search.js", "player.js"):
        write_text(folder / name, read_text(PAGES / name))
    write_text(folder / "model.html", templates.get_template("model.html").render())
    write_text(folder / "index.html", templates.get_template("index.html").render(videos=listed))


def _listed(page: Page, poster: str | None) -> dict[str, Any]:
    row, game = page.row, page.game
    plays = [
        [p.start, p.sentence, p.action, p.action and p.action.family, p.outcome, p.team]
        for p in (game.plays if game else ())
    ]
    return {
        "name": game.name if game else row.path,
        "page": game and quote(page_file(row.id)),
        "poster": poster,
        "duration": row.duration,
        "status": row.status,
        "notes": [row.problem, *page.warnings] if row.problem else page.warnings,
        "split": page.split,
        "plays": plays,
    }


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{start}:{tenths / 10:04.1f}"
