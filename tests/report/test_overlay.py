import numpy as np
from scenes import NAVY, WHITE, person, still

from courtside.report.overlay import BALL, TEAM_COLOURS, draw_overlay


def where(canvas, colour):
    rows, columns = np.nonzero((np.abs(canvas.astype(int) - colour) < 40).all(-1))
    return columns.mean() / 640, rows.mean() / 360


def test_teams_ball_skeletons_and_caption_are_drawn_where_they_are():
    entities = still([person(0.2, 0.5, WHITE), person(0.7, 0.4, NAVY)], (0.5, 0.8))
    picture, joints = np.zeros((360, 640, 3), np.uint8), np.zeros((16, 17, 3))
    bare = draw_overlay(picture, entities, joints, "", 0.2)
    places = [where(bare, colour) for colour in (*TEAM_COLOURS, BALL)]
    np.testing.assert_allclose(places, [(0.2, 0.5), (0.7, 0.4), (0.5, 0.8)], atol=0.01)
    assert not picture.any()
    assert not bare[360:].any()

    joints[0, [5, 7, 9]] = [0.2, 0.45, 0.9], [0.2, 0.5, 0.9], [0.2, 0.55, 0.1]
    full = draw_overlay(picture, entities, joints, "He shoots.", 0.2)
    assert full[170, 128].any()
    assert not full[192, 128].any()
    assert full[360:].any()
