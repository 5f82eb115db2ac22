import sys

import pytest
import torch
import toy_features
from toy_features import predictor, write_toys

from courtside.basketball.events import Event
from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.segments import segments_of, temporal_iou
from courtside.corpus.annotations import Annotation
from courtside.errors import CourtsideError
from courtside.settings.loading import load_settings

SMALL = {"length": 32, "frames": 3, "word_size": 24, "decoder_size": 32, "dropout": 0}
WHOLE = ((0, float("inf")),)
ALONE = {"proposals": None, "sentences": None}


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    return write_toys(tmp_path_factory.mktemp("toys") / "features.h5", range(24))


def fit(features, train, folder, method, epochs=25, **network):
    training = {"epochs": epochs, "batch_size": 8, "learning_rate": 0.02}
    config = {"model": method, "baseline": SMALL | network, "training": training}
    return predictor(toy_features.fit(features, train, {}, folder, **config), features, train)


@pytest.mark.parametrize("method", ["lstm-yt", "s2vt", "ta", "h-rnn", "dce"])
def test_a_captioner_learns_a_small_set_by_heart(toys, tmp_path, method):
    features, truth = toys
    model = fit(features, truth, tmp_path, method, **ALONE)
    blank = {v: [Event(e.start, e.end, "") for e in a.events[::-1]] for v, a in truth.items()}
    for video, events in model.describe(blank):
        assert tuple(events[::-1]) == truth[video].events
    with pytest.raises(CourtsideError, match="finds no events"):
        next(model.detect())


@pytest.mark.parametrize("method", ["tag", "daps"])
def test_a_proposer_learns_to_find_one_kind_of_event_among_others(toys, tmp_path, method):
    features, every = toys
    truth = {
        video: Annotation(
            tuple(e for e in a.events if "dog" in e.sentence), a.duration, annotated=WHOLE
        )
        for video, a in every.items()
    }
    model, overlaps = fit(features, truth, tmp_path, method, 60, **ALONE), []
    for video, events in model.rank(1, 1, sentences=False):
        overlaps += temporal_iou(segments_of(truth[video].events), segments_of(events)).flatten()
    assert len(overlaps) == sum(len(a.events) for a in truth.values()) > 10
    assert torch.tensor(overlaps).mean() > 0.75


def test_with_its_partner_a_baseline_is_a_whole_model(toys, tmp_path):
    features, truth = toys
    events = dict(fit(features, truth, tmp_path, "turn", 90).detect())
    right = [
        [e.sentence for e in events[v]] == [e.sentence for e in truth[v].events] for v in truth
    ]
    assert sum(right) > 0.7 * len(right)


def test_a_checkpoint_imports_no_module_that_the_user_did_not_name(toys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    code = "from courtside.captioning.baselines.lstm_yt import LstmYt as Mine\nOther = dict"
    (tmp_path / "homemade.py").write_text(code)
    fit(*toys, tmp_path / "model", "homemade:Mine", 1)
    del sys.modules["homemade"]
    for load in (Checkpoint.load, lambda folder: load_settings({"checkpoint": folder})):
        with pytest.raises(CourtsideError, match="If you trust it, set model=homemade:Mine"):
            load(tmp_path / "model")
    assert "homemade" not in sys.modules
    with pytest.raises(CourtsideError, match="no class Other that derives from Captioner"):
        fit(*toys, tmp_path / "other", "homemade:Other", 1)
