"""Games or captions, scores and the videos' copies -> a folder of pages to share."""

from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from courtside.basketball.events import Play
from courtside.basketball.game import Game, GamePlay, GameVideo
from courtside.corpus.annotations import Annotation, read_annotations
from courtside.corpus.captions import file_stem, read_captions
from courtside.corpus.english import as_play
from courtside.corpus.manifest import VideoRow, read_manifest, usable_durations
from courtside.files import read_json
from courtside.game.record import read_game
from courtside.metrics.table import format_scores
from courtside.report.curves import draw_curves
from courtside.report.plays import GAMES_FILE, PLAYS_FILE, read_games, read_plays, write_plays
from courtside.report.site import Entry, game_page_file, media_file, page_file, write_site
from courtside.report.view import MEDIA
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
    games: Sequence[Path] | None = None,
    start: float = 0.0,
    imported: bool = False,
) -> None:
    """`output` is index.html. `only` narrows the captioned videos to those of some split files.

    Without `games`, each video's `captions` stand for one.
    """
    folder, captioned, rows = output.parent, usable_durations(videos, only), read_manifest(videos)
    annotations = ChainMap(*map(read_annotations, splits or ()))
    shown = list(map(read_game, games or ())) or [
        _game_of(row, captions, start, row.id if imported else row.path)
        for row in rows
        if row.id in captioned
    ]
    _remove_what_is_gone(folder, captioned, shown)
    plays = [
        replace(video, part_of=annotations.get(video.id, Annotation(())).game or video.part_of)
        for game in shown
        for video in game.videos_plays()
    ]
    write_plays(folder, plays, shown)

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
    entries = [_entry(row, annotations.get(row.id, Annotation(()))) for row in rows]
    write_site(folder, title, entries, shown, model)


def _game_of(row: VideoRow, captions: Path, start: float, name: str) -> Game:
    stored = read_captions(captions / f"{file_stem(row.id)}.json")
    plays = (event if isinstance(event, Play) else as_play(event) for event in stored.events)
    video = GameVideo(row.id, name, start, row.duration, -start, stored.warnings)
    return Game(
        row.id, [video], [GamePlay(**vars(play), video=row.id, offset=-start) for play in plays]
    )


def _entry(row: VideoRow, truth: Annotation) -> Entry:
    # References are stored as given, and may be out of order or reach past the video.
    clipped = (replace(event, end=min(event.end, row.duration)) for event in truth.events)
    return Entry(
        row, sorted((e for e in clipped if e.start < e.end), key=lambda e: e.start), truth.split
    )


def _remove_what_is_gone(folder: Path, captioned: Collection[str], games: Sequence[Game]) -> None:
    """A report is passed on whole, so nothing of a removed video may stay behind in it.

    The earlier report's lists tell our files from a user's.
    """
    names = set[str]()
    for video in read_plays(folder) if (folder / PLAYS_FILE).exists() else ():
        names.add(media_file(video.id, "overlay.mp4"))
        if video.id not in captioned:
            names |= {page_file(video.id), *(media_file(video.id, end) for end in MEDIA.values())}
    if (folder / PLAYS_FILE).exists() and (folder / GAMES_FILE).exists():
        names |= {*map(game_page_file, read_games(folder))} - {*map(game_page_file, games)}
    for name in names:
        (folder / name).unlink(missing_ok=True)
