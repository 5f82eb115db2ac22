"""The sentence and paragraph LSTMs (Yu et al., section 3.4, Eq. 8-9)."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from courtside.captioning.search import State, beam_search
from courtside.corpus.vocabulary import PAD, START


class ParagraphDecoder(nn.Module):
    """Each word depends on the last word, the event, and a summary of the sentences so far."""

    def __init__(
        self, vocabulary: int, event_size: int, word_size: int, size: int, dropout: float
    ) -> None:
        super().__init__()
        self.size = size
        self.embed = nn.Embedding(vocabulary, word_size)
        self.sentence = nn.LSTM(word_size + event_size + size, size, batch_first=True)
        self.paragraph = nn.LSTMCell(size, size)
        self.dropout = nn.Dropout(dropout)
        self.next_word = nn.Linear(size, vocabulary)

    def forward(self, events: Tensor, words: Tensor) -> Tensor:
        """(batch, events, size) and the true (batch, events, words) -> each word's logits."""
        previous = pad(words[..., :-1], (1, 0), value=START)
        last = ((words != PAD).sum(-1) - 1).clamp(min=0)
        rows = torch.arange(len(words), device=words.device)
        paragraph = self._blank(events, len(words))
        outputs = []
        for n in range(words.shape[1]):
            states, _ = self.sentence(self._inputs(previous[:, n], events[:, n], paragraph[0]))
            paragraph = self.paragraph(states[rows, last[:, n]], paragraph)
            outputs.append(states)
        return self.next_word(self.dropout(torch.stack(outputs, 1)))

    def loss(self, events: Tensor, words: Tensor) -> Tensor:
        """Eq. 9: the mean over all words."""
        if not words.any():
            return events.new_zeros(())
        return cross_entropy(
            self(events, words).flatten(0, 2).float(), words.flatten(), ignore_index=PAD
        )

    def generate(self, events: Tensor, beam: int, max_words: int) -> list[list[int]]:
        """One video's (events, size), in time order -> the words of one sentence each."""
        paragraph, sentences = self._blank(events, 1), []
        for event in events:
            step = partial(self._step, event[None], paragraph[0])
            sentence = beam_search(step, self._blank(events, 1), beam, max_words)
            paragraph = self.paragraph(sentence.state[0], paragraph)
            sentences.append(sentence.words)
        return sentences

    def _step(
        self, event: Tensor, summary: Tensor, words: Tensor, state: State
    ) -> tuple[Tensor, State]:
        inputs = self._inputs(words[:, None], event, summary)
        _, (hidden, cell) = self.sentence(inputs, tuple(part[None] for part in state))
        return self.next_word(hidden[0]), (hidden[0], cell[0])

    def _inputs(self, words: Tensor, event: Tensor, summary: Tensor) -> Tensor:
        context = torch.cat([event, summary], -1)[:, None].expand(*words.shape, -1)
        return self.dropout(torch.cat([self.embed(words), context], -1))

    def _blank(self, like: Tensor, rows: int) -> State:
        return like.new_zeros(rows, self.size), like.new_zeros(rows, self.size)
