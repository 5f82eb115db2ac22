"""The basketball narrator of Yu, Cheng, Ni et al., CVPR 2018."""

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from courtside.captioning.decoder import ParagraphDecoder
from courtside.captioning.narrator.action import ActionBranch
from courtside.captioning.narrator.batch import Batch
from courtside.captioning.narrator.daps import Daps, Windows
from courtside.captioning.narrator.relation import RelationBranch
from courtside.captioning.narrator.settings import NarratorSettings
from courtside.captioning.narrator.shortcut import Shortcut
from courtside.captioning.segments import mean_inside


class DataShape(BaseModel, frozen=True):
    """What the training data decides about the network."""

    vocabulary: int
    region_channels: int
    clip_channels: int
    clip_step: float
    window_steps: int
    anchors: list[tuple[float, float]]
    timed: bool = True
    """False: it learned sentences of whole clips, and proposes nothing."""


class Narrator(nn.Module):
    def __init__(self, settings: NarratorSettings, shape: DataShape) -> None:
        super().__init__()
        self.settings, self.shape = settings, shape
        self.action = ActionBranch(settings) if settings.branches != "relation" else None
        self.relation = (
            RelationBranch(shape.region_channels, settings)
            if settings.branches != "action"
            else None
        )
        joined_size = settings.branch_size * (2 if settings.branches == "both" else 1)
        self.encoder = nn.LSTM(
            joined_size,
            settings.encoder_size,
            num_layers=2,
            batch_first=True,
            dropout=settings.dropout,
            bidirectional=True,
        )
        state_size = 2 * settings.encoder_size
        self.shortcut = Shortcut(joined_size, state_size) if settings.shortcuts else None
        self.decoder = ParagraphDecoder(
            shape.vocabulary,
            state_size,
            settings.word_size,
            settings.decoder_size,
            settings.dropout,
        )
        # DAPs reduces its clip features by PCA. Here the reduction is learned with the rest.
        self.reduce_clips = nn.Sequential(
            nn.Dropout(settings.dropout), nn.Linear(shape.clip_channels, settings.clip_size)
        )
        self.proposals = Daps(
            settings.clip_size + state_size * (settings.proposal_inputs == "clips+encoder"),
            settings.proposal_size,
            Windows(shape.window_steps, shape.clip_step),
            torch.tensor(shape.anchors),
            every_step=settings.shortcuts,
        )
        if settings.init_std:
            for parameter in self.parameters():
                nn.init.normal_(parameter, std=settings.init_std)

    def encode(self, batch: Batch) -> Tensor:
        """-> (batch, time, 2 x encoder size): the branches, fused over the whole video."""
        branches = [self.action(batch.skeletons)] if self.action else []
        branches += [self.relation(batch.regions, batch.present)] if self.relation else []
        joined, lengths = torch.cat(branches, -1), batch.lengths.cpu()
        if joined.is_cpu:
            # A CPU's fused LSTM takes no packed batch, and is quicker even one video at a time.
            videos = zip(joined, lengths.tolist(), strict=True)
            states = pad_sequence([self.encoder(video[:n])[0] for video, n in videos], True)
        else:
            packed = pack_padded_sequence(joined, lengths, batch_first=True, enforce_sorted=False)
            states = pad_packed_sequence(self.encoder(packed)[0], batch_first=True)[0]
        return self.shortcut(joined, states) if self.shortcut else states

    def proposal_features(self, batch: Batch, states: Tensor) -> Tensor:
        """-> (batch, clips, channels)."""
        clips = self.reduce_clips(batch.clips)
        if self.settings.proposal_inputs == "clips":
            return clips
        half = self.shape.clip_step / 2
        spans = torch.stack([batch.clip_time - half, batch.clip_time + half], -1)
        return torch.cat([clips, mean_inside(states, batch.time, batch.lengths, spans)], -1)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """The losses against the batch's true events. Training minimises their sum."""
        states = self.encode(batch)
        events = mean_inside(states, batch.time, batch.lengths, batch.segments)
        losses = {"words": self.decoder.loss(events, batch.words)}
        if not self.shape.timed:
            return losses
        true = [
            video[words.any(-1)] for video, words in zip(batch.segments, batch.words, strict=True)
        ]
        features, lengths = self.proposal_features(batch, states), batch.clip_lengths.tolist()
        return losses | {"proposals": self.proposals.loss(features, lengths, true)}
