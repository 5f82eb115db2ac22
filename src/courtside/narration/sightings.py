"""A video's plays, each with the evidence for its player's number and place."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from courtside.basketball.actions import Action
from courtside.basketball.court import COURTS
from courtside.basketball.events import Play, delayed
from courtside.cache.records import CourtFits, Entities, Numbers
from courtside.cache.store import Cache
from courtside.captioning.checkpoint import Checkpoint
from courtside.game.sightings import Narration, Sighting
from courtside.narration.calibration import Calibration
from courtside.narration.close_ups import close_up_votes
from courtside.narration.dead_time import live_plays
from courtside.narration.footage import NO_BASKETBALL
from courtside.narration.network import GeometryNarrator
from courtside.narration.places import find_place
from courtside.narration.predict import Narrated, narrate_with
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.narration.shirts import shirt_votes
from courtside.narration.shot_range import SHOOTING_SECONDS, find_range, flight_of
from courtside.narration.shots import AFTER_SECONDS, BEFORE_SECONDS
from courtside.narration.trails import find_trail
from courtside.narration.wording import has_users_words
from courtside.settings.models import CaptionSettings

STANDING_SECONDS: dict[Action | None, tuple[float, float]] = {Action.SHOT: (-0.1, 0.3)}
"""From a play's start, while its player's feet are on the floor. Otherwise, its first second."""
CUT_SHORT_SECONDS = 1.0
"""A shot that is over so soon after a cut was released before it."""


def sight(
    trained: Checkpoint[GeometryNarrator],
    video: VideoScenes,
    settings: CaptionSettings,
    calibration: Calibration,
) -> Narration:
    narrated, warnings = narrate_with(trained, video, settings, calibration)
    misfits = Cache(video.folder / "calibration.h5").read(CourtFits).court_misfit.sum(0).tolist()
    live = live_plays(narrated, video)
    plays = [each.play for each in live]
    sightings = (_sighting(each, plays[:number], video) for number, each in enumerate(live))
    return Narration(
        list(begun_before_cuts(sightings, video.header.start)),
        [tuple(colour) for colour in video.kits.colours.round(1).tolist()] if video.kits else [],
        dict(zip(COURTS, misfits, strict=True)),
        has_users_words(trained),
        warnings,
        NO_BASKETBALL not in warnings,
    )


def begun_before_cuts(sightings: Iterable[Sighting], earliest: float) -> Iterator[Sighting]:
    """So that a shot's subtitle and its highlight hold the release."""
    for sighting in sightings:
        play, (cut, _) = sighting.play, sighting.camera_shot
        if play.is_shot and play.end - cut < CUT_SHORT_SECONDS:
            start = max(play.end - BEFORE_SECONDS - AFTER_SECONDS, earliest)
            play = replace(play, start=min(round(start, 3), play.start))
        earliest = play.end
        yield replace(sighting, play=play)


def _sighting(narrated: Narrated, before: Sequence[Play], video: VideoScenes) -> Sighting:
    play, camera_shot = narrated.play, video.camera_shot_at(narrated.play.middle)
    standing = video.samples(play, *STANDING_SECONDS.get(play.family, (0, 1)))
    people = video.record("entities", Entities, standing)
    fits = video.record("calibration", CourtFits, standing).court_homography
    places = {
        name: find_place(
            people, fits[:, number], narrated.holders, play.track, court, is_shot=play.is_shot
        )
        for number, (name, court) in enumerate(COURTS.items())
    }
    votes, *teammates = map(_leading, _votes(narrated, before, video))
    [play_in_video] = delayed([play], video.header.start)
    assert isinstance(play_in_video, Play)
    first, last = (
        video.header.start + sample / FPS for sample in (camera_shot.start, camera_shot.stop - 1)
    )
    shot_range = None
    if play.is_shot and _is_seen_to_shoot(narrated, video):
        hoops, flight = video.hoop(standing)[0], flight_of(play, video)
        shot_range = find_range(people, hoops, narrated.holders, video.header.aspect, flight)
    return Sighting(
        play_in_video, (first, last), narrated.side, votes, places, shot_range, teammates
    )


def _is_seen_to_shoot(narrated: Narrated, video: VideoScenes) -> bool:
    """With no ball in sight, a lone defender is taken for the shooter who is out of the picture."""
    samples = video.samples(narrated.play, *SHOOTING_SECONDS)
    return bool(video.record("entities", Entities, samples).ball_seen.any())


def _votes(narrated: Narrated, before: Sequence[Play], video: VideoScenes) -> list[Counter[str]]:
    """For the player's number, and then for their teammates'."""
    play, side, votes, teammates = narrated.play, narrated.side, Counter[str](), []
    if trail := find_trail(narrated, before, video):
        numbers = video.record("numbers", Numbers, trail.samples)
        votes, *teammates = shirt_votes(
            trail.people.track, numbers, trail.in_kit, trail.is_player, trail.now
        )
    if side is None:
        return [votes]
    if play.is_shot:
        votes += close_up_votes(play, before[-1] if before else None, side, video)
    return [votes, *teammates]


def _leading(votes: Counter[str]) -> dict[str, float]:
    return {number: round(float(count), 2) for number, count in votes.most_common(4)}
