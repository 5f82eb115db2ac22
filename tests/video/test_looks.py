import cv2
import numpy as np
import pytest
from footage import encode, sampled, texture

from courtside.video.looks import Looks


def looked_at(tmp_path, pictures):
    source = sampled(encode(tmp_path / "a.mp4", pictures, 10))
    looks = Looks(source, 0.5)
    [view] = source.share([looks.view(320, 0)])
    return {sample: look.repeats for sample, look in enumerate(looks.choose(view, 0)) if look}


@pytest.mark.parametrize(
    ("pixels_a_second", "later"), [(0, {42: 1, 72: 2}), (8, dict.fromkeys(range(22, 90, 10), 0))]
)
def test_a_still_camera_is_looked_at_seldom_though_players_move(tmp_path, pixels_a_second, later):
    hall = texture(0, 480, 180, 4)
    pictures = [hall[:, n * pixels_a_second // 10 :][:, :320].copy() for n in range(90)]
    for n, picture in enumerate(pictures):
        for player in range(5):
            corner = np.array([(3 * n + 60 * player) % 300, 20 + 25 * player])
            cv2.rectangle(picture, corner, corner + np.array([12, 36]), (255, 255, 255), -1)
    assert looked_at(tmp_path, pictures) == {2: 0, 7: 0, 12: 0} | later


def test_a_cut_starts_the_looks_afresh(tmp_path):
    pictures = [texture(0, 320, 180)] * 40 + [texture(1, 320, 180) // 3] * 10
    assert looked_at(tmp_path, pictures) == dict.fromkeys([2, 7, 12, 42, 47], 0)
