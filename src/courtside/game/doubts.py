"""Which plays a person should check first, and why."""

from bisect import bisect_left, bisect_right

from courtside.basketball.actions import Action
from courtside.basketball.game import Game, GamePlay
from courtside.game.rises import MAX_LAG_SECONDS

SURE_PROBABILITY = 0.9
COUNTED = (Action.SHOT, Action.REBOUND, Action.STEAL)
"""The others hardly change a box score."""
WEIGHTS = {
    "Differs from the scoreboard": 8,
    "Made or missed?": 6,
    "Which team?": 4,
    "Did it happen?": 3,
    "Two or three?": 3,
    "Seen only on the scoreboard": 2,
    "Which player?": 2,
    "Outcome is unsure": 2,
    "Team is unsure": 1,
}
GAPS = ("Made or missed?", "Which team?", "Two or three?")


def find_doubts(game: Game) -> list[list[str]]:
    """For each play, the keys of `WEIGHTS` that apply. A corrected play has only its gaps."""
    gaps = sorted((gap.video, gap.time) for gap in game.disagreements)

    def is_disputed(play: GamePlay) -> bool:
        after = bisect_right(gaps, (play.video, play.middle + MAX_LAG_SECONDS))
        return bisect_left(gaps, (play.video, play.start)) < after

    return [
        _doubts(play, has_teams=bool(game.teams), is_disputed=is_disputed(play))
        if play.family in COUNTED
        else []
        for play in game.plays
    ]


def _doubts(play: GamePlay, *, has_teams: bool, is_disputed: bool) -> list[str]:
    applies = (
        play.is_shot and is_disputed,
        play.is_shot and not play.outcome,
        has_teams and not play.team,
        (play.score or 1) < (SURE_PROBABILITY if play.is_shot else 0.6),
        play.is_shot and not play.points,
        play.source == "scoreboard",
        has_teams and not (play.number or play.player),
        (play.outcome_probability or 1) < SURE_PROBABILITY,
        (play.team_probability or 1) < SURE_PROBABILITY,
    )
    doubts = [doubt for doubt, holds in zip(WEIGHTS, applies, strict=True) if holds]
    return [doubt for doubt in doubts if play.source != "corrected" or doubt in GAPS]
