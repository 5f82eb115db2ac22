"""Scores for captions, events and boxes."""
