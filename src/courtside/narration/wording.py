"""The sentence for a play whose facts are already decided."""

from typing import get_args

import torch
from torch import Tensor

from courtside.basketball.actions import Facts
from courtside.basketball.commentary import SUBJECT, describe, phrases
from courtside.basketball.game import Player
from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.search import State, beam_search
from courtside.corpus.english import agrees
from courtside.narration.batch import encode_facts
from courtside.narration.network import GeometryNarrator
from courtside.settings.models import CaptionSettings, Colour


@torch.inference_mode()
def has_users_words(trained: Checkpoint[GeometryNarrator]) -> bool:
    """Whether it learned from a user's sentences, unlike the shipped weights."""
    return "simulated_clips" not in trained.training


def word_play(
    trained: Checkpoint[GeometryNarrator],
    context: Tensor,
    facts: Facts,
    player: Player,
    settings: CaptionSettings,
    *,
    kept_ball: bool = False,
) -> str:
    """A stock phrase for the facts, or a user's words if they claim no more than the facts.

    `kept_ball`: the play before was this team's too, which makes a rebound offensive.
    """
    model, vocabulary = trained.model, trained.vocabulary
    # The network sees no colours, so any that it named would be a guess.
    barred = ["defensive" if kept_ball else "offensive", *get_args(Colour)]
    barred_numbers = vocabulary.encode(" ".join(barred))[:-1]

    def step(words: Tensor, state: State) -> tuple[Tensor, State]:
        logits, state = model.decoder.step(words, state)
        logits[:, barred_numbers] = -torch.inf
        return logits, state

    numbers = torch.tensor([encode_facts(facts)], device=context.device)
    state = model.begin_sentences(context[None], numbers)
    [best] = beam_search(step, state, settings.beam, settings.max_words, repeats=False)
    # The decoder chooses among the phrases for these facts, such as a pass or a long pass.
    stock = {describe(phrase): phrase for phrase in phrases(facts)}
    if (sentence := vocabulary.decode(best.words)) in stock:
        return describe(stock[sentence], player.team)
    # The shipped weights learned from simulated clips, and know no user's words.
    if not has_users_words(trained) or not agrees(sentence, facts):
        return describe(phrases(facts)[0], player.team)
    phrase = sentence.removeprefix(f"{SUBJECT} ")
    has_room = phrase != sentence and not phrase.startswith(("in ", "for "))
    return describe(phrase.removesuffix("."), player.team) if has_room else sentence
