"""Captions, scores and the videos' copies -> a folder of pages that can be shared as it is."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from courtside.corpus.annotations import Annotation, read_annotations
from courtside.corpus.captions import file_stem, read_captions
from courtside.corpus.manifest import read_manifest, usable_durations
from courtside.files import atomic, read_json
from courtside.metrics.table import format_scores
from courtside.report.curves import draw_curves
from courtside.report.plays import Told, as_play, write_plays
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
    true = {video: own for path in splits or () for video, own in read_annotations(path).items()}
    pages, kept = [], set()
    for row in read_manifest(videos):
        if row.id not in captioned:
            pages.append(Page(row))
            continue
        said = read_captions(captions / f"{file_stem(row.id)}.json")
        name, known = row.id if imported else row.path, true.get(row.id, Annotation(()))
        told = Told(row.id, name, start, row.duration, list(map(as_play, said.events)))
        pages.append(Page(row, told, said.warnings, known.events, known.split))
        kept |= {page_file(row.id), media_file(row.id), media_file(row.id, "jpg")}
        if overlays:
            kept.add(copy := media_file(row.id, "overlay.mp4"))
            _copy_if_changed(overlays / f"{row.id}.mp4", folder / copy)
    # A report is passed on whole, so a video that was removed must not stay behind in it.
    for path in [*folder.glob("videos/*.html"), *folder.glob("media/*")]:
        if path.is_file() and path.relative_to(folder).as_posix() not in kept:
            path.unlink()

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
    write_plays(folder, (page.told for page in pages if page.told))
    write_site(folder, title, pages, model)


def _copy_if_changed(source: Path, copy: Path) -> None:
    if not (copy.exists() and copy.stat().st_mtime == source.stat().st_mtime):
        with atomic(copy) as partial:
            shutil.copy2(source, partial)
