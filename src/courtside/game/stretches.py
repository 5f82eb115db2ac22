"""Which of a game's scores follow from one another by what its videos show."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import itemgetter, sub

from courtside.basketball.game import Game, GameVideo, ScoreReading

UNFILMED_SECONDS = 2.5
"""What shows so soon after a video's beginning, or after an edit, was scored before it."""
FADE_SECONDS = 0.5
"""The next clip's score may show so long before the cut to it."""
MAX_TAKEN_BACK = 3
"""Points. A score that falls further has started again, as for the next game."""


def rising(readings: Sequence[ScoreReading]) -> list[ScoreReading]:
    """Without the videos' scores that fall from one video to the next, by the most time shown.

    A fall of one point is a three that was made a two in the break.
    """
    chains: list[tuple[float, list[ScoreReading]]] = [(0, [])]
    for _, group in groupby(readings, key=lambda reading: reading.video):
        video = list(group)
        fitting = (
            c for c in chains if not c[1] or min(map(sub, video[0].score, c[1][-1].score)) >= -1
        )
        seconds, chain = max(fitting, key=itemgetter(0))
        chains.append((seconds + sum(r.until - r.time + 1 for r in video), chain + video))
    return max(chains, key=itemgetter(0))[1]


def starts_again(old: ScoreReading, new: ScoreReading) -> bool:
    return min(map(sub, new.score, old.score)) < -MAX_TAKEN_BACK


def is_across_an_edit(old: ScoreReading, new: ScoreReading, video: GameVideo) -> bool:
    since = min(old.until, new.time - UNFILMED_SECONDS)
    return old.video == new.video and video.last_edit(new.time + FADE_SECONDS) > since


def stretches(game: Game) -> list[list[ScoreReading]]:
    """Its scores, apart where it was edited or starts again. No play explains those changes."""
    videos = {video.id: video for video in game.videos}
    parts = [[*game.scores[:1]]] if game.scores else []
    for old, new in pairwise(game.scores):
        if is_across_an_edit(old, new, videos[new.video]) or starts_again(old, new):
            parts.append([])
        parts[-1].append(new)
    return parts
