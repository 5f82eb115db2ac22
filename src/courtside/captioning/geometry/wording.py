"""Sentences for events whose facts are already decided."""

from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

import torch
from torch import Tensor

from courtside.captioning.geometry.batch import encode_facts
from courtside.captioning.geometry.narrator import GeometryNarrator
from courtside.captioning.search import State, beam_search
from courtside.corpus.actions import SHOTS, Action, Facts, read_facts
from courtside.corpus.vocabulary import SPECIAL, Vocabulary
from courtside.settings.models import CaptionSettings, Colour


def word_facts(
    model: GeometryNarrator,
    vocabulary: Vocabulary,
    contexts: Tensor,
    facts: Sequence[Facts],
    unsaid: Sequence[frozenset[str]],
    settings: CaptionSettings,
) -> list[str]:
    """(events, size) contexts -> sentences, with no word that claims more than the facts.

    `unsaid` holds further words that each sentence must not use.
    """
    if not facts:
        return []

    def step(words: Tensor, state: State) -> tuple[Tensor, State]:
        logits, inner = model.decoder.step(words, state[:-1])
        so_far = zip(words.tolist(), state[-1].tolist(), strict=True)
        barred = torch.stack([_barred(vocabulary, word, facts[n], unsaid[n]) for word, n in so_far])
        return logits.masked_fill(barred.to(logits.device), -torch.inf), (*inner, state[-1])

    numbers = torch.tensor([encode_facts(own) for own in facts], device=contexts.device)
    state = *model.begin_sentences(contexts, numbers), torch.arange(len(facts)).to(numbers)
    sentences = beam_search(step, state, settings.beam, settings.max_words, repeats=False)
    return [vocabulary.decode(sentence.words) for sentence in sentences]


@lru_cache(4096)
def _barred(vocabulary: Vocabulary, last: int, facts: Facts, unsaid: frozenset[str]) -> Tensor:
    """What may not follow this word. Some claims take two, as "goes in" and "free throw" do."""
    before = vocabulary.known[last - len(SPECIAL)] if last >= len(SPECIAL) else ""

    # The network sees no colours, so any that it said would be a guess.
    never = unsaid | set(get_args(Colour))

    def claims_too_much(word: str) -> bool:
        action, outcome = read_facts(f"shot {before} {word}")
        other = action not in (Action.SHOT, facts.action) or outcome not in (None, facts.outcome)
        return word in never or (other and facts.action in (Action.SHOT, *SHOTS))

    return torch.tensor([False] * len(SPECIAL) + list(map(claims_too_much, vocabulary.known)))
