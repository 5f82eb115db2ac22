"""What a video's scoreboard says about time: the period and clock, replays, edits and dead time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from courtside.basketball.events import Event
from courtside.basketball.game import GameVideo, ScoreReading
from courtside.cache.labels import NONE
from courtside.cache.records import Scoreboard
from courtside.cache.timeline import runs
from courtside.game.edits import SLACK_SECONDS, find_edits

MIN_GRAPHIC_SHARE, MAX_REPLAY_GRAPHIC_SHARE = 0.4, 0.15
"""Of a video, for the graphic's absence to mean something; and of a replay."""
LIVE_GAP_SECONDS, LIVE_CLOCK_SHARE = 15.0, 0.8
"""Where the clock ran through most of so long a gap in the graphic, the game was on."""
STOPPED_SECONDS = -1.5, 2.0
"""Round a play. Whole seconds tick only after a second, and an inbound pass starts the clock."""
MIN_STOPPED_SECONDS, MAX_STILL_VIDEO_SECONDS = 2.5, 90.0
"""A clock that never runs in a longer video is out of use."""
NEAR_SECONDS = 0.6


@dataclass(frozen=True)
class Timing:
    video: GameVideo
    board: Scoreboard
    fps: float
    cuts: Sequence[int] = ()
    """The first sample of each camera shot but the first."""

    def _samples(self, start: float, end: float) -> slice:
        first, last = (max(round((t - self.video.start) * self.fps), 0) for t in (start, end))
        return slice(first, last + 1)

    def at(self, time: float) -> tuple[int | None, float | None]:
        """The period and the clock."""
        near = self._samples(time - NEAR_SECONDS, time + NEAR_SECONDS)
        periods, clocks = (v[near][v[near] != NONE] for v in (self.board.period, self.board.clock))
        return (
            int(periods[len(periods) // 2]) if len(periods) else None,
            round(float(clocks[len(clocks) // 2]), 1) if len(clocks) else None,
        )

    def is_stopped(self, event: Event, longer: float = 0) -> bool:
        """Whether the game clock stands through it, and for so many seconds `longer`."""
        clock = self.board.clock
        window = clock[self._samples(*np.add([event.start, event.end + longer], STOPPED_SECONDS))]
        read = window[window != NONE]
        if len(read) < max(MIN_STOPPED_SECONDS * self.fps, 0.7 * len(window)) or np.ptp(read):
            return False
        is_short = self.video.duration < MAX_STILL_VIDEO_SECONDS
        return bool((is_short and read[0] > 0) or self._counts_down)

    @cached_property
    def _counts_down(self) -> bool:
        """The time of day does not."""
        steps = np.diff(self.board.clock[self.board.clock != NONE])
        return bool(np.sum(steps < 0) > np.sum(steps > 0))

    def is_between_periods(self, clock: float | None) -> bool:
        """Whether a clock that stands at this has run out, or is set for the next period."""
        is_long = self.video.duration >= MAX_STILL_VIDEO_SECONDS
        return not clock or (is_long and clock % 60 == 0 and clock == self.board.clock.max())

    def is_replay(self, camera_shot: tuple[float, float]) -> bool:
        """Broadcasters take the graphic off for one."""
        shown, during = self.board.score[:, 0] != NONE, self._samples(*camera_shot)
        if shown.mean() < MIN_GRAPHIC_SHARE or not shown[: during.start].any():
            return False
        # In highlights of several games, most scores fit no others, and only the clock is kept.
        if (shown | (self.board.clock != NONE))[during].mean() > MAX_REPLAY_GRAPHIC_SHARE:
            return False
        read = np.flatnonzero(self.board.clock != NONE)
        if not 0 < (after := np.searchsorted(read, during.stop - 1)) < len(read):
            return True
        before, after = read[after - 1], read[after]
        gap = (after - before) / self.fps
        played = self.board.clock[before] - self.board.clock[after]
        ran_through = LIVE_CLOCK_SHARE * gap < played <= gap + SLACK_SECONDS
        return not (gap > LIVE_GAP_SECONDS and ran_through)

    def readings(self) -> Iterator[ScoreReading]:
        read = np.flatnonzero(self.board.score[:, 0] != NONE)
        for run in runs(self.board.score[read] @ [1000, 1]):
            first, last = (read[run][[0, -1]] / self.fps + self.video.start).round(3).tolist()
            score = tuple(self.board.score[read[run.start]].tolist())
            yield ScoreReading(self.video.id, first, last, *self.at(first), score)

    def edits(self) -> list[float]:
        samples = find_edits(self.board.clock, self.cuts, self.fps) if self._counts_down else []
        return [round(self.video.start + sample / self.fps, 3) for sample in samples]
