"""Time the page of a two-hour game with 3,000 made-up plays: opening, an edit, and playback.

    PYTHONPATH=tests python benchmarks/film_room.py build/film_room CLIP.mp4

It needs Chromium and ffmpeg. The H.264 clip is repeated for two hours, under simulated tracks.
"""

import json
import logging
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread
from unittest.mock import Mock

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright
from toy_games import MADE, MISSED, board, remake, seen, write_run
from waitress import create_server

from courtside.cache.records import Entities
from courtside.cache.store import Header, write_cache
from courtside.review.folder import RunFolder
from courtside.review.server import make_app
from courtside.stages.page_tracks import page_tracks

SECONDS, PLAYS, PEOPLE, PLAYBACK_SECONDS = 7200, 3000, 13, 10


def build(root: Path, clip: str) -> None:
    rng, plays, scores, score = np.random.default_rng(0), [], {0.0: (0, 0)}, [0, 0]
    for number, start in enumerate(np.linspace(5, SECONDS - 30, PLAYS).round(2).tolist()):
        team, is_made = number // 12 % 2, rng.random() < 0.35
        action = "layup" if number % 12 == 11 else ("pass", "dribble")[number % 2]
        outcome = (MADE if is_made else MISSED) if action == "layup" else None
        place = tuple(rng.uniform([1, 6], [4, 9]).round(2).tolist())
        plays.append(seen(start, action, outcome, team, str(rng.integers(12)), place))
        if outcome is MADE:
            score[team] += 2
            scores[start + 3] = tuple(score)
    root.mkdir(parents=True, exist_ok=True)
    write_run(root, {"game": plays}, SECONDS, {"game": board(SECONDS, scores)}, pictures=False)
    (media := root / "results/report/media").mkdir(exist_ok=True)
    repeat = ["-stream_loop", "-1", "-i", clip, "-t", str(SECONDS), "-c", "copy", "-an"]
    subprocess.run(
        ["ffmpeg", "-y", "-v", "error", *repeat, "-movflags", "+faststart", media / "game.mp4"],
        check=True,
    )

    count = 10 * SECONDS
    corners = 0.4 + 0.3 * np.sin(rng.normal(0, 0.03, (count, PEOPLE, 2)).cumsum(0))
    track, ones = np.tile(np.arange(PEOPLE), (count, 1)), np.ones(count)
    boxes, point = np.dstack([corners, np.add(corners, [0.05, 0.2])]), corners[:, 0]
    people = Entities(
        boxes, 0 * track, track, track > -1, track % 2, point, ones, 0 * ones, point, *[ones] * 3
    )
    with write_cache(
        root / "entities.h5", Header("", 16, 9, SECONDS, 10), np.arange(count) / 10
    ) as cache:
        cache.extend(people)
    page_tracks(root / "entities.h5", media / "game.tracks.js")
    remake(root)


def cores_while_playing(page: Page) -> float:
    def seconds() -> float:
        browsers = (p for p in psutil.Process().children(recursive=True) if "chrom" in p.name())
        return sum(sum(process.cpu_times()[:2]) for process in browsers)

    page.evaluate("() => document.querySelector('video').play()")
    time.sleep(2)
    before = seconds()
    time.sleep(PLAYBACK_SECONDS)
    return round((seconds() - before) / PLAYBACK_SECONDS, 2)


OPENED = """() => new Promise(
    (done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))
)"""
EDIT = """async (outcome) => {
    const start = performance.now();
    await change({ outcome });
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def main(root: Path, clip: str) -> None:
    if not (root / "results/report/media/game.tracks.js").exists():
        build(root, clip)
    (root / "corrections.csv").unlink(missing_ok=True)
    remake(root)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    run, figures = RunFolder(root), {}
    app = make_app(run, "token", Mock(state=lambda: {"busy": False}))
    server = create_server(app, host="127.0.0.1", port=0)
    Thread(target=server.run, daemon=True).start()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        (bare := root / "bare.html").write_text(
            "<video controls width=690 src=results/report/media/game.mp4></video>"
        )
        page.goto(bare.as_uri())
        figures["cores for the bare video"] = cores_while_playing(page)
        page.goto((run.report / "videos/game.html").as_uri())
        figures["seconds to open"] = round(page.evaluate(OPENED) / 1000, 2)
        page.get_by_label("Show what the model saw").check()
        figures["cores with the page and its overlay"] = cores_while_playing(page)

        page.goto(f"http://127.0.0.1:{server.effective_port}/token/videos/game.html#view=box")
        page.locator("#editor").wait_for()
        page.evaluate(
            "() => { choose(game.plays.find((play) => play.shot)); player.video.pause(); }"
        )
        edits = [page.evaluate(EDIT, outcome) / 1000 for outcome in ("made", "missed") * 5]
        figures["seconds from an edit to the box score"] = round(statistics.median(edits), 2)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2])
