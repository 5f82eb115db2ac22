"""From each video's narration and scoreboard to one game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from courtside.basketball.court import COURTS
from courtside.basketball.game import Game, GameSetup, Team
from courtside.corpus.corrections import Correction
from courtside.game.commentary import commentate
from courtside.game.corrections import correct
from courtside.game.identities import identified, match_kits, teams_by_end
from courtside.game.keys import anchor_of
from courtside.game.live import live_plays, without_dead_shots
from courtside.game.places import choose_courts, on_its_side_of_the_arc
from courtside.game.possessions import without_rebounds_of_baskets
from courtside.game.rises import find_rises
from courtside.game.score import audit, follow_scoreboard, link_sides
from courtside.game.sightings import Narration
from courtside.game.stretches import rising
from courtside.game.timing import Timing
from courtside.game.warm_ups import without_warm_ups

SIDE_NAMES = "Team 1", "Team 2"
"""For the scoreboard's two sides, where no kit tells who they are."""
REVERSED_SIDES = (
    "game.yaml has `scoreboard: [{0}, {1}]`, but the first score rises after shots by {1}, or the "
    "second after those by {0}. Baskets follow game.yaml: check that order, and the two kits."
)


@dataclass(frozen=True)
class Footage:
    timing: Timing
    narration: Narration | None
    """None where only the scoreboard was read."""


def draft_game(name: str, videos: Sequence[Footage], setup: GameSetup) -> Game:
    """All that the models make of it. `finish_game` goes on from here."""
    narrations = [video.narration or Narration(()) for video in videos]
    seconds = [video.timing.video.duration for video in videos]
    teams, worn = match_kits([narration.kits for narration in narrations], seconds, setup.teams)
    courts = choose_courts((narration.court_misfit for narration in narrations), setup.court)
    seen = [
        each
        for video, narration, kits in zip(videos, narrations, worn, strict=True)
        for each in live_plays(video.timing, narration, kits, teams, courts)
    ]
    plays = teams_by_end([each.play for each in seen], [each.end for each in seen], teams)
    timings = [
        v.timing for v, narration in zip(videos, narrations, strict=True) if narration.is_basketball
    ]
    scores = rising([reading for timing in timings for reading in timing.readings()])
    court = courts[0] if len(courts) == 1 else None
    edited = [replace(video.timing.video, edits=video.timing.edits()) for video in videos]
    game = Game(name, edited, plays, teams, False, court, scores)
    game = follow_scoreboard(_with_sides(game, setup, has_kits=any(worn)))
    game = without_warm_ups(without_dead_shots(game, seen), seen)
    plays = [replace(identified(play, game.teams), key=anchor_of(play)) for play in game.plays]
    plays = [on_its_side_of_the_arc(play, COURTS[court]) if court else play for play in plays]
    return commentate(audit(without_rebounds_of_baskets(replace(game, plays=plays))))


def finish_game(draft: Game, corrections: Sequence[Correction]) -> Game:
    return commentate(audit(settle_facts(draft, corrections))) if corrections else draft


def settle_facts(draft: Game, corrections: Sequence[Correction]) -> Game:
    """Without the sentences and the audit that follow from them."""
    if not corrections:
        return draft
    plays = sorted([*draft.plays, *draft.gathers], key=lambda play: play.time)
    game = without_rebounds_of_baskets(correct(replace(draft, plays=plays), corrections))
    return game if game.is_linked else link_sides(game)


def _with_sides(game: Game, setup: GameSetup, *, has_kits: bool) -> Game:
    stated = [team for name in setup.scoreboard if (team := game.team_named(name))]
    if len(stated) == 2:
        seen = link_sides(game)
        if seen.is_linked and list(seen.teams) == stated[::-1]:
            first, *others = game.videos
            warnings = [*first.warnings, REVERSED_SIDES.format(*stated)]
            game = replace(game, videos=[replace(first, warnings=warnings), *others])
        return replace(game, teams=stated, is_linked=True)
    if not has_kits and game.scores and (not game.plays or len(find_rises(game)) > 1):
        return replace(game, teams=[Team(None, name) for name in SIDE_NAMES], is_linked=True)
    return link_sides(game)
