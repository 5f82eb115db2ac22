import json

import pytest

from courtside.basketball.actions import Action, Facts, Outcome
from courtside.basketball.commentary import describe, phrases
from courtside.basketball.events import Event, Play
from courtside.corpus.english import as_play, read_facts, reconcile

SENTENCES = {
    ("layup", "made"): [
        "He drives and makes a layup.",
        "He lays the ball in and scores.",
        "He makes a lay up.",
        "She catches the pass, dribbles twice and lays it in.",
        "He grabs the rebound and scores on a layup.",
        "He fakes a jump shot, drives and hits the reverse layup.",
        "After Jones misses a three-pointer, Reed makes a layup.",
        "Stone 2' Driving Finger Roll Layup (12 PTS) (Reed 3 AST)",
        "GOOD! LAYUP by Stone",
        "Stone Layup Shot: Made",
    ],
    ("layup", "missed"): [
        "Kim Reed blocks Ada Stone 's 2-foot driving layup",
        "A. Stone misses 2-pt layup from 2 ft (block by K. Reed)",
        "He steals the ball but can\u2019t make the layup.",
    ],
    ("layup", None): [
        "He goes in for a layup.",
        "He tries to make a layup.",
        "He makes an attempt at a layup.",
    ],
    ("dunk", None): ["He dunks after Reed missed.", "He hits the rim with a dunk."],
    ("jump_shot", "made"): [
        "Curry makes 3-pt jump shot",
        "S. Curry makes 3-pt jump shot from 26 ft (assist by D. Green)",
        "Ada Stone makes 26-foot three point step back jumper (Kim Reed assists)",
        "Stone made Three Point Jumper. Assisted by Reed.",
        "Stone 26' 3PT Jump Shot (3 PTS)",
        "She drains a three off the dribble.",
        "The jumper from the free-throw line is good.",
    ],
    ("jump_shot", "missed"): [
        "He takes a jump-shot but does not score.",
        "MISS Stone 25' 3PT Pullup Jump Shot",
        "A player takes a three and misses.",
        "A missed jump shot by Stone.",
        "He misses a jumper and Reed grabs the rebound.",
        "Her jumper doesn't go in.",
    ],
    ("dunk", "made"): ["Ada Stone makes alley oop dunk shot (Kim Reed assists)"],
    ("free_throw", "made"): [
        "He shoots a FREE THROW and makes it.",
        "Stone makes free throw 1 of 2",
        "Stone Free Throw 2 of 2 (8 PTS)",
    ],
    ("shot", "made"): [
        "He scores after a missed jump shot.",
        "After a missed jump shot he scores.",
        "He scores off Reed's missed layup.",
        "He scores after the jumper is blocked.",
        "He rebounds his own miss and scores.",
        "She shoots, is not guarded, and scores.",
        "Stone makes two point shot",
        "Stone makes 7-foot hook shot",
        "He tips it in.",
        "She puts the rebound back in.",
    ],
    ("shot", "missed"): ["The shot is blocked.", "He drives and misses.", "He fails to score."],
    ("shot", None): [
        "He shoots and does not miss.",
        "He makes a move and shoots.",
        "He misses the jumper, but then makes a layup.",
    ],
    ("pass", None): [
        "He drives and passes to a shooter.",
        "She makes the pass from the free throw line.",
        "He fakes a shot and passes.",
        "He dribbles to the free-throw circle and hands the ball off.",
        "He passes to Reed, who scores.",
        "He throws a bounce pass to Reed for a layup.",
        "A player (Dunk City) passes.",
        "He passes instead of shooting.",
    ],
    ("rebound", None): [
        "He rebounds the missed shot.",
        "He grabs the rebound after a missed free throw.",
        "He gets the rebound off a missed jump shot and passes.",
        "Reed REBOUND (Off:0 Def:1)",
        "Defensive rebound by K. Reed",
    ],
    ("steal", None): [
        "A defender intercepts the pass.",
        "Ada Stone bad pass (Kim Reed steals)",
        "Turnover by A. Stone (bad pass; steal by K. Reed)",
    ],
    ("dribble", None): ["He receives a long pass and drives.", "She dribbles, looking to pass."],
    (None, None): [
        "The shot clock runs out as the passers-by watch.",
        "Shooting foul by K. Reed (drawn by A. Stone)",
        "The score is tied.",
        "",
    ],
}


@pytest.mark.parametrize(("facts", "sentences"), SENTENCES.items(), ids=map(str, SENTENCES))
def test_a_sentence_gives_its_main_action_and_that_ones_outcome(facts, sentences):
    assert {text: read_facts(text) for text in sentences} == dict.fromkeys(sentences, facts)


def test_stock_sentences_in_subtitles_read_back_as_their_facts():
    for action in set(Action) - {Action.HOLD, Action.OTHER}:
        for outcome in (None, *Outcome) if action.family is Action.SHOT else [None]:
            facts = Facts(action, outcome)
            assert {read_facts(describe(phrase)) for phrase in phrases(facts)} == {facts}


def test_real_sentences_give_the_facts_that_they_are_labelled_with(test_data):
    agree = [
        read_facts(sentence) == (None if action in ("hold", "other") else action, outcome)
        for video in json.loads((test_data / "plays/annotations.json").read_text()).values()
        for sentence, action, outcome in zip(
            video["sentences"], video["actions"], video["outcomes"], strict=True
        )
    ]
    assert sum(agree) >= 0.97 * len(agree)


@pytest.mark.parametrize(
    ("stated", "facts"),
    [
        ((Action.DUNK, Outcome.MISSED), ("dunk", "missed")),
        ((Action.DUNK, None), ("dunk", None)),
        ((None, Outcome.MISSED), ("layup", "missed")),
        ((Action.PASS, Outcome.MADE), ("pass", None)),
        ((None, None), ("layup", "made")),
    ],
)
def test_fields_win_over_the_sentence(stated, facts):
    assert as_play(Play(0, 1, "He makes a layup.", None, *stated)).facts == facts


def test_no_team_and_no_contradiction_is_left_in_the_words_to_learn():
    events = [
        Play(0, 1, "A player (Bulls) whips it over.", action=Action.PASS, team="Suns :)"),
        Play(1, 2, "A player (Suns :)) drives.", action=Action.DRIBBLE, team="Suns :)"),
        Play(2, 3, "A Heat player passes.", team="Heat"),
        Play(3, 4, "He nails a jumper.", None, Action.LAYUP, Outcome.MISSED),
        Event(4, 5, "A cook (left) stirs."),
    ]
    assert [event.sentence for event in reconcile(events)] == [
        "A player whips it over.",
        "A player drives.",
        "A player passes.",
        "A player goes up for a layup but misses.",
        "A cook (left) stirs.",
    ]
