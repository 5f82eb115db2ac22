import pytest
from fitted_pose import draw_people, fit_rtmpose


@pytest.fixture(scope="session")
def yolo_weights(test_data):
    return test_data.parent / "weights" / "yolo11n-seg-dequant.pt"


@pytest.fixture(scope="session")
def raft_weights(test_data):
    return test_data.parent / "weights" / "raft_small-ptlflow.ckpt"


@pytest.fixture(scope="session")
def drawn_people():
    return draw_people()


@pytest.fixture(scope="session")
def rtmpose_weights(drawn_people, tmp_path_factory):
    picture, boxes, joints = drawn_people
    people = [(picture, *person) for person in zip(boxes, joints, strict=True)]
    return fit_rtmpose(tmp_path_factory.mktemp("pose") / "fitted.pth", people)
