"""Running a trained dense captioner over videos, many at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from courtside.captioning.dense.captioner import DenseCaptioner
from courtside.captioning.dense.pyramid import Proposals
from courtside.captioning.search import beam_search
from courtside.corpus.events import Event
from courtside.devices import torch_device
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.examples import ClipReader
from courtside.training.dense.ranking import rank, short_list
from courtside.training.dense.sources import open_source
from courtside.training.examples import segments_of

STEPS_AT_ONCE = 8192
SENTENCES_AT_ONCE = 256

Found = Iterator[tuple[str, list[Event]]]


@torch.inference_mode()
def propose(
    model: DenseCaptioner, read: ClipReader, durations: Mapping[str, float]
) -> Iterator[tuple[list[str], Tensor, Proposals]]:
    """Batches of videos, with their clips and proposals."""
    videos, size = list(durations), max(STEPS_AT_ONCE // model.settings.length, 1)
    with tqdm(total=len(videos), unit="video", delay=10, mininterval=10) as progress:
        for start in range(0, len(videos), size):
            batch = videos[start : start + size]
            clips = torch.stack([read(video, durations[video]) for video in batch])
            clips = clips.to(model.proposals.anchors.device)
            yield batch, clips, model.proposals(clips)
            progress.update(len(batch))


class DenseCaptions:
    """Each method gives the videos of `durations` one by one, with events in seconds."""

    def __init__(
        self,
        trained: Checkpoint[DenseCaptioner],
        features: Path | ImportedFeatures,
        durations: Mapping[str, float],
        settings: CaptionSettings,
        compute: Compute,
    ) -> None:
        source = open_source(features, durations)
        for video in durations:
            trained.check_fits(source.layout(video), video)
        self._trained, self._durations, self._settings = trained, durations, settings
        self._model = trained.model.to(torch_device(compute.device))
        self._read = ClipReader(source, self._model)

    def short_lists(self) -> Found:
        """For people: a few events, in time order. Only a threshold of theirs can leave none."""
        select = partial(short_list, overlap=self._trained.overlap)
        if (stated := self._settings.threshold) is not None:
            return self._select(partial(select, threshold=stated, least=0), True)
        return self._select(partial(select, threshold=self._trained.threshold), True)

    def ranked(self, top: int, overlap: float, *, sentences: bool) -> Found:
        """For benchmarks: the most confident events first."""
        return self._select(partial(rank, overlap=overlap, limit=top), sentences)

    def describe(self, events: Mapping[str, Sequence[Event]]) -> Found:
        return self._run(lambda video, *_: list(events[video]), sentences=True)

    def _select(self, select: Callable[[Tensor, Tensor], Tensor], sentences: bool) -> Found:
        def choose(video: str, segments: Tensor, scores: Tensor) -> list[Event]:
            kept = select(segments, scores)
            times = (segments[kept].double() * self._durations[video]).tolist()
            return [
                Event(round(start, 3), round(end, 3), "", round(score, 6))
                for (start, end), score in zip(times, scores[kept].tolist(), strict=True)
            ]

        return self._run(choose, sentences)

    @torch.inference_mode()
    def _run(self, choose: Callable[[str, Tensor, Tensor], list[Event]], sentences: bool) -> Found:
        for videos, clips, proposals in propose(self._model, self._read, self._durations):
            rows = zip(videos, proposals.segments.cpu(), proposals.confidence.cpu(), strict=True)
            found = {video: choose(video, segments, scores) for video, segments, scores in rows}
            if sentences:
                said = self._sentences(clips, proposals, found)
                found = {v: [replace(e, sentence=next(said)) for e in found[v]] for v in videos}
            yield from found.items()

    def _sentences(
        self, clips: Tensor, proposals: Proposals, events: Mapping[str, Sequence[Event]]
    ) -> Iterator[str]:
        shares = [segments_of(own) / self._durations[video] for video, own in events.items()]
        video = torch.repeat_interleave(torch.tensor(list(map(len, shares)))).to(clips.device)
        model, settings = self._model, self._settings
        pooled = model.pool(clips, proposals, video, torch.cat(shares).to(clips.device))
        for part in pooled.split(SENTENCES_AT_ONCE):
            state = model.begin(part)
            said = beam_search(
                model.decoder.step, state, settings.beam, settings.max_words, repeats=False
            )
            yield from (self._trained.vocabulary.decode(sentence.words) for sentence in said)
