"""Putting a user's facts in place of the model's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from courtside.basketball.actions import FIXED_POINTS, Action
from courtside.basketball.game import Game, GamePlay, GameVideo, Team
from courtside.corpus.corrections import SURE_ZERO, Correction, by_video
from courtside.corpus.english import read_facts
from courtside.corpus.keys import folded
from courtside.errors import CourtsideError
from courtside.game.identities import name_of
from courtside.game.keys import (
    KEY,
    NEW,
    checksum,
    facts_of,
    is_edited,
    match_plays,
    without_copied_keys,
)
from courtside.perception.tracking.kits import colour_distance
from courtside.perception.tracking.team_names import FILMED_COLOURS
from courtside.settings.models import Colour

MAX_ROUNDING_SECONDS = 0.051
"""A spreadsheet may keep only tenths."""


def corrections_of(game: Game, corrections: Sequence[Correction]) -> list[Correction]:
    """Those of its videos, each with the video's id."""
    sorted_out = by_video(corrections, {video.id: video.name for video in game.videos})
    return [
        replace(c, video=video.id) for video in game.videos for c in sorted_out.get(video.id, ())
    ]


def correct(game: Game, corrections: Sequence[Correction]) -> Game:
    """Each correction's `video` is an id. One that makes no sense is refused."""
    plays: list[GamePlay | None] = list(game.plays)
    videos, teams = {video.id: video for video in game.videos}, list(game.teams)
    edited = list(filter(is_edited, without_copied_keys(corrections)))
    matches, unmatched = match_plays(game, edited), []
    for correction in edited:
        video, number = videos[correction.video], matches.get(correction.line)
        key = KEY.fullmatch(correction.key)
        if not video.start - 0.5 <= correction.start <= (end := video.start + video.duration):
            cause = f"{correction.start:g} s is outside the video's {video.start:g} to {end:g} s"
            unmatched.append(
                (video.id, f"Line {correction.line} of the corrections is not used: {cause}.")
            )
            continue
        if number is None and (correction.removes or (key and key["family"] != NEW)):
            result = (
                "There is nothing to remove"
                if correction.removes
                else "It stands as a play of its own"
            )
            cause = f"the model no longer has its play at {correction.start:g} s"
            unmatched.append(
                (video.id, f"Line {correction.line} of the corrections: {cause}. {result}.")
            )
        if correction.removes:
            corrected = None
        else:
            corrected = _corrected(
                None if number is None else game.plays[number], correction, video, teams
            )
        if number is None:
            plays.append(corrected)
        else:
            plays[number] = corrected
    kept = sorted(filter(None, plays), key=lambda play: play.time)
    return replace(game, plays=kept, teams=teams, unmatched=unmatched)


def _corrected(
    play: GamePlay | None, correction: Correction, video: GameVideo, teams: list[Team]
) -> GamePlay:
    place, key = correction.place, KEY.fullmatch(correction.key)
    was = play or GamePlay(
        correction.start, correction.end, "", video=video.id, offset=video.offset
    )
    facts = facts_of(was) | dict(correction.facts)
    if not play and not facts["action"]:
        facts["action"], outcome = read_facts(correction.sentence)
        facts["outcome"] = facts["outcome"] or outcome
    action = (
        facts["action"]
        or was.action
        or (Action.SHOT if facts["outcome"] or facts["points"] else None)
    )
    if not (action or play):
        raise CourtsideError(
            f"{place}: it adds a play at {correction.start:g} s, and needs an action."
        )
    if not action or action.family is not Action.SHOT:
        facts |= {"outcome": None, "points": None}
    elif (action is Action.FREE_THROW) != (facts["points"] == 1) and facts["points"]:
        action, facts["points"] = _kind_and_points(action, facts["points"], was)
    elif not facts["points"]:
        facts["points"] = FIXED_POINTS.get(action)
    team = _team(facts["team"], teams, place)
    facts["number"], facts["player"] = _player(facts["number"], facts["player"], was, team)
    facts |= {"action": action, "team": team and str(team)}
    x, y = facts.pop("x"), facts.pop("y")
    is_ours = (
        key["words"] == checksum(correction.sentence)
        if key
        else correction.sentence == was.sentence
    )
    has_words = bool(correction.sentence) and not is_ours
    is_unmoved = abs(correction.end - was.end) <= MAX_ROUNDING_SECONDS
    return replace(
        was,
        **facts,
        start=correction.start,
        end=correction.end,
        position=None if x is None else (x, y),
        sentence=correction.sentence,
        has_users_words=has_words,
        has_rough_time=was.has_rough_time and is_unmoved,
        key=key["anchor"] if key else was.key or f"{NEW}@{was.middle:.2f}",
        line=correction.line,
        source="corrected",
        score=None,
        action_probability=None,
        outcome_probability=None,
        team_probability=None,
    )


def _kind_and_points(action: Action, points: int, was: GamePlay) -> tuple[Action, int | None]:
    """Only a free throw is worth 1. Of the two cells, the one that was changed holds."""
    if points == was.points:
        return action, 1 if action is Action.FREE_THROW else None
    return Action.FREE_THROW if points == 1 else Action.SHOT, points


def _team(written: str | None, teams: list[Team], place: str) -> Team | None:
    """By its name or its kit. Where the model saw no teams, the corrections name them."""
    if written is None:
        return None
    for name_of_team in (str, lambda team: team.kit):
        if team := next((t for t in teams if folded(name_of_team(t)) == folded(written)), None):
            return team
    if len(teams) >= 2 and all(team.kit for team in teams) and folded(written) in FILMED_COLOURS:
        # Another model, or a `game.yaml`, may call the same kit by another colour.
        kits = [
            np.mean(FILMED_COLOURS[cast(Colour, kit)], 0)
            for kit in (folded(written), *(t.kit for t in teams))
        ]
        return teams[int(colour_distance(kits[0], np.array(kits[1:])).argmin())]
    if len(teams) >= 2:
        names = " and ".join(map(str, teams))
        raise CourtsideError(f"{place}: the teams are {names}, and not `{written:.60}`.")
    teams.append(Team(None, written))
    return teams[-1]


def _player(
    number: str | None, name: str | None, was: GamePlay, team: Team | None
) -> tuple[str | None, str | None]:
    """The number and the name. If only one was changed, the other follows from the roster."""
    roster = team.roster if team else {}
    if number == SURE_ZERO:
        number = "0"
    elif number == "0" and (was.number == "00" or ("00" in roster and "0" not in roster)):
        number = "00"
    listed = [shirt for shirt, player in roster.items() if name and folded(player) == folded(name)]
    if listed and number in (None, was.number) and name != was.player:
        number = listed[0]
    if not name or listed or name == was.player:
        name = name_of(number, roster)
    return number, name
