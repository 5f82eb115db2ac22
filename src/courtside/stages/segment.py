"""Video -> `detections.h5`: boxes, kit colours and the four-class map."""

import tempfile
from pathlib import Path

import numpy as np

from courtside.cache.records import ClassMap
from courtside.cache.store import stack, write_cache
from courtside.perception.backends import load_detector
from courtside.perception.class_map import LONGEST_SIDE, align_teams, paint_class_map, shrink_map
from courtside.perception.detections import record_detections
from courtside.perception.interfaces import batches
from courtside.perception.kits import Teams
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.picture import fit
from courtside.video.reader import SampledVideo


def segment(
    video: Path,
    frames: Path,
    output: Path,
    settings: SegmentSettings = SegmentSettings(),
    compute: Compute = Compute(),
) -> None:
    source, detector = SampledVideo(video, frames), load_detector(settings, compute)
    pictures = source.pictures(settings.size, compute.threads)
    columns, rows = fit(source.header.width, source.header.height, LONGEST_SIDE)
    header = derive(source.header, "segment", settings=settings)

    # Which team is which is known only once all the kits have been seen. Until then the
    # detector's own maps wait on disk.
    with (
        write_cache(output, header, source.time) as cache,
        tempfile.TemporaryFile(dir=output.parent) as waiting,
    ):
        samples, has_map = [], []
        for batch in batches(pictures, detector.batch_size):
            for picture, found in zip(batch, detector.detect(batch), strict=True):
                samples.append(record_detections(picture, found))
                has_map.append(found.class_map is not None)
                if found.class_map is not None:
                    waiting.write(shrink_map(found.class_map, rows, columns).tobytes())
        detections = stack(samples)
        teams = Teams.fit(detections)
        waiting.seek(0)

        def class_map(sample: int) -> ClassMap:
            chance = paint_class_map(detections[sample], teams, rows, columns)
            if has_map[sample]:
                own = np.frombuffer(waiting.read(chance.size), np.uint8).reshape(chance.shape)
                chance = align_teams(own / 255, chance)
            return ClassMap(np.rint(255 * chance))

        cache.extend(detections)
        cache.stream(map(class_map, range(len(detections))))
        cache.note(backend=str(detector), class_map="segmented" if any(has_map) else "painted")
