import numpy as np
import pytest

from courtside.perception.tracking.kits import kit_colours

NAVY, WALL = (15, 20, 50), (225, 225, 225)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("body", [16, 18, 20])
def test_a_player_who_is_half_out_of_the_picture_keeps_their_kit(mirrored, body):
    picture = np.full((540, 960, 3), WALL, np.uint8)
    # Their arms reach into the picture, so most of the box is wall.
    picture[200:340, :body], box = NAVY, np.array([0, 190 / 540, 40 / 960, 345 / 540])
    if mirrored:
        picture, box[[0, 2]] = picture[:, ::-1], 1 - box[[2, 0]]
    [[lightness, _, yellowness]] = kit_colours(picture, box[None])
    assert lightness < 20
    assert yellowness < -10
