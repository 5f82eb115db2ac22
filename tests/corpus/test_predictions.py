import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courtside.basketball.events import Event
from courtside.corpus.coco_captions import parse_captions
from courtside.corpus.predictions import read_predictions, write_predictions
from courtside.errors import CourtsideError

GOOD = {"timestamp": [0, 1.5], "sentence": "He scores."}
numbers = st.floats(allow_nan=False, allow_infinity=False)
events = st.lists(st.builds(Event, numbers, numbers, st.text(), numbers), max_size=3)


@settings(max_examples=25)
@given(st.dictionaries(st.text(), events, min_size=1, max_size=3))
def test_what_is_written_is_read_back(tmp_path_factory, by_video):
    path = tmp_path_factory.getbasetemp() / "written_predictions.json"
    write_predictions(path, by_video)
    assert read_predictions(path).events == by_video


@pytest.mark.parametrize(
    "content",
    [
        {"version": "VERSION 1.0", "results": {"a": [GOOD]}, "external_data": {}},
        {"a": [{"timestamp": [0, 1.5], "caption": "He scores."}]},
        {"a": [{"segment": ["0", "1.5"], "sentence": "He scores.", "score": None, "team": 1}]},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_published_layouts_give_the_same_events(tmp_path, content, encoding):
    (tmp_path / "p.json").write_text(json.dumps(content), encoding=encoding)
    assert read_predictions(tmp_path / "p.json").events == {"a": [Event(0, 1.5, "He scores.")]}


def test_proposals_are_written_for_both_official_scorers(tmp_path):
    write_predictions(tmp_path / "p.json", {"a": [Event(1, 2, "", 0.5)]}, captioned=False)
    [entry] = json.loads((tmp_path / "p.json").read_text())["results"]["a"]
    assert entry == {"timestamp": [1, 2], "segment": [1, 2], "score": 0.5}


def test_proposals_have_scores_in_place_of_sentences(tmp_path):
    (tmp_path / "p.json").write_text(json.dumps({"a": [{"segment": [0, 1], "score": 0.5}]}))
    submission = read_predictions(tmp_path / "p.json")
    assert (submission.events, submission.captioned) == ({"a": [Event(0, 1, "", 0.5)]}, False)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"sentence": "x"}, 'no "timestamp"'),
        ({"timestamp": [0, 1]}, 'no "sentence"'),
        (GOOD | {"timestamp": [1]}, r'"timestamp" is \[1\] but must be \[start, end\]'),
        (GOOD | {"timestamp": [0, 1, 2]}, "two finite numbers"),
        (GOOD | {"timestamp": [0, float("nan")]}, "two finite numbers"),
        (GOOD | {"timestamp": [0, "1:30"]}, "1:30"),
        (GOOD | {"timestamp": [False, True]}, "two finite numbers"),
        (GOOD | {"sentence": None}, "must be text"),
        (GOOD | {"sentence": ["He", "scores"]}, "must be text"),
        (GOOD | {"score": "high"}, "a finite number"),
        (GOOD | {"score": 1}, "Give one to every event"),
        ("He scores.", "expected an object"),
    ],
)
def test_a_malformed_event_is_refused_with_its_video_and_cause(tmp_path, event, cause):
    (tmp_path / "p.json").write_text(json.dumps({"results": {"a": [GOOD], "b": [GOOD, event]}}))
    with pytest.raises(CourtsideError, match=cause) as refusal:
        read_predictions(tmp_path / "p.json")
    assert "p.json" in str(refusal.value)
    assert "video b, event 2" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"results": {}}', "no predictions found"),
        ('{"results": []}', "no predictions found"),
        ('{"results": {"a": null}}', "video a: expected a list"),
        ('{"a": [{"timestamp": [0, 1], "text": "x"}]}', 'video a, event 1: it has no "sentence"'),
        ('{"results": {"a": [', "line 1, column 20: not valid JSON"),
    ],
)
def test_a_malformed_file_is_refused(tmp_path, text, cause):
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(CourtsideError, match=cause):
        read_predictions(tmp_path / "p.json")


def test_coco_ids_match_as_numbers_or_text(tmp_path):
    entries = [{"image_id": 7.0, "caption": "x"}, {"video_id": "7", "caption": "y"}]
    assert parse_captions({"annotations": entries}, tmp_path) == {"7": ["x", "y"]}


@pytest.mark.parametrize(
    ("entries", "cause"),
    [([], "no captions"), ([GOOD], 'no "image_id"'), ([{"image_id": 7}], 'video 7: "caption"')],
)
def test_malformed_coco_captions_are_refused(tmp_path, entries, cause):
    with pytest.raises(CourtsideError, match=cause):
        parse_captions(entries, tmp_path)
