# Which videos make up each game, and what its user has stated about it.

import hashlib
from dataclasses import replace

from courtside.corpus.corrections import by_video, read_corrections
from courtside.corpus.game_files import find_games, read_setup
from courtside.corpus.keys import name_some
from courtside.video.length import stated_rate

TELLS_GAMES = bool(CAN_CAPTION and SETTINGS.spec.game_caches)
NARRATIONS = "results/narrations"
MIN_FRAME_RATE = 5
"""Of slower video, only the scoreboard is read."""

try:
    GAMES = find_games(Path(INVENTORY.folder).absolute(), VIDEOS)
    SETUPS = {
        file: read_setup(file, SETTINGS.captions.teams) for file in {g.file for g in GAMES.values()}
    }
    if SETTINGS.corrections.resolve().is_relative_to(RESULTS.resolve()):
        refuse(f"{SETTINGS.corrections} is in results/, which runs write over. Move it out.")
    if "corrections" in SETTINGS.model_fields_set and not SETTINGS.corrections.parent.is_dir():
        refuse(f"Setting `corrections`: the folder of {SETTINGS.corrections} does not exist.")
    CORRECTIONS = by_video(read_corrections(SETTINGS.corrections), VIDEOS if TELLS_GAMES else {})
except CourtsideError as error:
    refuse(error)
GAME_OF = {video: game for game, folder in GAMES.items() for video in folder.videos}


wildcard_constraints:
    game=ID_PATTERN,


def game_of(wildcards):
    source(wildcards)
    return f"results/games/{GAME_OF[wildcards.video]}.json"


@signed
def videos_of(wildcards):
    """Each id's name. A game of one video does not wait to hear whether the others can be read."""
    if wildcards.game not in GAMES:
        refuse(f"There is no game {wildcards.game}. Games: {name_some(list(GAMES))}.")
    videos = GAMES[wildcards.game].videos
    usable = set(captioned_videos() if videos[1:] else videos)
    return {video: VIDEOS[video] for video in videos if video in usable}


@remembered
def shows_plays(video):
    with suppress(BrokenVideo):
        return SIMULATED or stated_rate(INVENTORY.path(video)) >= MIN_FRAME_RATE
    return True


def narrations_of(wildcards):
    return [
        f"{NARRATIONS}/{v}.json" for v in videos_of(wildcards) if TELLS_GAMES and shows_plays(v)
    ]


def stated_about(wildcards):
    """A game is redone when its own part of `game.yaml`, a roster or the corrections changes."""
    game = GAMES[wildcards.game]
    rows = [replace(row, place="") for video in game.videos for row in CORRECTIONS.get(video, ())]
    stated = SETUPS[game.file], [VIDEOS[video] for video in game.videos], rows
    return hashlib.sha256(ascii(stated).encode()).hexdigest()


def all_games(wildcards):
    if IMPORTED:
        refuse("Games need videos, and imported features have none.")
    return [
        f"results/games/{game}.json" for game in dict.fromkeys(map(GAME_OF.get, captioned_videos()))
    ]


def all_page_tracks(wildcards):
    videos = captioned_videos()
    return expand(
        rules.page_tracks.output, video=filter(shows_plays, videos) if TELLS_GAMES else videos
    )


def remove_replaced_games():
    from courtside.game.record import remove_replaced

    if any(path.parent == RESULTS / "games" for path in PLANNED):
        remove_replaced(RESULTS / "games", GAME_OF)


def print_unused_corrections():
    if rows := CORRECTIONS.get(None):
        cause = "name no video of this run" if TELLS_GAMES else "need the shipped narrator's plays"
        lines = name_some([f"{row.line} ({row.video})" for row in rows])
        print(f"These lines of {SETTINGS.corrections} {cause}, and are not used: {lines}.")
