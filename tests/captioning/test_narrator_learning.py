import csv
import json
import shutil
from dataclasses import replace

import pytest
import torch
import toy_features
from toy_features import predictor
from toy_plays import write_play, write_plays

from courtside.basketball.events import Event
from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.narrator.batch import collate
from courtside.captioning.narrator.examples import NarratorExamples, VideoFeatures
from courtside.captioning.narrator.predict import part_neighbours
from courtside.captioning.threshold import best_threshold
from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.captions import read_captions
from courtside.corpus.predictions import write_predictions
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError
from courtside.metrics.scoring import score_files
from courtside.settings.models import CaptionSettings
from courtside.stages.predict import caption_video, predict


def fit(root, train, validation, **training):
    return toy_features.fit(root, train, validation, root / "model", training=training)


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    root = tmp_path_factory.mktemp("toys")
    train = write_plays(root, range(12))
    fit(root, train, {}, epochs=70)
    return root, train


def narrate(root, video):
    predict(root, root / "model", {"captions": root}, [video])
    return read_captions(root / f"{video}.json").events


@pytest.mark.parametrize("beam", [1, 3])
def test_the_narrator_learns_a_small_set_by_heart(learned, beam):
    root, train = learned
    model = predictor(Checkpoint.load(root / "model"), root, train, beam=beam)
    blank = {v: [Event(e.start, e.end, "") for e in a.events] for v, a in train.items()}
    for video, events in model.describe(blank):
        assert tuple(events) == train[video].events


def test_three_events_give_three_sentences_in_order_the_same_in_every_format(learned):
    root, train = learned
    for video, truth in train.items():
        events = narrate(root, video)
        assert [event.sentence for event in events] == [event.sentence for event in truth.events]
        assert [e.start for e in events] == pytest.approx([e.start for e in truth.events], abs=0.35)
        for ending in (".vtt", ".srt"):
            lines = (root / f"{video}{ending}").read_text().splitlines()
            assert [line for line in lines if line.endswith(".")] == [e.sentence for e in events]


def test_the_score_of_unseen_videos_falls_when_features_are_shuffled_between_them(learned, meteor):
    root, _ = learned
    test = write_plays(root, range(100, 112))
    write_annotations(root / "test.json", test)
    names, events, scores = list(test), [narrate(root, video) for video in test], []
    for order in (events, events[1:] + events[:1]):
        write_predictions(root / "predictions.json", dict(zip(names, order, strict=True)))
        scores.append(
            score_files(root / "predictions.json", root / "test.json", meteor=meteor)["SODA_c"]
        )
    assert scores[0] > 60
    assert scores[1] < 0.6 * scores[0]


def test_a_long_video_is_narrated_to_its_end_with_nothing_doubled(learned):
    root, _ = learned
    truth = write_play(root / "long", 200, events=90)
    assert len(VideoFeatures(root / "long").stretches()) == 3
    events = narrate(root, "long")
    covering = [
        [e for e in events if e.start < (t.start + t.end) / 2 < e.end] for t in truth.events
    ]
    assert max(map(len, covering)) == 1
    right = [
        bool(c) and c[0].sentence == t.sentence for c, t in zip(covering, truth.events, strict=True)
    ]
    assert min(sum(right[:30]), sum(right[30:60]), sum(right[60:])) >= 20


def test_a_video_without_a_ball_gets_no_narration_and_a_warning(learned, caplog):
    root, _ = learned
    write_play(root / "no_ball", 0, ball=False)
    assert narrate(root, "no_ball") == []
    assert "no_ball: 3 of 3 events are not narrated" in caplog.text
    anyway = caption_video(root / "no_ball", root / "model", CaptionSettings(needs_ball=False))
    assert len(anyway.events) == 3


