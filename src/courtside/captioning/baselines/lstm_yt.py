"""LSTM-YT (Venugopalan et al., NAACL 2015): the mean of the features, given at every word."""

from courtside.captioning.baselines.interfaces import Captioner, embedding
from courtside.captioning.baselines.settings import BaselineSettings
from courtside.captioning.clips.events import Events
from courtside.captioning.decoder import SentenceDecoder
from courtside.captioning.search import State


class LstmYt(Captioner):
    def __init__(self, channels: int, vocabulary: int, settings: BaselineSettings) -> None:
        super().__init__(channels, vocabulary, settings)
        self.embed, size = embedding(channels, settings), settings.word_size
        self.decoder = SentenceDecoder(
            vocabulary, size, size, settings.decoder_size, settings.dropout
        )

    def begin(self, events: Events) -> State:
        return self.decoder.blank(self.embed(events.mean()))
