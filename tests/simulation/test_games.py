from dataclasses import fields
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courtside.basketball.actions import SHOTS, Action, Outcome
from courtside.basketball.commentary import comment
from courtside.basketball.court import RIM_HEIGHT
from courtside.cache.labels import JOINTS, NONE
from courtside.corpus.english import read_facts
from courtside.corpus.vocabulary import UNKNOWN
from courtside.narration.simulated import VOCABULARY
from courtside.perception.geometry import centres
from courtside.simulation.court import NET_LENGTH, RIM_RADIUS, RIM_X
from courtside.simulation.game.clips import simulate_clips
from courtside.simulation.game.director import simulate_game
from courtside.simulation.game.people_noise import noisy_people
from courtside.simulation.movement import PEOPLE, TEAM


@pytest.fixture(scope="module")
def games():
    return [simulate_game(120, np.random.default_rng(seed)) for seed in range(8)]


def whole_actions(games):
    for game in games:
        for event in game.actions:
            if game.time[0] < event.start and event.end + 1 < game.time[-1]:
                yield game, event, (event.start <= game.time) & (game.time <= event.end)


def test_games_have_every_action_at_both_baskets_and_idle_stretches(games):
    events = [event for game in games for event in game.actions]
    assert {event.action for event in events} == set(Action) - {"hold", "other", "shot"}
    assert all(game.ball[:, 0].min() < -10 < 10 < game.ball[:, 0].max() for game in games)
    assert max(after.start - before.end for before, after in pairwise(events)) > 5


def test_a_made_shot_goes_through_the_net_and_a_missed_one_does_not(games):
    through = {Outcome.MADE: [], Outcome.MISSED: []}
    for game, event, _ in whole_actions(games):
        if event.action in SHOTS:
            x, y, z = game.ball[(event.end - 0.5 < game.time) & (game.time < event.end + 1.3)].T
            in_net = (np.hypot(np.abs(x) - RIM_X, y) < RIM_RADIUS) & (
                np.abs(RIM_HEIGHT - NET_LENGTH - z) < NET_LENGTH - 0.1
            )
            through[event.outcome].append(in_net.any())
    assert np.mean(through[Outcome.MADE]) > 0.95
    assert np.mean(through[Outcome.MISSED]) < 0.1


def test_a_pass_stays_in_the_team_and_a_steal_leaves_it(games):
    for game, event, during in whole_actions(games):
        before = game.holder[
            (game.time < (event.start + event.end) / 2 - 0.25) & (game.holder != NONE)
        ]
        after = game.holder[(game.time > event.end - 0.25) & (game.holder != NONE)]
        if event.action is Action.STEAL:
            assert TEAM[before[-1]] != TEAM[event.actor]
        elif event.action is Action.PASS:
            assert TEAM[after[0]] == TEAM[event.actor]
        elif event.action is Action.DRIBBLE:
            assert game.ball[during, 2].min() < 0.75


def test_the_ball_never_leaps(games):
    steps = np.concatenate([np.linalg.norm(np.diff(game.ball, axis=0), axis=1) for game in games])
    assert steps.max() < 3


@pytest.mark.parametrize("sizes", [(1, 0), (2, 0), (1, 1), (3, 3)])
def test_a_small_game_is_played_by_those_who_are_there_at_one_basket(sizes):
    game = simulate_game(60, np.random.default_rng(1), sizes)
    assert game.present.sum() == sum(sizes)
    assert game.present[game.holder[game.holder != NONE]].all()
    assert np.median(game.ball[:, 0]) * game.side > 4


@settings(max_examples=3)
@given(st.integers(0, 2**32))
def test_any_seed_gives_finite_clips_with_their_events_inside_and_the_same_ones_again(seed):
    for clip, again in zip(simulate_clips([seed]), simulate_clips([seed]), strict=True):
        entities = clip.scene.entities
        assert all(np.isfinite(getattr(entities, f.name)).all() for f in fields(entities))
        assert np.array_equal(clip.scene.skeletons, again.scene.skeletons)
        assert all(0 <= e.start < e.end <= len(clip.scene) / 10 for e in clip.events)
        assert all(read_facts(e.sentence) == (e.action, e.outcome) for e in clip.events)
        assert not (entities.ball_seen & entities.ball_filled).any()


def test_every_sentence_says_its_facts_in_known_words():
    rng = np.random.default_rng(0)
    facts = [(action, None) for action in set(Action) - {"hold", "other"}]
    facts += product((Action.SHOT, *SHOTS), Outcome)
    for fact, detail, _ in product(
        facts, ("", "long", "up", "drive", "bounce", "offensive"), range(8)
    ):
        sentence = comment(*fact, rng, detail)
        assert read_facts(sentence) == fact
        assert UNKNOWN not in VOCABULARY.encode(sentence)


def standing_people(samples):
    """Twelve in a row, well apart, each further from the camera than the last."""
    lefts = np.arange(PEOPLE)[:, None] / PEOPLE
    boxes = np.tile(lefts * [1, 0, 1, 0] + [0.01, 0.4, 0.06, 0.6], (samples, 1, 1))
    return boxes, np.tile(10.0 + np.arange(PEOPLE), (samples, 1))


def reported(boxes, depth, seed):
    joints = np.repeat(centres(boxes)[:, :, None], len(JOINTS), 2)
    return noisy_people(boxes, joints, depth, 16 / 9, np.random.default_rng(seed))


def test_of_two_who_overlap_the_further_is_missed():
    boxes, depth = standing_people(100)
    boxes[:, 1] = boxes[:, 0] + 0.002
    found = np.mean([reported(boxes, depth, seed).role > 0 for seed in range(10)], (0, 1))
    assert found[1] == 0
    assert np.delete(found, 1).min() > 0.8


def test_most_clips_have_boxes_that_are_interpolated_between_key_samples():
    boxes, depth = standing_people(31)
    straight = []
    for seed in range(30):
        people = reported(boxes, depth, seed)
        middles = centres(people.boxes)[:, (people.role > 0).all(0)]
        straight.append(np.allclose(middles[1::3], (2 * middles[:-1:3] + middles[3::3]) / 3))
    assert 0.6 < np.mean(straight) < 1
