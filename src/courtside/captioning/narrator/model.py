"""The narrator of Yu et al.: what the data decides, its training, and its threshold."""

import numpy as np
import torch

from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.fitting import TrainingRun
from courtside.captioning.narrator.batch import collate
from courtside.captioning.narrator.daps import Windows, cluster_anchors
from courtside.captioning.narrator.examples import NarratorExamples
from courtside.captioning.narrator.network import DataShape, Narrator
from courtside.captioning.narrator.predict import NarratorPredictor, propose_events
from courtside.captioning.narrator.settings import NarratorSettings
from courtside.captioning.protocol import Model
from courtside.captioning.segments import segments_of
from courtside.captioning.threshold import best_threshold
from courtside.training.loop import Data

MAX_OVERLAP = 0.15


def fit(run: TrainingRun, network: NarratorSettings) -> Checkpoint:
    examples = NarratorExamples(run.caches, run.train, run.vocabulary, augment=run.settings.augment)
    held_out = NarratorExamples(run.caches, run.validation, run.vocabulary, augment=False)
    model = Narrator(network, _data_shape(run, examples, network))
    run.optimize(model, Data(examples, held_out or None, collate), network)
    truth, videos = run.validation or run.train, examples.videos | held_out.videos
    proposed = {video: propose_events(model, videos[video], MAX_OVERLAP) for video in truth}
    return run.checkpoint(model, best_threshold(proposed, truth), MAX_OVERLAP)


def _data_shape(
    run: TrainingRun, examples: NarratorExamples, network: NarratorSettings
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
        vocabulary=len(run.vocabulary),
        region_channels=sample.regions.shape[-1],
        clip_channels=sample.clips.shape[-1],
        clip_step=step,
        window_steps=windows.steps,
        anchors=cluster_anchors(torch.cat(targets), network.anchors, run.seed).tolist(),
        timed=run.timed,
    )


MODEL = Model(Narrator, DataShape, fit, NarratorPredictor)
