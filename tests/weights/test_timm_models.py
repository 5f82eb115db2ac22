"""timm models as clip encoders, fetched from a hub that the tests serve themselves."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from footage import encode, index, texture
from huggingface_hub import hf_hub_download
from meta_gpu import META, MetaGpu
from PIL import Image
from safetensors.torch import save

from courtside.cache.records import Clips
from courtside.cache.store import Cache
from courtside.errors import CourtsideError
from courtside.perception.features.encoders.loading import load_encoder
from courtside.settings.clips import ClipSettings
from courtside.settings.section import Compute
from courtside.stages.clips import clips
from courtside.stages.fetch_encoder import fetch_encoder
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import RESNET18, cache_folder
from courtside.weights.timm_models import fetched_model, find_model

FP32 = Compute(device="cpu", precision="fp32")
VIT = "test_vit.r160_in1k"
HUB_FILE = "model.safetensors"


def made_up(name, seed=0, **options):
    torch.manual_seed(seed)
    return timm.create_model(name, **options).eval()


def embedding(model, picture):
    """What timm's own documentation does."""
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with torch.no_grad():
        maps = model.forward_features(transform(Image.fromarray(picture))[None])
        return model.forward_head(maps, pre_logits=True)[0].numpy()


@pytest.fixture
def video(tmp_path):
    path = encode(tmp_path / "a.mp4", [texture(seed, 320, 180) for seed in range(3)], 10)
    return path, index(path)


@pytest.fixture
def hub(listing, hub, tmp_path):
    """Listing timm's models takes a process, so each empty cache is given the user's list."""
    (tmp_path / "cache").mkdir()
    shutil.copy(listing, tmp_path / "cache")
    return hub


@pytest.fixture(scope="module")
def listing():
    find_model(VIT)
    return cache_folder() / f"timm-{timm.__version__}-models.json"


def test_a_fetched_model_embeds_as_timm_does_and_asks_the_hub_nothing(hub, video, tmp_path):
    model, receipt = made_up(VIT), tmp_path / "receipt.json"
    hub.files[HUB_FILE] = save(model.state_dict())
    fetch_encoder("test_vit", receipt)
    assert hub.agents
    assert not any("torch" in agent for agent in hub.agents), "telemetry names the libraries"

    hub.agents.clear()
    clips(*video, tmp_path / "clips.h5", ClipSettings(encoder="test_vit"), FP32, receipt)
    assert not hub.agents
    rows = np.array([embedding(model, picture) for picture in SampledVideo(*video).pictures()])
    expected = [[*c.mean(0), *np.abs(np.diff(c, axis=0)).mean(0)] for c in (rows, rows[1:])]
    cache = Cache(tmp_path / "clips.h5")
    np.testing.assert_allclose(cache.read(Clips).features, expected, rtol=1e-3, atol=1e-4)
    assert hashlib.sha256(hub.files[HUB_FILE]).hexdigest() in cache.header.provenance["backend"]


def test_a_file_replaced_in_the_cache_is_refused_and_fetching_mends_it(hub, tmp_path):
    receipt, hub.files[HUB_FILE] = tmp_path / "receipt.json", b"weights"
    with pytest.raises(CourtsideError, match="have not been fetched"):
        fetched_model(VIT)
    fetch_encoder(VIT, receipt)
    path = fetched_model(VIT, receipt)[1]
    path.write_bytes(b"another")
    with pytest.raises(CourtsideError, match=r"safetensors is damaged.*Delete .*receipt\.json"):
        fetched_model(VIT, receipt)
    fetch_encoder(VIT, receipt)
    assert path.read_bytes() == b"weights"


def test_a_file_replaced_on_the_hub_never_passes_for_the_first(hub, tmp_path):
    receipt, hub.files[HUB_FILE] = tmp_path / "receipt.json", b"weights"
    fetch_encoder(VIT, receipt)
    fetched_model(VIT)[1].unlink()
    hub.files[HUB_FILE] = b"another"
    with pytest.raises(CourtsideError, match="SHA-256"):
        fetch_encoder(VIT, receipt)

    # Another project fetches it anew, into a cache that has forgotten the first.
    (tmp_path / "cache" / "timm" / f"{VIT}.json").unlink()
    fetch_encoder(VIT, tmp_path / "other.json")
    with pytest.raises(CourtsideError, match="is missing"):
        fetched_model(VIT, receipt)


