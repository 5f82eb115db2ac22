"""The real text reader, on drawn graphics."""

from dataclasses import replace

import numpy as np
import pytest
from footage import graphic
from PIL import Image, ImageDraw, ImageFont

from courtside.cache.records import Scoreboard
from courtside.cache.store import stack
from courtside.perception.scoreboard.follower import ScoreboardFollower
from courtside.perception.scoreboard.layout import find_layout
from courtside.perception.scoreboard.steadying import steady
from courtside.perception.scoreboard.tokens import Kind, Token, find_tokens
from courtside.perception.text import Text, TextReader
from courtside.settings.section import Compute


@pytest.fixture(scope="module")
def reader():
    return TextReader(Compute())


def test_it_follows_a_graphic_that_grows_a_digit_vanishes_and_slides(reader):
    shown = [((98, 87), 300)] * 2 + [((101, 87), 300)] * 2 + [(None, 0)] + [((101, 89), 420)] * 4
    follower, rows = ScoreboardFollower(reader), []
    for second, (score, left) in enumerate(shown):
        picture = graphic(score, 482 - second, left)
        rows += [follower(picture, second + n / 5) for n in range(5)]
    read = steady(stack(rows), 5)[4::5]
    seconds = [0, 1, 2, 3, 7, 8]
    assert read.score[seconds].tolist() == [list(shown[second][0]) for second in seconds]
    assert read.clock[seconds].tolist() == [482 - second for second in seconds]
    assert set(read.period[seconds]) == {3}
    assert read.score[4].tolist() == [-1, -1]


def test_no_field_is_read_while_the_graphic_is_off(reader, monkeypatch):
    follower, shown = ScoreboardFollower(reader), graphic((98, 87), 482)
    assert follower(shown, 0).score.tolist() == [98, 87]
    assert 0.6 < follower.box[1] < follower.box[3] < 1
    monkeypatch.setattr(reader, "read", None)
    monkeypatch.setattr(reader, "find", lambda _: np.zeros((0, 4)))
    crowd = np.random.default_rng(0).integers(0, 255, shown.shape, np.uint8)
    assert all(follower(crowd, 1 + n / 10).clock == -1 for n in range(30))
    assert follower(shown, 5).score.tolist() == [98, 87]


def test_what_passes_behind_a_translucent_graphic_is_seldom_read_and_hides_no_basket(
    reader, monkeypatch
):
    def seen(score, sample):
        picture = graphic(score, 482)
        return np.maximum(picture, 90 * (sample % 2)).astype(np.uint8)

    follower, reads, read = ScoreboardFollower(reader), [], reader.read
    assert follower(seen((98, 87), 0), 0).score.tolist() == [98, 87]
    monkeypatch.setattr(reader, "read", lambda crop: reads.append(crop) or read(crop))
    for sample in range(1, 21):
        assert follower(seen((98, 87), sample), sample / 10).score.tolist() == [98, 87]
    assert len(reads) <= 20 + 2 * 3, "The clock each time, and the three other fields twice."
    assert follower(seen((98, 89), 21), 2.1).score.tolist() == [98, 89]


@pytest.mark.parametrize(("before", "after"), [(26, 28), (25, 26), (28, 29), (36, 38), (20, 23)])
def test_a_digit_that_hardly_changes_in_thin_grey_type_is_reread(reader, before, after):
    def drawn(score):
        pen = ImageDraw.Draw(image := Image.new("RGB", (1280, 720), (20, 22, 30)))
        for text, x, size in (score, 415, 37), (21, 600, 37), ("2nd", 725, 27), ("8:30", 800, 29):
            pen.text((x, 668), str(text), (130, 130, 130), ImageFont.load_default(size), "lm")
        return np.asarray(image)

    follower, changed = ScoreboardFollower(reader), drawn(after)
    assert follower(drawn(before), 0).score.tolist() == [before, 21]
    readings = [follower(changed, sample / 10) for sample in range(1, 12)]
    assert readings[-1].score.tolist() == [after, 21]


def test_a_video_without_a_graphic_is_searched_ever_more_seldom():
    class Blind:
        searches = 0

        def find(self, _band):
            self.searches += 1
            return np.zeros((0, 4))

    follower, picture = ScoreboardFollower(blind := Blind()), graphic(None, 0)
    assert all(follower(picture, n / 10).clock == -1 for n in range(600))
    assert blind.searches <= 14


