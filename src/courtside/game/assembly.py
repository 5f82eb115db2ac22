"""From each video's narration and scoreboard to one game."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from courtside.basketball.actions import Action
from courtside.basketball.court import COURTS, CourtName
from courtside.basketball.game import Game, GamePlay, GameSetup, Team
from courtside.corpus.corrections import Correction
from courtside.game.commentary import commentate
from courtside.game.corrections import correct
from courtside.game.identities import identified, match_kits, teams_by_end
from courtside.game.keys import anchor_of
from courtside.game.numbers import choose_numbers
from courtside.game.places import choose_courts, on_its_side_of_the_arc, placed
from courtside.game.possessions import without_rebounds_of_baskets
from courtside.game.score import audit, find_rises, follow_scoreboard, link_sides, rising
from courtside.game.sightings import Narration, Place
from courtside.game.timing import Timing

SIDE_NAMES = "Team 1", "Team 2"
"""For the scoreboard's two sides, where no kit tells who they are."""
REVERSED_SIDES = (
    "game.yaml has `scoreboard: [{0}, {1}]`, but the first score rises after shots by {1}, or the "
    "second after those by {0}. Baskets follow game.yaml: check that order, and the two kits."
)
ROUTINE_SECONDS = 3.0
"""From the last bounce at the line to the free throw."""

Seen = tuple[GamePlay, int | None]
"""A play, and the end that it attacks."""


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
        pair
        for video, narration, kits in zip(videos, narrations, worn, strict=True)
        for pair in _without_routines(_live_plays(video.timing, narration, kits, teams, courts))
    ]
    plays = teams_by_end([play for play, _ in seen], [end for _, end in seen], teams)
    timings = [
        v.timing for v, narration in zip(videos, narrations, strict=True) if narration.is_basketball
    ]
    scores = rising([reading for timing in timings for reading in timing.readings()])
    court = courts[0] if len(courts) == 1 else None
    game = Game(name, [video.timing.video for video in videos], plays, teams, False, court, scores)
    game = follow_scoreboard(_with_sides(game, setup, has_kits=any(worn)))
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


def _live_plays(
    timing: Timing,
    narration: Narration,
    kits: Sequence[Team],
    teams: Sequence[Team],
    courts: Sequence[CourtName],
) -> Iterator[Seen]:
    video = timing.video
    replays = {
        shot for shot in {s.camera_shot for s in narration.sightings} if timing.is_replay(shot)
    }
    sightings = [
        sighting for sighting in narration.sightings if sighting.camera_shot not in replays
    ]
    last = None
    for sighting, number in zip(sightings, choose_numbers(sightings, kits, teams), strict=True):
        team = kits[sighting.kit] if kits and sighting.kit is not None else None
        period, clock = timing.at(sighting.play.middle)
        play = replace(
            GamePlay(**vars(sighting.play), video=video.id, offset=video.offset),
            team=str(team) if team else None,
            number=number,
            period=period,
            clock=clock,
            source="model",
            has_users_words=narration.has_users_words,
        )
        is_stopped = timing.is_stopped(play)
        play = placed(identified(play, teams), sighting, courts, is_stopped=is_stopped)
        # The clock starts only once the rebound of a free throw is touched.
        is_in_play = play.is_free_throw or (
            play.action is Action.REBOUND and last and last.is_shot and not last.is_basket
        )
        if is_in_play or not is_stopped:
            yield (last := play), sighting.places.get(courts[0], Place()).end


def _without_routines(seen: Iterable[Seen]) -> Iterator[Seen]:
    """Bounces before a free throw are no dribble."""
    seen = list(seen)
    for (play, end), after in zip_longest(seen, (play for play, _ in seen[1:])):
        leads_to_one = after and after.is_free_throw and after.start - play.end <= ROUTINE_SECONDS
        if not (leads_to_one and play.action is Action.DRIBBLE):
            yield play, end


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
