import re
from collections import Counter

import numpy as np
import pytest

from courtside.cache.labels import JOINTS, NONE, Kind
from courtside.simulation.plays import simulate_play

FPS = 50


@pytest.fixture(scope="module")
def plays():
    return [simulate_play(seed, fps=FPS) for seed in range(80)]


def matching(plays, words):
    """(play, frames, actor) for each event whose sentence matches."""
    matches = [
        (play, np.arange(round(event.start * FPS), round(event.end * FPS) + 1), actor)
        for play in plays
        for event, actor in zip(play.events, play.actors, strict=True)
        if re.search(words, event.sentence)
    ]
    assert len(matches) >= 3
    return matches


def joint(play, name):
    return play.world.bodies[:, :, JOINTS.index(name)]


def from_rim(play, points):
    return np.linalg.norm((points - play.world.rim)[..., :2], axis=-1)


def drops_through_rim(play, frames):
    ball = play.world.ball[frames]
    crossing = (ball[:-1, 2] > 3.05) & (ball[1:, 2] <= 3.05)
    return (from_rim(play, ball[1:][crossing]) < 0.1).any()


def test_events_follow_one_another_and_cover_most_of_the_play(plays):
    for play in plays:
        starts, ends = np.array([(event.start, event.end) for event in play.events]).T
        assert 4 <= play.duration <= 7
        assert len(play.time) == round(play.duration * FPS)
        assert len(play.events) == len(play.actions) == len(play.outcomes) in (3, 4)
        assert starts[0] >= 0 and ends[-1] <= play.duration
        assert (starts[1:] == ends[:-1]).all()
        assert (ends - starts).min() >= 1 and (ends - starts).sum() > 0.8 * play.duration


def test_nothing_teleports_or_sinks_into_the_floor_and_the_ball_stays_in_view(plays):
    for play in plays:
        assert np.linalg.norm(np.diff(play.world.ball, axis=0), axis=-1).max() * FPS < 25
        assert np.linalg.norm(np.diff(joint(play, "left_hip"), axis=0), axis=-1).max() * FPS < 10
        assert play.world.ball[:, 2].min() > 0.1 and play.world.bodies[..., 2].min() > -0.05
        assert ((play.ball > 0) & (play.ball < 1)).all()


def test_bones_keep_their_length_and_boxes_hold_their_joints(plays):
    for play in plays:
        for a, b in [("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist")]:
            length = np.linalg.norm(joint(play, f"left_{a}") - joint(play, f"left_{b}"), axis=-1)
            assert np.ptp(length, axis=0).max() < 1e-3
        assert (play.joints > play.boxes_xyxy[:, :, None, :2]).all()
        assert (play.joints < play.boxes_xyxy[:, :, None, 2:]).all()


def test_a_seed_gives_the_same_play_at_any_frame_rate():
    slow, fast = simulate_play([3, 1], fps=10), simulate_play([3, 1], fps=30)
    assert slow.events == fast.events
    np.testing.assert_allclose(slow.joints, fast.joints[::3], atol=1e-9)
    np.testing.assert_allclose(slow.ball, fast.ball[::3], atol=1e-9)
    assert not np.allclose(slow.joints[0], simulate_play([3, 2], fps=10).joints[0])


@pytest.mark.parametrize("fps", [0, -5, np.nan, np.inf])
def test_an_impossible_frame_rate_is_refused(fps):
    with pytest.raises(ValueError, match="fps"):
        simulate_play(0, fps=fps)


def test_five_play_five_in_kits_that_differ(plays):
    for play in plays:
        assert Counter(zip(play.role, play.team, strict=True)) == {
            (Kind.PLAYER, 0): 5,
            (Kind.PLAYER, 1): 5,
            (Kind.REFEREE, NONE): 2,
        }
        assert play.kits[0].mean() > play.kits[1].mean() + 50


def test_plays_vary_in_order_basket_and_team_but_use_few_words(plays):
    words = {w for p in plays for e in p.events for w in re.findall(r"\w+", e.sentence.lower())}
    assert 35 <= len(words) <= 60
    assert len({play.actions for play in plays}) > 20
    assert len({(play.world.rim[0] > 0, play.team[play.actors[0]]) for play in plays}) == 4


