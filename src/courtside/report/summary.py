"""What a run prints when it ends: problems, some captions, the scores, and where things are."""

from collections.abc import Collection
from pathlib import Path
from shlex import quote

from courtside.corpus.annotations import read_annotations
from courtside.corpus.captions import read_captions
from courtside.corpus.manifest import VideoRow, read_manifest
from courtside.files import read_json
from courtside.game.record import notes_on, read_game
from courtside.metrics.control import verdict
from courtside.metrics.table import format_scores
from courtside.report.plays import read_plays
from courtside.report.site import media_file
from courtside.video.sound import has_sound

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
    "games": "each game's plays, score and box score",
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
    captions = [path for path in current if path.parent == folder and path.suffix == ".json"]
    for path in sorted(captions, key=lambda p: (p.stem not in held_out, p.stem))[:SHOWN_VIDEOS]:
        title = f"{path.stem} (test split)" if path.stem in held_out else path.stem
        events = read_captions(path).events
        lines = [f"{event.start:5.1f} - {event.end:4.1f} s  {event.sentence}" for event in events]
        sections.append(_listing(title, lines or ["No events."], SHOWN_EVENTS))
    games = sorted(path for path in current if path.parent == results / "games")
    if lines := [f"{path.stem}: {points}" for path in games if (points := _points(path))]:
        sections.append(_listing("Points scored:", lines, SHOWN_NAMES))
    if warnings := [f"{video}: {warning}" for video, warning in _warnings(captions, games)]:
        sections.append(_listing("Warnings:", warnings, SHOWN_PROBLEMS, ", each in its JSON"))
    for name, title in SCORES.items():
        if (scores := results / name) in current:
            sections.append(f"{title}:\n{format_scores(read_json(scores))}")
    if (scores := results / "proposals/scores.json") in current:
        area = (proposals := read_json(scores))["AUC"]
        line = f"AUC of the top 100 proposals, the one that papers report: {area:.2f}"
        sections.append("\n".join(filter(None, [line, verdict(proposals)])))
    for table in sorted(path for path in current if path.match("experiments/*/table.md")):
        sections.append(f"{table}:\n\n{table.read_text('utf-8').strip()}")

    made = {path.relative_to(results).parts[0] for path in current if path.is_relative_to(results)}
    places = [f"  {name:<18}{what}" for name, what in PLACES.items() if name in made]
    sections.append("\n".join([f"Results are in {results.absolute()}", *places]))
    if (index := results / "report/index.html") in current:
        sections.append(f"Open {index.absolute()} in a browser.\n{_contents(index.parent)}")
        if games:
            command = f"courtside review {quote(str(results.absolute().parent))}"
            sections.append(f"To check and correct the plays: {command}")
    return "\n\n".join(sections)


def _videos(rows: list[VideoRow]) -> str:
    title = f"{sum(row.usable for row in rows)} of {len(rows)} videos could be read."
    problems = [
        f"{'Used in part' if row.usable else 'Skipped'}: {row.path}: {row.problem}."
        for row in rows
        if row.problem
    ]
    return _listing(title, problems, SHOWN_PROBLEMS, ", all in videos.tsv")


def _warnings(captions: list[Path], games: list[Path]) -> list[tuple[str, str]]:
    """Captions repeat their game's."""
    if captions:
        return [(path.stem, w) for path in sorted(captions) for w in read_captions(path).warnings]
    return [
        (v.id, w) for game in map(read_game, games) for v in game.videos for w in notes_on(game, v)
    ]


def _points(game: Path) -> str:
    points = {team: rows["points"] for team, rows in read_json(game)["teams"].items()}
    return (
        ", ".join(f"{team} {count}" for team, count in points.items())
        if any(points.values())
        else ""
    )


def _contents(report: Path) -> str:
    """From the files themselves, since it is they that are passed on."""
    paths = (report / media_file(video.id) for video in read_plays(report))
    if not (copies := [path for path in paths if path.exists()]):
        return "Its folder holds the plays, and no video."
    audible = sum(map(has_sound, copies))
    sound = f"{audible} with sound, and so with whatever was said" if audible else "without sound"
    return f"Its folder holds the plays and a copy of each video ({len(copies)}), {sound}."


def _listing(title: str, lines: list[str], limit: int, rest: str = "") -> str:
    if len(lines) > limit:
        lines = [*lines[:limit], f"and {len(lines) - limit} more{rest}"]
    return "\n  ".join([title, *lines])
