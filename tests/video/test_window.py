"""A part of a frame, converted alone, against the same part of the whole picture."""

import numpy as np
import pytest
from footage import encode, tagged

from courtside.perception.hoop.crops import bounds, cut
from courtside.video.decoder import Decoder
from courtside.video.picture import HLG, PictureMaker, fit, upright_size
from courtside.video.window import picture_within

FORMS = {
    "untagged HD": ("yuv420p", {}),
    "full range": ("yuvj420p", {}),
    "BT.601": ("yuv420p", {"colorspace": 6}),
    "HDR": ("yuv420p10le", {"color_trc": HLG, "colorspace": 9}),
}


def noisy_frame(folder, form="untagged HD", degrees=0, *, mirrored=False):
    pixels, tags = FORMS[form]

    def prepare(stream):
        tagged(**tags)(stream)
        stream.set_display_rotation(degrees, hflip=mirrored)

    noise = np.random.default_rng(0).integers(0, 256, (708, 1284, 3), np.uint8)
    with Decoder(encode(folder / "a.mp4", [noise], pix_fmt=pixels, prepare=prepare)) as decoder:
        return next(iter(decoder))


def assert_same_crops(frame, longest, *, is_partial=True):
    maker = PictureMaker(*fit(*upright_size(frame), longest))
    whole, rng, lit = maker(frame), np.random.default_rng(1), []
    for ring in rng.uniform([-0.05, -0.05, 0.005], [1.05, 1.05, 0.05], (12, 3)):
        ring *= [*maker.size, longest]
        part = picture_within(frame, maker, bounds(ring[None]) / np.tile(maker.size, 2))
        np.testing.assert_array_equal(cut(part, ring), cut(whole, ring))
        lit.append(part.any(-1).mean())
    assert (np.median(lit) < 0.3) == is_partial


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("longest", [1284, 642, 428])
def test_a_hoops_crop_is_the_same_in_any_colours_and_at_a_whole_fraction(tmp_path, form, longest):
    assert_same_crops(noisy_frame(tmp_path, form), longest)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_it_is_the_same_in_all_eight_orientations(tmp_path, degrees, mirrored):
    assert_same_crops(noisy_frame(tmp_path, degrees=degrees, mirrored=mirrored), 642)


def test_at_another_scale_the_whole_is_converted(tmp_path):
    assert_same_crops(noisy_frame(tmp_path), 960, is_partial=False)
