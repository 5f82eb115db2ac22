import av
import numpy as np
import pytest
from footage import heard, plain

from courtside.basketball.events import Play
from courtside.basketball.game import VideoPlays
from courtside.exports.highlights import write_highlights
from courtside.exports.selection import Search, Selection
from courtside.video.sound import SAMPLE_RATE
from courtside.video.writer import MEDIA_FPS, made_by_courtside, write_video


class CountedFile:
    """An open video that notes the time of each packet that is read from it."""

    def __init__(self, file, times):
        self._file, self._times = file, times

    def __getattr__(self, name):
        return getattr(self._file, name)

    def demux(self, *streams):
        for packet in self._file.demux(*streams):
            self._times.append((packet.pts or 0) * packet.time_base)
            yield packet


def test_a_late_highlight_is_cut_without_reading_what_comes_before(tmp_path, monkeypatch):
    # The copy has a key frame at frame 250, which is 8.33 s.
    pictures = (plain(max(number - 270, 0) * 8, 16, 16) for number in range(300))
    sound = np.zeros((2, 10 * SAMPLE_RATE), "f4")
    sound[:, round(9.4 * SAMPLE_RATE) :][:, :4800] = np.sin(np.arange(4800) / 8) / 2
    write_video(copy := tmp_path / "copy.mp4", pictures, MEDIA_FPS, sound=iter([sound]))
    game = VideoPlays("q1", "q1.mp4", 0, 10, [Play(9.0, 9.5, "A dunk.")])

    times, open_video = [], av.open
    with monkeypatch.context() as patch:
        patch.setattr(
            av,
            "open",
            lambda *args, **options: (
                open_video(*args, **options)
                if "w" in args
                else CountedFile(open_video(*args, **options), times)
            ),
        )
        write_highlights(path := tmp_path / "dunk.mp4", Selection([game], Search(), {"q1": copy}))

    assert times and not [time for time in times if 1 < time < 8]
    with av.open(path) as file:
        levels = [frame.to_ndarray(format="rgb24").mean() for frame in file.decode(video=0)]
    assert levels == pytest.approx(8 * np.arange(15), abs=3.9)
    assert heard(path)[0] == pytest.approx([0.4], abs=0.01)
    assert made_by_courtside(path)
