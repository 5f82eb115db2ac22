"""What the narrator reads, for one video and for a padded batch."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence


@dataclass(frozen=True)
class Example:
    """One video, or a stretch of one, with times in seconds from its start."""

    time: Tensor
    """(time,)"""
    skeletons: Tensor
    """(time, 10, 17, 10)"""
    regions: Tensor
    """(time, 55, channels)"""
    present: Tensor
    """(time, 10)"""
    clip_time: Tensor
    """(clips,)"""
    clips: Tensor
    """(clips, channels)"""
    segments: Tensor
    """(events, 2): the true events' starts and ends, in time order."""
    words: Tensor
    """(events, words), each sentence closed by END and padded with PAD."""


@dataclass(frozen=True)
class Batch(Example):
    """Every field has a leading batch axis and is padded with zeros."""

    lengths: Tensor
    clip_lengths: Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(getattr(self, field.name).to(device) for field in fields(self)))


def pad_fields(examples: Sequence[Any]) -> dict[str, Tensor]:
    """Each field of these dataclasses with a leading batch axis. `words` is padded both ways."""
    columns = {
        f.name: [getattr(example, f.name) for example in examples] for f in fields(examples[0])
    }
    longest = max(words.shape[1] for words in columns["words"])
    columns["words"] = [
        torch.nn.functional.pad(w, (0, longest - w.shape[1])) for w in columns["words"]
    ]
    return {name: pad_sequence(values, batch_first=True) for name, values in columns.items()}


def collate(examples: Sequence[Example]) -> Batch:
    return Batch(
        **pad_fields(examples),
        lengths=torch.tensor([len(example.time) for example in examples]),
        clip_lengths=torch.tensor([len(example.clips) for example in examples]),
    )
