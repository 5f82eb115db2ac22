"""Render a simulated game with numbers, a scoreboard, replays and a change of ends, and score it.

    python benchmarks/rendered_game.py build/game [--minutes 10] [--seed 0] [--cores N] [--rosters]

Run it again to resume. The half-court plays are cut together, so nobody runs from end to end.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from courtside.basketball.actions import Action
from courtside.basketball.court import COURTS
from courtside.files import read_json, write_json
from courtside.simulation.looks import dress
from courtside.simulation.plays import Play, SteadyCamera, simulate_play
from courtside.simulation.render import render
from courtside.video.writer import write_video

FPS, LAG_SECONDS, REPLAY_SHARE = 20, 1.5, 0.25
SEEDS_PER_GAME = 100_000
TEAMS = {"Owls": (240, 240, 238), "Foxes": (180, 26, 44)}
NUMBERS = {"Owls": [3, 12, 23, 35, 44], "Foxes": [0, 7, 15, 21, 52]}
NAMES = ("Ames", "Brook", "Cruz", "Diallo", "Eze", "Frey", "Gray", "Hale", "Ito", "Jung")
KITS = {"Owls": "white", "Foxes": "red"}


def scoreboard(picture: np.ndarray, score: dict[str, int], period: int, clock: float) -> np.ndarray:
    pen = ImageDraw.Draw(image := Image.fromarray(picture))
    pen.rectangle((230, 480, 730, 520), (20, 22, 30))
    left = int(np.ceil(clock))
    fields = [
        ("OWL", 245, 20),
        (score["Owls"], 310, 28),
        ("FOX", 390, 20),
        (score["Foxes"], 450, 28),
    ]
    fields += [(("1st", "2nd")[period - 1], 545, 20), (f"{left // 60}:{left % 60:02}", 600, 22)]
    for text, x, size in (*fields, (24 - int(-clock) % 24, 685, 20)):
        pen.text((x, 500), str(text), (240, 240, 240), ImageFont.load_default(size), "lm")
    return np.asarray(image)


def dressed(play: Play, attacking: str) -> Play:
    """The simulator's team 0 has the ball."""
    names = sorted(TEAMS, key=lambda name: name != attacking)
    numbers = np.zeros(len(play.team), int)
    for team, name in enumerate(names):
        numbers[play.team == team] = NUMBERS[name]
    kits = np.array([TEAMS[name] for name in names], np.uint8)
    looks = dress(np.random.default_rng(0))
    return replace(
        play, looks=replace(looks, kits=kits, numbers=numbers, score=None, number_height=0.11)
    )


def baskets_of(play: Play) -> Iterator[tuple[float, float, int, int]]:
    """Each one's middle, end, points and shooter."""
    court = COURTS["nba"]
    for event, actor in zip(play.events, play.actors, strict=True):
        if event.is_basket:
            x, y = play.world.bodies[round(event.start * play.fps), actor, :, :2].mean(0)
            beyond = court.beyond_arc(abs(play.world.rim[0] - x), y) > 0
            yield (
                event.middle,
                event.end,
                1 if event.action is Action.FREE_THROW else 2 + beyond,
                actor,
            )


def film(minutes: float, game: int, baskets: list[dict]) -> Iterator[np.ndarray]:
    rng, seeds, frame = np.random.default_rng(game), count(game * SEEDS_PER_GAME), 0
    clocks, names = {1: 600.0, 2: 600.0}, list(TEAMS)
    for turn in count():
        if frame >= minutes * 60 * FPS:
            return
        period = 1 + (frame >= minutes * 30 * FPS)
        side = 1 if (turn + period) % 2 else -1
        seed = next(s for s in seeds if np.sign(simulate_play(s, fps=1).world.rim[0]) == side)
        play, began = dressed(simulate_play(seed, fps=FPS), names[turn % 2]), frame / FPS
        for middle, end, points, actor in (scored := list(baskets_of(play))):
            team = names[(turn + play.team[actor]) % 2]
            about = {
                "time": began + middle,
                "shown": began + end + LAG_SECONDS,
                "points": int(points),
            }
            baskets.append(about | {"team": team, "number": str(play.looks.numbers[actor])})

        def with_graphic(
            pictures: Iterator[np.ndarray], period: int = period
        ) -> Iterator[np.ndarray]:
            nonlocal frame
            for picture in pictures:
                shown = [basket for basket in baskets if basket["shown"] <= frame / FPS]
                score = {n: sum(b["points"] for b in shown if b["team"] == n) for n in names}
                clocks[period], frame = clocks[period] - 1 / FPS, frame + 1
                yield scoreboard(picture, score, period, clocks[period])

        yield from with_graphic(render(play))
        if scored:
            # A view of the stands, during which the score changes.
            [last] = render(play, frames=[0])
            stands = np.ascontiguousarray(last[:135, 360:600].repeat(4, 0).repeat(4, 1))
            yield from with_graphic(iter([stands] * 3 * FPS))
        if scored and rng.random() < REPLAY_SHARE:
            slow = simulate_play(seed, fps=1.5 * FPS, camera=SteadyCamera())
            frames = np.flatnonzero(np.abs(slow.time - scored[0][0]) < 2).tolist()
            yield from render(dressed(slow, names[turn % 2]), frames=frames)
            frame += len(frames)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cores", default="all")
    parser.add_argument("--rosters", action="store_true")
    options = parser.parse_args()
    videos, labels = options.folder / "game", options.folder / "baskets.json"
    if not labels.exists():
        write_video(videos / "game.mp4", film(options.minutes, options.seed, baskets := []), FPS)
        write_json(labels, baskets)
    names = iter(NAMES)
    rosters = {team: {n: next(names) for n in NUMBERS[team] if options.rosters} for team in KITS}
    teams = {name: {"kit": kit, "roster": rosters[name]} for name, kit in KITS.items()}
    write_json(videos / "game.yaml", {"teams": teams})
    command = [sys.executable, "-m", "courtside", "run", videos, "-o", options.folder, "games"]
    subprocess.run([*command, "--cores", options.cores], stdout=sys.stderr, check=True)

    [game], baskets = map(read_json, options.folder.glob("results/games/*.json")), read_json(labels)
    made = [play for play in game["plays"] if play["outcome"] == "made"]
    found = [
        next(
            (
                {key: p[key] for key in ("team", "number")}
                for p in made
                if abs(np.mean(p["timestamp"]) - b["time"]) < 3
            ),
            {},
        )
        for b in baskets
    ]
    scores = {
        "points": {name: rows["points"] for name, rows in game["teams"].items()},
        "true_points": {n: sum(b["points"] for b in baskets if b["team"] == n) for n in TEAMS},
        "baskets": len(made),
        "true_baskets": len(baskets),
        "with_a_player": sum(bool(play.get("number")) for play in found),
        "with_the_right_player": sum(
            bool(play) and play.items() <= basket.items()
            for play, basket in zip(found, baskets, strict=True)
        ),
    }
    print(json.dumps(scores, indent=1))


if __name__ == "__main__":
    main()
