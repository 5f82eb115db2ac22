"""The models that both papers compare themselves with, and what a model of your own needs."""

from courtside.captioning.baselines.interfaces import Captioner, Proposer
from courtside.captioning.decoder import SentenceDecoder
from courtside.captioning.events import Events

__all__ = ["Captioner", "Events", "Proposer", "SentenceDecoder"]
