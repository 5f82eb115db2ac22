"""What a run prints when it ends: problems, some captions, the scores, and where things are."""

from collections.abc import Collection
from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.corpus.captions import read_captions
from courtside.corpus.manifest import VideoRow, read_manifest
from courtside.files import read_json
from courtside.metrics.table import format_scores

SHOWN_VIDEOS, SHOWN_EVENTS, SHOWN_NAMES, SHOWN_PROBLEMS = 3, 6, 10, 30
SCORES = {
    "scores.json": "Scores on the test split",
    "ranked/scores.json": "Scores of the ranked lists",
}
PLACES = {
    "videos.tsv": "every video's status",
    "features": "caches",
    "models": "the trained model",
    "captions": "captions as JSON, WebVTT and SRT",
    "predictions.json": "all captions in one file",
    "scores.json": "scores on the test split",
    "true_events": "sentences and scores for the annotated test events",
    "proposals": "the top 100 proposals of each test video, and their scores",
    "ranked": "the long, ranked lists that benchmarks take",
    "experiments": "tables, plots, and each run's model and predictions",
    "overlays": "videos with what the models saw",
    "report": "pages to watch, search and share",
}


def summarise(results: Path, current: Collection[Path]) -> str:
    """Only the `current` files are described, because others may be left from an earlier run."""
    sections = []
    if (manifest := results / "videos.tsv") in current:
        sections.append(_videos(read_manifest(manifest)))
    if (missing := results / "splits/missing.txt") in current and (
        keys := missing.read_text("utf-8").splitlines()
    ):
        shown = ", ".join(keys[:SHOWN_NAMES])
        sections.append(
            f"Annotated, but missing or broken ({len(keys)}, all in {missing}): {shown}"
        )

    test = results / "splits/test.json"
    held_out = set(read_annotations(test)) if test in current else set()
    folder = results / "captions"
    files = folder.iterdir() if folder in current else current
    captions = [path for path in files if path.parent == folder and path.suffix == ".json"]
    for path in sorted(captions, key=lambda p: (p.stem not in held_out, p.stem))[:SHOWN_VIDEOS]:
        sections.append(_captions(path, " (test split)" * (path.stem in held_out)))
    if warned := [
        f"  {p.stem}: {text}" for p in sorted(captions) for text in read_captions(p).warnings
    ]:
        more = [f"  and {len(warned) - SHOWN_PROBLEMS} more, each in its captions' JSON"]
        shown_lines = warned[:SHOWN_PROBLEMS] + more * (len(warned) > SHOWN_PROBLEMS)
        sections.append("\n".join(["Warnings:", *shown_lines]))
    for name, title in SCORES.items():
        if (scores := results / name) in current:
            sections.append(f"{title}:\n{format_scores(read_json(scores))}")
    if (scores := results / "proposals/scores.json") in current:
        area = read_json(scores)["AUC"]
        sections.append(f"AUC of the top 100 proposals, the one that papers report: {area:.2f}")
    for table in sorted(path for path in current if path.match("experiments/*/table.md")):
        sections.append(f"{table}:\n\n{table.read_text('utf-8').strip()}")

    made = {path.relative_to(results).parts[0] for path in current if path.is_relative_to(results)}
    places = [f"  {name:<18}{what}" for name, what in PLACES.items() if name in made]
    sections.append("\n".join([f"Results are in {results.absolute()}", *places]))
    if (index := results / "report/index.html") in current:
        sections.append(f"Open {index.absolute()} in a browser.")
    return "\n\n".join(sections)


def _videos(rows: list[VideoRow]) -> str:
    lines = [f"{sum(row.usable for row in rows)} of {len(rows)} videos could be read."]
    problems = [row for row in rows if row.problem]
    for row in problems[:SHOWN_PROBLEMS]:
        lines.append(f"  {'Used in part' if row.usable else 'Skipped'}: {row.path}: {row.problem}.")
    if len(problems) > SHOWN_PROBLEMS:
        lines.append(f"  and {len(problems) - SHOWN_PROBLEMS} more, all in videos.tsv")
    return "\n".join(lines)


def _captions(path: Path, note: str) -> str:
    events = read_captions(path).events
    lines = [f"  {e.start:5.1f} - {e.end:4.1f} s  {e.sentence}" for e in events[:SHOWN_EVENTS]]
    if len(events) > SHOWN_EVENTS:
        lines.append(f"  and {len(events) - SHOWN_EVENTS} more")
    return "\n".join([f"{path.stem}{note}", *(lines or ["  No events."])])
