import hashlib

import pytest
import torch

from courtside.devices import torch_device
from courtside.errors import CourtsideError
from courtside.perception.backends import load_detector, load_pose_estimator
from courtside.settings.perception import PoseSettings, SegmentSettings
from courtside.settings.section import Compute
from courtside.weights.catalog import RESNET18, Pretrained


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COURTSIDE_CACHE", str(tmp_path))


def served(content):
    digest = hashlib.sha256(b"weights").hexdigest()
    return Pretrained(
        "w.bin", digest, "the test's file", lambda target: target.write_bytes(content)
    )


def test_a_damaged_file_is_refused_and_fetching_mends_it(empty_cache):
    weights = served(b"weights")
    weights.path.write_bytes(b"wei")
    with pytest.raises(CourtsideError, match=r"w\.bin is damaged.*courtside fetch"):
        weights.checked()
    assert weights.fetch().read_bytes() == b"weights"


def test_a_download_with_another_hash_is_not_kept(empty_cache, tmp_path):
    with pytest.raises(CourtsideError, match="SHA-256"):
        served(b"a login page").fetch()
    assert not list(tmp_path.iterdir())


def test_missing_weights_stop_a_backend_with_the_remedy(empty_cache):
    with pytest.raises(CourtsideError, match=r"resnet18.* is missing.*courtside fetch"):
        load_detector(SegmentSettings(), Compute())
    with pytest.raises(CourtsideError, match=r"tflite is missing.*courtside fetch"):
        load_pose_estimator(PoseSettings(), Compute())


def test_another_models_weights_are_refused_by_name():
    with pytest.raises(CourtsideError, match=r"resnet18.* is not a court detector head"):
        load_detector(SegmentSettings(weights=RESNET18.checked()), Compute())
    with pytest.raises(CourtsideError, match=r"resnet18.* is not a BlazePose"):
        load_pose_estimator(PoseSettings(weights=RESNET18.checked()), Compute())


def test_a_gpu_that_is_not_there_is_an_error_and_not_the_cpu():
    with pytest.raises(CourtsideError, match="device is cuda"):
        torch_device(f"cuda:{torch.cuda.device_count()}")
