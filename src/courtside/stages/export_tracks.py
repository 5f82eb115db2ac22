"""`entities.h5` -> people's tracks in MOT format, in source frames and pixels."""

from pathlib import Path

from courtside.cache.records import Calibration, Entities, Frames
from courtside.cache.store import Cache
from courtside.exports.mot import mot_lines
from courtside.files import atomic


def export_tracks(
    frames: Path, entities: Path, output: Path, calibration: Path | None = None
) -> None:
    index, people = Cache(frames), Cache(entities).samples(Entities)
    size = index.header.width, index.header.height
    homographies = Cache(calibration).read(Calibration).homography if calibration else None
    lines = mot_lines(
        index.read(Frames).source_frame, people, *size, homographies, index.header.bars
    )
    with atomic(output) as partial, partial.open("w", encoding="ascii", newline="\n") as file:
        file.writelines(lines)
