"""The `geometry` model: training on a user's annotations, from the shipped weights or afresh."""

import logging
from dataclasses import replace
from pathlib import Path

import torch

from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.fitting import TrainingRun
from courtside.captioning.protocol import EventsByVideo, Model, ModelPredictor, Predictions
from courtside.captioning.threshold import best_threshold
from courtside.corpus.english import as_play
from courtside.corpus.vocabulary import Vocabulary
from courtside.game.sightings import Narration
from courtside.narration.batch import collate
from courtside.narration.calibration import shipped_calibration
from courtside.narration.examples import AnnotatedScenes, as_lessons
from courtside.narration.network import GeometryNarrator, GeometryShape
from courtside.narration.predict import describe_events, narrate
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS, GeometrySettings
from courtside.narration.sightings import sight
from courtside.settings.models import CaptionSettings
from courtside.training.loop import Data

log = logging.getLogger(__name__)

THRESHOLD = 0.5
"""The confidence from which events are kept, where no validation videos choose another."""
DECODER_LR_MULTIPLIER = 15.0
"""At the rate that suits the pretrained layers, a few hundred steps teach no new words."""


class GeometryPredictor(ModelPredictor):
    def detect(self) -> Predictions:
        for video, folder in self.folders():
            plays, warnings = narrate(self.trained, VideoScenes(folder), self.settings)
            self.warnings[video] += warnings
            yield video, plays

    def sight(self, video: str) -> Narration:
        assert isinstance(self.features, Path)
        narration = sight(
            self.trained, VideoScenes(self.features / video), self.settings, shipped_calibration()
        )
        return replace(narration, warnings=[*self.warnings[video], *narration.warnings])

    def describe(self, events: EventsByVideo) -> Predictions:
        for video, folder in self.folders():
            scenes = VideoScenes(folder)
            yield video, describe_events(self.trained, scenes, events[video], self.settings)


def fit(run: TrainingRun, network: GeometrySettings, start: Path | None) -> Checkpoint:
    """`start` is a model of the same shape to go on from."""
    named = [bool(as_play(event).action) for video in run.train.values() for event in video.events]
    if 2 * sum(named) < len(named):
        log.warning(
            "Only %d of %d events name a dribble, pass, shot, rebound or steal, in English or in "
            "an `action` column. Others like them will have no action.", sum(named), len(named),
        )  # fmt: skip
    pretrained, seen = Checkpoint.load(start) if start else None, run.fingerprints(run.train)
    if pretrained:
        words = dict.fromkeys([*pretrained.vocabulary.known, *run.vocabulary.known])
        run.vocabulary = Vocabulary(list(words))
        seen = sorted({*seen, *pretrained.training["fingerprints"]})
    examples, held_out = (
        AnnotatedScenes(run.caches, split, network, run.vocabulary, augment=augment)
        for split, augment in ((run.train, run.settings.augment), (run.validation, False))
    )
    # Loading the pretrained model drew random numbers.
    torch.manual_seed(run.seed)
    model = GeometryNarrator(network, GeometryShape(vocabulary=len(run.vocabulary), fps=FPS))
    if pretrained:
        _take_over(model, pretrained.model)
    data, key = Data(examples, held_out or None, collate), pretrained and pretrained.training
    run.optimize(model, data, network, key, lr_multipliers={"decoder": DECODER_LR_MULTIPLIER})

    checkpoint = run.checkpoint(model, THRESHOLD, 0, fingerprints=seen)
    if not run.validation:
        return checkpoint
    everything = CaptionSettings(threshold=0)
    plays = {v: narrate(checkpoint, scenes, everything)[0] for v, scenes in held_out.videos.items()}
    return replace(checkpoint, threshold=best_threshold(plays, run.validation))


@torch.no_grad()
def _take_over(model: GeometryNarrator, start: GeometryNarrator) -> None:
    """The vocabulary has only grown, so the rows of new words keep their fresh values."""
    for parameter, learned in zip(model.parameters(), start.parameters(), strict=True):
        parameter[: len(learned)] = learned


MODEL = Model(GeometryNarrator, GeometryShape, fit, GeometryPredictor, as_lessons)
