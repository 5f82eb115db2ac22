"""A video's play-by-play from a trained geometry narrator."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from courtside.cache.records import Detections
from courtside.cache.store import Cache
from courtside.captioning.geometry.batch import FAMILIES
from courtside.captioning.geometry.narrator import GeometryNarrator
from courtside.captioning.geometry.spotting import Spot, around, facts_at, spot_events
from courtside.captioning.geometry.wording import word_facts
from courtside.corpus.actions import read_facts
from courtside.corpus.events import Event, PlayEvent
from courtside.perception.kits import Teams
from courtside.perception.team_names import kit_names
from courtside.settings.models import CaptionSettings
from courtside.training.checkpoint import Checkpoint
from courtside.training.geometry.actors import find_actors
from courtside.training.geometry.reading import ShotReading, read_shot
from courtside.training.geometry.scenes import FPS, VideoScenes

RARELY = {"ball": 0.25, "rim": 0.15}
SUBJECT = re.compile(r"A player(?= )(?! in | for )")


def narrate(
    trained: Checkpoint[GeometryNarrator], video: VideoScenes, settings: CaptionSettings
) -> tuple[list[PlayEvent], list[str]]:
    """The events, and warnings about what was too rarely seen."""
    threshold = trained.threshold if settings.threshold is None else settings.threshold
    teams, events, seen = _Teams(video, settings), [], np.zeros(3)
    for shot in video.shots:
        read = read_shot(trained.model, video, shot)
        spots = [spot for spot in spot_events(read.reading, FPS) if spot.score >= threshold]
        spots = [spot for spot in spots if _shows_play(read, spot, needs_ball=settings.needs_ball)]
        told = _tell(trained, read, _parted(spots, len(read.wide) / FPS), teams, settings)
        events += [_moved(event, shot.start / FPS, video.header.duration) for event in told]
        seen += [own[read.wide].sum() for own in (read.wide, read.ball_seen, read.rim_seen)]
    return events, _warnings(*seen) + teams.warnings


def describe_events(
    trained: Checkpoint[GeometryNarrator],
    video: VideoScenes,
    events: Sequence[Event],
    settings: CaptionSettings,
) -> list[Event]:
    """The same stretches of time, each with a sentence for what most likely happens in it."""
    teams, last = _Teams(video, settings), video.shots[-1].stop - 1
    described: dict[int, PlayEvent] = {}
    middles = [min(max(round((event.start + event.end) / 2 * FPS), 0), last) for event in events]
    for shot in video.shots:
        if not (own := [n for n, middle in enumerate(middles) if shot.start <= middle < shot.stop]):
            continue
        read, spots = read_shot(trained.model, video, shot), []
        for n in own:
            sample = middles[n] - shot.start
            near = around(sample, len(read.wide))
            family = FAMILIES[int(read.reading.heat[near].mean(0).argmax())]
            length = events[n].end - events[n].start
            spots.append(
                Spot(sample, sample / FPS, length, 0, facts_at(read.reading, near, family))
            )
        described |= dict(zip(own, _tell(trained, read, spots, teams, settings), strict=True))
    return [replace(event, sentence=described[n].sentence) for n, event in enumerate(events)]


class _Teams:
    def __init__(self, video: VideoScenes, settings: CaptionSettings) -> None:
        kits = Teams.fit(Cache(video.folder / "detections.h5").read(Detections))
        self._colours = kit_names(kits, settings.teams)
        self._names = {colour: name for name, colour in settings.teams.items()}
        self.warnings = []
        if self._names and self._colours and not self._names.keys() & set(self._colours):
            seen = " and ".join(self._colours)
            self.warnings.append(f"The kits look {seen}, and captions.teams names neither.")

    def name(self, event: PlayEvent, team: int | None) -> PlayEvent:
        if team is None or self._colours is None:
            return event
        colour = self._colours[team]
        phrase = f"({self._names[colour]})" if colour in self._names else f"in {colour}"
        sentence = event.sentence
        if subject := SUBJECT.match(sentence):
            sentence = f"{subject[0]} {phrase}{sentence[subject.end() :]}"
        return replace(event, sentence=sentence, team=self._names.get(colour, colour))


def _shows_play(read: ShotReading, spot: Spot, *, needs_ball: bool) -> bool:
    own = spot.samples(FPS)
    wide, ball = read.wide[own], read.ball_seen[own]
    return bool(2 * wide.sum() > len(wide) and (ball.any() or not needs_ball))


def _parted(spots: list[Spot], seconds: float) -> list[Spot]:
    """Events shrink about their middles until one subtitle shows at a time.

    Of two that are too near for that, only the surer is told.
    """
    kept: list[Spot] = []
    edge = min(0.2, seconds / 2)
    for spot in sorted(spots, key=lambda spot: -spot.score):
        middle = min(max(spot.middle, edge), seconds - edge)
        if all(abs(middle - other.middle) >= 0.5 for other in kept):
            kept.append(replace(spot, middle=middle))
    kept.sort(key=lambda spot: spot.middle)
    middles, halves = np.array([(s.middle, s.length / 2) for s in kept]).reshape(-1, 2).T
    room = np.diff(middles) / (halves[1:] + halves[:-1])
    shrunk = halves * np.minimum(np.append(room, 1), np.append(1, room)).clip(max=1)
    halves = np.minimum(shrunk, np.minimum(middles, seconds - middles))
    return [
        replace(spot, length=2 * half) for spot, half in zip(kept, halves.tolist(), strict=True)
    ]


@torch.inference_mode()
def _tell(
    trained: Checkpoint[GeometryNarrator],
    read: ShotReading,
    spots: Sequence[Spot],
    teams: _Teams,
    settings: CaptionSettings,
) -> list[PlayEvent]:
    contexts = read.reading.context[[spot.sample for spot in spots]]
    facts, actors = [spot.facts for spot in spots], list(find_actors(read, spots))
    # A rebound is offensive only if the teams that are reported say so too.
    offensive = [
        n > 0 and actor.team is not None and actor.team == actors[n - 1].team
        for n, actor in enumerate(actors)
    ]
    unsaid = [frozenset({"defensive" if own else "offensive"}) for own in offensive]
    sentences = word_facts(trained.model, trained.vocabulary, contexts, facts, unsaid, settings)
    events = []
    for spot, sentence, (track, team) in zip(spots, sentences, actors, strict=True):
        # The fields are read back from the words, and so cannot contradict them.
        told = spot.start, spot.end, sentence, round(spot.score, 4), *read_facts(sentence)
        events.append(teams.name(PlayEvent(*told, track=track), team))
    return events


def _moved(event: PlayEvent, seconds: float, duration: float) -> PlayEvent:
    start, end = (round(min(max(t + seconds, 0), duration), 3) for t in (event.start, event.end))
    return replace(event, start=start, end=end)


def _warnings(wide: float, ball: float, rim: float) -> list[str]:
    if not wide:
        return ["No players are seen in a wide view, so there is nothing to narrate."]
    missed = {
        "ball": "most events will be missed",
        "rim": "shots may be missed and their outcomes wrong",
    }
    return [
        f"The {name} is seen in only {count / wide:.0%} of the play, so {missed[name]}."
        for name, count in (("ball", ball), ("rim", rim))
        if count / wide < RARELY[name]
    ]
