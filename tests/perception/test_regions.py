from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scenes import WHITE, detections, follow, person

from courtside.perception.detector.class_map import paint_class_map
from courtside.perception.features.clips import clip_features, clip_spans
from courtside.perception.features.regions import pool_regions
from courtside.perception.geometry import box_means
from courtside.perception.tracking.kits import Teams

FEATURES = np.random.default_rng(0).random((20, 40, 3))


def pooled(things, painted):
    class_map = paint_class_map(detections(painted), Teams(np.eye(2, 3)), 80, 80)
    return pool_regions(FEATURES, follow([things] * 4)[0], class_map)


def test_players_and_their_unions_match_slices_of_the_feature_map():
    cells = [(4, 6), (20, 10), (31, 14)]
    things = [person(x / 40, y / 20, WHITE, score=0.9 - x / 100) for x, y in cells]
    result = pooled(things, things)
    assert result.present.tolist() == [True] * 3 + [False] * 7
    for region, pair in enumerate([(n, n) for n in range(10)] + list(combinations(range(10), 2))):
        expected = np.zeros(3)
        if max(pair) < 3:
            xs, ys = zip(*(cells[n] for n in pair), strict=True)
            expected = FEATURES[min(ys) - 2 : max(ys) + 2, min(xs) - 1 : max(xs) + 1].mean((0, 1))
        np.testing.assert_allclose(result.regions[region], expected, atol=1e-5)


def test_the_map_chooses_the_ten():
    things = [person(0.05 + 0.08 * n, 0.5, WHITE) for n in range(12)]
    assert sorted(pooled(things, things[2:]).slot) == list(range(2, 12))


def test_a_box_smaller_than_a_cell_takes_that_cell():
    np.testing.assert_allclose(
        box_means(FEATURES, np.array([[0.51, 0.26, 0.52, 0.27]]))[0], FEATURES[5, 20], 1e-5
    )


@given(st.integers(1, 30), st.integers(1, 8), st.integers(1, 8))
def test_streamed_clips_match_slices_of_the_whole_video(samples, length, stride):
    embeddings = np.random.default_rng(0).random((samples, 2))
    spans = clip_spans(samples, length, stride)
    assert len(spans) == -(-samples // stride)
    for (start, end), clip in zip(spans, clip_features(iter(embeddings), spans), strict=True):
        rows = embeddings[start:end]
        change = np.abs(rows[1:] - rows[:-1]).mean(0) if len(rows) > 1 else np.zeros(2)
        np.testing.assert_allclose(clip, [*rows.mean(0), *change])
