"""A finished run's games, as its files now have them."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from courtside.basketball.game import Game, GameSetup, VideoPlays
from courtside.corpus.corrections import Correction, read_corrections
from courtside.corpus.game_files import GameFolder, find_games, read_setup
from courtside.corpus.inventory import Inventory
from courtside.corpus.manifest import usable_durations
from courtside.errors import CourtsideError
from courtside.files import read_json
from courtside.game.assembly import draft_game, finish_game
from courtside.game.corrections import corrections_of
from courtside.game.record import read_records
from courtside.game.sightings import read_narration
from courtside.report.plays import PLAYS_FILE, find_report, read_games, read_plays
from courtside.runner.latest import SETTINGS_FILE
from courtside.settings.models import CaptionSettings
from courtside.stages.game import read_footage


def has_games(report: Path) -> bool:
    results = report.resolve().parent
    return (results / SETTINGS_FILE).exists() and (results / "narrations").is_dir()


def report_folder(path: Path) -> Path:
    """Where the report is or, after the target `games` alone, would be."""
    for results in (path, path / "results"):
        if (results / "videos.tsv").is_file() and (results / "games").is_dir():
            return results / "report"
    return find_report(path)


def latest_plays(report: Path, output: Path) -> tuple[list[VideoPlays], list[Game]]:
    """For an export to `output`: a run's plays and games, with any corrections made since."""
    videos, games = _last_made(report)
    if not (has_games(report) and (run := RunFolder(report.resolve().parent)).corrections.exists()):
        return videos, games
    if output.resolve() == run.corrections.resolve():
        raise CourtsideError(
            f"{output} holds your corrections. Export to another file, and copy rows from there."
        )
    games = run.games_of({video.id for video in videos}, read_corrections(run.corrections))
    plays = {video.id: video.plays for game in games for video in game.videos_plays()}
    return [replace(v, plays=plays.get(v.id, v.plays)) for v in videos], games


def _last_made(report: Path) -> tuple[list[VideoPlays], list[Game]]:
    """The report's, unless the target `games` has been made since."""
    results = report.resolve().parent
    annotated: dict[str, str | None] = {}
    if (listing := report / PLAYS_FILE).exists():
        videos, games = read_plays(report), read_games(report)
        dates = (path.stat().st_mtime for path in results.glob("games/*.json"))
        if not has_games(report) or max(dates, default=0) <= listing.stat().st_mtime:
            return videos, games
        ids = {game.id for game in games}
        annotated = {video.id: video.part_of for video in videos if video.part_of not in ids}
    usable = usable_durations(results / "videos.tsv")
    records = (game for _, game in read_records(results / "games"))
    games = [game for game in records if all(video.id in usable for video in game.videos)]
    videos = [video for game in games for video in game.videos_plays()]
    return [replace(v, part_of=annotated.get(v.id) or v.part_of) for v in videos], games


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.report = report_folder(path).resolve()
        self.results, self.root = self.report.parent, self.report.parent.parent
        if not has_games(self.report):
            raise CourtsideError(
                f"{path} has a report, but not the games that it was made from. Name the folder "
                "that `courtside run` wrote with the shipped narrator, or run it again."
            )
        self._drafts: dict[str, tuple[object, Game]] = {}

    @property
    def config(self) -> dict:
        return read_json(self.results / SETTINGS_FILE)

    @property
    def corrections(self) -> Path:
        return self.root / (self.config.get("corrections") or "corrections.csv")

    @property
    def inventory(self) -> Inventory:
        return Inventory.read(self.results)

    def games(self) -> dict[str, GameFolder]:
        inventory = self.inventory
        return find_games(self.root / inventory.folder, inventory.names)

    def setup(self, folder: GameFolder) -> GameSetup:
        named = CaptionSettings.model_validate(self.config.get("captions") or {}).teams
        return read_setup(folder.file, named)

    def draft(self, game: str) -> Game:
        if not (folder := self.games().get(game)):
            raise CourtsideError(f"There is no game {game} any more. Go back to the first page.")
        return self._draft(game, folder, self.inventory.names)

    def game(self, game: str, corrections: Sequence[Correction]) -> Game:
        return _corrected(self.draft(game), corrections)

    def games_of(self, videos: Set[str], corrections: Sequence[Correction]) -> list[Game]:
        names = self.inventory.names
        return [
            _corrected(self._draft(game, folder, names), corrections)
            for game, folder in self.games().items()
            if not videos.isdisjoint(folder.videos)
        ]

    def _draft(self, game: str, folder: GameFolder, names: Mapping[str, str]) -> Game:
        """It is made again only when what it rests on has changed."""
        setup = self.setup(folder)
        boards = {
            video: self.results / "features" / video / "scoreboard.h5" for video in folder.videos
        }
        narrations = {video: self.results / f"narrations/{video}.json" for video in folder.videos}
        dates = {
            p: p.stat().st_mtime_ns for p in (*boards.values(), *narrations.values()) if p.exists()
        }
        state, draft = self._drafts.get(game, (None, None))
        # While a run remakes a file, the draft from before it stands.
        is_remade = (
            isinstance(state, tuple) and state[0] == setup and dates.keys() < state[1].keys()
        )
        if draft is None or (state != (setup, dates) and not is_remade):
            videos = {
                video: (names[video], path.parent)
                for video, path in boards.items()
                if path in dates
            }
            narrated = {v: read_narration(path) for v, path in narrations.items() if path in dates}
            draft = draft_game(game, read_footage(videos, narrated), setup)
            self._drafts[game] = (setup, dates), draft
        return draft


def _corrected(draft: Game, corrections: Sequence[Correction]) -> Game:
    return finish_game(draft, corrections_of(draft, corrections))
