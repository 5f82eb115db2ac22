"""The geometry narrator: it spots events, judges what they are, and then words them."""

from typing import NamedTuple

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from courtside.basketball.actions import SHOTS, Action
from courtside.captioning.decoder import SentenceDecoder
from courtside.captioning.search import State
from courtside.narration.batch import FAMILIES, OUTCOMES, UNKNOWN, Example
from courtside.narration.encoder import PLAYER_SIZE, Encoder
from courtside.narration.settings import GeometrySettings

NEAR_SECONDS = 0.45
"""A sample learns about each event whose middle is within this."""
PIECE_SECONDS = 1.2
"""A dribble's middle may be out of sight. Each of its samples learns the piece within this."""
CONTEXT_SIZE, WORD_SIZE, DECODER_SIZE = 32, 32, 64
HEAT_WEIGHT = 2.0
VALIDATION_WORD_WEIGHT = 3.0
"""On a few clips, spotting grows too sure before new words are learned, and would end it there."""


class GeometryShape(BaseModel, frozen=True):
    """What the training data decides about the network."""

    vocabulary: int
    fps: float


class Reading(NamedTuple):
    """Each is (batch, time, ...)."""

    heat: Tensor
    """For each family, the log-odds that such an event has its middle near this sample."""
    shift: Tensor
    """For each family, the seconds to that middle."""
    length: Tensor
    """For each family, the logarithm of the event's seconds."""
    kind: Tensor
    outcome: Tensor
    holder: Tensor
    """Logits of each nearby player having the ball, and lastly of none."""
    context: Tensor


class GeometryNarrator(nn.Module):
    def __init__(self, settings: GeometrySettings, shape: GeometryShape) -> None:
        super().__init__()
        self.settings, self.shape = settings, shape
        self.encoder = Encoder(settings)
        per_family = [len(FAMILIES)] * 3
        self._sizes = [*per_family, len(SHOTS), len(OUTCOMES), 1, PLAYER_SIZE, CONTEXT_SIZE]
        self.heads = nn.Linear(settings.size, sum(self._sizes))
        nn.init.constant_(self.heads.bias[: len(FAMILIES)], -2.5)
        self.holds = nn.Linear(PLAYER_SIZE, 1)
        self.facts = nn.ModuleList(
            nn.Embedding(len(values) + 1, CONTEXT_SIZE) for values in (FAMILIES, SHOTS, OUTCOMES)
        )
        self.decoder = SentenceDecoder(
            shape.vocabulary, 2 * CONTEXT_SIZE, WORD_SIZE, DECODER_SIZE, 0
        )

    def read(self, batch: Example) -> Reading:
        states, players = self.encoder(batch)
        *values, nobody, query, context = self.heads(states).float().split(self._sizes, -1)
        holds = self.holds(players)[..., 0] + (players * query[:, :, None]).mean(-1) * 4
        holder = torch.cat([holds.masked_fill(batch.players[..., 3] == 0, -1e4), nobody], -1)
        heat, shift, length, kind, outcome = values
        return Reading(heat, shift, length, kind, outcome, holder, context.tanh())

    def begin_sentences(self, context: Tensor, facts: Tensor) -> State:
        """(events, size) and (events, 3) -> the decoder's state. It words the facts it is given."""
        given = torch.stack([embed(facts[:, n] + 1) for n, embed in enumerate(self.facts)]).sum(0)
        return self.decoder.blank(torch.cat([context, given], -1))

    def forward(self, batch: Example) -> dict[str, Tensor]:
        """The losses against the batch's true events. Training minimises their sum."""
        reading, is_event = self.read(batch), batch.words.any(-1)
        time = torch.arange(batch.real.shape[1], device=is_event.device) / self.shape.fps
        to_middle = batch.segments.mean(-1, keepdim=True) - time
        starts, ends = batch.segments.split(1, -1)
        is_dribble = batch.facts[..., :1] == FAMILIES.index(Action.DRIBBLE)
        reach = torch.where(is_dribble, PIECE_SECONDS, torch.inf)
        starts, ends = starts.maximum(time - reach), ends.minimum(time + reach)
        near = (to_middle.abs() <= NEAR_SECONDS) | (is_dribble & (starts <= time) & (time <= ends))
        near &= is_event[..., None] & batch.real[:, None]
        scene, event, sample = near.nonzero(as_tuple=True)
        family, kind, outcome = batch.facts[scene, event].T
        here = scene, sample, family

        wanted = torch.zeros_like(reading.heat)
        wanted[here] = 1
        # Outside what was annotated, anything may happen.
        counts = batch.annotated | near.any(1)
        heat = binary_cross_entropy_with_logits(reading.heat[counts], wanted[counts])
        length = (ends - starts)[near].clamp(min=0.2).log()
        times = torch.stack([reading.shift[here], reading.length[here]])
        true_times = torch.stack([((starts + ends) / 2 - time)[near], length])
        middles = to_middle.abs().masked_fill(~batch.real[:, None], torch.inf).argmin(-1)
        context = reading.context[is_event.nonzero()[:, 0], middles[is_event]]
        words = self._word_loss(context, batch.facts[is_event], batch.words[is_event])
        return {
            "spotting": HEAT_WEIGHT * len(FAMILIES) * heat,
            "times": smooth_l1_loss(times, true_times, reduction="sum", beta=0.1)
            / max(len(scene), 1),
            "kind": 0.3 * _where_known(reading.kind[scene, sample], kind),
            "outcome": _where_known(reading.outcome[scene, sample], outcome),
            "holder": 0.5 * _where_known(reading.holder[batch.real], batch.holder[batch.real]),
            "words": words if self.training else VALIDATION_WORD_WEIGHT * words,
        }

    def _word_loss(self, context: Tensor, facts: Tensor, words: Tensor) -> Tensor:
        if not len(words):
            return context.new_zeros(())
        states = self.decoder.read(words, self.begin_sentences(context, facts))
        return self.decoder.word_loss(states, words)


def _where_known(logits: Tensor, truth: Tensor) -> Tensor:
    total = cross_entropy(logits, truth, ignore_index=UNKNOWN, reduction="sum")
    return total / (truth != UNKNOWN).sum().clamp(min=1)
