import numpy as np
import pytest
from footage import encode, sampled, texture


def cut_times(tmp_path, pictures, fps=25):
    video = sampled(encode(tmp_path / "a.mp4", [p.astype(np.uint8) for p in pictures], fps))
    return video.time[1:][np.diff(video.index.shot) > 0].tolist()


def dissolved(first, second, seconds, fps=25):
    """Four seconds, with the dissolve in their middle."""
    shares = (0.5 + (np.arange(4 * fps) / fps - 2) / seconds).clip(0, 1)
    return [(1 - share) * first + share * second for share in shares]


@pytest.mark.parametrize(
    "filmed",
    [lambda p: p, lambda p: p // 5, lambda p: np.pad(p, ((108, 108), (0, 0), (0, 0)))],
    ids=["plainly", "in the dark", "between black bars"],
)
def test_a_cut_starts_a_shot_but_a_flash_and_a_fast_pan_do_not(tmp_path, filmed):
    wide, other = texture(0, 1200, 72, grain=24), texture(1, grain=24)
    pictures = [wide[:, 6 * n : 6 * n + 128] for n in range(50)] + [other] * 50
    pictures[75] = np.full_like(other, 255)
    assert cut_times(tmp_path, map(filmed, pictures)) == [2]


@pytest.mark.parametrize(("seconds", "fps"), [(0.3, 25), (1, 25), (2, 25), (1, 60)])
def test_a_dissolve_is_one_cut_near_its_middle(tmp_path, seconds, fps):
    pictures = dissolved(texture(0, grain=8), texture(1, grain=8), seconds, fps)
    assert cut_times(tmp_path, pictures, fps) == [pytest.approx(2, abs=0.1 + seconds / 4)]


@pytest.mark.parametrize("light", [lambda p: 0.4 * p, lambda p: 0.6 * p + 100])
def test_a_change_of_light_is_no_cut(tmp_path, light):
    hall = texture(0, grain=8)
    assert not cut_times(tmp_path, dissolved(hall, light(hall), 1))