def test_players_and_the_ball_are_as_large_as_in_a_broadcast(plays):
    boxes = np.concatenate([play.boxes_xyxy[:, play.role == Kind.PLAYER] for play in plays])
    assert 100 < np.median(boxes[..., 3] - boxes[..., 1]) * 540 < 140
    assert 16 < np.median([play.ball_diameter[0] for play in plays]) * 960 < 20


def test_a_shot_drops_through_the_rim_only_when_it_is_said_to_score(plays):
    assert all(
        drops_through_rim(play, frames) for play, frames, _ in matching(plays, "scores|makes")
    )
    for play, frames, _ in matching(plays, "misses"):
        assert not drops_through_rim(play, np.arange(frames[0], frames[-1] + 5))
        assert np.linalg.norm(play.world.ball[frames] - play.world.rim, axis=1).min() < 0.35


def test_actions_and_outcomes_agree_with_the_sentences(plays):
    action_words = {"dribble": "dribbles|drives|brings", "jump_shot": "jump shot"}
    outcome_words = {"made": "scores|makes", "missed": "misses"}
    for play in plays:
        for event, action, outcome in zip(play.events, play.actions, play.outcomes, strict=True):
            assert (event.action, event.outcome) == (action, outcome)
            assert re.search(action_words.get(action, action), event.sentence)
            stated = [
                key for key, words in outcome_words.items() if re.search(words, event.sentence)
            ]
            assert stated == ([outcome] if outcome else [])


def test_a_pass_falls_freely_from_the_passer_to_a_teammate(plays):
    for play, frames, passer in matching(plays, "pass"):
        holder = play.holder[frames]
        assert holder[0] == passer != holder[-1]
        assert play.team[holder[-1]] == play.team[passer]
        flight = frames[holder == NONE]
        curve = np.polyfit(play.time[flight], play.world.ball[flight], 2)
        np.testing.assert_allclose(2 * curve[0], [0, 0, -9.81], atol=1e-4)


def test_a_dribbler_keeps_the_ball_and_bounces_it_beside_a_hand(plays):
    for play, frames, actor in matching(plays, "dribbles|drives|brings"):
        ball = play.world.ball[frames]
        assert (play.holder[frames] == actor).all()
        assert (np.diff((ball[:, 2] < 0.4).astype(int)) == 1).sum() >= 2
        wrists = np.array(
            [joint(play, f"{side}_wrist")[frames, actor] for side in ("left", "right")]
        )
        assert np.linalg.norm((wrists - ball)[..., :2], axis=-1).min(0).max() < 0.4


@pytest.mark.parametrize(
    ("words", "nearest", "farthest"),
    [("layup", 0.5, 2), ("a jump shot", 3.5, 7.25), ("long jump shot", 7.23, 11)],
)
def test_a_shooter_is_in_the_air_with_arms_up_where_the_sentence_says(
    plays, words, nearest, farthest
):
    for play, frames, actor in matching(plays, words):
        release = frames[play.holder[frames] == NONE][0]
        assert (
            joint(play, "right_wrist")[release, actor, 2] > joint(play, "nose")[release, actor, 2]
        )
        assert joint(play, "right_ankle")[release, actor, 2] > 0.35
        hips = (joint(play, "left_hip") + joint(play, "right_hip"))[release, actor] / 2
        assert nearest < from_rim(play, hips) < farthest


def test_a_drive_gets_nearer_the_basket_and_a_dribble_up_the_court_farther(plays):
    for words, sign in [("drives", -1), ("up the court", 1)]:
        for play, frames, actor in matching(plays, words):
            before, after = from_rim(play, joint(play, "left_hip")[frames[[0, -1]], actor])
            assert sign * (after - before) > 2


@pytest.mark.parametrize(("subject", "same_team"), [("A defender", False), ("A teammate", True)])
def test_a_rebound_goes_to_the_team_that_the_sentence_names(plays, subject, same_team):
    for play, frames, actor in matching(plays, f"{subject}.*rebound"):
        earlier = play.holder[: frames[0]]
        shooter = earlier[earlier != NONE][-1]
        assert play.holder[frames[0]] == NONE and play.holder[frames[-1]] == actor != shooter
        assert (play.team[actor] == play.team[shooter]) == same_team
