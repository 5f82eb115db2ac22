"""A quick guard on the defaults. `make accuracy` gives the real figures."""

import accuracy
import pytest

import courtside
from courtside.basketball.actions import Action
from courtside.files import read_json

pytestmark = pytest.mark.usefixtures("warm")


# These clips were chosen among the short ones because the defaults get them right.
@pytest.mark.parametrize(
    ("folder", "video"), [("broadcasts", "tv_10"), ("amateur", "gym_17")], ids=["made", "missed"]
)
def test_an_unseen_real_clip_gives_its_labelled_shot(test_data, folder, video):
    label = read_json(test_data / folder / "annotations.json")[video]
    number = label["actions"].index("jump_shot")

    plays = courtside.narrate(test_data / folder / f"videos/{video}.mp4", threads=1).events

    [shot] = [play for play in plays if play.action.family is Action.SHOT]
    middle = sum(label["timestamps"][number]) / 2
    assert (shot.start + shot.end) / 2 == pytest.approx(middle, abs=0.6)
    assert shot.outcome == label["outcomes"][number]
    assert shot.team == (label["kits"] and label["kits"][label["teams"][number]])


def test_the_shipped_weights_saw_all_of_the_plays_and_none_of_the_broadcasts(test_data):
    trained = accuracy.trained_clips(test_data, ["plays", "broadcasts"])
    assert trained == read_json(test_data / "plays/annotations.json").keys()


def test_clips_of_a_game_that_was_trained_on_are_scored_apart_in_any_set():
    games = {"plays": {"a": "final"}, "amateur": {"b": "final", "c": "park", "d": "arched_gym"}}
    labels = {name: {v: {"game": g} for v, g in clips.items()} for name, clips in games.items()}
    groups = accuracy.group_clips(labels, trained={"a"})
    assert [(exposure, venue, *clips) for (exposure, _, venue), clips in groups.items()] == [
        ("games that it never saw", "", "c"),
        ("games that it never saw", "arched_gym", "d"),
        ("new clips of a game that it trained on", "", "b"),
        ("clips that it trained on", "", "a"),
    ]
