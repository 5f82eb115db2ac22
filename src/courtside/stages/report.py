"""Captions, scores and the videos' copies -> a folder of pages that can be shared as it is."""

import shutil
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from courtside.basketball.events import Play
from courtside.basketball.game import Game
from courtside.corpus.annotations import Annotation, read_annotations
from courtside.corpus.captions import file_stem, read_captions
from courtside.corpus.english import as_play
from courtside.corpus.manifest import read_manifest, usable_durations
from courtside.files import atomic, read_json
from courtside.metrics.table import format_scores
from courtside.report.curves import draw_curves
from courtside.report.plays import FILE, read_games, write_games
from courtside.report.site import Page, media_file, page_file, write_site
from courtside.weights.catalog import SHIPPED_NARRATOR


def report(
    videos: Path,
    captions: Path,
    checkpoint: Path,
    output: Path,
    title: str = "Play-by-play",
    only: Sequence[Path] | None = None,
    splits: Sequence[Path] | None = None,
    scores: Mapping[str, Path] | None = None,
    overlays: Path | None = None,
    start: float = 0.0,
    imported: bool = False,
) -> None:
    """`output` is index.html. `only` narrows the captioned videos to those of some split files."""
    folder, captioned = output.parent, usable_durations(videos, only)
    annotations = ChainMap(*map(read_annotations, splits or ()))
    pages = []
    for row in read_manifest(videos):
        if row.id not in captioned:
            pages.append(Page(row))
            continue
        stored = read_captions(captions / f"{file_stem(row.id)}.json")
        plays = [event if isinstance(event, Play) else as_play(event) for event in stored.events]
        name, truth = row.id if imported else row.path, annotations.get(row.id, Annotation(()))
        game = Game(row.id, name, start, row.duration, plays, truth.game)
        # References are stored as given, and may be out of order or reach past the video.
        clipped = (replace(e, end=min(e.end, row.duration)) for e in truth.events)
        shown = sorted((e for e in clipped if e.start < e.end), key=lambda event: event.start)
        pages.append(Page(row, game, stored.warnings, shown, truth.split))

    # A report is passed on whole, so a video that was removed must not stay behind in it.
    # The earlier list of games tells our files from a user's.
    for game in read_games(folder) if (folder / FILE).exists() else ():
        if game.id not in captioned:
            for name in (page_file(game.id), media_file(game.id), media_file(game.id, "jpg")):
                (folder / name).unlink(missing_ok=True)
        if game.id not in captioned or not overlays:
            (folder / media_file(game.id, "overlay.mp4")).unlink(missing_ok=True)
    write_games(folder, (page.game for page in pages if page.game))
    if overlays:
        for video in captioned:
            _copy_if_changed(overlays / f"{video}.mp4", folder / media_file(video, "overlay.mp4"))

    shipped = checkpoint.resolve() == SHIPPED_NARRATOR.resolve()
    (picture := folder / "curves.svg").unlink(missing_ok=True)
    if (curves := checkpoint / "curves.csv").exists() and not shipped:
        draw_curves(curves, picture)
    kind = read_json(checkpoint / "settings.json")["model"]
    model = {
        "name": "the narrator that courtside ships" if shipped else f"a trained model ({kind})",
        "scores": {name: format_scores(read_json(path)) for name, path in (scores or {}).items()},
        "curves": picture.exists(),
    }
    write_site(folder, title, pages, model)


def _copy_if_changed(source: Path, copy: Path) -> None:
    if not (copy.exists() and copy.stat().st_mtime == source.stat().st_mtime):
        with atomic(copy) as partial:
            shutil.copy2(source, partial)
