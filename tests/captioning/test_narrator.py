from dataclasses import replace

import pytest
import torch

from courtside.captioning.narrator.batch import Example, collate
from courtside.captioning.narrator.examples import jitter_camera
from courtside.captioning.narrator.network import DataShape, Narrator
from courtside.corpus.vocabulary import END
from courtside.settings.loading import load_settings

SHAPE = DataShape(
    vocabulary=9, region_channels=6, clip_channels=5, clip_step=0.2, window_steps=4,
    anchors=[(0, 0.5), (0.4, 1)],
)  # fmt: skip


def example(samples, events, words=3):
    clips = (samples + 1) // 2
    edges = torch.linspace(0, samples / 10, events + 1)
    return Example(
        time=torch.arange(samples) / 10,
        skeletons=torch.rand(samples, 10, 17, 10),
        regions=torch.rand(samples, 55, 6),
        present=torch.rand(samples, 10) < 0.8,
        clip_time=torch.arange(clips) / 5 + 0.05,
        clips=torch.rand(clips, 5),
        segments=torch.stack([edges[:-1], edges[1:]], 1),
        words=torch.cat([torch.randint(4, 9, (events, words)), torch.full((events, 1), END)], 1),
    )


def narrator(recipe):
    torch.manual_seed(0)
    return Narrator(load_settings({"recipe": recipe}).narrator, SHAPE)


@pytest.mark.parametrize("recipe", ["compact", "paper"])
@torch.no_grad()
def test_batched_equals_single(recipe):
    model = narrator(recipe).eval()
    examples = [example(7, 2), example(12, 3, words=5), example(1, 0), example(4, 1)]
    states = model.encode(collate(examples))
    for row, video in enumerate(examples):
        alone = model.encode(collate([video]))[0]
        torch.testing.assert_close(states[row, : len(video.time)], alone, atol=1e-6, rtol=1e-4)

    singles, together = (
        [model(collate([video])) for video in examples],
        model(collate(examples)),
    )
    counts = {
        "words": [example.words.numel() for example in examples],
        "proposals": [model.proposals.windows.count(len(example.clips)) for example in examples],
    }
    for name, weights in counts.items():
        total = sum(weight * single[name] for weight, single in zip(weights, singles, strict=True))
        torch.testing.assert_close(together[name], total / sum(weights))


def test_the_paper_recipe_has_the_papers_sizes_and_initial_weights():
    model = narrator("paper")
    layers = [layer.weight.shape for layer in model.action.mlp if hasattr(layer, "weight")]
    assert layers == [(2048, 1700), (1024, 2048), (512, 1024)]
    assert model.action.lstm.hidden_size == model.relation.lstm.hidden_size == 1024
    assert (model.encoder.num_layers, model.encoder.bidirectional) == (2, True)
    assert model.encoder.weight_ih_l1.std().item() == pytest.approx(0.01, rel=0.01)


@pytest.mark.parametrize("in_bf16", [False, True])
def test_every_weight_gets_a_gradient(in_bf16):
    model = narrator("compact")
    # oneDNN has no bf16 LSTM on older CPUs. Torch's own stands in for a GPU's here.
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        with torch.autocast("cpu", torch.bfloat16, in_bf16):
            loss = sum(model(collate([example(12, 3), example(7, 2)])).values())
        loss.backward()
    assert all(p.grad.isfinite().all() and p.grad.any() for p in model.parameters())


@torch.no_grad()
def test_the_encoder_sees_what_comes_later():
    model, first = narrator("compact").eval(), example(4, 1)
    second = replace(first, skeletons=torch.cat([first.skeletons[:3], torch.rand(1, 10, 17, 10)]))
    states = model.encode(collate([first, second]))
    assert not torch.allclose(states[0, 0], states[1, 0])


@pytest.mark.parametrize("seed", range(6))
def test_augmentation_keeps_padding_and_a_hand_on_the_ball(seed):
    skeletons = torch.zeros(1, 10, 17, 10)
    skeletons[0, 0, 9] = torch.tensor([0.7, 0.4, 0.6, 0.5, 0.1, 0.2, 0.7, 0.4, 0.9, 1])
    torch.manual_seed(seed)
    varied = jitter_camera(skeletons)[0]
    [[player, joint]] = varied.any(-1).nonzero().tolist()
    x, y, cx, _, dx, _, bx, by, confidence, flag = varied[player, joint].tolist()
    assert (x, y, confidence, flag) == pytest.approx((bx, by, 0.9, 1))
    assert dx == pytest.approx(x - cx, abs=1e-6)
    assert joint == (9 if dx > 0 else 10)


@pytest.mark.parametrize(
    ("ablation", "unseen"),
    [
        ({}, set()),
        ({"branches": "action"}, {"regions"}),
        ({"branches": "relation"}, {"flow", "flag", "first", "third"}),
        ({"flow": False}, {"flow"}),
        ({"team_flag": False}, {"flag"}),
        ({"skeletons": 2}, {"third"}),
    ],
)
def test_an_ablation_hides_its_own_input_and_no_other(ablation, unseen):
    torch.manual_seed(0)
    model, batch = Narrator(load_settings({"narrator": ablation}).narrator, SHAPE), example(6, 1)
    inputs = batch.skeletons.requires_grad_(), batch.regions.requires_grad_()
    output = model.eval().encode(collate([batch]))[..., 0].sum()
    skeletons, regions = torch.autograd.grad(output, inputs, materialize_grads=True)
    parts = {"flow": skeletons[..., 4:6], "flag": skeletons[..., 9], "regions": regions}
    parts |= {"first": skeletons[:, 0], "third": skeletons[:, 2]}
    assert {name for name, gradient in parts.items() if not gradient.any()} == unseen
