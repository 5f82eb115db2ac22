"""Seeing the game: arrays in, records out."""