def test_a_graphic_that_comes_late_is_read_the_same_without_the_ignored_pictures(reader):
    def clocks(*, skips):
        follower, blank, shown = ScoreboardFollower(reader), graphic(None, 0), graphic((8, 7), 482)
        read, skipped = [], 0
        for time in np.arange(70) / 10:
            skipped += (is_skipped := skips and follower.ignores(time))
            read.append(follower(blank if is_skipped or time < 3 else shown, time).clock)
        return read, skipped

    (whole, _), (sparse, skipped) = clocks(skips=False), clocks(skips=True)
    assert whole == sparse and whole[-1] == 482 and skipped > 40


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("Q48:36|11", [("PERIOD", 4), ("CLOCK", 516), ("NUMBER", 11)]),
        ("3RD 10:00 :15", [("PERIOD", 3), ("CLOCK", 600)]),
        ("OT 08.9", [("PERIOD", 5), ("CLOCK", 8.9)]),
        ("1715 FMP", [("NUMBER", 17), ("NUMBER", 15)]),
        ("64.2% (8)", []),
        ("2024/04/1517:59:18", []),
        ("04-15-2024 Mon 17:59", []),
        ("15.04.2024", []),
        ("4/15/24 5:59 PM", []),
        ("Apr 15, 2024 17:59", []),
        ("15 March 2024", []),
        ("MARS 20-24", [("NUMBER", 20), ("NUMBER", 24)]),
    ],
)
def test_fields_that_are_read_as_one_line_are_told_apart(line, tokens):
    text = Text(line, 12.0 * np.arange(len(line)) + 6, np.ones(len(line)))
    found = find_tokens(text, np.array([0, 0, 12 * len(line), 30]))
    assert [(token.kind.name, token.value) for token in found] == tokens


def token(kind, value, left, right, height=26):
    return Token(Kind[kind], value, np.array([left, 660, right, 694.0]), 1.0, False, height)


@pytest.mark.parametrize(
    ("first", "fouls_height"), [([(6, 140, 166), (5, 168, 190)], 18), ([(65, 140, 190)], 30)]
)
def test_neither_a_score_read_in_halves_nor_tall_fouls_pass_for_the_score(first, fouls_height):
    tokens = [token("NUMBER", *part) for part in (*first, (67, 358, 413))]
    tokens += [token("NUMBER", 0, left, left + 22, fouls_height) for left in (210, 430)]
    tokens += [token("PERIOD", 3, 454, 512, 17), token("CLOCK", 635, 510, 591, 23)]
    assert find_layout(tokens).score == [65, 67]


def raw(scores, clocks):
    return Scoreboard(np.repeat(scores, 10, 0), np.ones(10 * len(scores)), np.repeat(clocks, 10))


def test_time_rejects_misreadings():
    scores = [(30, 34)] * 3 + [(38, 34), (30, 34), (1, 0), (30, 34)] + [(30, 37)] * 3
    clocks = [600, 599, 598, 197, 596, 595, 594, 593, 592, 591]
    read = steady(raw(scores, clocks), 10)[5::10]
    assert {tuple(score) for score in read.score} == {(30, 34), (30, 37), (-1, -1)}
    assert read.clock.tolist() == [600, 599, 598, -1, *clocks[4:]]


def test_a_shot_clock_is_no_score():
    assert (
        steady(raw([(34, 24 - n) for n in range(9)], range(600, 591, -1)), 10).score == -1
    ).all()


def test_two_counters_with_no_clock_or_period_are_no_score():
    counters = replace(raw([(4, 9), (4, 10), (5, 11)], [-1] * 3), period=np.full(30, -1))
    assert (steady(counters, 10).score == -1).all()


def test_makes_and_attempts_are_no_score_but_two_free_throws_across_a_break_are():
    counted = raw([(4, 9)] * 3 + [(4, 10)] * 3 + [(5, 11)] * 3, [-1] * 9)
    assert (steady(counted, 10).score == -1).all()
    game = raw([(4, 9)] * 3 + [(-1, -1)] * 3 + [(5, 10)] * 3, [-1] * 9)
    assert steady(game, 10).score[[0, -1]].tolist() == [[4, 9], [5, 10]]
