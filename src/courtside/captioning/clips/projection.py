"""PCA of clip features (Li et al., section 4.2)."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn


class Projection(nn.Module):
    """Centres features, keeps their largest components, and scales them to a mean variance of 1."""

    mean: Tensor
    components: Tensor

    def __init__(self, widths: Sequence[int], size: int) -> None:
        """`widths` are those of the kinds of feature that are joined."""
        super().__init__()
        self.widths, self.size = list(widths), min(size, sum(widths))
        self.register_buffer("mean", torch.zeros(sum(widths)))
        self.register_buffer("components", torch.zeros(sum(widths), self.size))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) @ self.components

    def fit(self, chunks: Iterable[Tensor]) -> None:
        """From (rows, width) chunks, of which one is in memory at a time."""
        width, count = len(self.mean), 0
        total = torch.zeros(width, dtype=torch.float64)
        products = torch.zeros(width, width, dtype=torch.float64)
        for chunk in map(Tensor.double, chunks):
            count += len(chunk)
            total += chunk.sum(0)
            products.addmm_(chunk.T, chunk)
        mean = total / count
        covariance = products.div_(count).addr_(mean, mean, alpha=-1)
        # Each kind of feature gets the same say, whatever its units.
        parts = covariance.diagonal().split(self.widths)
        scale = torch.cat([_inverse_root(part.sum()).expand(len(part)) for part in parts])
        variances, directions = torch.linalg.eigh(covariance.mul_(scale).mul_(scale[:, None]))
        largest = variances.argsort(descending=True)[: self.size]
        unit = _inverse_root(variances[largest].mean())
        self.mean.copy_(mean)
        self.components.copy_(scale[:, None] * directions[:, largest] * unit)


def _inverse_root(variance: Tensor) -> Tensor:
    # Features that never change must not have their rounding errors blown up.
    return variance.rsqrt().where(variance > 1e-12, 1)
