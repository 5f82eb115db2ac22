import shutil

import pytest
from toy_games import MADE, MISSED, PAINT, TOP, seen, write_run


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    first = [seen(2, "jump_shot", None, 0, "23", TOP), seen(4, "rebound", kit=1, number="7")]
    second = [seen(3, "layup", MADE, None, at=PAINT), seen(12, "layup", MISSED, 1, "7", PAINT)]
    return write_run(tmp_path_factory.mktemp("run"), {"q1": first, "q2": second})


@pytest.fixture
def root(finished, tmp_path):
    """The run knows where its videos are, so each test has it in the same place."""
    shutil.copytree(finished, tmp_path / "kept")
    yield finished
    shutil.rmtree(finished)
    shutil.move(tmp_path / "kept", finished)
