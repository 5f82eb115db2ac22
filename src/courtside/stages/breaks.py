"""Video -> `breaks.h5`: adverts, the studio and all else that is far from any view of the court."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d

from courtside.cache.parts import Parts
from courtside.cache.records import Breaks
from courtside.cache.store import write_cache
from courtside.cache.timeline import runs
from courtside.perception.backends import load_rim_finder, load_shipped_detector
from courtside.perception.court_views import Look, Shows, look_for_court
from courtside.progress import Progress
from courtside.settings.perception import BreakSettings, RimSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.saved_looks import SavedLooks
from courtside.threads import in_threads
from courtside.video.glances import glances
from courtside.video.reader import SampledVideo

MARGIN_SECONDS = 4.0
"""Read on each side of the court's views. Close-ups there name the shooter, and scores rise."""
LOOK_SECONDS, NEAR_SECONDS = 4.0, 2.0
"""Between the looks in a doubtful camera shot, and how far off a key frame may stand in for one."""
MIN_HOOP_SHARE = 0.1
"""Of the video. Where hoops are found in less, their absence tells nothing."""
SIZE, PASSES = RimSettings().size, 3


def breaks(
    video: Path,
    frames: Path,
    output: Path,
    settings: BreakSettings = BreakSettings(),
    compute: Compute = Compute(),
) -> None:
    """By the shipped networks, so that it depends on no other stage's settings."""
    source = SampledVideo(video, frames)
    is_break = np.zeros(len(source.time), bool)
    header = derive(source.header, "breaks", settings=settings)
    parts = Parts(output, header, source.time, [frames, compute.precision])
    if settings.skip and source.index.shot[-1] and source.header.duration > MARGIN_SECONDS:
        saved = SavedLooks(parts.beside(".json"))
        is_break = find_breaks(source, load_look(compute), saved, compute.threads)
    with write_cache(output, header, source.time) as cache:
        cache.extend(Breaks(is_break))
    parts.discard()


def load_look(compute: Compute) -> Callable[[np.ndarray], Look]:
    detector, finder = load_shipped_detector(compute), load_rim_finder(None, compute)
    return partial(look_for_court, detector=detector, finder=finder)


def find_breaks(
    source: SampledVideo, look: Callable[[np.ndarray], Look], saved: SavedLooks, threads: int = 1
) -> np.ndarray:
    """One look clears most camera shots of the court. Key frames are tried first, being cheap."""
    shot, fps, looks = source.index.shot, source.header.fps, dict[int, Look]()
    progress, passes = Progress(f"breaks of {source.path.name}", PASSES), count()

    def look_once(pair: tuple[int, np.ndarray]) -> tuple[int, Look]:
        sample, picture = pair
        return sample, saved.by_sample.get(sample) or look(picture)

    def look_at(pictures: Iterable[tuple[int | None, np.ndarray]]) -> None:
        fresh = ((n, picture) for n, picture in pictures if n is not None and n not in looks)
        done = next(passes)
        for sample, seen in in_threads(look_once, fresh, threads):
            looks[sample] = seen
            saved.add(sample, seen)
            progress.reach(done + sample / len(shot))

    def decode(samples: np.ndarray) -> None:
        looks.update({n: saved.by_sample[n] for n in samples.tolist() if n in saved.by_sample})
        samples = samples[~np.isin(samples, list(looks))]
        [pictures] = source.share([source.view_of(samples, SIZE)], threads)
        look_at(zip(samples.tolist(), pictures, strict=True))

    def due() -> np.ndarray:
        doubtful = set(shot[_is_break(looks, shot, fps)])
        return _unseen([run for run in runs(shot) if shot[run.start] in doubtful], looks, fps)

    look_at(glances(source, np.array([source.time[run].mean() for run in runs(shot)]), SIZE))
    if not looks:
        # In interlaced or damaged video, nothing says where a key frame belongs.
        decode(_unseen(runs(shot), looks, fps))
    with_hoops = [sample for sample, seen in looks.items() if seen.has_sure_hoop]
    if np.isin(shot, shot[with_hoops]).mean() < MIN_HOOP_SHARE:
        return np.zeros(len(shot), bool)
    look_at(glances(source, source.time[due()], SIZE))
    decode(due())
    return _is_break(looks, shot, fps)


def likely_breaks(
    source: SampledVideo, look: Callable[[np.ndarray], Look], times: np.ndarray
) -> np.ndarray:
    """For each time, a guess from key frames alone. They may lie beyond what `source` indexes."""

    def looks_at(*moments: float) -> list[Look]:
        return [look(picture) for _, picture in glances(source, np.array(moments), SIZE)]

    looks = [looks_at(time) for time in times]
    with_hoops = [seen for [seen] in filter(None, looks) if seen.has_sure_hoop]
    if len(with_hoops) < MIN_HOOP_SHARE * len(times):
        return np.zeros(len(times), bool)
    floor = np.vstack([seen.floor for seen in with_hoops])
    return np.array(
        [
            [seen.shows(floor) for seen in there] == [Shows.SOMETHING_ELSE]
            and all(
                near.shows(floor) != Shows.COURT
                for near in looks_at(time - MARGIN_SECONDS, time + MARGIN_SECONDS)
            )
            for time, there in zip(times, looks, strict=True)
        ]
    )


def _is_break(looks: dict[int, Look], shot: np.ndarray, fps: float) -> np.ndarray:
    """`looks` are by sample. A camera shot shows the most that any look in it does."""
    floor = np.vstack([seen.floor for seen in looks.values() if seen.has_sure_hoop])
    shown = np.full(shot[-1] + 1, Shows.SOMETHING_ELSE)
    np.maximum.at(shown, shot[list(looks)], [seen.shows(floor) for seen in looks.values()])
    is_near = maximum_filter1d(shown[shot] == Shows.COURT, 2 * round(MARGIN_SECONDS * fps) + 1)
    return ~is_near & (shown[shot] == Shows.SOMETHING_ELSE)


def _unseen(camera_shots: Iterable[slice], seen: Iterable[int], fps: float) -> np.ndarray:
    """Evenly spread samples of each, but for those near one that was seen in it."""
    samples, looked = list[int](), np.array(list(seen))
    for run in camera_shots:
        parts = int(np.ceil((run.stop - run.start) / max(LOOK_SECONDS * fps, 1)))
        middles = np.linspace(run.start, run.stop, 2 * parts + 1)[1::2].astype(int)
        inside = looked[(looked >= run.start) & (looked < run.stop)]
        samples += middles[(np.abs(middles[:, None] - inside) > NEAR_SECONDS * fps).all(1)].tolist()
    return np.array(samples, int)
