"""A game's narrations, scoreboards, `game.yaml` and corrections -> its record."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from courtside.basketball.game import Game, GameSetup, GameVideo
from courtside.cache.records import Frames, Scoreboard
from courtside.cache.store import Cache
from courtside.cache.timeline import runs
from courtside.corpus.corrections import read_corrections
from courtside.corpus.keys import printable
from courtside.game.assembly import Footage, draft_game, finish_game
from courtside.game.corrections import corrections_of
from courtside.game.record import write_game
from courtside.game.sightings import Narration, read_narration
from courtside.game.timing import Timing

NO_PLAYS = "Only its scoreboard was read: plays need the narrator, and 5 frames a second or more."


def game(
    videos: Mapping[str, str],
    features: Path,
    output: Path,
    narrations: Sequence[Path] | None = None,
    setup: GameSetup = GameSetup(),
    corrections: Path | None = None,
) -> None:
    """`videos` has each id's name, in order."""
    narrated = {path.stem: read_narration(path) for path in narrations or ()}
    footage = read_footage(
        {video: (name, features / video) for video, name in videos.items()}, narrated
    )
    write_game(output, corrected(draft_game(output.stem, footage, setup), corrections))


def corrected(draft: Game, corrections: Path | None) -> Game:
    return finish_game(
        draft, corrections_of(draft, read_corrections(corrections)) if corrections else []
    )


def read_footage(
    videos: Mapping[str, tuple[str, Path]], narrations: Mapping[str, Narration]
) -> list[Footage]:
    """`videos` has each id's name and its folder of caches."""
    footage, seconds = [], 0.0
    for video, (name, folder) in videos.items():
        cache, narration = Cache(folder / "scoreboard.h5"), narrations.get(video)
        header, warnings = cache.header, narration.warnings if narration else [NO_PLAYS]
        about = GameVideo(
            video, printable(name), header.start, header.duration, seconds - header.start, warnings
        )
        cuts = [run.start for run in runs(Cache(folder / "frames.h5").read(Frames).shot)[1:]]
        footage.append(Footage(Timing(about, cache.read(Scoreboard), header.fps, cuts), narration))
        seconds += header.duration
    return footage
