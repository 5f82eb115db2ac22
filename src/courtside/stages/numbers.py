"""Video and the players' boxes -> `numbers.h5`: what each shirt reads, in each sample."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.parts import Parts
from courtside.cache.records import Entities, Numbers
from courtside.cache.store import Cache
from courtside.loaded import kept_loaded
from courtside.perception.geometry import sizes
from courtside.perception.numbers.reader import NumberReader, torso_crop
from courtside.settings.perception import NumberSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.threads import in_threads
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import SHIPPED_NUMBER_READER

MIN_BOX_PIXELS, MAX_PICTURE_SIZE = 50, 1920
"""A number on a smaller player is under seven pixels high."""

_load = kept_loaded(NumberReader)


@PictureStage
def numbers(
    video: Path,
    frames: Path,
    entities: Path,
    output: Path,
    settings: NumberSettings = NumberSettings(),
    compute: Compute = Compute(),
) -> Work:
    source = SampledVideo(video, frames)
    reader = _load(settings.weights or SHIPPED_NUMBER_READER, compute)

    def read(sample: tuple[np.ndarray, Entities]) -> Numbers:
        picture, people = sample
        row = Numbers(np.full(len(people.track), NONE), np.zeros(len(people.track)))
        is_large = sizes(people.boxes)[:, 1] * len(picture) >= MIN_BOX_PIXELS
        for slot in np.flatnonzero(is_large & (people.role == Kind.PLAYER)):
            row.number[slot], row.number_score[slot] = reader(
                torso_crop(picture, people.boxes[slot])
            )
        return row

    def rows(pictures: Iterator[np.ndarray], first: int) -> Iterator[Numbers]:
        samples = zip(pictures, Cache(entities).samples(Entities, first), strict=True)
        return in_threads(read, samples, compute.threads)

    header = derive(source.header, "numbers", settings=settings)
    parts = Parts(output, header, source.time, [frames, entities, compute.precision])
    longest = min(max(source.header.width, source.header.height), MAX_PICTURE_SIZE)
    view = partial(source.view, longest)
    return Work(source, parts, view, rows, {"backend": str(reader)}, compute.threads)
