"""Each piece of the narrator against a slow, literal loop or a case worked out by hand."""

import math
from itertools import combinations, permutations, product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from courtside.captioning.decoder import ParagraphDecoder
from courtside.captioning.narrator.daps import (
    LOCATION_WEIGHT,
    Windows,
    cluster_anchors,
    matching_loss,
)
from courtside.captioning.narrator.relation import RelationGate
from courtside.captioning.search import beam_search
from courtside.captioning.segments import mean_inside, suppress
from courtside.corpus.vocabulary import END, PAD, START


@given(st.lists(st.booleans(), min_size=10, max_size=10))
@torch.no_grad()
def test_equations_6_and_7_match_a_literal_loop(present):
    torch.manual_seed(0)
    gate, regions = RelationGate(4), torch.randn(55, 4)
    h = {(i, i): regions[i] for i in range(10)}
    for region, (i, j) in enumerate(combinations(range(10), 2), 10):
        h[i, j] = h[j, i] = regions[region]
    omega = torch.cat([gate.of_player.weight[0], gate.of_pair.weight[0]])
    players, total = [i for i in range(10) if present[i]], torch.zeros(4)
    for i in players:
        total += h[i, i]
        for j in players:
            if j != i:
                total += torch.sigmoid(omega @ torch.cat([h[i, i], h[i, j]])) * h[i, j]
    pooled = gate(regions[None, None], torch.tensor(present)[None, None])[0, 0]
    torch.testing.assert_close(pooled, total / max(len(players), 1) ** 2)


def next_word_chances(decoder, event, summary, words):
    """Eq. 8, a word at a time: the last distribution, and the sentence LSTM's last state."""
    state = None
    for word in [START, *words]:
        step = torch.cat([decoder.embed.weight[word], event, summary])
        output, state = decoder.sentence(step[None], state)
    return decoder.next_word(output[0]).log_softmax(0), output


def make_decoder(seed=0):
    torch.manual_seed(seed)
    decoder = ParagraphDecoder(vocabulary=7, event_size=3, word_size=4, size=5, dropout=0)
    for parameter in decoder.requires_grad_(False).parameters():
        parameter.normal_()
    return decoder


def test_equations_8_and_9_match_a_literal_loop():
    decoder, events = make_decoder(), torch.randn(2, 3, 3)
    videos = [[[4, 5, 6, END], [6, END], [5, 5, END]], [[5, 4, END]]]
    padded, total, count = torch.full((2, 3, 4), PAD), 0.0, 0
    for v, sentences in enumerate(videos):
        paragraph = (torch.zeros(1, 5), torch.zeros(1, 5))
        for n, sentence in enumerate(sentences):
            padded[v, n, : len(sentence)] = torch.tensor(sentence)
            for t, word in enumerate(sentence):
                chances, last = next_word_chances(
                    decoder, events[v, n], paragraph[0][0], sentence[:t]
                )
                total, count = total - chances[word], count + 1
            paragraph = decoder.paragraph(last, paragraph)
    torch.testing.assert_close(decoder.loss(events, padded), total / count)


@pytest.mark.parametrize("seed", range(5))
def test_a_beam_of_one_takes_the_likeliest_word_each_time(seed):
    decoder, events = make_decoder(seed), torch.randn(3, 3)
    paragraph, expected = (torch.zeros(1, 5), torch.zeros(1, 5)), []
    for event in events:
        words = []
        while True:
            chances, last = next_word_chances(decoder, event, paragraph[0][0], words)
            word = max([4, 5, 6] + [END] * bool(words), key=chances.__getitem__)
            if word == END or len(words) == 6:
                break
            words.append(word)
        expected.append(words)
        paragraph = decoder.paragraph(last, paragraph)
    assert decoder.generate(events, beam=1, max_words=6) == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_the_best_of_all_sentences(seed):
    decoder, event = make_decoder(seed), torch.randn(3)

    def mean_log_chance(words):
        steps = enumerate([*words, END])
        return sum(
            next_word_chances(decoder, event, torch.zeros(5), words[:t])[0][w] for t, w in steps
        ) / (len(words) + 1)

    sentences = [list(words) for n in (1, 2, 3) for words in product([4, 5, 6], repeat=n)]
    assert decoder.generate(event[None], beam=50, max_words=3) == [
        max(sentences, key=mean_log_chance)
    ]


