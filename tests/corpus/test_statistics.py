import json

import pytest
from typer.testing import CliRunner

from courtside.basketball.events import Event
from courtside.cli import app
from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.statistics import describe_corpus

PLAY = Annotation(
    (
        Event(0, 4, "A man dribbles the ball and passes to his teammate."),
        Event(2, 6, "The pass is stolen by a defender."),
        Event(8, 12, "He shoots."),
    ),
    10,
)


def test_the_figures_of_a_case_worked_out_on_paper():
    figures = describe_corpus([{"a": PLAY, "b": Annotation((), 20)}, {"c": Annotation(())}])
    expected = {
        "videos": 3,
        "sentences": 3,
        "words": 19,
        "videos_without_duration": 1,
        "seconds_per_sentence": 4,
        "percent_of_video_per_sentence": (40 + 40 + 20) / 3,
        "percent_of_video_described": (80 + 0) / 2,
        "sentences_per_second": 3 / 30,
        # Dribbles, passes, stolen and shoots, and neither "the pass" nor "is".
        "verbs_per_sentence": 4 / 3,
        "verb_ratio_percent": 100 * 4 / 19,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert sum(figures["parts_of_speech_percent"].values()) == pytest.approx(100)


def test_the_command_counts_a_users_verbs_and_says_what_is_unknown(tmp_path):
    write_annotations(path := tmp_path / "plays.json", {"a": Annotation(PLAY.events)})
    (verbs := tmp_path / "verbs.txt").write_text("pass passes")
    run = CliRunner().invoke(app, ["stats", str(path), "--verbs", str(verbs), "--json"])
    assert json.loads(run.stdout)["verbs_per_sentence"] == pytest.approx(2 / 3)
    lines = CliRunner().invoke(app, ["stats", str(path)]).stdout.splitlines()
    assert ["Sentences", "per", "second", "unknown"] in map(str.split, lines)
