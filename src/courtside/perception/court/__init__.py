"""The court detector: a small head on a frozen ResNet-18."""