def test_a_beam_recovers_from_a_tempting_first_word():
    chances = torch.full((7, 7), 1e-6)
    chances[START, [4, 5]] = torch.tensor([0.6, 0.4])
    chances[4, [END, 4, 5, 6]] = torch.tensor([0.28, 0.24, 0.24, 0.24])
    chances[[5, 6], END] = 1

    def search(width):
        return beam_search(
            lambda words, state: (chances[words].log(), state), (torch.zeros(1, 1),), width, 1
        )[0]

    assert (search(1).words, search(2).words) == ([4], [5])


def test_the_matching_loss_matches_a_search_over_all_assignments():
    torch.manual_seed(0)
    anchors, shares, logits = torch.rand(4, 2), torch.rand(3, 4, 2), torch.randn(3, 4)
    targets, total = [torch.rand(3, 2), torch.rand(0, 2), torch.rand(1, 2)], 0.0
    for window, events in enumerate(targets):
        options = permutations(range(4), len(events))
        taken = min(
            options, key=lambda o, events=events: (anchors[list(o)] - events).square().sum()
        )
        for k in range(4):
            confidence = 1 / (1 + math.exp(-logits[window, k]))
            total -= math.log(confidence if k in taken else 1 - confidence)
            if k in taken:
                total += (
                    LOCATION_WEIGHT
                    / 2
                    * (shares[window, k] - events[taken.index(k)]).square().sum()
                )
    torch.testing.assert_close(matching_loss(shares, logits, anchors, targets), total / 3)


@given(st.integers(1, 40), st.integers(2, 20))
def test_windows_hold_the_clips_that_their_times_say(clips, steps):
    windows = Windows(steps, 0.2)
    cuts = windows.cut(torch.arange(1.0, clips + 1)[:, None])[..., 0]
    for (start, end), cut in zip(windows.segments(clips).tolist(), cuts, strict=True):
        numbers = range(round(start / 0.2), round(end / 0.2))
        assert cut.tolist() == [n + 1 if 0 <= n < clips else 0 for n in numbers]
    assert set(cuts.flatten().tolist()) >= set(range(1, clips + 1))


def test_a_window_is_given_the_events_that_lie_mostly_inside_it():
    windows = Windows(4, 1.0)
    at_two = windows.segments(10)[:, 0].tolist().index(2)
    events = torch.tensor([[0.0, 3], [3, 4], [4, 6.2], [7, 8]])
    assert windows.targets(10, events)[at_two].tolist() == [[0.25, 0.5], [0.5, 1]]


def test_anchors_are_the_clusters_of_the_training_events():
    centres = torch.tensor([[0.1, 0.3], [0.2, 0.9], [0.6, 0.8]])
    torch.manual_seed(0)
    events = centres.repeat(30, 1) + 0.01 * torch.randn(90, 2)
    torch.testing.assert_close(cluster_anchors(events, 3, seed=0), centres, atol=0.01, rtol=0)
    assert len(cluster_anchors(centres, 64, seed=0)) == 3


def test_suppression_keeps_the_surest_of_overlapping_events():
    segments = torch.tensor([[0.0, 2], [0.2, 2.1], [2, 4], [2.5, 4]])
    assert suppress(segments, torch.tensor([0.5, 0.9, 0.7, 0.1]), 0.15).tolist() == [1, 2]


def test_an_event_reads_the_states_inside_it_or_the_nearest():
    time, states = torch.tensor([[0.0, 1, 2, 3, 0]]), torch.tensor([[1.0, 2, 4, 8, 99]])[..., None]
    segments = torch.tensor([[[0.0, 1.5], [1.7, 1.9], [2, 9]]])
    assert mean_inside(states, time, torch.tensor([4]), segments).flatten().tolist() == [1.5, 4, 6]
