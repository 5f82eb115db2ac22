"""The models that both papers compare themselves with, and what a model of your own needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from courtside.captioning.baselines.interfaces import Captioner, Proposer
    from courtside.captioning.clips.events import Events
    from courtside.captioning.decoder import SentenceDecoder

__all__ = ["Captioner", "Events", "Proposer", "SentenceDecoder"]


def __getattr__(name: str) -> Any:
    """Every run reads this package's settings, and few need torch."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.interfaces"), name)
