"""Basketball video in, timed play-by-play out."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from courtside.api import Features, narrate, open_features
    from courtside.dataset import FeatureDataset

__all__ = ["SNAKEFILE", "FeatureDataset", "Features", "narrate", "open_features"]
__version__ = "0.1.0"

# A wheel holds the workflow. In a checkout, it lies at the top.
_PACKED = Path(__file__).with_name("pipeline")
SNAKEFILE = (_PACKED if _PACKED.exists() else Path(__file__).parents[2]) / "Snakefile"


def __getattr__(name: str) -> Any:
    """Every job imports this package, and few need torch."""
    if name not in __all__:
        raise AttributeError(f"module 'courtside' has no attribute {name!r}")
    return getattr(import_module(f"courtside.{'dataset' if 'Dataset' in name else 'api'}"), name)
