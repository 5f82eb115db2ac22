import json

import pytest

from courtside.corpus.actions import read_facts


@pytest.mark.parametrize(
    ("sentence", "action", "outcome"),
    [
        ("He drives and passes to a shooter.", "dribble", None),
        ("She makes the pass from the free throw line.", "pass", None),
        ("He shoots a FREE THROW and makes it.", "free_throw", "made"),
        ("He takes a jump-shot but does not score.", "jump_shot", "missed"),
        ("He lays the ball in and scores.", "layup", "made"),
        ("He makes a lay up.", "layup", "made"),
        ("She shoots, is not guarded, and scores.", "shot", "made"),
        ("He shoots and does not miss.", "shot", None),
        ("He scores.", "shot", "made"),
        ("The shot is blocked.", "shot", "missed"),
        ("He rebounds the missed shot.", "rebound", None),
        ("A defender intercepts the pass.", "steal", None),
        ("The shot clock runs out as the passers-by watch.", None, None),
        ("", None, None),
    ],
)
def test_a_sentence_is_about_its_first_action(sentence, action, outcome):
    assert read_facts(sentence) == (action, outcome)


def test_real_sentences_give_the_facts_that_they_are_labelled_with(test_data):
    agree = [
        read_facts(sentence) == (None if action in ("hold", "other") else action, outcome)
        for video in json.loads((test_data / "plays/annotations.json").read_text()).values()
        for sentence, action, outcome in zip(
            video["sentences"], video["actions"], video["outcomes"], strict=True
        )
    ]
    assert sum(agree) >= 0.97 * len(agree)
