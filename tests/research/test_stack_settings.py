from pathlib import Path

import pytest

from courtside.errors import CourtsideError
from courtside.settings.loading import load_settings
from courtside.stages.identity import identity

ENVS = Path(__file__).parents[2] / "envs"


def chosen(config):
    run = load_settings(config)
    return run.segment.backend, run.flow.backend, run.flow.model_name, run.pose.backend


def test_a_stack_only_sets_defaults():
    assert chosen({"stack": "full"}) == ("ultralytics", "ptlflow", "raft_small", "mmpose")
    assert chosen({"stack": "full", "flow": {"model": "gma"}})[1:3] == ("ptlflow", "gma")
    assert chosen({"stack": "full", "flow": {"backend": "dis"}})[1:] == ("dis", "lean", "mmpose")
    assert chosen({"flow": {"backend": "ptlflow"}})[:3] == ("court", "ptlflow", "raft_small")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"flow": {"model": "raft"}}, "set backend: ptlflow"),
        ({"flow": {"weights": __file__}}, "`weights` is for the ptlflow backend"),
        ({"segment": {"classes": {"a": "ball"}}}, "`classes` is for the ultralytics backend"),
        ({"stack": "full", "pose": {"margin": 2}}, "`margin` is for the blazepose backend"),
        ({"stack": "full", "pose": {"config": __file__}}, "needs `weights` too"),
    ],
)
def test_a_setting_that_its_backend_would_ignore_is_refused(config, message):
    with pytest.raises(CourtsideError, match=message):
        load_settings(config)


def test_the_model_redoes_a_cache_and_the_batch_size_does_not():
    def of(**pose):
        return identity("pose", settings=load_settings({"stack": "full", "pose": pose}).pose)

    assert of(batch_size=32) == of() != of(model="rtmpose-m")


def test_condas_full_environment_has_the_tested_pins():
    assert (ENVS / "requirements.txt").read_text() in (ENVS / "full.post-deploy.sh").read_text()
