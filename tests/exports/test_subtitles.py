import av
import pytest

from courtside.basketball.events import Event
from courtside.exports.subtitles import write_subtitles

EVENTS = [
    Event(0.5, 1.9996, "José passes."),
    Event(3661.25, 3662, "<b>a</b> --> b\r\n\r\n{\\an8}c & d"),
]


@pytest.mark.parametrize("name", ["a.vtt", "a.srt"])
def test_ffmpeg_reads_back_the_times_and_finds_no_markup(tmp_path, name):
    write_subtitles(tmp_path / name, EVENTS)
    with av.open(tmp_path / name) as file:
        packets = [packet for packet in file.demux() if packet.size]
        times = [(p.pts, p.pts + p.duration) for p in packets]
        shown = [cue.ass.decode() for packet in packets for cue in packet.decode()]
    assert times == [(500, 2000), (3_661_250, 3_662_000)]
    assert shown[0].endswith("José passes.")
    assert "<b>a</b> --> b" in shown[1].replace("\u2060", "")
    assert "{\\an8}" not in shown[1]


def test_no_events_give_valid_empty_files(tmp_path):
    for name, content in (("a.vtt", "WEBVTT\n\n"), ("a.srt", "")):
        write_subtitles(tmp_path / name, [])
        assert (tmp_path / name).read_text() == content
