"""DenseCap-event's captioner (Krishna et al., ICCV 2017): an event, its past and its future."""

import torch
from torch import Tensor, nn

from courtside.captioning.baselines.interfaces import Captioner, embedding
from courtside.captioning.baselines.settings import BaselineSettings
from courtside.captioning.clips.events import Events
from courtside.captioning.decoder import SentenceDecoder
from courtside.captioning.search import State


class EventContext(Captioner):
    def __init__(self, channels: int, vocabulary: int, settings: BaselineSettings) -> None:
        super().__init__(channels, vocabulary, settings)
        self.embed, size = embedding(channels, settings), settings.word_size
        self.encoder = nn.LSTM(size, size, batch_first=True)
        self.attention = nn.Linear(size, size)
        self.decoder = SentenceDecoder(
            vocabulary, 3 * size, size, settings.decoder_size, settings.dropout
        )

    def begin(self, events: Events) -> State:
        encoded = self.encoder(self.embed(events.parts(self.settings.frames)))[0][:, -1]
        past, future = self.context(encoded, events)
        return self.decoder.blank(torch.cat([past, encoded, future], -1))

    def context(self, encoded: Tensor, events: Events) -> tuple[Tensor, Tensor]:
        """(events, size) -> the mean of those that end earlier, and of the others of the video.

        Event j counts for event i with the weight (W h_i + b) . h_j.
        """
        weights, ends = self.attention(encoded) @ encoded.T, events.segments[:, 1]
        others = (events.video[:, None] == events.video).fill_diagonal_(False)
        earlier = ends < ends[:, None]
        past, future = (
            (weights * side) @ encoded / side.sum(1, keepdim=True).clamp(min=1)
            for side in (others & earlier, others & ~earlier)
        )
        return past, future
