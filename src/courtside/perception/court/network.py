"""The backbone with its two heads, for inference."""

from pathlib import Path

from torch import Tensor, nn

from courtside.perception.backbone import Backbone
from courtside.perception.court.head import CourtHead
from courtside.perception.court.segmenter import MapInputs, Segmenter
from courtside.perception.court.weights import CourtWeights


class CourtNetwork(nn.Module):
    def __init__(self, backbone: Path, weights: CourtWeights) -> None:
        super().__init__()
        self.backbone = Backbone(backbone)
        weights.load("middle", self.backbone.middle)
        self.head = weights.load("boxes", CourtHead())
        self.segmenter = weights.load("map", Segmenter())

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """RGB bytes -> the chances of centres, the boxes' offsets and the four-class map."""
        maps = self.backbone(pictures)
        cells = self.head.cells(maps)
        classes = self.segmenter(MapInputs.of(pictures, maps[0], cells, self.head))
        return self.head.heat(cells).sigmoid(), self.head.box(cells), classes.softmax(1)
