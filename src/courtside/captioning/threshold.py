"""Choosing the confidence from which a narrator's events are kept."""

from collections.abc import Mapping, Sequence

import numpy as np

from courtside.basketball.events import Event
from courtside.captioning.segments import is_annotated, segments_of, temporal_iou
from courtside.corpus.annotations import Annotation


def best_threshold(
    proposed: Mapping[str, Sequence[Event]], truth: Mapping[str, Annotation]
) -> float:
    """The confidence at which F1 in the annotated stretches, at a temporal IoU above 0.5, is best.

    Proposals hardly overlap, so at that IoU no two can match one true event.
    """
    scored, true_count = [], sum(len(annotation.events) for annotation in truth.values())
    for video, annotation in truth.items():
        segments = segments_of(events := proposed[video])
        matched = (temporal_iou(segments, segments_of(annotation.events)) > 0.5).any(1).tolist()
        known = np.flatnonzero(is_annotated(annotation, segments.mean(1))).tolist()
        scored += [(events[n].score or 0.0, matched[n]) for n in known]
    if not scored:
        return 0.5
    scores, hits = np.array(sorted(scored, reverse=True)).T
    f1 = 2 * hits.cumsum() / (np.arange(1, len(hits) + 1) + true_count)
    # With no match at all, the best that can be done is to say as many things as are true.
    last = int(f1.argmax()) if hits.any() else min(true_count, len(hits)) - 1
    # Halfway to the next proposal, so that the choice does not hang on one score.
    return round(float(scores[last] + np.append(scores, 0)[last + 1]) / 2, 4)
