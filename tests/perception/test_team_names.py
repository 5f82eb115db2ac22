import cv2
import numpy as np
import pytest

from courtside.perception.tracking.kits import Teams
from courtside.perception.tracking.team_names import kit_names


def teams(*rgb):
    return Teams(cv2.cvtColor(np.array([rgb], np.float32) / 255, cv2.COLOR_RGB2LAB)[0])


@pytest.mark.parametrize("light", [0.7, 0.85, 1.0])
@pytest.mark.parametrize(
    ("kits", "names"),
    [
        ([(240, 240, 240), (20, 120, 60)], ["white", "green"]),
        ([(245, 210, 40), (85, 35, 130)], ["yellow", "purple"]),
        ([(200, 25, 40), (25, 25, 25)], ["red", "black"]),
        ([(245, 130, 30), (25, 70, 170)], ["orange", "blue"]),
    ],
)
def test_kits_keep_their_names_in_dimmer_light(kits, names, light):
    assert kit_names(teams(*np.multiply(kits, light)), {}) == names


def test_two_shades_get_two_names_and_one_kit_gets_none():
    assert len(set(kit_names(teams((220, 40, 40), (120, 10, 20)), {}))) == 2
    assert kit_names(teams((200, 200, 200), (190, 190, 190)), {}) is None


def test_white_stays_white_beside_a_lighter_colour():
    assert kit_names(teams((240, 205, 60), (165, 155, 158)), {}) == ["yellow", "white"]


def test_a_named_colour_wins_a_close_call_but_not_a_clear_one():
    rusty = teams((240, 240, 240), (165, 70, 55))
    assert kit_names(rusty, {"Suns": "orange"})[1] == "orange"
    assert kit_names(rusty, {"Bulls": "red"})[1] == "red"
    assert kit_names(rusty, {"Celtics": "green"})[1] != "green"


@pytest.mark.parametrize(("second", "name"), [((108, 100, 112), "blue"), ((118, 100, 98), "grey")])
def test_pale_blue_is_told_from_grey_in_warm_light(second, name):
    assert kit_names(teams((160, 138, 134), second), {}) == ["white", name]
