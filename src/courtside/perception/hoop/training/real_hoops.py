"""Real clips of a hoop, of which only the outcome is known."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import median_filter

from courtside.basketball.actions import Action, Outcome
from courtside.cache.labels import NONE
from courtside.cache.records import Hoops
from courtside.cache.store import Cache
from courtside.cache.timeline import runs
from courtside.corpus.annotations import Annotation
from courtside.corpus.english import as_play
from courtside.corpus.manifest import read_manifest
from courtside.corpus.splits import gather_annotations
from courtside.corpus.videos import find_videos
from courtside.errors import CourtsideError
from courtside.perception.hoop.crops import CENTRE, FPS, SIDE, cut, steadied, warped
from courtside.perception.hoop.rim_finder import RimFinder
from courtside.perception.hoop.watching import Watch
from courtside.settings.section import Compute
from courtside.video.decoder import Decoder
from courtside.video.picture import PictureMaker, fit, upright_size
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import SHIPPED_RIM_FINDER

CLOSE_VIEW_PIXELS, LOOK_EVERY = 192, 3
SHOT_SECONDS, QUIET_FRAMES = (-1.2, 0.5), 36
"""The stretch about a shot's annotated end that shows its arrival, and a quiet clip's length."""


class RealHoop(NamedTuple):
    crops: np.ndarray
    arrives: bool
    scores: bool
    group: str


def read_hoop_clips(folders: Sequence[Path]) -> list[RealHoop]:
    """Close views of one shot each, named `made...` or `miss...`. A folder is a group."""
    paths = {path: folder.name for folder in folders for path in find_videos(folder).values()}
    if odd := [path for path in paths if not path.name.lower().startswith(("made", "miss"))]:
        raise CourtsideError(f"{odd[0]}: start its name with `made` or `missed`.")
    if not paths:
        return []
    finder = RimFinder(SHIPPED_RIM_FINDER, Compute())
    return [
        RealHoop(_crops(path, finder), True, path.name.lower().startswith("made"), group)
        for path, group in paths.items()
    ]


def _crops(path: Path, finder: RimFinder) -> np.ndarray:
    with Decoder(path) as decoder:
        frames = [PictureMaker(*fit(*upright_size(f), CLOSE_VIEW_PIXELS))(f) for f in decoder]
        numbers = np.arange(0, len(frames) - 0.5, 1 / FPS / decoder.frame_length)
    pictures = [frames[round(number)] for number in numbers]
    looks = [finder(picture) for picture in pictures[::LOOK_EVERY]]
    height, width = pictures[0].shape[:2]
    rings = np.array([look.rings[0] for look in looks if look.ring_score[0]])
    if not len(rings):
        raise CourtsideError(f"{path}: no rim is found in it. Remove it.")
    rings[:, 2] = np.median(rings[:, 2])
    rings = median_filter(rings, (5, 1), mode="mirror") * [width, height, width]
    at = np.linspace(0, len(rings) - 1, len(pictures))
    rings = np.column_stack([np.interp(at, np.arange(len(rings)), values) for values in rings.T])
    return steadied(list(map(cut, pictures, rings)))


def read_games(videos: Path, results: Path, annotations: Path) -> list[RealHoop]:
    """`results` has the videos' caches. The annotations' folder names the group."""
    names = {row.id: row.path for row in read_manifest(results / "videos.tsv") if row.usable}
    gathered, group = gather_annotations(annotations, names), annotations.absolute().parent.name
    return [
        clip
        for video in sorted(gathered.keys() & names)
        for clip in _cut_clips(
            videos / names[video], results / "features" / video, gathered[video][0], group
        )
    ]


def _cut_clips(video: Path, folder: Path, annotation: Annotation, group: str) -> list[RealHoop]:
    """From a video with its caches and all of its shots: their arrivals, and the quiet between."""
    source = SampledVideo(video, folder / "frames.h5")
    plays = map(as_play, annotation.events)
    shots = [play for play in plays if play.action and play.action.family is Action.SHOT]
    clips = {}
    in_play = Cache(folder / "entities.h5").read(Hoops)
    in_play.hoop_track[:, 1:] = NONE
    for view in Watch(source, in_play).views():
        number = view.first + np.arange(len(view.crops))
        time = source.header.start + number / FPS
        for shot in shots:
            part = (time > shot.end + SHOT_SECONDS[0]) & (time < shot.end + SHOT_SECONDS[1])
            if shot.outcome and part.sum() >= 0.8 * FPS * np.ptp(SHOT_SECONDS):
                made = shot.outcome is Outcome.MADE
                clips[True, shot.end] = RealHoop(view.crops[part], True, made, group)
        quiet = np.all([(time < s.start) | (time > s.end + 1) for s in shots] or [time > -1], 0)
        for run in runs(np.where(quiet, number // QUIET_FRAMES, -1)):
            if quiet[run.start] and run.stop - run.start >= QUIET_FRAMES // 2:
                key = False, float(number[run.start] // QUIET_FRAMES)
                clips[key] = RealHoop(view.crops[run], False, False, group)
    return list(clips.values())


def varied(clip: RealHoop, rng: np.random.Generator) -> RealHoop:
    """Few hoops are filmed, so their looks must tell nothing."""
    matrix = cv2.getRotationMatrix2D(CENTRE.tolist(), rng.normal(0, 4), np.exp(rng.normal(0, 0.1)))
    matrix[:, 2] = matrix[:, 2] + rng.normal(0, 1.2, 2)
    if rng.random() < 0.5:
        matrix[0] = [0, 0, SIDE] - matrix[0]
    shown = np.arange(0, len(clip.crops) - 0.5, rng.uniform(0.85, 1.15)).round().astype(int)
    strip = warped(clip.crops[shown], matrix).reshape(-1, SIDE, 3)
    side = int(rng.choice([32, 48, 64]))
    small = cv2.resize(strip, (side, side * len(shown)), interpolation=cv2.INTER_AREA)
    mixing = rng.uniform(0.5, 1.2) * (np.eye(3) + rng.normal(0, 0.12, (3, 3)))
    small = cv2.transform(small, np.column_stack([mixing, rng.normal(10, 15, 3)]))
    return clip._replace(crops=cv2.resize(small, strip.shape[1::-1]).reshape(-1, SIDE, SIDE, 3))
