import pytest
from fitted_pose import fit_rtmpose

from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render


@pytest.fixture(scope="session")
def yolo_weights(test_data):
    return test_data.parent / "weights" / "yolo11n-seg-dequant.pt"


@pytest.fixture(scope="session")
def raft_weights(test_data):
    return test_data.parent / "weights" / "raft_small-ptlflow.ckpt"


@pytest.fixture(scope="session")
def drawn_people():
    """A picture, and the boxes and joints of three players who are wholly in it."""
    play = simulate_play(3, fps=10)
    [picture] = render(play, frames=[0])
    inside = ((play.boxes_xyxy[0] > 0) & (play.boxes_xyxy[0] < 1)).all(1)
    return picture, play.boxes_xyxy[0, inside][:3], play.joints[0, inside][:3]


@pytest.fixture(scope="session")
def rtmpose_weights(drawn_people, tmp_path_factory):
    picture, boxes, joints = drawn_people
    people = [(picture, *person) for person in zip(boxes, joints, strict=True)]
    return fit_rtmpose(tmp_path_factory.mktemp("pose") / "fitted.pth", people)