def test_a_download_that_is_absent_or_damaged_leaves_nothing(hub, tmp_path):
    with pytest.raises(CourtsideError, match=rf"(?s)Could not download timm/{VIT}.*clips\.weights"):
        fetch_encoder(VIT, tmp_path / "receipt.json")
    hub.files[HUB_FILE], hub.claimed[HUB_FILE] = b"wei", hashlib.sha256(b"weights").hexdigest()
    with pytest.raises(CourtsideError, match="SHA-256"):
        fetch_encoder(VIT, tmp_path / "receipt.json")
    assert not [*tmp_path.glob("cache/timm/*"), *tmp_path.glob("*.json")]


def test_a_damaged_copy_in_the_hubs_cache_is_passed_over(hub, tmp_path):
    hub.files[HUB_FILE] = b"weights"
    Path(hf_hub_download(f"timm/{VIT}", HUB_FILE)).write_bytes(b"weighds")
    fetch_encoder(VIT, tmp_path / "receipt.json")
    assert fetched_model(VIT)[1].read_bytes() == b"weights"


def test_a_repository_without_safetensors_gives_its_pickle(hub, tmp_path):
    hub.files["pytorch_model.bin"] = b"pickle"
    fetch_encoder(VIT, tmp_path / "receipt.json")
    assert fetched_model(VIT)[1].read_bytes() == b"pickle"


@pytest.mark.parametrize("classes", [0, 7])
def test_a_users_checkpoint_may_have_any_classifier_or_none(classes, tmp_path):
    model, picture = made_up("test_resnet", num_classes=classes), texture(0, 200, 300)
    torch.save({"state_dict": model.state_dict()}, tmp_path / "mine.pth")
    encoder = load_encoder(ClipSettings(encoder="test_resnet", weights=tmp_path / "mine.pth"), FP32)
    np.testing.assert_allclose(encoder.embed([picture])[0], embedding(model, picture), atol=1e-5)


def test_on_a_gpu_pictures_are_embedded_in_batches(tmp_path):
    torch.save(made_up(VIT).state_dict(), tmp_path / "mine.pth")
    settings = ClipSettings(encoder=VIT, weights=tmp_path / "mine.pth")
    with MetaGpu() as gpu:
        embeddings = load_encoder(settings, META).embed([texture(0)] * 3)
    assert np.shape(embeddings) == (3, 64)
    assert gpu.convolutions == [("meta", torch.float32, 3)]


@pytest.mark.parametrize(
    ("depth", "cause"), [(2, r"lacks \d+ .* blocks\.2"), (7, r"no place for \d+ .* blocks\.6")]
)
def test_a_checkpoint_of_another_depth_is_refused(depth, cause, tmp_path):
    torch.save(made_up(VIT, depth=depth).state_dict(), tmp_path / "mine.pth")
    with pytest.raises(CourtsideError, match=rf"mine\.pth .*{cause}.*huggingface.co/timm/{VIT}"):
        load_encoder(ClipSettings(encoder=VIT, weights=tmp_path / "mine.pth"), FP32)


def test_the_default_given_its_own_weights_as_a_file_gives_the_same_features(video, tmp_path):
    clips(*video, tmp_path / "default.h5", ClipSettings(), FP32)
    clips(*video, tmp_path / "given.h5", ClipSettings(weights=RESNET18.checked()), FP32)
    default, given = (Cache(tmp_path / f"{name}.h5") for name in ("default", "given"))
    assert "torch" in given.header.provenance["backend"]
    np.testing.assert_allclose(given.read(Clips).features, default.read(Clips).features, 2e-3, 1e-3)


def test_a_model_without_published_weights_is_not_fetched(tmp_path):
    with pytest.raises(CourtsideError, match=r"no weights for resnet200.*Set clips\.weights"):
        fetch_encoder("resnet200", tmp_path / "receipt.json")


@pytest.mark.parametrize(
    ("name", "nearest"), [("resnet50.a1_in1", "resnet50.a1_in1k"), ("C3D", "c3d")]
)
def test_a_misspelt_name_is_refused_with_the_nearest(name, nearest):
    with pytest.raises(CourtsideError, match=f"nearest names are {nearest},"):
        find_model(name, ["c3d"])


def test_the_snakefile_refuses_a_misspelt_name_without_importing_torch(tmp_path):
    find_model(VIT)
    snakefile = Path(__file__).parents[2] / "Snakefile"
    script = "import sys; sys.modules['torch'] = None; from snakemake.cli import main; main()"
    arguments = ["-n", "-s", snakefile, "-d", tmp_path, "--config", "clips={encoder: resnte50}"]
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert run.returncode
    assert "The nearest names are resnet50," in run.stderr
