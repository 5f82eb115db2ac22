"""Video and the players' boxes -> `numbers.h5`: what each shirt reads."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.parts import Parts
from courtside.cache.records import Entities, Graphic, Numbers
from courtside.cache.store import Cache
from courtside.loaded import kept_loaded
from courtside.perception.geometry import sizes
from courtside.perception.keys import Keys
from courtside.perception.numbers.reader import NumberReader, torso_bounds
from courtside.settings.perception import NumberSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.threads import in_threads
from courtside.video.reader import SampledVideo, View
from courtside.weights.catalog import SHIPPED_NUMBER_READER

MIN_BOX_PIXELS, MAX_PICTURE_SIZE = 50, 1920
"""A number on a smaller player is under seven pixels high."""
KEY_SECONDS, MIN_SHOWING_PROBABILITY = 0.4, 0.2
"""Every shirt is read so often, and in between only if a number showed just before or after."""

_load = kept_loaded(NumberReader)


class _Sample(NamedTuple):
    picture: np.ndarray | None
    """None where no shirt is large enough to read."""
    people: Entities
    graphic: Graphic
    row: Numbers | None = None
    """Of a key sample, once it is read."""


@PictureStage
def numbers(
    video: Path,
    frames: Path,
    entities: Path,
    scoreboard: Path,
    output: Path,
    settings: NumberSettings = NumberSettings(),
    compute: Compute = Compute(),
) -> Work:
    source = SampledVideo(video, frames)
    reader = _load(settings.weights or SHIPPED_NUMBER_READER, compute)
    longest = min(max(source.header.width, source.header.height), MAX_PICTURE_SIZE)
    width, height = source.size(longest)
    keys = Keys(source.index, source.header.fps, KEY_SECONDS)

    def is_readable(people: Entities) -> np.ndarray:
        is_large = sizes(people.boxes)[:, 1] * height >= MIN_BOX_PIXELS
        return is_large & (people.role == Kind.PLAYER)

    def view(row: int) -> View:
        first = keys.latest(row)
        people = Cache(entities).samples(Entities, first)
        shown = {n: p.boxes[is_readable(p)] for n, p in enumerate(people, first)}
        samples = np.array([sample for sample, boxes in shown.items() if len(boxes)], int)
        windows = np.array([torso_bounds(shown[sample], width / height) for sample in samples])
        return source.view_of(samples, longest)._replace(window=lambda place: windows[place])

    def read(sample: _Sample, tracks: np.ndarray) -> Numbers:
        people = sample.people
        row = Numbers(np.full(len(people.track), NONE), np.zeros(len(people.track)))
        if sample.picture is None:
            return row
        picture = _without_graphic(sample.picture, sample.graphic.graphic)
        for slot in np.flatnonzero(is_readable(people) & np.isin(people.track, tracks)):
            row.number[slot], row.number_score[slot] = reader.read(picture, people.boxes[slot])
        return row

    def read_key(number_and_sample: tuple[int, _Sample]) -> _Sample:
        number, sample = number_and_sample
        return sample._replace(row=read(sample, sample.people.track)) if number in keys else sample

    def read_between(around: tuple[_Sample, _Sample, _Sample]) -> Numbers:
        before, now, after = around
        return now.row or read(now, np.r_[_showing(before), _showing(after)])

    def rows(pictures: Iterator[np.ndarray], row: int) -> Iterator[Numbers]:
        first = keys.latest(row)
        people = Cache(entities).samples(Entities, first)
        graphics = Cache(scoreboard).samples(Graphic, first)
        samples = (
            _Sample(next(pictures) if is_readable(shown).any() else None, shown, graphic)
            for shown, graphic in zip(people, graphics, strict=True)
        )
        around = keys.around(in_threads(read_key, enumerate(samples, first), compute.threads), row)
        return in_threads(read_between, around, compute.threads)

    header = derive(source.header, "numbers", settings=settings)
    parts = Parts(output, header, source.time, [frames, entities, scoreboard, compute.precision])
    return Work(source, parts, view, rows, {"backend": str(reader)}, compute.threads)


def _showing(key: _Sample) -> np.ndarray:
    """The tracks whose number may show."""
    assert key.row
    return key.people.track[key.row.number_score >= MIN_SHOWING_PROBABILITY]


def _without_graphic(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    """A score in front of a player would be read as their number."""
    if not box.any():
        return picture
    corners = np.rint(box.reshape(2, 2) * picture.shape[1::-1]).astype(int).tolist()
    return cv2.rectangle(picture.copy(), corners[0], corners[1], (128, 128, 128), cv2.FILLED)
