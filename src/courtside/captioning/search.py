"""Choosing a sentence's words from any model that predicts the next one."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from courtside.corpus.vocabulary import END, PAD, START, UNKNOWN

State = tuple[Tensor, ...]
Step = Callable[[Tensor, State], tuple[Tensor, State]]
"""(hypotheses,) last words and their (hypotheses, size) states -> logits and new states."""


@dataclass(frozen=True)
class Sentence:
    words: list[int]
    """Without START and END."""
    log_probability: float
    """The mean over its words and END, so that short sentences are not favoured."""
    state: State
    """After reading its last word."""


def beam_search(step: Step, state: State, width: int, max_words: int) -> Sentence:
    """A width of 1 is greedy decoding. Each finished sentence narrows the beam by one."""
    device = state[0].device
    words, totals = torch.full((1, 1), START, device=device), torch.zeros(1, device=device)
    finished: list[Sentence] = []
    for length in range(max_words + 1):
        logits, state = step(words[:, -1], state)
        scores = totals[:, None] + logits.float().log_softmax(-1)
        scores[:, [PAD, START, UNKNOWN]] = -torch.inf
        if length == 0:
            scores[:, END] = -torch.inf
        elif length == max_words:
            scores[:, END + 1 :] = -torch.inf
        totals, best = scores.flatten().topk(
            min(width - len(finished), int(scores.isfinite().sum()))
        )
        parent, word = best // scores.shape[1], best % scores.shape[1]
        going = word != END
        for row, total in zip(parent[~going].tolist(), totals[~going].tolist(), strict=True):
            own = tuple(part[row : row + 1] for part in state)
            finished.append(Sentence(words[row, 1:].tolist(), total / (length + 1), own))
        if not going.any():
            break
        words = torch.cat([words[parent[going]], word[going, None]], 1)
        totals, state = totals[going], tuple(part[parent[going]] for part in state)
    return max(finished, key=lambda sentence: sentence.log_probability)
