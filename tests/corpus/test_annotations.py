import json
from dataclasses import replace

import pytest

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Event, Play
from courtside.corpus.annotations import Annotation, read_annotations, repair, write_annotations
from courtside.corpus.english import as_play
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
        ('{"a": {"timestamps": [[900, 1900]], "sentences": ["s"], "duration": 9}}', "milliseconds"),
        ('{"a": {"sentences": ["s"], "actions": ["hop"]}}', r"actions\[0\]: the action `hop`"),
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
    [annotations] = repair(read_annotations(test_data / "activitynet/val_1.json"))
    assert len(annotations) == 4_917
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
    decoded = vocabulary.decode(vocabulary.encode("he hits José's three-pointer"))
    assert decoded == "He hits josé's three-pointer."
    assert Vocabulary.build(["he hits it", "he hits"], min_count=2).known == ("he", "hits")


def table(folder, rows, heading="video,start,end,sentence,action,outcome,team,nth"):
    (folder / "plays.csv").write_text("\n".join([heading, *rows]))
    return read_annotations(folder / "plays.csv")


def test_fact_columns_give_plays_that_survive_repair_and_writing(tmp_path):
    rows = ["a,1,2,He passes.,Jump shot,MISS,Bulls,", "a,3,4,He fouls.,other,,,"]
    plays = (
        Play(1, 2, "He passes.", None, Action.JUMP_SHOT, Outcome.MISSED, "Bulls"),
        Play(3, 4, "He fouls.", action=Action.OTHER),
    )
    write_annotations(tmp_path / "a.json", *repair(table(tmp_path, rows)))
    assert read_annotations(tmp_path / "a.json")["a"].events == plays
    with pytest.raises(CourtsideError, match="row 3: the outcome `mad` is none of made, missed"):
        table(tmp_path, [rows[0], "a,3,4,He shoots.,shot,mad,,"])


@pytest.mark.parametrize(
    ("times", "duration", "stretches"),
    [
        ([(602, 604), (610, 613), (611, 612), (900, 902)], 2400, [(602, 613), (900, 902)]),
        ([(4, 6), (15, 16), (24, 26)], 33, [(0, 33)]),
        ([(1, 2)], 20, [(0, 20)]),
        ([], 600, [(0, 600)]),
    ],
)
def test_only_the_parts_with_labels_count_as_annotated(times, duration, stretches):
    events = tuple(Event(start, end, "A pass.") for start, end in times)
    assert Annotation(events, duration).stretches() == stretches


@pytest.mark.parametrize(
    ("kept", "stretches"),
    [([0, 1, 2, 3], [(0, 90)]), ([1, 3], [(4, 5), (60, 90)]), ([0, 2], [(0, 2), (7, 8)])],
)
def test_rows_that_were_filtered_from_an_export_teach_no_silence(tmp_path, kept, stretches):
    starts = [1, 4, 7, 60]
    rows = [f"a,{starts[n]},{starts[n] + 1},A play.,,,,{n + 1} of 4" for n in kept]
    write_annotations(tmp_path / "a.json", table(tmp_path, rows))
    assert replace(read_annotations(tmp_path / "a.json")["a"], duration=90).stretches() == stretches


@pytest.mark.parametrize(
    ("cells", "facts"),
    [
        ("other,", ("other", None)),
        ("Shooting foul,n/a", ("other", None)),
        ("Defensive rebound,-", ("rebound", None)),
        ("3PT shot,No good", ("jump_shot", "missed")),
        ("FreeThrow,Scored", ("free_throw", "made")),
        ("unknown,", ("layup", "made")),
    ],
)
def test_an_action_in_a_coachs_words_wins_over_the_sentence(tmp_path, cells, facts):
    [event] = table(tmp_path, [f"a,1,2,He makes a layup.,{cells},,"])["a"].events
    assert as_play(event).facts == facts


def test_with_no_outcome_column_a_shot_has_that_of_its_sentence(tmp_path):
    [clip] = table(tmp_path, ["1,2,He misses the shot.,dunk"], "start,end,sentence,action").values()
    assert clip.events[0].outcome is Outcome.MISSED


def test_a_play_that_is_struck_out_teaches_silence(tmp_path):
    [clip] = table(
        tmp_path, ["a,1,2,A pass.,pass,,,1 of 3", "a,4,5,A dunk.,None,,,2 of 3"]
    ).values()
    assert (len(clip.events), clip.stretches()) == (1, [(0, 5)])


def test_a_table_of_nothing_but_shots_teaches_no_silence(tmp_path):
    rows = [f"{video},1,2,A shot.,{kind},,," for video in "ab" for kind in ("dunk", "layup")]
    assert replace(table(tmp_path, rows)["a"], duration=9).stretches() == [(1, 2)]
