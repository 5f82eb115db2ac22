"""Basketball video in, timed play-by-play out."""

__version__ = "0.1.0"
