"""C3D and P3D, on made-up weights in the published layouts, against literal computations."""

import pickle
import tracemalloc
from collections import OrderedDict
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from footage import encode, index, texture
from meta_gpu import META, MetaGpu
from torch.nn import functional as F

from courtside.cache.records import Clips
from courtside.cache.store import Cache
from courtside.errors import CourtsideError
from courtside.perception.features.clips import clip_spans
from courtside.perception.features.encoders import c3d, p3d
from courtside.perception.features.encoders.kinds import VideoEncoder
from courtside.perception.features.encoders.loading import load_encoder
from courtside.perception.features.encoders.preprocessing import CentreCrop
from courtside.settings.clips import ClipSettings
from courtside.settings.loading import load_settings
from courtside.settings.section import Compute
from courtside.stages.clips import clips

FP32 = Compute(device="cpu", precision="fp32")
NARROWING = 16
P3D_BLOCKS = {63: (3, 4, 6, 3), 131: (3, 4, 23, 3), 199: (3, 8, 36, 3)}


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """Where to save a checkpoint. The networks are made narrow, which changes only the cost."""
    groups = [{name: n // NARROWING for name, n in group.items()} for group in c3d.CONVOLUTIONS]
    monkeypatch.setattr(c3d, "CONVOLUTIONS", groups)
    monkeypatch.setattr(c3d, "FC_WIDTH", c3d.FC_WIDTH // NARROWING)
    monkeypatch.setattr(p3d, "STEM_WIDTH", p3d.STEM_WIDTH // NARROWING)
    return tmp_path / "weights.pth"


def filters(*shape):
    return torch.empty(shape).uniform_(-1, 1).mul_((6 / np.prod(shape[1:])) ** 0.5)


def moving(height, width):
    """(16, height, width, 3), with no symmetry in time, space or colour."""
    scene = texture(0, width + 45, height + 30, 20) // np.uint8([1, 2, 3])
    return np.stack([scene[2 * t :, 3 * t :][:height, :width] for t in range(16)])


def as_batch(pictures):
    return torch.from_numpy(pictures.copy()).float().permute(3, 0, 1, 2)[None]


def load(encoder, weights):
    return load_encoder(ClipSettings(encoder=encoder, weights=weights), FP32)


def assert_encodes(encoder, pictures, expected):
    [features] = encoder(pictures, np.array([[0, 16]]))
    assert expected.std() > 0.1
    np.testing.assert_allclose(features, expected, atol=1e-4 * float(expected.max()))


def save_as_in_2017(content, path, monkeypatch):
    """From a GPU, in the format before zip archives, with Python 2's strings and early tensors."""

    class Pickler(pickle._Pickler):
        def save(self, value, save_persistent_id=True):
            if isinstance(value, str):
                self.write(pickle.SHORT_BINSTRING + bytes([len(value)]) + value.encode())
            elif isinstance(value, torch.Tensor):
                parts = (
                    value._typed_storage(),
                    value.storage_offset(),
                    (*value.shape,),
                    value.stride(),
                )
                self.save_reduce(torch._utils._rebuild_tensor, parts)
            elif isinstance(value, OrderedDict):
                self.save_reduce(OrderedDict, ([list(item) for item in value.items()],))
            else:
                super().save(value, save_persistent_id)

    monkeypatch.setattr(torch.serialization, "location_tag", lambda _storage: "cuda:0")
    old = SimpleNamespace(__name__="pickle", Pickler=Pickler, dump=pickle.dump)
    torch.save(content, path, pickle_module=old, _use_new_zipfile_serialization=False)


def c3d_state(narrowing=NARROWING):
    torch.manual_seed(0)
    names = ["conv1", "conv2", "conv3a", "conv3b", "conv4a", "conv4b", "conv5a", "conv5b"]
    widths = [3, *(width // narrowing for width in (64, 128, 256, 256, 512, 512, 512, 512))]
    shapes = {name: (widths[i + 1], widths[i], 3, 3, 3) for i, name in enumerate(names)}
    fc = 4096 // narrowing
    shapes |= {"fc6": (fc, 2 * fc), "fc7": (fc, fc), "fc8": (487, fc)}
    state = OrderedDict()
    for name, shape in shapes.items():
        state[f"{name}.weight"], state[f"{name}.bias"] = filters(*shape), torch.randn(shape[0])
    return state


def fc7(state, x):
    def conv(name, x):
        return F.relu(F.conv3d(x, state[f"{name}.weight"], state[f"{name}.bias"], padding=1))

    x = F.max_pool3d(conv("conv1", x), (1, 2, 2), (1, 2, 2))
    x = F.max_pool3d(conv("conv2", x), 2, 2)
    x = F.max_pool3d(conv("conv3b", conv("conv3a", x)), 2, 2)
    x = F.max_pool3d(conv("conv4b", conv("conv4a", x)), 2, 2)
    x = F.max_pool3d(conv("conv5b", conv("conv5a", x)), 2, 2, (0, 1, 1))
    x = F.relu(state["fc6.weight"] @ x.flatten() + state["fc6.bias"])
    return F.relu(state["fc7.weight"] @ x + state["fc7.bias"]).numpy()


def test_c3d_reads_the_sports1m_pickle_and_sees_bgr_less_its_mean(weights, monkeypatch):
    save_as_in_2017(state := c3d_state(), weights, monkeypatch)
    small = moving(128, 171)
    seen = small[:, 8:120, 29:141, ::-1] - np.array([90.25, 97.66, 101.41])
    wide = small.repeat(2, axis=1).repeat(3, axis=2)
    assert_encodes(load("c3d", weights), wide, fc7(state, as_batch(seen)))


def test_c3d_reads_mmaction2s_layout_and_sees_rgb_at_its_aspect(weights):
    caffe, state = c3d_state(), {}
    for name, value in caffe.items():
        layer, part = name.split(".")
        layer = {"conv1": "conv1a", "conv2": "conv2a"}.get(layer, layer)
        place = f"backbone.{layer}.conv" if "conv" in layer else f"backbone.{layer}"
        state[f"{'cls_head.fc_cls' if layer == 'fc8' else place}.{part}"] = value
    torch.save({"meta": {"epoch": 45}, "state_dict": state}, weights)
    small = moving(128, 228)
    seen = small[:, 8:120, 58:170] - np.array([104, 117, 128])
    large = small.repeat(2, axis=1).repeat(2, axis=2)
    assert_encodes(load("c3d", weights), large, fc7(caffe, as_batch(seen)))


def p3d_state(depth, narrowing=NARROWING):
    torch.manual_seed(0)
    state, before = {}, 64 // narrowing

    def add(conv, norm, *shape, gain=1.0):
        state[f"{conv}.weight"] = filters(*shape)
        state[f"{norm}.weight"] = gain * (0.5 + torch.rand(shape[0]))
        state[f"{norm}.bias"], state[f"{norm}.running_mean"] = 0.1 * torch.randn(2, shape[0])
        state[f"{norm}.running_var"] = 0.5 + torch.rand(shape[0])

    add("conv1_custom", "bn1", before, 3, 1, 7, 7)
    for layer, width in enumerate((n // narrowing for n in (64, 128, 256, 512)), 1):
        point = (1, 1, 1) if layer < 4 else (1, 1)
        for block in range(P3D_BLOCKS[depth][layer - 1]):
            at = f"layer{layer}.{block}"
            add(f"{at}.conv1", f"{at}.bn1", width, before, *point)
            if layer < 4:
                add(f"{at}.conv2", f"{at}.bn2", width, width, 1, 3, 3)
                add(f"{at}.conv3", f"{at}.bn3", width, width, 3, 1, 1)
            else:
                add(f"{at}.conv_normal", f"{at}.bn_normal", width, width, 3, 3)
            add(f"{at}.conv4", f"{at}.bn4", 4 * width, width, *point, gain=0.05)
            if block == 0:
                add(f"{at}.downsample.0", f"{at}.downsample.1", 4 * width, before, *point)
            before = 4 * width
    return state | {"fc.weight": filters(400, before), "fc.bias": torch.zeros(400)}


def pool5(state, depth, x):
    def unit(conv, norm, x, stride=1, padding=0):
        convolve = F.conv3d if x.ndim == 5 else F.conv2d
        x = convolve(x, state[f"{conv}.weight"], None, stride, padding)
        parts = ("running_mean", "running_var", "weight", "bias")
        return F.batch_norm(x, *(state[f"{norm}.{part}"] for part in parts))

    def spatial(at, x):
        return F.relu(unit(f"{at}.conv2", f"{at}.bn2", x, padding=(0, 1, 1)))

    def temporal(at, x):
        return F.relu(unit(f"{at}.conv3", f"{at}.bn3", x, padding=(1, 0, 0)))

    x = F.relu(unit("conv1_custom", "bn1", x, (1, 2, 2), (0, 3, 3)))
    x, count = F.max_pool3d(x, (2, 3, 3), 2, (0, 1, 1)), 0
    for layer, first_stride in enumerate((1, (1, 2, 2), (1, 2, 2), 2), 1):
        if layer == 4:
            x = x.reshape(1, -1, 10, 10)
        for block in range(P3D_BLOCKS[depth][layer - 1]):
            at, stride = f"layer{layer}.{block}", first_stride if block == 0 else 1
            y = F.relu(unit(f"{at}.conv1", f"{at}.bn1", x, stride))
            if layer == 4:
                y = F.relu(unit(f"{at}.conv_normal", f"{at}.bn_normal", y, padding=1))
            elif count % 3 == 0:
                y = temporal(at, spatial(at, y))
            elif count % 3 == 1:
                y = spatial(at, y) + temporal(at, y)
            else:
                y = spatial(at, y)
                y = y + temporal(at, y)
            if block == 0:
                x = unit(f"{at}.downsample.0", f"{at}.downsample.1", x, stride)
            x, count = F.relu(x + unit(f"{at}.conv4", f"{at}.bn4", y)), count + 1
        if layer < 4:
            x = F.max_pool3d(x, (2, 1, 1), (2, 1, 1))
    return F.avg_pool2d(x, 5).flatten().numpy()


@pytest.mark.parametrize(("depth", "prefix"), [(199, ""), (131, "module.")])
def test_p3d_reads_its_depth_from_the_checkpoint(depth, prefix, weights, monkeypatch):
    state = p3d_state(depth)
    named = OrderedDict((prefix + name, value) for name, value in state.items())
    save_as_in_2017({"state_dict": named}, weights, monkeypatch)
    pictures = moving(182, 242)
    seen = (pictures[:, 11:171, 41:201] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    assert_encodes(load("p3d", weights), pictures, pool5(state, depth, as_batch(seen)))


def test_at_full_width_the_networks_have_the_published_shapes():
    with torch.device("meta"):
        pairs = (c3d.C3D(), c3d_state(1), "fc8."), (p3d.P3D(63), p3d_state(63, 1), "fc.")
    for network, state, classifier in pairs:
        shapes = {k: v.shape for k, v in network.state_dict().items() if "num_batches" not in k}
        assert shapes == {name: value.shape for name, value in without(state, classifier).items()}


@pytest.mark.parametrize("name", ["c3d", "p3d"])
def test_on_a_gpu_clips_are_encoded_in_batches(name, weights):
    torch.save(c3d_state() if name == "c3d" else p3d_state(63), weights)
    with MetaGpu() as gpu:
        encoder = load_encoder(ClipSettings(encoder=name, weights=weights), META)
        features = encoder.embed([np.stack([encoder.crop(texture(0))] * 16)] * 3)
    assert np.shape(features) == (3, {"c3d": 4096, "p3d": 2048}[name] // NARROWING)
    assert set(gpu.convolutions) == {("meta", torch.float32, 3)}


def test_a_video_of_one_frame_gives_one_clip(weights, tmp_path):
    torch.save(p3d_state(63), weights)
    video = encode(tmp_path / "a.mp4", [texture(0)], 10)
    settings = load_settings({"clips": {"encoder": "p3d", "weights": weights}}).clips
    clips(video, index(video), tmp_path / "clips.h5", settings, FP32)
    cache = Cache(tmp_path / "clips.h5")
    assert cache.read(Clips).features.shape == (1, 2048 // NARROWING)
    assert cache.time.tolist() == [0]
    assert cache.header.provenance["backend"] == "p3d, torch cpu f32"


@pytest.mark.parametrize(
    ("samples", "expected"),
    [(16, range(16)), (32, range(1, 32, 2)), (2, [0] * 8 + [1] * 8), (1, [0] * 16)],
)
def test_a_clip_gives_sixteen_of_its_samples_evenly(samples, expected):
    encoder = VideoEncoder("", lambda picture: picture, lambda clips: clips, 1)
    [taken] = encoder(np.arange(100), np.array([[50, 50 + samples]]))
    assert (taken - 50).tolist() == list(expected)


def test_memory_does_not_grow_with_the_video():
    def peak(samples):
        encoder = VideoEncoder("", CentreCrop(112, 128), lambda c: [c[0][0, 0, 0].copy()], 1)
        pictures = (np.zeros((128, 171, 3), np.uint8) for _ in range(samples))
        tracemalloc.start()
        count = sum(1 for _ in encoder(pictures, clip_spans(samples, 16, 8)))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count == samples // 8
        return most

    # Up to nine clips wait for the network. The whole video is thirty.
    assert peak(480) < 14 * 16 * 112 * 112 * 3


def without(state, start):
    return {name: value for name, value in state.items() if not name.startswith(start)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: without(s, "layer3.5."), r"lacks 20 of .* layer3\.5\.conv1\.weight"),
        (
            lambda s: s | {"conv1_custom.weight": torch.zeros(4, 2, 1, 7, 7)},
            r"shape \(4, 2, 1, 7, 7\), not \(4, 3, 1, 7, 7\)",
        ),
        (lambda s: s | {"gate.weight": torch.ones(1)}, r"no place for 1 .* gate\.weight"),
        (lambda s: s | {"bn1.bias": torch.full((4,), torch.nan)}, r"bn1\.bias holds NaN"),
        (lambda s: {"state_dict": s, "rate": Fraction(1)}, r"Python object, fractions\.Fraction"),
        (lambda s: [1, 2], "no tensors"),
    ],
    ids=["partial", "flow", "larger", "diverged", "object", "list"],
)
def test_a_wrong_checkpoint_is_refused_with_its_cause_and_the_source(change, cause, weights):
    torch.save(change(p3d_state(63)), weights)
    with pytest.raises(CourtsideError, match=rf"weights\.pth .*{cause}.*pseudo-3d-pytorch"):
        load("p3d", weights)


@pytest.mark.parametrize("zipped", [True, False])
def test_another_network_a_cut_off_file_and_a_web_page_are_refused(zipped, weights):
    torch.save({"conv1.weight": filters(64, 3, 7, 7)}, weights, pickle, 2, zipped)
    with pytest.raises(CourtsideError, match=r"weights\.pth .*lacks 19 of the 20 .*c3d\.pickle"):
        load("c3d", weights)
    for content in (weights.read_bytes()[:9000], b"<html>Sign in</html>", b""):
        weights.write_bytes(content)
        with pytest.raises(CourtsideError, match=r"weights\.pth .*cut off, damaged.*c3d\.pickle"):
            load("c3d", weights)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"encoder": "c3d"}, r"c3d needs a checkpoint.*c3d\.pickle"),
        ({"encoder": "p3d", "weights": "null"}, "p3d needs a checkpoint.*p3d_rgb_199"),
        ({"encoder": "c3d", "weights": "gone.pickle"}, r"gone\.pickle does not exist"),
        ({"encoder": "c3d", "weights": "."}, "is a folder"),
        ({"encoder": "resnet50", "size": 512}, r"Remove clips\.size"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_job(section, message):
    with pytest.raises(CourtsideError, match=message):
        load_settings({"clips": section})
