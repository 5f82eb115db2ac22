"""A way round an LSTM, for the `compact` recipe."""

from torch import Tensor, nn


class Shortcut(nn.Module):
    """Add an LSTM's inputs to its outputs, and normalise the sum.

    Each freshly made LSTM shrinks its signal. Through four of them, a few hundred steps of training
    teach the decoder the sentences but not when to say which.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.project, self.normalise = nn.Linear(inputs, outputs), nn.LayerNorm(outputs)

    def forward(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        return self.normalise(outputs + self.project(inputs))
