import json

import pytest

from courtside.corpus.annotations import Annotation, read_annotations, repair
from courtside.corpus.events import Event
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError

CLEAN = {"a": {"duration": 5, "timestamps": [[0, 1.5]], "sentences": ["José passes."]}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_read_the_same(tmp_path, encoding):
    text = json.dumps(CLEAN, indent=1, ensure_ascii=False)
    (tmp_path / "a.json").write_text(text, encoding, newline="\r\n")
    assert read_annotations(tmp_path / "a.json")["a"].events == (Event(0, 1.5, "José passes."),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": {"timestamps": [[0, 1]],}}', "line 1, column"),
        ("[]", "Expected ActivityNet's layout"),
        ('{"a": {"timestamps": [[0, 1]], "sentences": []}}', "video a: it has 1 timestamps but 0"),
        ('{"a": {"timestamps": [[0, "x"]], "sentences": ["s"]}}', r"video a, timestamps\[0\]\[1\]"),
        ('{"a": {"timestamps": [[0, NaN]], "sentences": ["s"]}}', "finite"),
        ('{"a": {"times": [], "sentences": ["s"]}}', "video a, timestamps"),
        ('{"a": {"timestamps": [], "sentences": []}, "a": {}}', '"a" twice'),
    ],
)
def test_mistakes_are_named_with_their_place(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(CourtsideError, match=rf"a\.json.*{message}"):
        read_annotations(tmp_path / "a.json")


def test_repair_clips_skips_and_sorts_with_one_warning(tmp_path, caplog):
    times, sentences = [[3, 5.2], [2, 1], [1, 1], [0, 2]], [" He\nshoots. ", "b", "c", "First."]
    entry = {"duration": 5, "timestamps": times, "sentences": sentences}
    (tmp_path / "a.json").write_text(json.dumps({"a": entry}))
    events = repair(read_annotations(tmp_path / "a.json"))[0]["a"].events
    assert events == (Event(0, 2, "First."), Event(3, 5, "He shoots."))
    [warning] = caplog.messages
    assert "1 events were clipped" in warning
    assert "2 were skipped" in warning


def test_activitynet_loads_as_published(test_data):
    [annotations] = repair(read_annotations(test_data / "activitynet/train.json"))
    assert len(annotations) == 10_009
    assert all(0 <= e.start < e.end <= a.duration for a in annotations.values() for e in a.events)


def test_youcook2s_own_layout_reads_as_activitynets(tmp_path):
    steps = [{"segment": [2, 9], "id": 0, "sentence": "chop onions"}]
    entry = {"duration": 20.5, "subset": "training", "recipe_type": "113", "annotations": steps}
    (tmp_path / "a.json").write_text(json.dumps({"database": {"x": entry}}))
    assert read_annotations(tmp_path / "a.json") == {
        "x": Annotation((Event(2, 9, "chop onions"),), 20.5, "training")
    }


def test_a_sentence_survives_the_vocabulary_and_rare_words_do_not():
    vocabulary = Vocabulary.build(["He hits a three-pointer, José's first!", "he hits"])
    said = vocabulary.decode(vocabulary.encode("he hits José's three-pointer"))
    assert said == "He hits josé's three-pointer."
    assert Vocabulary.build(["he hits it", "he hits"], min_count=2).known == ("he", "hits")
