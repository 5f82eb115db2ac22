"""Plays survive export and import, whatever their names and sentences hold."""

import csv
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Play
from courtside.basketball.game import GamePlay, VideoPlays
from courtside.corpus.annotations import read_annotations
from courtside.exports.selection import Search, Selection
from courtside.exports.subtitles import write_subtitles
from courtside.exports.table import write_table

TRAPS = [
    *"=+-@'\",;|\t\r\n\\<>&{}#\0\xa0\ufeff\u2060",
    *["SUM(A1)", "-->", "<b>", "{\\an8}", "&amp;", "NOTE", "WEBVTT", "none", "12", "\n\n"],
    *["0:01 0:02", "00:00:01,000 --> 00:00:02,000"],
]
pieces = st.sampled_from(TRAPS) | st.text(st.characters(codec="utf-8"), max_size=4)
texts = st.lists(pieces, min_size=1, max_size=4).map("".join).filter(str.strip)


def plain(text):
    """White space may be tidied."""
    return text and " ".join(text.split())


@st.composite
def plays(draw):
    times = sorted(draw(st.sets(st.integers(0, 10**5), min_size=2, max_size=6)))
    return [
        Play(
            start * 101 / 1000,
            end * 101 / 1000,
            draw(texts),
            action=draw(st.none() | st.sampled_from(Action)),
            outcome=draw(st.none() | st.sampled_from(Outcome)),
            team=draw(st.none() | texts),
        )
        for start, end in zip(times[::2], times[1::2], strict=False)
    ]


def tidy(plays):
    return [replace(play, sentence=plain(play.sentence), team=plain(play.team)) for play in plays]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


@settings(max_examples=100)
@given(plays(), texts, texts)
def test_a_table_gives_its_plays_back_and_holds_no_formula(folder, plays, video, name):
    game = VideoPlays("id", f"{video}.mp4", 0, 10**4, [GamePlay(**vars(p)) for p in plays], name)
    write_table(path := folder / "plays.csv", Selection([game], Search(), {}))
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [c for row in csv.reader(file) for c in row if c.startswith(tuple("=+-@\t\r"))]
    [(key, annotation)] = read_annotations(path).items()
    assert tidy(annotation.events) == tidy(plays)
    assert plain(annotation.game) == plain(name)
    assert plain(key) == plain(game.name)


@pytest.mark.parametrize("name", ["q1.srt", "q1.vtt"])
@settings(max_examples=100)
@given(plays())
def test_subtitles_give_their_times_and_sentences_back(folder, name, plays):
    write_subtitles(folder / name, plays)
    events = read_annotations(folder / name)["q1"].events
    assert [(e.start, e.end, e.sentence) for e in events] == [
        (play.start, play.end, plain(play.sentence)) for play in plays
    ]
