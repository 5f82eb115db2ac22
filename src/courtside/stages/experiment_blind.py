"""One fold's annotations -> the best that can be said of its test videos without seeing them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from courtside.corpus.annotations import Annotation, any_timed, read_annotations
from courtside.corpus.manifest import usable_durations
from courtside.corpus.predictions import write_predictions
from courtside.experiments.blind import blind_captions, blind_proposals
from courtside.files import write_json
from courtside.metrics.meteor import Meteor


def experiment_blind(
    videos: Path, train: Path, test: Sequence[Path], output: Path, seed: int = 0
) -> None:
    """The same files as a model's. Of the test videos, it is told only their lengths."""
    known, true = read_annotations(train), read_annotations(test[0])
    lengths = {v: Annotation((), own) for v, own in usable_durations(videos, test).items()}
    with Meteor() as meteor:
        told = blind_captions(known, lengths, meteor, seed)
    write_json(output / "model.json", {"parameters": None, "not_held_out": 0})
    if not any_timed(true.values()):
        write_predictions(output / "true.json", {video: own[:1] for video, own in told.items()})
        return
    write_predictions(output / "learned.json", told)
    at_true_times = {
        video: [replace(event, sentence=told[video][0].sentence) for event in own.events]
        for video, own in true.items()
        if video in told
    }
    write_predictions(output / "true.json", at_true_times)
    proposed = blind_proposals(known, lengths, seed)
    write_predictions(output / "proposals.json", proposed, captioned=False)
