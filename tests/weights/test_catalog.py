import hashlib
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from courtside.errors import CourtsideError
from courtside.files import sha256
from courtside.perception.backends import find_pretrained, load_detector, load_pose_estimator
from courtside.perception.detector.weights import CourtWeights
from courtside.runner.extraction import fetch_weights
from courtside.settings.loading import load_settings
from courtside.settings.perception import PoseSettings, SegmentSettings
from courtside.settings.section import Compute
from courtside.stages.table import narration_caches, stages_for
from courtside.weights.catalog import (
    RESNET18,
    SHIPPED_COURT_HEAD,
    SHIPPED_PRUNED_COURT_HEAD,
    SHIPPED_RIM_FINDER,
    published,
)

DIGEST = hashlib.sha256(b"weights").hexdigest()
FILE = f"net-{DIGEST[:8]}_20230504.pth"


def test_a_damaged_file_is_refused_and_fetching_mends_it(hub):
    weights, hub.files[FILE] = published("net", f"{hub.address}/{FILE}"), b"weights"
    weights.fetch().write_bytes(b"wei")
    with pytest.raises(CourtsideError, match=r"\.pth is damaged.*courtside fetch net"):
        weights.checked()
    assert weights.fetch().read_bytes() == b"weights"


@pytest.mark.parametrize(("content", "cause"), [(b"a login page", "SHA-256"), (b"", "404")])
def test_a_failed_download_names_its_cause_and_leaves_nothing(content, cause, hub):
    weights, hub.files[FILE] = published("net", f"{hub.address}/{FILE}"), content
    with pytest.raises(CourtsideError, match=rf"(?s){cause}.*copy the file to .*{FILE}"):
        weights.fetch()
    assert not list(weights.path.parent.glob("*.pth"))


def test_a_retry_mends_a_damaged_download_from_the_hub(hub):
    weights, hub.claimed["model.safetensors"] = replace(RESNET18, sha256=DIGEST), DIGEST
    hub.files["model.safetensors"] = b"weighds"
    with pytest.raises(CourtsideError, match="SHA-256"):
        weights.fetch()
    hub.files["model.safetensors"] = b"weights"
    assert weights.fetch().read_bytes() == b"weights"


def test_jobs_that_start_together_download_once(hub):
    weights, hub.files[FILE] = published("net", f"{hub.address}/{FILE}"), b"weights"
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: weights.fetch(), range(4))) == {weights.path}
    assert hub.downloads == 1


@pytest.mark.parametrize(
    ("file", "digest"),
    [
        ("a-256x192-acd4a1ef_20230504.pth", "acd4a1ef"),
        ("a-512x512_42b7e6e6-20230207.pth", "42b7e6e6"),
        ("a-384x288-80660658_20210320.pth", "80660658"),
        ("a-sintel-10689995.ckpt", "10689995"),
    ],
)
def test_the_hash_in_a_name_is_told_from_the_date(file, digest):
    assert published("net", f"https://example.invalid/{file}").sha256 == digest


@pytest.mark.parametrize("file", ["rtmw-256x192-20231122.pth", "a_20230504.pth", "a-256x192.pth"])
def test_a_date_is_no_hash(file):
    with pytest.raises(CourtsideError, match=f"{file} has no hash in its name"):
        published("net", f"https://example.invalid/{file}")


def test_blazepose_needs_no_download_and_no_other_program(hub, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    model = find_pretrained("blazepose").fetch()
    assert "Apache License" in model.with_name("LICENSE").read_text()
    assert not hub.agents


def test_missing_weights_stop_a_backend_with_the_remedy(hub):
    with pytest.raises(CourtsideError, match=r"resnet18.* is missing.*courtside fetch"):
        load_detector(SegmentSettings(pruned=False), Compute())


def test_narrating_needs_no_download(hub, tmp_path):
    settings = load_settings({"videos": tmp_path})
    needed = stages_for(narration_caches(settings))
    assert {"segment", "rims", "numbers"} <= {stage.name for stage in needed}
    fetch_weights(needed, settings)
    assert not hub.agents
    assert CourtWeights.read(settings.segment.court_weights).is_pruned
    assert CourtWeights.read(SHIPPED_RIM_FINDER).is_pruned


def test_the_pruned_detector_is_made_from_the_whole_one():
    training = CourtWeights.read(SHIPPED_PRUNED_COURT_HEAD).training
    assert training["boxes"]["pruned"]["teacher"] == sha256(SHIPPED_COURT_HEAD)


def test_another_models_weights_are_refused_by_name():
    with pytest.raises(CourtsideError, match=r"resnet18.* is not a court detector head"):
        load_detector(SegmentSettings(weights=RESNET18.checked()), Compute())
    with pytest.raises(CourtsideError, match=r"resnet18.* is not a BlazePose"):
        load_pose_estimator(PoseSettings(weights=RESNET18.checked()), Compute())
