from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from simulated_caches import clips

from courtside.basketball.actions import Action, Facts, Outcome
from courtside.basketball.game import Player, Team
from courtside.narration.batch import FAMILIES, collate
from courtside.narration.cues import read_scene
from courtside.narration.dribbles import join_dribbles
from courtside.narration.encoder import REACH_SAMPLES
from courtside.narration.examples import make_example
from courtside.narration.network import PIECE_SECONDS, GeometryNarrator, GeometryShape, Reading
from courtside.narration.passes import weigh_passes
from courtside.narration.settings import GeometrySettings
from courtside.narration.simulated import VOCABULARY
from courtside.narration.spotting import Spot, spot_events
from courtside.narration.wording import word_play
from courtside.settings.models import CaptionSettings

CUES = GeometrySettings().cues


@pytest.fixture(scope="module")
def clip():
    return next(
        clip for clip in clips(40) if len(clip.scene) == 100 and clip.scene.entities.rim_seen.any()
    )


def fresh(**settings):
    torch.manual_seed(0)
    shape = GeometryShape(vocabulary=len(VOCABULARY), fps=10)
    return GeometryNarrator(GeometrySettings(pretrained=False, **settings), shape).eval()


@pytest.mark.parametrize(
    ("cues", "skeletons"),
    [((), 0), (("rim",), 2), (("hands",), 0), (("possession",), 0), (CUES, 2)],
)
def test_any_choice_of_cues_can_be_trained(clip, cues, skeletons):
    model = fresh(cues=cues, skeletons=skeletons)
    example = make_example(clip.scene, model.settings, VOCABULARY, clip.events, clip.holder)
    sum(model(collate([example])).values()).backward()
    assert model.encoder.pair.weight.grad.isfinite().all()
    assert model.encoder.pair.weight.grad.any()


def test_without_the_rim_cue_the_rim_changes_nothing(clip):
    entities = clip.scene.entities
    moved = replace(clip.scene, entities=replace(entities, rim=entities.rim + 0.1))
    for cues, same in ((("hands", "possession"), True), (CUES, False)):
        assert (
            np.array_equal(read_scene(clip.scene, cues, 1).play, read_scene(moved, cues, 1).play)
            == same
        )


def test_the_balls_speed_is_in_body_heights_with_the_camera_taken_out(clip):
    entities, samples = clip.scene.entities, np.arange(100)[:, None]
    boxes = np.broadcast_to([0.4, 0.5, 0.45, 0.75], entities.boxes.shape)
    known = np.ones(100, bool)
    ball = [0.1, 0.3] + samples * [0.004, 0]
    entities = replace(entities, boxes=boxes, ball=ball, ball_seen=known, ball_filled=~known)
    scene = replace(clip.scene, entities=entities, camera=np.tile([-0.05, 0], (100, 1)))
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
    assert batch.play.grad[0].any(-1).nonzero()[[0, -1], 0].tolist() == [
        50 - REACH_SAMPLES,
        50 + REACH_SAMPLES,
    ]


def test_a_device_without_float64_is_read_on_the_cpu():
    class OnMps(torch.Tensor):
        """As on MPS, a cast to float64 fails until the values have been copied."""

        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            assert torch.float64 not in args[1:]
            assert function is not torch.Tensor.double
            result = super().__torch_function__(function, types, args, kwargs)
            return result.as_subclass(torch.Tensor) if function is torch.Tensor.cpu else result

    heat = torch.full((21, len(FAMILIES)), -9.0)
    heat[8:13, FAMILIES.index(Action.PASS)] = 9
    reading = Reading(*(v.as_subclass(OnMps) for v in (heat, *[torch.zeros_like(heat)] * 6)))
    [spot] = spot_events(reading, 10)
    assert (spot.action, spot.start, spot.end) == (
        "pass",
        pytest.approx(0.5),
        pytest.approx(1.5),
    )


def test_a_long_dribble_is_one_play_though_its_heat_has_a_single_peak():
    dribble, time = FAMILIES.index(Action.DRIBBLE), torch.arange(140) / 10
    heat, shift, length = torch.zeros(3, len(time), len(FAMILIES))
    heat[:] = -9
    heat[20:120, dribble] = 3 - (time[20:120] - 4).abs() / 10
    starts, ends = (time - PIECE_SECONDS).clamp(2, 11), (time + PIECE_SECONDS).clamp(3, 12)
    shift[:, dribble], length[:, dribble] = (starts + ends) / 2 - time, (ends - starts).log()
    spots = spot_events(Reading(heat, shift, length, *[torch.zeros_like(heat)] * 4), 10)
    [play] = join_dribbles(spots)
    assert (play.start, play.end) == pytest.approx((2, 12), abs=0.2)


@pytest.mark.parametrize(("receiver", "score"), [(0, 0.0), (1, 0.9)])
def test_a_pass_needs_another_player_to_have_the_ball_after_it(receiver, score):
    holder = torch.full((40, 3), -9.0)
    holder[:15, 0] = holder[15:25, 2] = holder[25:, receiver] = 9
    track = np.tile([4, 7], (40, 1))
    scene = SimpleNamespace(reading=SimpleNamespace(holder=holder), track=track, team=0 * track)
    spots = [Spot(20, 2.0, 1.0, 0.9, action, {}) for action in (Action.PASS, Action.REBOUND)]
    assert [s.score for s in weigh_passes(spots, scene)] == pytest.approx([score, 0.9], abs=0.01)


@pytest.mark.parametrize("training", [{}, {"simulated_clips": 1}], ids=["tuned", "shipped"])
@pytest.mark.parametrize(
    ("facts", "phrase"),
    [
        (Facts(Action.SHOT), "shoots the ball"),
        (Facts(Action.LAYUP, Outcome.MISSED), "goes up for a layup but misses"),
        (Facts(Action.PASS), "passes the ball to a teammate"),
        (Facts(), "has the ball"),
    ],
)
def test_a_decoder_that_loves_dunks_cannot_claim_one(facts, phrase, training):
    model = fresh()
    model.decoder.next_word.bias.data[VOCABULARY.encode("dunks")[0]] = 9
    trained = SimpleNamespace(model=model, vocabulary=VOCABULARY, training=training)
    player, settings = Player(3, Team("red", "Bulls")), CaptionSettings(max_words=3)
    sentence = word_play(trained, torch.zeros(32), facts, player, settings)
    assert sentence == f"A player (Bulls) {phrase}."
