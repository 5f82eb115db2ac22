"""A video's play-by-play from a trained geometry narrator."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from courtside.basketball.events import Event, Play
from courtside.basketball.game import Team
from courtside.captioning.checkpoint import Checkpoint
from courtside.narration.actors import find_players, find_teams, held_in_boxes
from courtside.narration.calibration import Calibration, Evidence, Fact, shipped_calibration
from courtside.narration.dribbles import join_dribbles
from courtside.narration.facts import decide
from courtside.narration.footage import NO_BASKETBALL, Footage
from courtside.narration.network import GeometryNarrator
from courtside.narration.passes import weigh_passes
from courtside.narration.reading import SceneReading, read_camera_shot
from courtside.narration.scenes import FPS, VideoScenes
from courtside.narration.shots import as_in_a_workout, at_the_hoop, settle_shots, without_echoes
from courtside.narration.spotting import Spot, separate, spot_at, spot_events
from courtside.narration.wording import has_users_words, word_play
from courtside.settings.models import CaptionSettings


class Narrated(NamedTuple):
    play: Play
    evidence: Evidence
    holders: dict[int, float]
    side: int | None
    """Its team, as `entities.h5` numbers them."""
    held: np.ndarray
    """(T, slots), through its camera shot: the belief that each box has the ball."""


def narrate(
    trained: Checkpoint[GeometryNarrator], video: VideoScenes, settings: CaptionSettings
) -> tuple[list[Play], list[str]]:
    """The plays, and warnings about what could not be read."""
    narrated, warnings = narrate_with(trained, video, settings, shipped_calibration())
    return [each.play for each in narrated], warnings


def narrate_with(
    trained: Checkpoint[GeometryNarrator],
    video: VideoScenes,
    settings: CaptionSettings,
    calibration: Calibration,
    *,
    keeps_echoes: bool = False,
) -> tuple[list[Narrated], list[str]]:
    threshold = trained.threshold if settings.threshold is None else settings.threshold
    teams, plays = find_teams(video, settings), []
    footage = Footage(video.header.width, video.skipped_seconds)
    for camera_shot in video.camera_shots:
        scene = read_camera_shot(trained.model, video, camera_shot)
        spots = settle_shots(spot_events(scene.reading, FPS), scene, calibration)
        # Only simulated games teach who holds the ball.
        spots = weigh_passes(spots, scene) if trained.model.settings.pretrained else spots
        spots = [spot for spot in spots if spot.score >= threshold]
        spots = [spot for spot in spots if _shows_play(scene, spot, needs_ball=settings.needs_ball)]
        spots = spots if keeps_echoes else without_echoes(spots)
        spots = separate(join_dribbles(spots), len(scene.wide) / FPS)
        if not teams and not has_users_words(trained):
            spots = [as_in_a_workout(spot, scene) for spot in spots]
        footage.add(scene, spots)
        for narrated in _plays(trained, scene, spots, teams, settings, calibration):
            times = np.array([narrated.play.start, narrated.play.end]) + camera_shot.start / FPS
            start, end = (round(time, 3) for time in times.clip(0, video.header.duration).tolist())
            plays.append(narrated._replace(play=replace(narrated.play, start=start, end=end)))
    if settings.needs_rim and not footage.is_basketball:
        return [], [NO_BASKETBALL]
    warnings = footage.warnings()
    if settings.teams and not teams:
        warnings.append("No two teams in clearly different kits are seen, so no play has a team.")
    elif settings.teams and not any(team.name for team in teams):
        warnings.append(
            f"The kits look {teams[0]} and {teams[1]}, and captions.teams names neither."
        )
    return plays, warnings


def describe_events(
    trained: Checkpoint[GeometryNarrator],
    video: VideoScenes,
    events: Sequence[Event],
    settings: CaptionSettings,
) -> list[Event]:
    """The same stretches of time, each as the play that most likely happens in it."""
    teams, last, plays = find_teams(video, settings), video.camera_shots[-1].stop - 1, list(events)
    middles = [min(max(round(event.middle * FPS), 0), last) for event in events]
    for camera_shot in video.camera_shots:
        first = camera_shot.start
        if inside := {n: events[n] for n, m in enumerate(middles) if first <= m < camera_shot.stop}:
            scene = read_camera_shot(trained.model, video, camera_shot)
            spots = [
                spot_at(scene.reading, middles[n] - first, event.end - event.start, FPS)
                for n, event in inside.items()
            ]
            spots = at_the_hoop(spots, scene)
            described = _plays(trained, scene, spots, teams, settings, shipped_calibration())
            for n, (play, *_) in zip(inside, described, strict=True):
                plays[n] = replace(
                    play,
                    start=events[n].start,
                    end=events[n].end,
                    score=None,
                    action_probability=None,
                )
    return plays


def _shows_play(scene: SceneReading, spot: Spot, *, needs_ball: bool) -> bool:
    wide, ball = scene.wide[spot.samples(FPS)], scene.ball_seen[spot.samples(FPS)]
    # A shooter can fill the picture. The narrator and the judge must then both have seen the shot.
    is_witnessed = min(spot.evidence.get(Fact.SHOT, (0,))[:2]) > 0
    return (
        spot.arrives
        or is_witnessed
        or bool(2 * wide.sum() > len(wide) and (ball.any() or not needs_ball))
    )


def _plays(
    trained: Checkpoint[GeometryNarrator],
    scene: SceneReading,
    spots: Sequence[Spot],
    teams: Sequence[Team],
    settings: CaptionSettings,
    calibration: Calibration,
) -> Iterator[Narrated]:
    previous, held = None, held_in_boxes(scene)
    for spot, actor in zip(spots, find_players(scene, spots, teams, calibration), strict=True):
        verdict, player = decide(spot, calibration), actor.player
        kept_ball, previous = bool(player.team and player.team == previous), player.team
        context = scene.reading.context[spot.sample]
        sentence = word_play(trained, context, verdict.facts, player, settings, kept_ball=kept_ball)
        who = str(player.team) if player.team else None, player.track
        play = Play(spot.start, spot.end, sentence, round(spot.score, 4), *verdict.facts, *who)
        yield Narrated(
            replace(
                play,
                action_probability=verdict.action_probability,
                outcome_probability=verdict.outcome_probability,
                team_probability=actor.team_probability,
            ),
            {**spot.evidence, **actor.evidence},
            actor.holders,
            teams.index(player.team) if player.team else None,
            held,
        )
