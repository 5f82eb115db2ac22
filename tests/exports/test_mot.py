import numpy as np
import pytest
from footage import encode, index, plain

from courtside.cache.records import Entities
from courtside.cache.store import Cache, write_cache
from courtside.stages.export_tracks import export_tracks


def exported(tmp_path, fps, tracks, bars=(0, 0)):
    """0.4 s of a 200 x 100 video, sampled ten times a second, with one box in two slots."""
    picture = np.pad(plain(90, 200, 100), [[bars[1]] * 2, [bars[0]] * 2, [0, 0]])
    frames = index(encode(tmp_path / "a.mp4", [picture] * round(0.4 * fps), fps))
    columns = dict.fromkeys(Entities.__dataclass_fields__, np.zeros(4)) | {
        "boxes": np.tile([0.1, 0.2, 0.25, 0.7], (4, 2, 1)),
        "score": np.full((4, 2), 0.75),
        "track": np.array(tracks),
    }
    with write_cache(tmp_path / "entities.h5", Cache(frames).header, Cache(frames).time) as cache:
        cache.extend(Entities(**columns))
    export_tracks(frames, tmp_path / "entities.h5", tmp_path / "a.txt")
    return (tmp_path / "a.txt").read_text().splitlines()


def test_tracks_are_in_source_frames_and_pixels_counted_from_one(tmp_path):
    box = "21.00,21.00,30.00,50.00,0.750,-1,-1,-1"
    assert exported(tmp_path, 30, [[0, 4], [4, -1], [-1, -1], [4, -1]]) == [
        f"{frame_and_id},{box}" for frame_and_id in ("1,1", "1,5", "4,5", "10,5")
    ]


def test_pixels_are_counted_from_the_corner_of_the_black_bars(tmp_path):
    [line, *_] = exported(tmp_path, 10, [[0, -1]] * 4, bars=(100, 20))
    assert line.startswith("1,1,121.00,41.00,30.00,50.00,")


@pytest.mark.parametrize(("track", "starts"), [(0, ["1,1", "2,1"]), (-1, [])])
def test_a_frame_sampled_twice_is_written_once_and_nobody_not_at_all(tmp_path, track, starts):
    assert [line[:3] for line in exported(tmp_path, 5, [[track, -1]] * 4)] == starts