def test_a_long_video_is_divided_between_its_events_or_with_a_warning(tmp_path, caplog):
    truth, vocabulary = write_play(tmp_path / "a", 0, events=90), Vocabulary([])
    examples = NarratorExamples(tmp_path, {"a": truth}, vocabulary, augment=False)
    lengths = torch.cat([example.segments.diff()[:, 0] for example in examples]).tolist()
    assert len(examples) == 3
    assert lengths == pytest.approx([event.end - event.start for event in truth.events], abs=1e-4)
    assert not caplog.text
    NarratorExamples(
        tmp_path, {"a": Annotation((Event(1, 90, "All."),))}, vocabulary, augment=False
    )
    assert "from 1 to 90 s is learned only in part" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "format 99"),
        ({"network": {"decoder_size": 7}}, "not a whole model"),
        ({"layout": {"fps": 5}}, "trained with fps = 5"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(learned, tmp_path, change, message):
    root, _ = learned
    settings = shutil.copytree(root / "model", tmp_path / "model") / "settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | change))
    with pytest.raises(CourtsideError, match=message):
        caption_video(root / "toy0", tmp_path / "model")


def test_the_epoch_with_the_lowest_validation_loss_is_kept(tmp_path):
    train, validation = write_plays(tmp_path, [0]), write_plays(tmp_path, [1, 2, 3])
    trained = fit(
        tmp_path,
        train,
        validation,
        epochs=40,
        augment=True,
        schedule="constant",
        learning_rate=0.02,
    )
    with (tmp_path / "model/curves.csv").open() as file:
        losses = [float(row["validation_loss"]) for row in csv.DictReader(file)]
    assert trained.training["best_epoch"] == losses.index(min(losses)) + 1 < 40
    examples = NarratorExamples(tmp_path, validation, trained.vocabulary, augment=False)
    with torch.no_grad():
        loss = sum(Checkpoint.load(tmp_path / "model").model(collate(list(examples))).values())
    assert loss.item() == pytest.approx(min(losses), rel=1e-4)


def test_the_paper_recipe_trains_and_captions(tmp_path):
    narrow = dict.fromkeys(["branch_size", "encoder_size", "decoder_size", "word_size"], 16)
    narrow |= {"action_mlp": [32, 16, 8], "clip_size": 4, "proposal_size": 8}
    config = {"recipe": "paper", "narrator": narrow, "training": {"epochs": 2}}
    toy_features.fit(tmp_path, write_plays(tmp_path, [0]), {}, tmp_path / "model", **config)
    with (tmp_path / "model/curves.csv").open() as file:
        first, second = (float(row["train_loss"]) for row in csv.DictReader(file))
    assert second < first
    assert narrate(tmp_path, "toy0")


def test_the_threshold_lies_where_f1_is_best():
    truth = [Event(0, 1, ""), Event(2, 3, "")]
    proposed = [
        Event(0, 1, "", 0.9),
        Event(5, 6, "", 0.7),
        Event(2, 3, "", 0.6),
        Event(8, 9, "", 0.2),
    ]
    assert best_threshold({"a": proposed}, {"a": Annotation(truth, 22)}) == pytest.approx(0.4)
    assert best_threshold(
        {"a": proposed}, {"a": Annotation([Event(20, 21, "")] * 3, 22)}
    ) == pytest.approx(0.4)


def test_overlapping_neighbours_meet_halfway_and_an_event_inside_another_stays():
    events = [Event(*times, "") for times in [(0, 1.25), (0.75, 2.5), (2, 9), (4, 5)]]
    assert [(e.start, e.end) for e in part_neighbours(events)] == [
        (0, 1),
        (1, 2.25),
        (2.25, 9),
        (4, 5),
    ]


def test_what_nobody_annotated_neither_teaches_silence_nor_counts_as_false(tmp_path):
    whole = write_play(tmp_path / "a", 0, events=90)
    events = tuple(event for event in whole.events if 40 < event.start < 55)
    part = Annotation(events, whole.duration)
    examples = NarratorExamples(tmp_path, {"a": part}, Vocabulary([]), augment=False)
    seconds = sum(len(example.time) for example in examples) / 10
    assert seconds == pytest.approx(events[-1].end - events[0].start, abs=0.21)
    assert sum(len(example.segments) for example in examples) == len(events)

    # Were the sure ones counted as false, the unsure last one would be worth its four neighbours.
    elsewhere = [Event(start, start + 1, "", 0.9) for start in range(70, 100)]
    false = [Event(events[0].start, events[0].start + 0.1, "", 0.3)] * 4
    two = Annotation(events[:2], whole.duration)
    proposed = [*elsewhere, replace(events[0], score=0.7), *false, replace(events[1], score=0.1)]
    assert best_threshold({"a": proposed}, {"a": two}) == pytest.approx(0.5)
