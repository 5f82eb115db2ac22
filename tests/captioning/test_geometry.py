from dataclasses import replace

import numpy as np
import pytest
import torch
from simulated_caches import clips

from courtside.captioning.geometry.batch import collate
from courtside.captioning.geometry.cues import read_scene
from courtside.captioning.geometry.encoder import REACH
from courtside.captioning.geometry.narrator import GeometryNarrator, GeometryShape
from courtside.captioning.geometry.wording import word_facts
from courtside.corpus.actions import Action, Facts, Outcome, read_facts
from courtside.settings.models import CaptionSettings, GeometrySettings
from courtside.training.geometry.examples import make_example
from courtside.training.geometry.simulated import VOCABULARY

CUES = GeometrySettings().cues


@pytest.fixture(scope="module")
def clip():
    return next(
        clip for clip in clips(8) if len(clip.scene) == 100 and clip.scene.entities.rim_seen.any()
    )


def fresh(**settings):
    torch.manual_seed(0)
    shape = GeometryShape(vocabulary=len(VOCABULARY), fps=10)
    return GeometryNarrator(GeometrySettings(pretrained=False, **settings), shape).eval()


@pytest.mark.parametrize("cues", [(), ("rim",), ("hands",), ("possession",), CUES])
@pytest.mark.parametrize("skeletons", [0, 2])
def test_any_choice_of_cues_can_be_trained(clip, cues, skeletons):
    model = fresh(cues=cues, skeletons=skeletons)
    example = make_example(clip.scene, model.settings, VOCABULARY, clip.events, clip.holder)
    sum(model(collate([example])).values()).backward()
    assert model.encoder.pair.weight.grad.isfinite().all()
    assert model.encoder.pair.weight.grad.any()


def test_without_the_rim_cue_the_rim_changes_nothing(clip):
    found = clip.scene.entities
    moved = replace(clip.scene, entities=replace(found, rim=found.rim + 0.1))
    for cues, same in ((("hands", "possession"), True), (CUES, False)):
        assert (
            np.array_equal(read_scene(clip.scene, cues, 1).play, read_scene(moved, cues, 1).play)
            == same
        )


def test_the_balls_speed_is_in_body_heights_with_the_camera_taken_out(clip):
    found, samples = clip.scene.entities, np.arange(100)[:, None]
    boxes = np.broadcast_to([0.4, 0.5, 0.45, 0.75], found.boxes.shape)
    known = np.ones(100, bool)
    ball = [0.1, 0.3] + samples * [0.004, 0]
    found = replace(found, boxes=boxes, ball=ball, ball_seen=known, ball_filled=~known)
    scene = replace(clip.scene, entities=found, camera=np.tile([-0.05, 0], (100, 1)))
    came = 1.5 * np.sinh(read_scene(scene, (), 0).play[1:, 3])
    assert came == pytest.approx((0.04 + 0.05) * 16 / 9 / 0.25, rel=1e-3)


def test_mirroring_twice_gives_the_scene_back(clip):
    twice = clip.scene.mirrored().mirrored()
    assert twice.skeletons == pytest.approx(clip.scene.skeletons, abs=1e-6)
    assert twice.entities.boxes == pytest.approx(clip.scene.entities.boxes)
    assert clip.scene.mirrored().entities.rim[:, 0] == pytest.approx(
        1 - clip.scene.entities.rim[:, 0]
    )


def test_a_box_in_the_corner_is_mirrored_whole(clip):
    boxes = np.broadcast_to([0, 0, 0.1, 0.3], clip.scene.entities.boxes.shape)
    scene = replace(clip.scene, entities=replace(clip.scene.entities, boxes=boxes))
    assert scene.mirrored().entities.boxes[0, 0] == pytest.approx([0.9, 0, 1, 0.3])


@torch.no_grad()
def test_batched_equals_single(clip):
    model = fresh()
    short, long = (
        make_example(s, model.settings, VOCABULARY) for s in (clip.scene[:30], clip.scene)
    )
    for alone, padded in zip(
        model.read(collate([short])), model.read(collate([short, long])), strict=True
    ):
        assert torch.allclose(alone[0], padded[0, :30], atol=1e-4)


def test_a_sample_depends_on_its_reach_and_no_further(clip):
    model = fresh()
    batch = collate([make_example(clip.scene, model.settings, VOCABULARY)])
    model.read(replace(batch, play=batch.play.requires_grad_())).heat[0, 50].sum().backward()
    assert batch.play.grad[0].any(-1).nonzero()[[0, -1], 0].tolist() == [50 - REACH, 50 + REACH]


@torch.no_grad()
@pytest.mark.parametrize("facts", [Facts(Action.SHOT), Facts(Action.LAYUP, Outcome.MISSED)])
def test_a_decoder_that_loves_dunks_cannot_claim_one(facts):
    model = fresh()
    for word in ("dunks", "scores", "jump", "shot", "makes", "it", "free", "throw"):
        model.decoder.next_word.bias[VOCABULARY.encode(word)[0]] = 5
    [sentence] = word_facts(
        model, VOCABULARY, torch.zeros(1, 32), [facts], [frozenset()], CaptionSettings()
    )
    assert read_facts(sentence) == (Action.SHOT, None)
