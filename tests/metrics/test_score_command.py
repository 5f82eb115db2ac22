import json
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from courtside.cli import app
from courtside.errors import CourtsideError

RIGHT, SWAPPED = "He dribbles and passes the ball.", "He passes and dribbles the ball."


@pytest.fixture
def courtside(tmp_path, monkeypatch, meteor):
    """Run the command among three small files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("courtside.metrics.scoring.Meteor", lambda: nullcontext(meteor))
    true = {"v_a": {"duration": 9, "timestamps": [[0, 4]], "sentences": [RIGHT]}}
    (tmp_path / "true.json").write_text(json.dumps(true))
    for name, sentence in [("right.json", RIGHT), ("swapped.json", SWAPPED)]:
        events = [{"timestamp": [0, 4], "sentence": sentence, "score": 1}]
        (tmp_path / name).write_text(json.dumps({"results": {"a.mp4": events}}))
    return lambda arguments: CliRunner().invoke(app, arguments)


def test_json_has_every_score_with_the_method(courtside):
    done = courtside("score right.json true.json --protocol 2018 --soda best --bootstrap 5 --json")
    scores = json.loads(done.stdout)
    for name in ("Bleu_1", "Bleu_4", "METEOR", "ROUGE_L", "FCE", "SODA_c", "Precision", "Recall"):
        assert [scores[name], *scores["intervals"][name]] == pytest.approx([100] * 3)
    assert scores["AUC"] == pytest.approx(99)
    assert (scores["protocol"], scores["soda"]["form"], done.stderr) == (2018, "best", "")


def test_explain_shows_the_verbs_and_both_factors(courtside):
    output = courtside("score swapped.json true.json --explain --true-events").stdout
    assert "matched verbs: passes = passes, dribbles = dribbles" in output
    assert "sqrt(verb precision 1.00) x sqrt(order accuracy 0.00)" in output
    assert "Protocol: true events" in output
    assert "Coverage: 1 of 1 videos" in output


def test_compare_gives_b_minus_a(courtside):
    done = courtside("compare swapped.json right.json true.json --paragraph --only-available")
    [row] = [line for line in done.stdout.splitlines() if line.startswith("FCE")]
    assert row.split() == ["FCE", "0.00", "100.00", "+100.00", "+100.00", "to", "+100.00", "*"]
    assert "Protocol: paragraph" in done.stdout
    assert "only available videos" in done.stdout


def test_files_in_the_wrong_order_are_refused_in_one_line(courtside):
    done = courtside("score true.json right.json")
    assert isinstance(done.exception, CourtsideError) and not done.stdout
    [message] = str(done.exception).splitlines()
    assert message.startswith("true.json, video v_a: expected a list of events")
