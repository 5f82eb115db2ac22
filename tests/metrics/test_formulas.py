"""The parts that need no Java, each against a slow or worked-out version."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocoevalcap.cider.cider import Cider

from courtside.basketball.events import Event
from courtside.metrics.cider import cider
from courtside.metrics.overlap import precision_recall, tiou
from courtside.metrics.pairing import Segment, dense_segments, nonsense_word
from courtside.metrics.proposals import recall_curve
from courtside.metrics.soda import best_ordered_sum
from courtside.metrics.tally import Tally, interval


def events(*spans):
    return [Event(start, end, f"{start}-{end}") for start, end in spans]


def sentences(least):
    return st.lists(st.sampled_from("abcd"), min_size=least, max_size=9).map(" ".join)


references = st.lists(sentences(1), min_size=1, max_size=3).map(tuple)


@given(st.lists(st.builds(Segment, sentences(0), references), min_size=1, max_size=6))
def test_cider_equals_pycocoevalcaps(segments):
    ours = {i: [segment.candidate] for i, segment in enumerate(segments)}
    true = {i: list(segment.references) for i, segment in enumerate(segments)}
    assert cider(segments) == pytest.approx(Cider().compute_score(true, ours)[1], abs=1e-9)


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.floats(0, 1)))
def test_sodas_matching_is_the_best_of_all_that_keep_order(gains):
    rows, columns = gains.shape
    best = max(
        gains[list(some_rows), list(some_columns)].sum()
        for size in range(1, min(rows, columns) + 1)
        for some_rows in combinations(range(rows), size)
        for some_columns in combinations(range(columns), size)
    )
    assert best_ordered_sum(gains.tolist()) == pytest.approx(best)


def test_empty_and_backward_events_overlap_nothing():
    overlaps = tiou(events((0, 4), (2, 2), (3, 1)), events((2, 6), (2, 2), (3, 1)))
    assert overlaps.tolist() == [[1 / 3, 0, 0], [0, 0, 0], [0, 0, 0]]


def test_precision_and_recall_each_take_their_best_file_and_miss_an_exact_tie():
    files = [events((0, 10), (10, 20), (50, 60)), events((0, 5))]
    precision, recall = precision_recall(events((0, 10), (10, 20)), files)
    assert precision.tolist() == [1, 1, 1, 1]
    assert recall.tolist() == [1, 2 / 3, 2 / 3, 2 / 3]


def test_2017_forgets_unmatched_predictions_except_the_last():
    predicted, true = events((20, 30), (0, 10), (40, 50)), events((0, 10))
    everything = (("20-30", ("?",)), ("0-10", ("0-10",)), ("40-50", ("?",)))
    assert dense_segments(predicted, true, 2018, "?") == [everything] * 4
    assert dense_segments(predicted, true, 2017, "?") == [everything[1:]] * 4


def test_the_nonsense_word_cannot_be_predicted():
    guess = nonsense_word([])
    assert nonsense_word([f"a {guess}"]) not in f"a {guess}"


def test_recall_keeps_the_same_share_of_each_videos_proposals():
    def ranked(count, right):
        return [Event(0, 1 if n == right else 9, "", -n) for n in reversed(range(count))]

    # Half are kept: 150 and 50. So the 150th of the first counts, and the 51st of the second not.
    curve = recall_curve([ranked(300, 149), ranked(100, 50)], [events((0, 1))] * 2)
    assert curve.proposals_per_video == pytest.approx(np.arange(1, 101))
    assert curve.average_recall.tolist() == [0] * 99 + [0.5]
    assert curve.auc.percent() == pytest.approx(100 * (0.5 / 2) / 100)


def test_the_bootstrap_interval_of_a_mean_is_the_textbook_one():
    values = np.random.default_rng(1).uniform(size=400)
    margin = 1.96 * values.std() / 20
    expected = 100 * (values.mean() + np.array([-margin, margin]))
    assert interval(Tally.mean(values).resampled(4000, seed=0)) == pytest.approx(expected, abs=0.2)
