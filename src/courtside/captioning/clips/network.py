"""What a network that reads only clip features provides."""

from typing import Any

from torch import Tensor, nn

from courtside.captioning.clips.events import Events
from courtside.captioning.clips.projection import Projection
from courtside.captioning.search import Beam


class ClipNetwork(nn.Module):
    """Its `clips` are (batch, length, channels), and have been through `projection`."""

    describes = True
    detects = True

    def __init__(self, settings: Any, shape: Any) -> None:
        """`settings` has `pca` and `length`, and `shape` has `widths` and `timed`."""
        super().__init__()
        self.settings, self.shape = settings, shape
        self.projection = Projection(shape.widths, settings.pca)

    def propose(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        """-> (batch, proposals, 2) segments in shares of the video, and their confidences."""
        raise NotImplementedError

    def describe(self, events: Events, beam: Beam) -> list[list[int]]:
        raise NotImplementedError
