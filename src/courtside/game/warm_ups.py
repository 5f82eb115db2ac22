"""Warm-ups, told by baskets that no game has: ones that the score ignores, or too many at once."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, starmap

from courtside.basketball.game import Game, GamePlay, GameVideo
from courtside.game.live import Seen

MIN_IGNORED_BASKETS = 3
"""Between two changes of the score."""
BURST_BASKETS, BURST_SECONDS = 5, 30.0
MIN_GAME_SECONDS = 600.0
"""Of a camera shot. A shorter one with a burst of baskets is a clip of a drill."""
MARGIN_SECONDS = 20.0
LEFT_OUT = "From {:.0f} to {:.0f} s, the baskets look like a warm-up, so no play is reported."

Span = tuple[str, float, float]
"""A video, and a start and an end in it."""


def without_warm_ups(game: Game, seen: Sequence[Seen]) -> Game:
    """`game` has followed its scoreboard, and `seen` is from before. The score's baskets stay."""
    scored = {reading.video for reading in game.scores}
    # Without two teams, a burst of baskets is a workout.
    unscored = [each for each in seen if game.teams and each.play.video not in scored]
    spans = _joined(sorted([*_ignored(game, seen), *_bursts(unscored)]))

    def is_kept(play: GamePlay) -> bool:
        is_within = any(video == play.video and a <= play.middle <= b for video, a, b in spans)
        return not is_within or (play.is_basket and play.video in scored)

    videos = [_with_warnings(video, spans) for video in game.videos]
    return replace(game, plays=list(filter(is_kept, game.plays)), videos=videos)


def _with_warnings(video: GameVideo, spans: Sequence[Span]) -> GameVideo:
    first, last = video.start, video.start + video.duration
    left_out = ((max(a, first), min(b, last)) for name, a, b in spans if name == video.id)
    return replace(video, warnings=[*video.warnings, *starmap(LEFT_OUT.format, left_out)])


def _ignored(game: Game, seen: Sequence[Seen]) -> Iterator[Span]:
    counted = {(play.video, play.start) for play in game.plays if play.is_basket}
    baskets = (each.play for each in seen if each.play.is_basket)
    ignored = [play for play in baskets if (play.video, play.start) not in counted]
    offsets = {video.id: video.offset for video in game.videos}
    changes = [offsets[reading.video] + reading.time for reading in game.scores]
    for _, group in groupby(ignored, lambda play: (play.video, bisect_right(changes, play.time))):
        if len(plays := list(group)) >= MIN_IGNORED_BASKETS:
            yield _around(plays)


def _bursts(seen: Sequence[Seen]) -> Iterator[Span]:
    for (_, (start, end)), group in groupby(seen, lambda s: (s.play.video, s.camera_shot)):
        if end - start >= MIN_GAME_SECONDS:
            baskets = [s.play for s in group if s.play.is_basket and not s.play.is_free_throw]
            for first, last in zip(baskets, baskets[BURST_BASKETS - 1 :], strict=False):
                if last.middle - first.middle <= BURST_SECONDS:
                    yield _around([first, last])


def _around(plays: Sequence[GamePlay]) -> Span:
    return plays[0].video, plays[0].start - MARGIN_SECONDS, plays[-1].end + MARGIN_SECONDS


def _joined(spans: Sequence[Span]) -> list[Span]:
    joined = list[Span]()
    for video, start, end in spans:
        if joined and joined[-1][0] == video and start <= joined[-1][2]:
            _, start, last = joined.pop()
            end = max(end, last)
        joined.append((video, start, end))
    return joined
