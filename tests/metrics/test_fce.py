from math import sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from courtside.errors import CourtsideError
from courtside.metrics.fce import fce, read_verbs, verb_accuracy
from courtside.metrics.meteor import Alignment, Match
from courtside.metrics.method import Method
from courtside.metrics.scoring import score_files

VERBS = read_verbs()


@pytest.mark.parametrize("form", ["{}", "the man {} the ball"])
@pytest.mark.parametrize(
    ("candidate", "reference", "factor"),
    [
        ("dribbles passes", "dribbles passes", 1),
        ("passes dribbles", "dribbles passes", 0),
        ("dribbles passes dunks", "dribbles passes", sqrt(2 / 3)),
        ("passes dribbles shoots", "dribbles passes shoots", sqrt(2 / 3)),
    ],
)
def test_wrong_and_misordered_verbs_scale_meteor(meteor, form, candidate, reference, factor):
    pair = tuple(form.format(" and ".join(verbs.split())) for verbs in (candidate, reference))
    comparison = meteor.compare([pair])[pair]
    assert comparison.score > 0.2
    assert fce(comparison, VERBS) == pytest.approx(factor * comparison.score)


@pytest.mark.parametrize(
    ("candidate", "reference", "factor"),
    [
        ("a tall man", "a man", 1),
        ("a tall man", "a man dunks", 0),
        ("a man dunks", "a man", 0),
        ("a man dunks", "a man dribbles and dunks", 1),
        ("a man dribbled the ball", "a man dribbles the ball", 1),
    ],
)
def test_sentences_with_fewer_than_two_verbs(meteor, candidate, reference, factor):
    comparison = meteor.compare([(candidate, reference)])[candidate, reference]
    assert comparison.score > 0.1
    assert fce(comparison, VERBS) == pytest.approx(factor * comparison.score)


@given(st.permutations(range(6)), st.integers(2, 6))
def test_the_factor_equals_a_literal_equation_12(order, matched):
    matches = [Match(range(i, i + 1), range(j, j + 1)) for i, j in enumerate(order[:matched])]
    errors = 0
    for i in range(matched):
        for j in range(matched):
            errors += (i - j) * (order[i] - order[j]) < 0
    expected = sqrt(matched / 6) * sqrt(1 - errors / 2 / (matched * (matched - 1) / 2))
    accuracy = verb_accuracy(Alignment(["pass"] * 6, ["pass"] * 6, matches), VERBS)
    assert accuracy.factor == pytest.approx(expected)


def test_verbs_inside_a_paraphrase_are_matched_and_in_order():
    words = ["takes", "a", "shot"], ["he", "shoots"]
    accuracy = verb_accuracy(Alignment(*words, [Match(range(3), range(2))]), VERBS)
    assert accuracy.matched_verbs == [("takes", "shoots"), ("shot", "shoots")]
    assert accuracy.factor == 1


def test_a_corpus_takes_each_sentences_best_reference_then_the_mean(meteor, save):
    true = [(1, "he passes and he dribbles"), (1, "a man dribbles"), (2, "he dunks")]
    predicted = [(1, "he dribbles and he passes"), (2, "he dunks")]
    paths = [
        save(name, [{"image_id": key, "caption": caption} for key, caption in captions])
        for name, captions in [("predicted.json", predicted), ("true.json", true)]
    ]
    scores = score_files(*paths, explain=True, meteor=meteor)
    swapped, partial = meteor.scores([predicted[0][1]] * 2, [true[0][1], true[1][1]])
    assert swapped > partial
    assert scores["FCE"] == pytest.approx(100 * (partial * sqrt(1 / 2) + 1) / 2)
    first = scores["explanations"][0]
    assert first["reference"] == "a man dribbles"
    assert first["matched_verbs"] == [("dribbles", "dribbles")]
    assert (first["verb_precision"], first["order_accuracy"]) == (0.5, 1)


def test_users_verbs_replace_the_default(meteor, files, tmp_path):
    paths = files({"a": [(0, 1, "she stirs and chops")]}, {"a": [(0, 1, "she chops and stirs")]})
    (tmp_path / "cooking.txt").write_text("chops\nstirs\n")
    default = score_files(*paths, meteor=meteor)
    cooking = score_files(*paths, Method(verbs=tmp_path / "cooking.txt"), meteor=meteor)
    assert default["FCE"] == pytest.approx(default["METEOR"])
    assert (cooking["FCE"], cooking["verbs"]) == (0, "cooking.txt")


def test_a_verb_list_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "verbs.txt"
    path.write_bytes(b'\xef\xbb\xbfChops, stirs;"fries"\r\n\r\n# mine\r\n boils\tbakes # too')
    assert read_verbs(path) == {"chops", "stirs", "fries", "boils", "bakes"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"# none\n", "no verbs"), (b"pass\nlay-up\n", "line 2: 'lay-up'"), (b"saut\xe9", "UTF-8")],
)
def test_an_unusable_verb_list_is_refused(tmp_path, content, cause):
    (tmp_path / "verbs.txt").write_bytes(content)
    with pytest.raises(CourtsideError, match=rf"verbs\.txt.*{cause}"):
        read_verbs(tmp_path / "verbs.txt")
