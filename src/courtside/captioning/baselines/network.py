"""A baseline, or a user's own model, with the PCA and the partner that make it whole."""

import importlib
import sys
from pathlib import Path

from pydantic import BaseModel
from torch import Tensor

from courtside.captioning.baselines.dce import EventContext
from courtside.captioning.baselines.h_rnn import HierarchicalRnn
from courtside.captioning.baselines.interfaces import Captioner, Proposer
from courtside.captioning.baselines.lstm_yt import LstmYt
from courtside.captioning.baselines.multiscale_daps import MultiScaleDaps
from courtside.captioning.baselines.s2vt import S2vt
from courtside.captioning.baselines.settings import BaselineSettings
from courtside.captioning.baselines.tag import Tag
from courtside.captioning.baselines.temporal_attention import TemporalAttention
from courtside.captioning.baselines.turn import Turn
from courtside.captioning.clips.events import Batch, Events
from courtside.captioning.clips.network import ClipNetwork
from courtside.captioning.search import Beam
from courtside.errors import CourtsideError

METHODS: dict[str, type[Captioner] | type[Proposer]] = {
    "lstm-yt": LstmYt,
    "s2vt": S2vt,
    "ta": TemporalAttention,
    "h-rnn": HierarchicalRnn,
    "dce": EventContext,
    "tag": Tag,
    "turn": Turn,
    "daps": MultiScaleDaps,
}


class BaselineShape(BaseModel, frozen=True):
    method: str
    """One of `METHODS`, or module:Class."""
    vocabulary: int
    widths: tuple[int, ...]
    timed: bool = True
    """False: it learned sentences of whole clips, and proposes nothing."""


class Baseline(ClipNetwork):
    def __init__(self, settings: BaselineSettings, shape: BaselineShape) -> None:
        super().__init__(settings, shape)
        self.captioner: Captioner | None = None
        self.proposer: Proposer | None = None
        kinds = [find_method(shape.method)]
        if issubclass(kinds[0], Captioner):
            partner: str | None = settings.proposals if shape.timed else None
        elif shape.timed:
            partner = settings.sentences
        else:
            raise CourtsideError(f"{shape.method} finds events, and the annotations have no times.")
        for kind in kinds + ([METHODS[partner]] if partner else []):
            if issubclass(kind, Captioner):
                self.captioner = kind(self.projection.size, shape.vocabulary, settings)
            else:
                self.proposer = kind(self.projection.size, settings)
        self.describes, self.detects = bool(self.captioner), bool(self.proposer)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        losses = {"proposals": self.proposer.loss(batch)} if self.proposer else {}
        if self.captioner:
            silent = not len(batch.words)
            zero = batch.clips.new_zeros(())
            losses["words"] = zero if silent else self.captioner.loss(batch, batch.words)
        return losses

    def propose(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        if not self.proposer:
            raise CourtsideError(
                f"This {self.shape.method} model finds no events. Train it with baseline.proposals."
            )
        return self.proposer.propose(clips)

    def describe(self, events: Events, beam: Beam) -> list[list[int]]:
        if not self.captioner:
            raise CourtsideError(
                f"This {self.shape.method} model has no words. Train it with baseline.sentences."
            )
        return self.captioner.describe(events, beam) if len(events.video) else []


def find_method(name: str) -> type[Captioner] | type[Proposer]:
    if name in METHODS:
        return METHODS[name]
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    kind = getattr(importlib.import_module(module), attribute, None)
    if not (isinstance(kind, type) and issubclass(kind, Captioner | Proposer)):
        raise CourtsideError(
            f"model is {name}, but {module} has no class {attribute} that derives from Captioner "
            "or Proposer, of courtside.captioning.baselines."
        )
    return kind
