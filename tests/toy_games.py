"""Games from made-up sightings and scoreboards, and a finished run's folder that holds one."""

from dataclasses import replace

import numpy as np
from footage import encode, plain, previewed

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.court import COURTS
from courtside.basketball.events import Play
from courtside.basketball.game import GameSetup, GameVideo
from courtside.cache.records import Frames, Scoreboard
from courtside.cache.store import Header, write_cache
from courtside.corpus.game_files import find_games, read_setup
from courtside.corpus.inventory import Inventory
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.game.assembly import Footage, draft_game
from courtside.game.sightings import Narration, Place, Sighting, write_narration
from courtside.game.timing import Timing
from courtside.runner.latest import keep_settings
from courtside.stages.game import game as game_stage
from courtside.stages.report import report
from courtside.weights.catalog import SHIPPED_NARRATOR

FPS = 10
WHITE, RED = (88, 2, -2), (45, 56, 38)
MADE, MISSED = Outcome.MADE, Outcome.MISSED
LEFT_CORNER, TOP, PAINT = (1.5, 14.7), (9.6, 7.6), (3.0, 7.6)


def seen(start, action, outcome=None, kit=None, number=None, at=None, camera_shot=(0, 1e4), **more):
    """A play of 1.5 s. `number` is its text, or its votes. `beside` has teammates' numbers."""
    teammates = [{shirt: 9} for shirt in more.pop("beside", "").split()]
    play = Play(
        start,
        start + 1.5,
        "",
        0.95,
        Action(action),
        outcome,
        team_probability=None if kit is None else 0.9,
    )
    votes = {number: 9} if isinstance(number, str) else number or {}
    places = {}
    for name, court in COURTS.items() if at else ():
        end = int(at[0] > court.length / 2)
        places[name] = Place(at, float(court.beyond_arc(*court.from_basket(at, end)) > 0), end)
    return Sighting(replace(play, **more), camera_shot, kit, votes, places, teammates=teammates)


def board(seconds, scores=None, stopped=(), hidden=()):
    """`scores` by the time from which they show. The clock runs from 10:00, but in `stopped`."""
    time = np.arange(seconds * FPS) / FPS

    def within(spans):
        return np.any([np.zeros(len(time)), *((time >= a) & (time < b) for a, b in spans)], 0)

    clock, score = np.ceil(600 - np.cumsum(~within(stopped)) / FPS), np.full((len(time), 2), -1)
    for since, shown in (scores or {}).items():
        score[time >= since] = shown
    off = within(hidden) | (not scores)
    return Scoreboard(
        np.where(off[:, None], -1, score), np.where(off, -1, 2), np.where(off, -1, clock)
    )


def narration(sightings, kits=(WHITE, RED)):
    return Narration(sightings, kits, {"nba": 1, "fiba": 2, "ncaa": 3, "high_school": 4})


def footage(sightings, scoreboard=None, name="q1", offset=0, kits=(WHITE, RED), cuts=()):
    scoreboard = board(120) if scoreboard is None else scoreboard
    video = GameVideo(name, f"{name}.mp4", 0, len(scoreboard) / FPS, offset)
    return Footage(
        Timing(video, scoreboard, FPS, [round(cut * FPS) for cut in cuts]),
        None if sightings is None else narration(sightings, kits),
    )


def drafted(sightings, scoreboard=None, **setup):
    return draft_game("game", [footage(sightings, scoreboard)], GameSetup(**setup))


def write_run(root, videos, seconds=30, scoreboards=None, *, pictures=True):
    """`videos` has each id's sightings. They are one game, in the folder `match`."""
    results, names = root / "results", {video: f"{video}.mp4" for video in videos}
    (folder := root / "match").mkdir(exist_ok=True)
    (folder / "game.yaml").touch()
    Inventory(str(folder), str(folder), names, dict.fromkeys(videos, "toy")).write(results)
    keep_settings(results, {"videos": folder})
    write_manifest(
        results / "videos.tsv", [VideoRow(v, name, seconds, "ok", "") for v, name in names.items()]
    )
    for video, sightings in videos.items():
        write_narration(results / f"narrations/{video}.json", narration(sightings))
        header, time = Header("toy", 128, 72, seconds, FPS), np.arange(seconds * FPS) / FPS
        with write_cache(results / f"features/{video}/scoreboard.h5", header, time) as cache:
            cache.extend((scoreboards or {}).get(video, board(seconds)))
        with write_cache(results / f"features/{video}/frames.h5", header, time) as cache:
            cache.extend(Frames(np.arange(len(time)), time, np.zeros(len(time), int)))
        if pictures:
            source = encode(folder / names[video], [plain(8 * n) for n in range(seconds)], 1)
            previewed(source, results / f"report/media/{video}.mp4")
    remake(root)
    return root


def remake(root):
    """What the workflow's last rules do."""
    results, inventory = root / "results", Inventory.read(root / "results")
    paths = []
    for name, game in find_games(root / "match", inventory.names).items():
        paths.append(results / f"games/{name}.json")
        narrations = [results / f"narrations/{video}.json" for video in game.videos]
        videos = {video: inventory.names[video] for video in game.videos}
        game_stage(
            videos,
            results / "features",
            paths[-1],
            narrations,
            read_setup(game.file),
            root / "corrections.csv",
        )
    report(
        results / "videos.tsv",
        results / "captions",
        SHIPPED_NARRATOR,
        results / "report/index.html",
        games=paths,
    )
