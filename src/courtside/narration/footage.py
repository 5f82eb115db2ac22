"""What a video lets the narrator see, so that silence is not taken for a game without shots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from courtside.narration.calibration import Fact
from courtside.narration.reading import SceneReading
from courtside.narration.settings import FPS
from courtside.narration.spotting import Spot
from courtside.perception.hoop.crops import RING_PIXELS
from courtside.progress import format_duration

NO_BASKETBALL = (
    "No hoop is seen for sure, so this is not taken for basketball and has no plays. Film with "
    "the hoop in the picture, give its place in track.rim, or set captions.needs_rim to false."
)
MIN_SKIPPED_SECONDS = 10
"""Less goes without a word, as round a clip's close-ups."""
SURE_RIM_SCORE, SURE_SHOT_SCORE, SHOT_VOUCHES_SECONDS, MIN_BASKETBALL_SHARE = 0.5, 0.7, 10, 0.05
"""So much of the play must have a sure hoop in view, or lie round a sure shot at one. What passes
for a hoop in other sports scores up to 0.42, and a real one across a hall from 0.53."""
ARRIVING_SHOT_SCORE = 0.5
"""Less will do where the judge is sure, as when a clip begins with the ball in the air."""
SURE_RIM_SECONDS = 2.0
"""A hoop that is in view for less may have had a single look, which no other could deny."""
MIN_BALL_SHARE, MIN_RIM_SHARE = 0.25, 0.15
"""Of the play."""


@dataclass
class Footage:
    """Counts of samples in a wide view, and of sure shots."""

    width: int
    skipped_seconds: float = 0.0
    wide: int = 0
    ball_seen: int = 0
    rim_seen: int = 0
    rim_is_sure: int = 0
    rim_is_small: int = 0
    shots: int = 0

    def add(self, scene: SceneReading, spots: Sequence[Spot]) -> None:
        hoops, in_view = scene.hoops, scene.wide & scene.rim_seen
        self.wide += int(scene.wide.sum())
        self.ball_seen += int(scene.ball_seen[scene.wide].sum())
        self.rim_seen += int(in_view.sum())
        tracks, samples = np.unique(hoops.hoop_track, return_counts=True)
        lasts = np.isin(
            hoops.hoop_track, tracks[samples >= min(SURE_RIM_SECONDS * FPS, len(hoops))]
        )
        self.rim_is_sure += int((lasts & (hoops.hoop_score >= SURE_RIM_SCORE)).any(1).sum())
        self.rim_is_small += int((hoops.hoop_ring[in_view, 0, 2] * self.width < RING_PIXELS).sum())
        at_the_hoop = (spot for spot in spots if spot.arrives or Fact.BASKET in spot.evidence)
        self.shots += sum(
            spot.score >= (ARRIVING_SHOT_SCORE if spot.arrives else SURE_SHOT_SCORE)
            for spot in at_the_hoop
        )

    @property
    def is_basketball(self) -> bool:
        vouched = self.rim_is_sure + self.shots * SHOT_VOUCHES_SECONDS * FPS
        return vouched >= MIN_BASKETBALL_SHARE * self.wide

    def warnings(self) -> list[str]:
        if not self.wide:
            return [
                "No players are seen in a wide view, so only shots at a hoop can be told. Film so "
                "that whole players show, each at least a tenth of the picture's height."
            ]
        warnings = []
        if self.skipped_seconds >= MIN_SKIPPED_SECONDS:
            warnings.append(
                f"Breaks that show no court were skipped: {format_duration(self.skipped_seconds)} "
                "in all. If plays are missing there, set breaks.skip to false."
            )
        if (share := self.ball_seen / self.wide) < MIN_BALL_SHARE:
            warnings.append(
                f"The ball is seen in only {share:.0%} of the play, so most passes and dribbles "
                "will be missed. Film from nearer, in more light or at a higher resolution."
            )
        if (share := self.rim_seen / self.wide) < MIN_RIM_SHARE:
            warnings.append(
                f"The rim is seen in only {share:.0%} of the play, so shots may be missed and "
                "have no outcome. Keep the hoop in the picture, or give its place in track.rim."
            )
        elif 2 * self.rim_is_small > self.rim_seen:
            warnings.append(
                f"The ring is under {RING_PIXELS} pixels wide, so shots may be missed. "
                "Film one half of the court, or at a higher resolution."
            )
        return warnings
