"""Sentences for events whose facts are already decided."""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from courtside.captioning.geometry.batch import encode_facts
from courtside.captioning.geometry.narrator import GeometryNarrator
from courtside.captioning.search import State, beam_search
from courtside.corpus.actions import SHOTS, Action, Facts, read_facts
from courtside.corpus.vocabulary import SPECIAL, Vocabulary
from courtside.settings.models import CaptionSettings


def word_facts(
    model: GeometryNarrator,
    vocabulary: Vocabulary,
    contexts: Tensor,
    facts: Sequence[Facts],
    settings: CaptionSettings,
) -> list[str]:
    """(events, size) contexts -> sentences, with no word that claims more than the facts."""
    if not facts:
        return []

    def step(words: Tensor, state: State) -> tuple[Tensor, State]:
        logits, inner = model.decoder.step(words, state[:-1])
        return logits.masked_fill(state[-1], -torch.inf), (*inner, state[-1])

    numbers = torch.tensor([encode_facts(own) for own in facts], device=contexts.device)
    barred = torch.stack([_barred(vocabulary.known, own) for own in facts]).to(contexts.device)
    state = (*model.begin_sentences(contexts, numbers), barred)
    sentences = beam_search(step, state, settings.beam, settings.max_words, repeats=False)
    return [vocabulary.decode(sentence.words) for sentence in sentences]


@cache
def _barred(words: tuple[str, ...], facts: Facts) -> Tensor:
    barred = [False] * len(SPECIAL)
    for word in words:
        # "Jump", "free" and "makes" tell something only with the word that follows them.
        claims = [read_facts(f"shot {word} {after}") for after in ("shot", "throw", "it")]
        kinds = {claim.action for claim in claims if claim.action in SHOTS}
        outcomes = {claim.outcome for claim in claims if claim.outcome}
        too_much = bool(kinds - {facts.action} or outcomes - {facts.outcome})
        barred.append(too_much and facts.action in (Action.SHOT, *SHOTS))
    return torch.tensor(barred)
