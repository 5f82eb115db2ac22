import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.perception.ball.path import BallPath
from courtside.perception.tracking.possession import attacking_team, find_holders
from courtside.simulation.plays import simulate_play


def test_true_boxes_and_the_true_ball_give_the_holder_and_the_attacking_team():
    right = []
    for play in (simulate_play(seed, fps=10) for seed in range(200, 240)):
        samples, known = (len(play.time), 1), np.ones(len(play.time), bool)
        tracks = np.tile(np.where(play.role == Kind.PLAYER, np.arange(12), NONE), samples)
        ball = BallPath(play.ball, known, ~known)
        holder = find_holders(play.boxes_xyxy, tracks, ball, 10, 16 / 9)
        team = attacking_team(holder, np.tile(play.team, samples))
        both = np.column_stack([holder == play.holder, team == play.team[play.holder]])
        right += both[play.holder != NONE].tolist()
    assert (np.mean(right, 0) > [0.85, 0.88]).all()
