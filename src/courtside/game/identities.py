"""Teams that keep their names through a game's videos, and players by their numbers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from courtside.basketball.events import Play
from courtside.basketball.game import GamePlay, Team
from courtside.game.sightings import Lab
from courtside.perception.tracking.kits import Teams, colour_distance
from courtside.perception.tracking.team_names import kit_names
from courtside.settings.models import Colour

END_SECONDS, MIN_END_VOTES, MIN_END_SHARE = 240.0, 5, 0.85


def match_kits(
    kits: Sequence[Sequence[Lab]], seconds: Sequence[float], stated: Sequence[Team]
) -> tuple[list[Team], list[list[Team]]]:
    """The game's two teams, and for each video, the team in each of its `kits`."""
    seen = [number for number, pair in enumerate(kits) if pair]
    if not seen:
        return list(stated), [[] for _ in kits]
    longest, orders = np.array(kits[max(seen, key=seconds.__getitem__)]), {}
    for number in seen:
        apart = [colour_distance(np.array(kits[number])[::step], longest).sum() for step in (1, -1)]
        orders[number] = [1, 0] if apart[1] < apart[0] else [0, 1]
    aligned = [np.array(kits[number])[orders[number]] for number in seen]
    colours = np.average(aligned, 0, [seconds[number] for number in seen])
    named = {str(team): cast(Colour, team.kit) for team in stated if team.kit}
    if not (names := kit_names(Teams(colours), named)):
        return list(stated), [[] for _ in kits]
    teams = [next((team for team in stated if team.kit == kit), Team(kit)) for kit in names]
    # Of two stated teams, the one that was not recognised wears the other kit.
    others = [team for team in stated if team not in teams]
    if len(stated) == 2 and len(others) == 1:
        teams = [
            t if t in stated else replace(others[0], kit=others[0].kit or t.kit) for t in teams
        ]
    return teams, [[teams[side] for side in orders.get(n, ())] for n in range(len(kits))]


def name_of(number: str | None, roster: Mapping[str, str]) -> str | None:
    """A spreadsheet turns 00 into 0, so a roster's 0 stands for both unless it has both."""
    return roster.get(number or "") or (roster.get("0") if number == "00" else None)


def identified(play: GamePlay, teams: Sequence[Team]) -> GamePlay:
    """With the roster's name, and with the team if only one has that number."""
    team = next((team for team in teams if str(team) == play.team), None)
    if play.team is None and len(teams) == 2 and all(team.roster for team in teams):
        having = [team for team in teams if name_of(play.number, team.roster)]
        team = having[0] if len(having) == 1 else None
    if team is None:
        return play
    return replace(play, team=str(team), player=name_of(play.number, team.roster))


def teams_by_end(
    plays: Sequence[GamePlay], ends: Sequence[int | None], teams: Sequence[Team]
) -> list[GamePlay]:
    """A shot without a team gets the one that attacks that end in the shots before and after it."""
    names, plays = [str(team) for team in teams], list(plays)
    shots = [
        (n, play, end)
        for n, (play, end) in enumerate(zip(plays, ends, strict=True))
        if end is not None
    ]
    known = [(play, end) for _, play, end in shots if play.team in names]
    for number, play, end in shots if len(names) == 2 else ():
        if play.team is None:
            near = [(other, its_end) for other, its_end in known if _same_stretch(play, other)]
            votes = Counter(names.index(str(other.team)) ^ its_end ^ end for other, its_end in near)
            # In a half-court game both teams attack one basket.
            if len(near) >= MIN_END_VOTES and len({its_end for _, its_end in near}) == 2:
                [(side, count)] = votes.most_common(1)
                if count >= MIN_END_SHARE * len(near):
                    probability = round((count + 1) / (len(near) + 2), 3)
                    plays[number] = replace(play, team=names[side], team_probability=probability)
    return plays


def _same_stretch(play: GamePlay, other: GamePlay) -> bool:
    same_period = None in (play.period, other.period) or play.period == other.period
    return same_period and abs(play.time - other.time) <= END_SECONDS


def is_same_player(play: Play, other: Play) -> bool:
    if play.number and other.number:
        return (play.team, play.number) == (other.team, other.number)
    return play.track is not None and play.track == other.track
