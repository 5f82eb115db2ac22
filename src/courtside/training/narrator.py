"""Training the narrator: what the data decides, the loop, and the threshold for narrating."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from courtside.captioning.batch import collate
from courtside.captioning.daps import Windows, cluster_anchors
from courtside.captioning.narrator import DataShape, Narrator
from courtside.captioning.segments import temporal_iou
from courtside.corpus.annotations import Annotation, any_timed
from courtside.corpus.events import Event
from courtside.settings.models import NarratorSettings, TrainingSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.examples import NarratorExamples, segments_of
from courtside.training.loop import Data, Resume, Trainer
from courtside.training.narration import propose_events
from courtside.training.preparation import training_record, training_vocabulary, usable_validation

MOST_OVERLAP = 0.15


def fit_narrator(
    features: Path,
    train: Mapping[str, Annotation],
    validation: Mapping[str, Annotation],
    folder: Path,
    *,
    network: NarratorSettings,
    training: TrainingSettings,
    compute: Compute,
    seed: int,
) -> Checkpoint:
    vocabulary = training_vocabulary(train, training.min_word_count)
    validation = usable_validation(validation)
    examples = NarratorExamples(features, train, vocabulary, augment=training.augment)
    held_out = NarratorExamples(features, validation, vocabulary, augment=False)

    torch.manual_seed(seed)
    shape = _data_shape(examples, len(vocabulary), network, seed)
    model = Narrator(network, shape.model_copy(update={"timed": any_timed(train.values())}))
    trainer = Trainer(model, training, compute)
    caches = [
        (cache.header, cache.path.stat().st_mtime_ns)
        for video in (examples.videos | held_out.videos).values()
        for cache in (video.descriptors, video.regions, video.clips)
    ]
    resume = Resume.of(folder / "resume.pt", caches, train, validation, network, training, seed)
    best_epoch = trainer.fit(Data(examples, held_out or None, collate), resume, seed)

    judged, truth = (held_out, validation) if validation else (examples, train)
    proposed = [propose_events(model, judged.videos[video], MOST_OVERLAP) for video in truth]
    threshold = best_threshold(proposed, [annotation.events for annotation in truth.values()])
    seen = examples.fingerprints(), held_out.fingerprints()
    record = training_record(training, seed, best_epoch, train, *seen)
    layout = next(iter(examples.videos.values())).layout
    checkpoint = Checkpoint(model, vocabulary, layout, threshold, MOST_OVERLAP, record)
    checkpoint.finish(folder, trainer.curves)
    return checkpoint


def _data_shape(
    examples: NarratorExamples, vocabulary: int, network: NarratorSettings, seed: int
) -> DataShape:
    step = next(iter(examples.videos.values())).clip_step
    lengths = [event.end - event.start for *_, events in examples.stretches for event in events]
    seconds = network.proposal_window or 1.5 * float(np.percentile(lengths, 90))
    windows = Windows(max(round(seconds / step), 2), step)
    targets = [
        target
        for _, start, end, events in examples.stretches
        for target in windows.targets(int(np.ceil((end - start) / step)), segments_of(events))
    ]
    sample = examples[0]
    return DataShape(
        vocabulary=vocabulary,
        region_channels=sample.regions.shape[-1],
        clip_channels=sample.clips.shape[-1],
        clip_step=step,
        window_steps=windows.steps,
        anchors=cluster_anchors(torch.cat(targets), network.anchors, seed).tolist(),
    )


def best_threshold(proposed: Sequence[Sequence[Event]], truth: Sequence[Sequence[Event]]) -> float:
    """The confidence at which the proposals' F1, at a temporal IoU above 0.5, is highest.

    Proposals hardly overlap, so at that IoU no two can match one true event.
    """
    scored = []
    for events, true in zip(proposed, truth, strict=True):
        right = (temporal_iou(segments_of(events), segments_of(true)) > 0.5).any(1).tolist()
        scored += [(event.score or 0.0, hit) for event, hit in zip(events, right, strict=True)]
    if not scored:
        return 0.5
    scores, hits = np.array(sorted(scored, reverse=True)).T
    f1 = 2 * hits.cumsum() / (np.arange(1, len(hits) + 1) + sum(map(len, truth)))
    # With no match at all, the best that can be done is to say as many things as are true.
    last = int(f1.argmax()) if hits.any() else min(sum(map(len, truth)), len(hits)) - 1
    # Halfway to the next proposal, so that the choice does not hang on one score.
    return round(float(scores[last] + np.append(scores, 0)[last + 1]) / 2, 4)
