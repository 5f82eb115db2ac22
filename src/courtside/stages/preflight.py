"""All that can be known to be wrong with a run before it starts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from courtside.corpus.annotations import Annotation, any_timed
from courtside.corpus.keys import name_some
from courtside.corpus.splits import check_annotations, make_splits
from courtside.corpus.videos import find_videos, relative_names
from courtside.errors import CourtsideError
from courtside.perception.backends import require_installed
from courtside.progress import spoken
from courtside.settings.loading import load_settings
from courtside.settings.run import Settings
from courtside.stages.splits import seen_by
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.fingerprint import fingerprint
from courtside.video.length import stated_length

SMALL_SIDE = 640
SHOWN = 20
SLACK = 0.5
"""Seconds by which an event may outlast its video without a word."""


@dataclass
class Survey:
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except CourtsideError as error:
            self.problems += str(error).splitlines()


def survey(config: Mapping[str, Any]) -> Survey:
    """A mistake in one part does not hide those in the others."""
    found = Survey()
    settings = load_settings({"videos": config["videos"]})
    with found.noting():
        settings = load_settings(config)
        for section in (settings.segment, settings.flow, settings.pose):
            require_installed(section.backend)
        use = "narrates with the checkpoint" if settings.checkpoint else "trains"
        use = "uses the shipped narrator" if settings.uses_shipped_narrator else use
        found.facts.append(f"Settings: the run {use} (model: {settings.model}).")
    assert settings.videos
    with found.noting():
        videos = find_videos(settings.videos, skip=Path("results"))
        lengths = _lengths(videos, settings, found)
        if settings.annotations:
            gathered = check_annotations(settings, relative_names(videos, settings.videos))
            first = {video: next(iter(own.values())) for video, own in gathered.items()}
            tested = _annotations(first, lengths, settings, found)
            if model := settings.checkpoint or settings.starting_weights:
                content = {video: fingerprint(videos[video]) for video in tested}
                seen_by(model, content, starting=not settings.checkpoint)
    return found


def _lengths(videos: Mapping[str, Path], settings: Settings, found: Survey) -> dict[str, float]:
    lengths, small = {}, []
    for video, path in videos.items():
        with found.noting():
            with Decoder(path) as decoder:
                if (first := next(iter(decoder), None)) is None:
                    raise BrokenVideo(path, "none of its frames can be decoded")
            if not (seconds := stated_length(path, settings.start, settings.end).seconds):
                raise BrokenVideo(path, "it ends before `start`")
            lengths[video] = seconds
            small += [path.name] * (max(first.width, first.height) < SMALL_SIDE)
    total = spoken(sum(lengths.values()))
    found.facts.append(f"Videos: {len(lengths)} of {len(videos)} can be opened, {total} in all.")
    if small:
        found.warnings.append(
            f"Under {SMALL_SIDE} pixels, the ball is often lost: {name_some(small)}."
        )
    return lengths


def _annotations(
    annotations: Mapping[str, Annotation],
    lengths: Mapping[str, float],
    settings: Settings,
    found: Survey,
) -> list[str]:
    """Returns the test videos."""
    present = {video: own for video, own in annotations.items() if video in lengths}
    splits = make_splits(present, settings.splits, settings.split_seed)
    sizes = ", ".join(f"{len(own)} {name}" for name, own in splits.items())
    count, kind = sum(len(own.events) for own in present.values()), "timed"
    kind = kind if any_timed(present.values()) else "untimed"
    found.facts.append(
        f"Annotations: {count} {kind} sentences for {len(present)} videos ({sizes})."
    )
    for videos, fate in [
        (annotations.keys() - lengths.keys(), "Annotated, but missing or broken"),
        (lengths.keys() - annotations.keys(), "Not annotated, and so only captioned"),
    ]:
        found.warnings += [f"{fate}: {name_some(sorted(videos), SHOWN)}."] * bool(videos)
    if not splits["test"]:
        found.warnings.append("No game can be left out for testing, so there will be no scores.")
    odd = [
        f"{video} at {event.start:g} s: {cause}."
        for video, own in present.items()
        for repeats in [Counter(own.events)]
        for event, times in repeats.items()
        for cause, holds in {
            "it is empty or runs backwards, and is skipped": event.end <= event.start,
            "it has no sentence, and is skipped": not event.sentence.strip(),
            f"it is past the video's end, at {lengths[video]:.1f} s": own.timed
            and lengths[video] + SLACK < event.end < float("inf"),
            f"it is there {times} times": own.timed and times > 1,
        }.items()
        if holds
    ]
    found.warnings += odd[:SHOWN] + [f"And {len(odd) - SHOWN} more events."] * (len(odd) > SHOWN)
    return splits["test"]
