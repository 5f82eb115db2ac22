"""The report's pages. They load nothing from a network, and need no server."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from courtside import __version__
from courtside.corpus.captions import file_stem
from courtside.corpus.events import Event
from courtside.corpus.manifest import VideoRow
from courtside.files import write_text
from courtside.report.plays import Told

PAGES = Path(__file__).with_name("pages")
MEDIA_FPS = 30


def media_file(video: str, kind: str = "mp4") -> str:
    return f"media/{file_stem(video)}.{kind}"


def page_file(video: str) -> str:
    return f"videos/{file_stem(video)}.html"


@dataclass(frozen=True)
class Page:
    row: VideoRow
    told: Told | None = None
    """None for a video that has no captions."""
    warnings: Sequence[str] = ()
    true: Sequence[Event] = ()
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
        if page.told:
            files = {k: link(media_file(page.row.id, k)) for k in ("mp4", "overlay.mp4", "jpg")}
            text = templates.get_template("video.html").render(page=page, files=files)
            write_text(folder / page_file(page.row.id), text)
    listed = [_listed(page, link(media_file(page.row.id, "jpg"))) for page in pages]
    for name in ("style.css", "search.js", "player.js"):
        shutil.copyfile(PAGES / name, folder / name)
    write_text(folder / "model.html", templates.get_template("model.html").render())
    write_text(folder / "index.html", templates.get_template("index.html").render(videos=listed))


def _listed(page: Page, poster: str | None) -> dict[str, Any]:
    row, told = page.row, page.told
    plays = [
        [p.start, p.sentence, p.action, p.action and p.action.family, p.outcome, p.team]
        for p in (told.plays if told else ())
    ]
    return {
        "name": told.name if told else row.path,
        "page": told and quote(page_file(row.id)),
        "poster": poster,
        "duration": row.duration,
        "status": row.status,
        "notes": [row.problem, *page.warnings] if row.problem else list(page.warnings),
        "split": page.split,
        "plays": plays,
    }


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{start}:{tenths / 10:04.1f}"
