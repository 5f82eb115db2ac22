"""A game's sentences, from its facts alone. The same play always gets the same words."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.commentary import describe, plain_phrases
from courtside.basketball.court import COURTS
from courtside.basketball.game import Game, GamePlay, Score, Team
from courtside.game.places import zone
from courtside.game.possessions import Links, is_offensive, link_plays
from courtside.game.rises import score_lines

MIN_RUN_POINTS = 6
SUFFIXES = {"jr", "jr.", "sr", "sr.", "ii", "iii", "iv"}
_THREES = {
    Outcome.MADE: ("hits a three", "makes a three", "scores with a three"),
    Outcome.MISSED: ("misses a three", "shoots a three but misses"),
    None: ("shoots a three",),
}
_FROM_SCOREBOARD = {1: "makes a free throw", 2: "scores a two", 3: "makes a three"}


def commentate(game: Game) -> Game:
    plays, links, remarks = list(game.plays), link_plays(game.plays), _remarks(game)
    surnames = Counter(map(_surname, {play.player for play in plays if play.player}))
    for number, (play, link, remark) in enumerate(zip(game.plays, links, remarks, strict=True)):
        if not play.has_users_words:
            phrase = _phrase(play, link, game)
            if link.assist is not None and (passer := _who(plays[link.assist], surnames)):
                phrase += f", assisted by {passer}"
            sentence = _with_subject(phrase, play, game.team_named(play.team), surnames)
            # A correction changes few sentences, and copying a play is slow.
            if (sentence := f"{sentence} {remark}".strip()) != play.sentence:
                plays[number] = replace(play, sentence=sentence)
    return replace(game, plays=plays)


def _phrase(play: GamePlay, links: Links, game: Game) -> str:
    if play.source == "scoreboard" and play.points:
        return _FROM_SCOREBOARD[play.points]
    if (
        links.miss is not None
        and (offensive := is_offensive(play, game.plays[links.miss])) is not None
    ):
        return f"grabs the {'offensive' if offensive else 'defensive'} rebound"
    options = (
        _THREES[play.outcome] if play.is_shot and play.points == 3 else plain_phrases(play.facts)
    )
    phrase = options[zlib.crc32(play.key.encode()) % len(options)]
    is_from_a_spot = play.action in (Action.SHOT, Action.JUMP_SHOT) and play.points in (2, 3)
    place = (
        is_from_a_spot
        and play.position
        and game.court
        and zone(play.position, play.points, COURTS[game.court])
    )
    if place:
        joint = next((word for word in (" and ", " but ") if word in phrase), None)
        return phrase.replace(joint, f" from {place}{joint}") if joint else f"{phrase} from {place}"
    return phrase


def _with_subject(phrase: str, play: GamePlay, team: Team | None, surnames: Counter[str]) -> str:
    if play.player:
        return f"{_who(play, surnames)} {phrase}."
    team = team or (Team(None, play.team) if play.team else None)
    return describe(phrase, team, f"Number {play.number}" if play.number else None)


def _who(play: GamePlay, surnames: Counter[str]) -> str | None:
    if not play.player:
        return play.number and f"number {play.number}"
    name = surname if surnames[surname := _surname(play.player)] == 1 else play.player
    return f"{name} ({play.number})" if play.number else name


def _surname(name: str) -> str:
    words = name.split()
    is_plain = len(words) == 2 and words[1].lower() not in SUFFIXES and "," not in name
    return words[1] if is_plain else name


def _remarks(game: Game) -> Iterator[str]:
    """On the score after each play that has one. Runs count from the scoreboard's own changes."""
    lines = list(score_lines(game))
    names = [team.name or str(team).capitalize() for team in game.teams] if game.is_linked else []
    for play in game.plays:
        if not play.standing:
            yield ""
        elif (score := play.standing)[0] == score[1]:
            yield f"It is tied at {score[0]}."
        elif not names:
            yield f"The score is {score[0]}-{score[1]}."
        else:
            yield _on_the_lead(_scores_up_to(play, lines), names, game.teams)


def _scores_up_to(basket: GamePlay, lines: Sequence[list[tuple[float, Score]]]) -> list[Score]:
    """Of its own stretch. Two games in one video may pass through the same score."""
    apart = {
        (number, count): abs(time - basket.time)
        for number, line in enumerate(lines)
        for count, (time, score) in enumerate(line[1:], 2)
        if score == basket.standing
    }
    number, count = min(apart, key=apart.__getitem__)
    return [score for _, score in lines[number][:count]]


def _on_the_lead(scores: Sequence[Score], names: Sequence[str], teams: Sequence[Team]) -> str:
    score, before = scores[-1], scores[-2]
    leader, scorer = int(score[1] > score[0]), int(score[1] > before[1])
    figures = f"{score[leader]}-{score[1 - leader]}"
    ending = "" if teams[leader].name and names[leader].endswith("s") else "s"
    if before[leader] <= before[1 - leader]:
        remark = f"{names[leader]} take{ending} the lead, {figures}."
    else:
        remark = f"{names[leader]} lead{ending} {figures}."
    run = (
        score[scorer] - next(old for old in scores if old[1 - scorer] == score[1 - scorer])[scorer]
    )
    return (
        f"{remark} That is {run} points in a row for {names[scorer]}."
        if run >= MIN_RUN_POINTS
        else remark
    )
