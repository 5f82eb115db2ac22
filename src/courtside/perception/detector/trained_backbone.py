"""The backbone in a court detector's or a rim finder's file."""

from torch import nn

from courtside.perception.detector.weights import CourtWeights
from courtside.perception.features.backbone import ALL_LAYERS, Backbone
from courtside.perception.layers import take_widths
from courtside.weights.catalog import RESNET18


def load_backbone(weights: CourtWeights, layers: tuple[int, ...] = ALL_LAYERS) -> Backbone:
    if not weights.is_pruned:
        weights.load("middle", (backbone := Backbone(RESNET18.fetch(), layers)).middle)
        return backbone
    backbone = Backbone(None, layers)
    take_widths(backbone.resnet, weights.state("resnet"))
    weights.only("resnet", backbone.resnet.state_dict()).load("resnet", backbone.resnet)
    return backbone


def stored_part(backbone: Backbone) -> dict[str, nn.Module]:
    return {"middle": backbone.middle} if backbone.is_pretrained else {"resnet": backbone.resnet}
