"""A report of made-up captions, over videos whose brightness tells their time."""

import numpy as np
from footage import encode, plain, previewed

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Event, Play
from courtside.cache.records import Entities
from courtside.cache.store import Header, write_cache
from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.captions import Captions, write_captions
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.stages.page_tracks import page_tracks
from courtside.stages.report import report
from courtside.weights.catalog import SHIPPED_NARRATOR

AWKWARD = '=SUM(A1) </script><script>document.title="run"</script> <b>&amp; --> ||| \r\x0b.'
TEAM = "O'Neal <High>"
PLAYS = {
    "first": [
        Play(0.5, 1.5, "A player passes.", 0.9, Action.PASS, None, "red", 3),
        Play(2, 3, "A player lays it in.", 0.8, Action.LAYUP, Outcome.MADE, TEAM, 4),
        Play(4, 5, AWKWARD, 0.7),
    ],
    "second": [Event(3, 4, "José takes a jump shot but misses.", 0.6)],
}
NAMES = {"first": "Q1 <i>#1.mp4", "second": "phone/second.mov"}
GREY_A_SECOND = 40


def write_report(results, more=0):
    """With `more` videos that have captions and no pictures."""
    rows = [VideoRow("notes", "notes.mp4", 0, "broken", "it is not a video")]
    (results / "sources").mkdir(parents=True, exist_ok=True)
    for video, size in {"first": (128, 72), "second": (48, 64)}.items():
        rows.append(VideoRow(video, NAMES[video], 6, "ok", ""))
        write_captions(results / f"captions/{video}.json", Captions(video, 6, "toy", PLAYS[video]))
        pictures = [plain(GREY_A_SECOND * n // 10, *size) for n in range(60)]
        source = encode(results / f"sources/{video}.mp4", pictures, 10)
        previewed(source, results / f"report/media/{video}.mp4")
    write_tracks(results)
    for video in (f"game_{n}" for n in range(more)):
        rows.append(VideoRow(video, f"{video}.mp4", 6, "ok", ""))
        captions = Captions(video, 6, "toy", PLAYS["first"][:2] * 5)
        write_captions(results / f"captions/{video}.json", captions)
    write_manifest(results / "videos.tsv", rows)
    events = Event(7, 9, "After the end."), Event(2.5, 3.5, "He scores."), Event(2, 1, "Backwards.")
    truth = {"first": Annotation(events, 6, "test", "Round 3")}
    write_annotations(results / "test.json", truth)
    return make_report(results)


def write_tracks(results):
    """One player of the lighter team, in the picture's left half."""
    one, point = np.ones((60, 1)), np.zeros((60, 2))
    boxes, never = np.tile([0.1, 0.1, 0.4, 0.9], (60, 1, 1)), np.zeros(60)
    people = Entities(boxes, one, one, one, 0 * one, point, never, never, point, *[never] * 3)
    header = Header("toy", 128, 72, 6, 10)
    with write_cache(path := results / "entities.h5", header, np.arange(60) / 10) as cache:
        cache.extend(people)
    page_tracks(path, results / "report/media/first.tracks.js")


def make_report(results, folder=None):
    places = results / "videos.tsv", results / "captions", SHIPPED_NARRATOR
    index = (folder or results / "report") / "index.html"
    report(*places, index, "Our <season>", splits=[results / "test.json"])
    return index
