"""A trained model -> what it says of one fold's test videos."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from courtside.captioning.baselines.model import Baseline
from courtside.corpus.annotations import any_timed, read_annotations
from courtside.corpus.events import Event, whole_clips
from courtside.corpus.manifest import read_manifest, usable_durations
from courtside.corpus.predictions import read_predictions, write_predictions
from courtside.errors import CourtsideError
from courtside.experiments.shuffling import Shuffle
from courtside.files import write_json
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.stages.splits import fingerprints_of, seen_by
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import DenseCaptions, Found
from courtside.training.telling import open_teller

PROPOSALS = 100


def experiment_predict(
    features: Path | ImportedFeatures,
    videos: Path,
    test: Sequence[Path],
    checkpoint: Path,
    output: Path,
    events: Path | None = None,
    shuffled: bool = False,
    top: int | None = None,
    overlap: float = 0.8,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
    trusted: str | None = None,
) -> None:
    """Write those of true.json, learned.json and proposals.json that the model can make.

    `events` is such a folder of another model, whose learned events this one then describes.
    `top` takes so many ranked events in place of the short list.
    """
    trained, durations = Checkpoint.load(checkpoint, trusted), usable_durations(videos, test)
    tested = [row for row in read_manifest(videos) if row.id in durations]
    chose = seen_by(
        checkpoint, fingerprints_of(tested, features if isinstance(features, Path) else None)
    )
    parameters = sum(own.numel() for own in trained.model.parameters())
    write_json(output / "model.json", {"parameters": parameters, "not_held_out": len(chose)})

    teller, shuffle = (
        open_teller(trained, features, durations, settings, compute),
        Shuffle(durations),
    )
    whole = not isinstance(trained.model, Baseline)
    speaks, finds = whole or trained.model.captioner, whole or trained.model.proposer

    def own(found: Found) -> Mapping[str, Sequence[Event]]:
        return shuffle.back(dict(found)) if shuffled else dict(found)

    def described(given: Mapping[str, Sequence[Event]]) -> dict[str, list[Event]]:
        given = {video: given.get(video, ()) for video in durations}
        said = own(teller.describe(shuffle.there(given) if shuffled else given))
        return {
            video: [replace(e, sentence=s.sentence) for e, s in zip(old, said[video], strict=True)]
            for video, old in given.items()
        }

    if not any_timed(read_annotations(test[0]).values()):
        write_predictions(output / "true.json", described(whole_clips(durations)))
        return
    ranks = teller if isinstance(teller, DenseCaptions) and finds else None
    if speaks:
        true = {video: said.events for video, said in read_annotations(test[0]).items()}
        write_predictions(output / "true.json", described(true))
    if speaks and events:
        write_predictions(output / "learned.json", described(_learned(events)))
    elif speaks and finds:
        found = ranks.ranked(top, 1, sentences=True) if ranks and top else teller.short_lists()
        write_predictions(output / "learned.json", own(found))
    if ranks:
        proposed = own(ranks.ranked(PROPOSALS, overlap, sentences=False))
        write_predictions(output / "proposals.json", proposed, captioned=False)


def _learned(folder: Path) -> Mapping[str, Sequence[Event]]:
    if not (folder / "learned.json").exists():
        raise CourtsideError(
            f"{folder} has no learned events. A system's `events` must name a whole model, which "
            "both finds and describes them."
        )
    return read_predictions(folder / "learned.json").events
