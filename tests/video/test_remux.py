"""The report's copy of a video, which is encoded unless browsers can play it already."""

from dataclasses import replace

import av
import numpy as np
import pytest
from footage import encode, index, plain, previewed, sampled, texture, with_beeps

from courtside.basketball.events import Play
from courtside.basketball.game import VideoPlays
from courtside.exports.highlights import write_highlights
from courtside.exports.selection import Search, Selection
from courtside.stages.camera import camera
from courtside.stages.passes import make_pass
from courtside.stages.preview import preview
from courtside.video.sound import has_sound
from courtside.video.writer import made_by_courtside

PICTURES = [plain(4 * n) for n in range(50)]


def copied(source, **options):
    return previewed(source, source.with_name("copy.mp4"), **options)


def packets(path):
    with av.open(path) as file:
        return [bytes(packet) for packet in file.demux(video=0) if packet.size]


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])
def test_h264_is_copied_on_a_players_clock_and_highlights_are_cut_from_it(tmp_path, name):
    source = encode(tmp_path / name, PICTURES, options={"preset": "medium", "bf": "2"})
    copy = copied(source)
    assert packets(copy) == packets(source)
    assert made_by_courtside(copy)
    with av.open(copy) as file:
        assert [frame.time for frame in file.decode(video=0)] == pytest.approx(np.arange(50) / 25)
    video = VideoPlays("a", name, 0, 2, [Play(1.0, 1.5, "A dunk.")])
    write_highlights(tmp_path / "dunk.mp4", Selection([video], Search(), {"a": copy}))
    with av.open(tmp_path / "dunk.mp4") as file:
        greys = [frame.to_ndarray(format="rgb24").mean() for frame in file.decode(video=0)]
    assert greys == pytest.approx([4 * int(25 + n * 25 / 30 + 0.2) for n in range(15)], abs=3)


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ({"codec": "mpeg4"}, {}),
        ({"pix_fmt": "yuv444p"}, {}),
        ({}, {"start": 1.0}),
        ({}, {"size": 32}),
    ],
)
def test_what_browsers_cannot_play_or_what_must_change_is_encoded(tmp_path, form, options):
    source = encode(tmp_path / "a.mp4", PICTURES, **form)
    with av.open(copied(source, **options)) as file:
        assert (file.streams.video[0].average_rate, file.streams.video[0].format.name) == (
            30,
            "yuv420p",
        )


@pytest.mark.parametrize("sound", [False, True])
def test_sound_is_copied_only_when_asked_for(tmp_path, sound):
    with_beeps(source := tmp_path / "a.mp4", [1])
    assert packets(copy := copied(source, sound=sound)) == packets(source)
    assert has_sound(copy) == sound


@pytest.mark.parametrize(
    ("degrees", "mirrored"), [(90, False), (180, False), (270, False), (0, True)]
)
def test_a_phones_video_is_copied_with_its_turn_and_a_mirrored_one_is_encoded(
    tmp_path, degrees, mirrored
):
    source = encode(
        tmp_path / "a.mp4",
        [texture(0, grain=24)] * 10,
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    copy = copied(source)
    assert (packets(copy) != packets(source)) == mirrored
    video = VideoPlays("a", "a.mp4", 0, 0.4, [Play(0.1, 0.3, "A dunk.")])
    write_highlights(dunk := tmp_path / "dunk.mp4", Selection([video], Search(), {"a": copy}))
    upright, *others = (next(sampled(path).pictures()) for path in (source, copy, dunk))
    assert all(np.abs(other - upright.astype(int)).mean() < 5 for other in others)


def test_a_copy_that_is_encoded_in_another_stages_pass_is_the_same(tmp_path):
    source = encode(tmp_path / "a.webm", PICTURES, codec="libvpx")
    frames, copy = index(source, fps=1), tmp_path / "shared.mp4"
    work = preview.plan(source, frames, copy, tmp_path / "shared.jpg")
    make_pass(camera.plan(source, frames, tmp_path / "camera.h5"), [work])
    assert not copy.exists()
    make_pass(replace(work, rows=None))
    assert packets(copy) == packets(copied(source))
    with av.open(copy) as file:
        levels = [frame.to_ndarray(format="rgb24").mean() for frame in file.decode(video=0)]
    assert levels == pytest.approx([4 * int(25 * (n / 30 + 0.008)) for n in range(60)], abs=3)
    assert [path.name for path in frames.parent.iterdir()] == ["frames.h5"]
