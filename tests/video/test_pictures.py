from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from disks import full_disk
from footage import encode, joined, plain, sampled, tagged

from courtside.errors import CourtsideError
from courtside.video.decoder import BrokenVideo
from courtside.video.reader import SampledVideo
from courtside.video.writer import made_by_courtside, write_video

RED, GREEN, BLUE, GREY = (200, 30, 30), (30, 200, 30), (30, 30, 200), (128, 128, 128)


def quarters(width=96, height=64):
    picture = np.empty((height, width, 3), np.uint8)
    top, left = height // 2, width // 2
    picture[:top, :left], picture[:top, left:] = RED, GREEN
    picture[top:, :left], picture[top:, left:] = BLUE, GREY
    return picture


def assert_shows_quarters(path, width=96, height=64):
    video = sampled(path)
    picture = next(video.pictures())
    assert picture.shape == (video.header.height, video.header.width, 3) == (height, width, 3)
    corners = picture[[8, 8, -8, -8], [8, -8, 8, -8]]
    np.testing.assert_allclose(corners, [RED, GREEN, BLUE, GREY], atol=6)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_all_eight_orientations_are_shown_upright(tmp_path, degrees, mirrored):
    def tag(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    stored = np.rot90(np.fliplr(quarters()) if mirrored else quarters(), -degrees // 90)
    assert_shows_quarters(encode(tmp_path / "a.mp4", [stored] * 3, prepare=tag))


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_narrow_pixels_are_widened(tmp_path, name):
    tag = tagged(sample_aspect_ratio=Fraction(3, 2))
    assert_shows_quarters(encode(tmp_path / name, [quarters(64, 64)] * 10, prepare=tag))


@pytest.mark.parametrize(
    ("width", "pixel_aspect", "bar"),
    [(32, 1, 32), (96, Fraction(1, 2), 24)],
    ids=["size", "pixels"],
)
def test_a_stretch_of_another_shape_gets_bars(tmp_path, width, pixel_aspect, bar):
    tag = tagged(sample_aspect_ratio=Fraction(pixel_aspect))
    narrow = encode(tmp_path / "1.ts", [plain(200, width, 64)] * 10, prepare=tag)
    wide = encode(
        tmp_path / "2.ts", [quarters()] * 20, prepare=tagged(sample_aspect_ratio=Fraction(1))
    )
    first, *_, last = sampled(joined(tmp_path / "both.ts", narrow, wide)).pictures()
    assert first.shape == last.shape == (64, 96, 3)
    assert np.flatnonzero(first[32, :, 0] > 100).tolist() == list(range(bar, 96 - bar))
    np.testing.assert_allclose(last[8, [2, -2]], [RED, GREEN], atol=6)


@pytest.mark.parametrize(
    ("width", "tag", "matrix"),
    [(1280, 2, "ITU709"), (704, 2, "ITU601"), (1280, 6, "ITU601"), (96, 10, "BT2020")],
    ids=["untagged HD", "untagged SD", "tagged HD", "constant luminance"],
)
def test_colours_are_read_with_the_matrix_that_a_player_takes(tmp_path, width, tag, matrix):
    with av.open(tmp_path / "a.mp4", "w") as file:
        stream = file.add_stream("libx264", 25, {"preset": "ultrafast"}, width=width, height=64)
        stream.codec_context.colorspace = tag
        frame = av.VideoFrame.from_ndarray(quarters(width))
        frame = frame.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range="MPEG")
        file.mux([*stream.encode(frame), *stream.encode()])
    assert_shows_quarters(tmp_path / "a.mp4", width)


@pytest.mark.parametrize(
    ("pixels", "tag", "longest"),
    [("yuv420p", 2, 960), ("yuv420p", 6, 640), ("yuvj420p", 6, 960), ("yuv420p", 2, 853)],
)
def test_a_smaller_picture_is_the_whole_one_shrunk(tmp_path, pixels, tag, longest):
    scene = cv2.resize(
        np.random.default_rng(0).integers(40, 216, (9, 16, 3), np.uint8), (1280, 720)
    )
    with av.open(tmp_path / "a.mp4", "w") as file:
        stream = file.add_stream("libx264", 25, width=1280, height=720, pix_fmt=pixels)
        stream.codec_context.colorspace = tag
        file.mux([*stream.encode(av.VideoFrame.from_ndarray(scene)), *stream.encode()])
    video = sampled(tmp_path / "a.mp4")
    whole, small = next(video.pictures()), next(video.pictures(longest))
    assert small.shape[1::-1] == video.size(longest)
    assert np.abs(small - cv2.resize(whole, video.size(longest)).astype(int)).mean() < 1


def test_odd_sizes_are_kept(tmp_path):
    path = encode(tmp_path / "a.mkv", [quarters(97, 65)] * 3, pix_fmt="yuv444p")
    assert_shows_quarters(path, 97, 65)


def test_ten_bits_give_the_same_colours(tmp_path):
    assert_shows_quarters(encode(tmp_path / "a.mp4", [quarters()] * 3, pix_fmt="yuv420p10le"))


def test_grey_video_has_three_equal_channels(tmp_path):
    path = encode(tmp_path / "a.mkv", [plain(90)] * 3, codec="ffv1", pix_fmt="gray")
    np.testing.assert_allclose(next(sampled(path).pictures()), plain(90), atol=2)


def test_interlaced_video_has_no_combing(tmp_path):
    combed = plain(30, 96, 64)
    combed[1::2] = 220
    path = encode(tmp_path / "a.ts", [combed] * 25, options={"x264-params": "interlaced=1:tff=1"})
    np.testing.assert_allclose(next(sampled(path).pictures()), plain(30, 96, 64), atol=6)


@pytest.mark.parametrize(("curve", "white", "middle_grey"), [(18, 0.75, 0.38), (16, 0.58, 0.42)])
@pytest.mark.parametrize("matrix", [2, 9, 10])
def test_hdr_white_is_white_and_grey_is_grey(tmp_path, curve, white, middle_grey, matrix):
    # The signal levels are those of ITU-R BT.2408.
    tag = tagged(color_trc=curve, color_primaries=9, colorspace=matrix)
    picture = np.hstack([plain(round(255 * white)), plain(round(255 * middle_grey))])
    path = encode(tmp_path / "a.mp4", [picture] * 3, pix_fmt="yuv420p10le", prepare=tag)
    shown = next(sampled(path).pictures())
    np.testing.assert_allclose(shown[24, [20, 100]], [[255] * 3, [117] * 3], atol=8)


def test_cover_art_before_the_video_is_passed_over(tmp_path):
    source = encode(tmp_path / "plain.mp4", [quarters()] * 5)
    with av.open(source) as old, av.open(tmp_path / "a.mp4", "w") as new:
        cover = new.add_stream("mjpeg", width=32, height=32, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic.value
        video = new.add_stream_from_template(old.streams.video[0])
        new.mux([*cover.encode(av.VideoFrame.from_ndarray(plain(0, 32, 32))), *cover.encode()])
        for packet in old.demux():
            if packet.size:
                packet.stream = video
                new.mux(packet)
    with av.open(tmp_path / "a.mp4") as file:
        assert len(file.streams.video) == 2
    assert_shows_quarters(tmp_path / "a.mp4")


def test_written_video_keeps_its_colours_and_suits_browsers(tmp_path):
    write_video(tmp_path / "a.mp4", [quarters(97, 65)] * 10, 10)
    assert_shows_quarters(tmp_path / "a.mp4")
    with av.open(tmp_path / "a.mp4") as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, file.duration) == ("h264", "yuv420p", av.time_base)
    content = (tmp_path / "a.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_only_tagged_videos_count_as_ours(tmp_path):
    write_video(tmp_path / "ours.mp4", [quarters()], 10, tagged=True)
    write_video(tmp_path / "input.mp4", [quarters()], 10)
    names = "ours.mp4", "input.mp4", "missing.mp4"
    assert [made_by_courtside(tmp_path / name) for name in names] == [True, False, False]


@pytest.mark.parametrize("share", [0, 0.3, 0.999])
def test_a_full_disk_fails_the_writer_even_as_it_closes(tmp_path, share):
    write_video(path := tmp_path / "a.mp4", [quarters()] * 5, 10)
    clean = path.read_bytes()
    with pytest.raises(CourtsideError, match=r"a\.mp4"), full_disk(int(share * len(clean))):
        write_video(path, [quarters()] * 5, 10)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [clean]


def test_an_index_is_refused_for_another_video(tmp_path):
    sampled(encode(tmp_path / "a.mp4", [quarters()] * 3))
    other = encode(tmp_path / "b.mp4", [plain(0)] * 3)
    with pytest.raises(BrokenVideo, match=r"b\.mp4: .* not the video"):
        SampledVideo(other, tmp_path / "a.mp4.features/frames.h5")
